/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Who owns a cgroup's settings, and how they are changed in its terms. Nobody writes to a pod's
 * cpu.weight, as the kubelet would put it back. The manager shows in the cgroup's path.
 */
#ifndef CGPERF_ANSWER_MANAGER_H
#define CGPERF_ANSWER_MANAGER_H

#include <stdbool.h>
#include <stdint.h>

enum manager { MANAGER_NONE, MANAGER_SYSTEMD, MANAGER_DOCKER, MANAGER_PODMAN, MANAGER_KUBERNETES };

enum knob {
	KNOB_WEIGHT,		/* as in cpu.weight; for Kubernetes, thousandths of a CPU */
	KNOB_QUOTA,		/* nanoseconds in each period */
	KNOB_MEMORY_HIGH,	/* bytes */
	KNOB_MEMORY_MAX,
	KNOB_PIDS,
	KNOB_IO,		/* for each second */
	KNOB_CPUS,		/* a list, in @text */
	KNOB_IDLE,
	KNOB_FREEZE,
	NR_KNOBS
};

/* A new value for one setting of one cgroup. */
struct change {
	const char *path;
	enum knob knob;
	uint64_t value;
	uint64_t period;	/* for a quota */
	/* For memory.max: that of memory.swap.max; UINT64_MAX for no limit. */
	uint64_t swap;
	const char *text;	/* for io.max, the disk */
	unsigned int io_kind;	/* an enum io_kind */
};

enum manager manager_of(const char *path);
/* What the manager calls it: "limits.cpu", "CPUQuota", "cpu.max". */
const char *change_name(const struct change *change);
/* These are allocated. The value as the manager takes it: "1100m", "110%", "110000 100000". */
char *change_value(const struct change *change);
/* A line for the shell, or NULL if no command can make that change. */
char *change_command(const struct change *change);
/* Writes @value to a file of the cgroup. */
char *file_command(const char *path, const char *file, const char *value);

/* A pod's cpu.weight as the request that the kubelet makes it from. */
uint64_t weight_to_millicores(uint64_t weight);

/* A quota as Kubernetes has it, in thousandths of a CPU. */
static inline uint64_t millicores(uint64_t quota, uint64_t period)
{
	return (quota * 1000 + period - 1) / period;
}

#endif
