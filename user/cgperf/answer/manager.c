// SPDX-License-Identifier: GPL-2.0
/* The names, values and commands of each manager. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "answer/manager.h"
#include "cli/json.h"
#include "judge/judge.h"
#include "target/cgroup.h"
#include "target/container.h"
#include "target/host.h"
#include "target/mount.h"

#define MIB		(1 << 20)
/* The kubelet and older runtimes map shares from 2 to this evenly onto weights from 1 to 10000. */
#define MAX_SHARES	262144

/* By manager. */
static const char *const names[NR_KNOBS][MANAGER_KUBERNETES + 1] = {
	[KNOB_WEIGHT] = { "cpu.weight", "CPUWeight", "--cpu-shares", "--cpu-shares",
			  "requests.cpu" },
	[KNOB_QUOTA] = { "cpu.max", "CPUQuota", "--cpus", "--cpus", "limits.cpu" },
	[KNOB_MEMORY_HIGH] = { "memory.high", "MemoryHigh", NULL, NULL, "limits.memory" },
	[KNOB_MEMORY_MAX] = { "memory.max", "MemoryMax", "--memory", "--memory", "limits.memory" },
	[KNOB_PIDS] = { "pids.max", "TasksMax", "--pids-limit", "--pids-limit" },
	[KNOB_IO] = { "io.max", "IO" },
	[KNOB_CPUS] = { "cpuset.cpus", "AllowedCPUs", "--cpuset-cpus", "--cpuset-cpus" },
	[KNOB_IDLE] = { "cpu.idle" },
	[KNOB_FREEZE] = { "cgroup.freeze", "thaw", "unpause", "unpause" },
};

static const char *const systemd_io[NR_IO_KINDS] = {
	"IOReadBandwidthMax", "IOWriteBandwidthMax", "IOReadIOPSMax", "IOWriteIOPSMax",
};

static bool ends_with(const char *start, const char *end, const char *suffix)
{
	const size_t length = strlen(suffix);

	return (size_t)(end - start) >= length && !strncmp(end - length, suffix, length);
}

/* The system's units lie in slices, and nothing else lies above them. */
static bool is_unit(const char *path)
{
	const char *end = strchr(path, '\0'), *base = strrchr(path, '/');

	for (const char *slash = path; slash != base;) {
		slash = strchr(slash + 1, '/');
		if (!ends_with(path, slash, ".slice"))
			return false;
	}
	return ends_with(base, end, ".slice") ||
	       (base != path &&
		(ends_with(base, end, ".service") || ends_with(base, end, ".scope")));
}

enum manager manager_of(const char *path)
{
	struct container container;
	enum manager manager;

	if (!is_cgroup_name(path))
		return MANAGER_NONE;
	if (strstr(path, "kubepods"))
		return MANAGER_KUBERNETES;
	manager = is_unit(path) ? MANAGER_SYSTEMD : MANAGER_NONE;
	container_identify(&container, path);
	if (container.id && strstr(path, "libpod"))
		manager = MANAGER_PODMAN;
	else if (container.id && strstr(path, "docker"))
		manager = MANAGER_DOCKER;
	container_free(&container);
	return manager;
}

uint64_t weight_to_millicores(uint64_t weight)
{
	/* A weight stands for a range of requests. The round one among them is the likeliest. */
	const uint64_t least = (2 + (weight - 1) * (MAX_SHARES - 2) / 9999) * 1000 / 1024;

	return roundup(least, 50) - least <= 26 ? roundup(least, 50) : least;
}

/* Where a manager has no such setting, it does not put the file back either. */
static enum manager manager_for(const struct change *change)
{
	const enum manager manager = manager_of(change->path);

	return names[change->knob][manager] ? manager : MANAGER_NONE;
}

const char *change_name(const struct change *change)
{
	const enum manager manager = manager_for(change);

	if (change->knob == KNOB_IO && manager == MANAGER_SYSTEMD)
		return systemd_io[change->io_kind];
	return names[change->knob][manager];
}

static char *quota_value(const struct change *change, enum manager manager)
{
	const uint64_t milli = millicores(change->value, change->period);

	switch (manager) {
	case MANAGER_NONE:
		return xasprintf("%" PRIu64 " %" PRIu64, change->value / 1000,
				 change->period / 1000);
	case MANAGER_SYSTEMD:
		return xasprintf("%" PRIu64 "%%", howmany(milli, 10));
	case MANAGER_KUBERNETES:
		return milli % 1000 ? xasprintf("%" PRIu64 "m", milli) :
				      xasprintf("%" PRIu64, milli / 1000);
	default:
		return xasprintf("%g", milli / 1e3);
	}
}

char *change_value(const struct change *change)
{
	const enum manager manager = manager_for(change);
	const bool is_engine = manager == MANAGER_DOCKER || manager == MANAGER_PODMAN;

	switch (change->knob) {
	case KNOB_WEIGHT:
		/* Newer runtimes make a somewhat higher weight of these shares. */
		if (is_engine)
			return xasprintf("%" PRIu64,
					 2 + howmany((change->value - 1) * (MAX_SHARES - 2), 9999));
		return xasprintf(manager == MANAGER_KUBERNETES ? "%" PRIu64 "m" : "%" PRIu64,
				 change->value);
	case KNOB_QUOTA:
		return quota_value(change, manager);
	case KNOB_MEMORY_HIGH:
	case KNOB_MEMORY_MAX:
		return xasprintf("%" PRIu64 "%s", howmany(change->value, MIB),
				 manager == MANAGER_KUBERNETES ? "Mi" : is_engine ? "m" : "M");
	case KNOB_IO:
		if (manager == MANAGER_SYSTEMD)
			return xasprintf("/dev/block/%s %" PRIu64, change->text, change->value);
		return xasprintf("%s %s=%" PRIu64, change->text, io_keys[change->io_kind],
				 change->value);
	case KNOB_CPUS:
		return xstrdup(change->text);
	default:
		return xasprintf("%" PRIu64, change->value);
	}
}

/* One word for any POSIX shell. The result is printable ASCII, so that it survives being shown. */
static void put_word(FILE *out, const char *word)
{
	static const char plain[] = "%+,-./:=@_";
	bool is_plain = *word;

	for (const char *c = word; *c; c++)
		is_plain &= (isascii(*c) && isalnum(*c)) || strchr(plain, *c);
	fputs(is_plain ? " " : " '", out);
	for (const unsigned char *c = (const unsigned char *)word; *c; c++) {
		if (*c == '\'')
			fputs("'\\''", out);
		else if (*c < ' ' || *c > '~')
			fprintf(out, "'\"$(printf '\\%03o')\"'", *c);
		else
			putc(*c, out);
	}
	fputs(is_plain ? "" : "'", out);
}

/* @start, then each of @words up to a NULL. */
static char *command_of(const char *start, const char *const *words)
{
	char *text;
	size_t size;
	FILE *out = xopen_memstream(&text, &size);

	fputs(start, out);
	while (*words)
		put_word(out, *words++);
	xclose_memstream(out);
	return text;
}

#define command(start, ...) command_of(start, (const char *const[]){ __VA_ARGS__, NULL })

char *file_command(const char *path, const char *file, const char *value)
{
	/* In a container the command is for the host, not for our read-only view of it. */
	const struct cgroup_mount *mount = *host_root() ? NULL : cgroup_mount_find();
	const char *below = mount && mount->directory ? path_below(path, mount->root) : NULL;
	char *echo = command("echo", value), *start = xasprintf("%s >", echo), *result;
	char *whole = xasprintf("%s%s/%s", below ? mount->directory : "/sys/fs/cgroup",
				strcmp(below ?: path, "/") ? below ?: path : "", file);

	result = command(start, whole);
	free(whole);
	free(start);
	free(echo);
	return result;
}

static char *systemd_command(const struct change *change, const char *value)
{
	const char *unit = strrchr(change->path, '/') + 1;
	char *property = xasprintf("%s=%s", change_name(change), value), *result;

	/* systemd puts an underscore before a name that could be taken for one of the kernel's. */
	unit += *unit == '_';
	result = change->knob == KNOB_FREEZE ? command("systemctl thaw", unit) :
					       command("systemctl set-property", unit, property);
	free(property);
	return result;
}

/* The limit on memory and swap together must be raised with that on memory. */
static char *engine_command(const struct change *change, const char *value, const char *engine)
{
	char *swap = change->swap == UINT64_MAX ?
			     xstrdup("--memory-swap=-1") :
			     xasprintf("--memory-swap=%" PRIu64 "m",
				       howmany(change->value + change->swap, MIB));
	struct container container;
	const char *name;
	char *result;

	container_identify(&container, change->path);
	name = container.name ?: container.label;
	if (change->knob == KNOB_FREEZE)
		result = command(engine, "unpause", name);
	else if (change->knob == KNOB_MEMORY_MAX)
		result = command(engine, "update", change_name(change), value, swap, name);
	else
		result = command(engine, "update", change_name(change), value, name);
	container_free(&container);
	free(swap);
	return result;
}

/* A Guaranteed pod must keep its requests equal to its limits. */
static char *resize_patch(const struct change *change, const char *value, const char *container)
{
	const bool both = !strstr(change->path, "burstable");
	const char *resource = change->knob <= KNOB_QUOTA ? "cpu" : "memory";
	char *text;
	size_t size;
	struct json json = { .out = xopen_memstream(&text, &size) };

	fputs("{\"spec\":{\"containers\":[", json.out);
	json_begin(&json, NULL, '{');
	json_put_text(&json, "name", container);
	json_begin(&json, "resources", '{');
	for (int is_limit = 0; is_limit < 2; is_limit++) {
		if (!both && is_limit == (change->knob == KNOB_WEIGHT))
			continue;
		json_begin(&json, is_limit ? "limits" : "requests", '{');
		json_put_text(&json, resource, value);
		json_end(&json, '}');
	}
	fputs("}}]}}", json.out);
	xclose_memstream(json.out);
	return text;
}

/* A running pod can be resized from Kubernetes 1.33 on, unless it has no requests at all. */
static char *kubernetes_command(const struct change *change, const char *value)
{
	struct container container;
	char *patch, *result = NULL;

	container_enclosing(&container, change->path);
	if (container.pod && container.name && !container.is_sandbox &&
	    !strstr(change->path, "besteffort")) {
		patch = resize_patch(change, value, container.name);
		result = command("kubectl", "-n", container.namespace, "patch", "pod",
				 container.pod, "--subresource", "resize", "-p", patch);
		free(patch);
	}
	container_free(&container);
	return result;
}

char *change_command(const struct change *change)
{
	const enum manager manager = manager_for(change);
	char *value = change_value(change), *result;

	if (manager == MANAGER_NONE)
		result = file_command(change->path, names[change->knob][MANAGER_NONE], value);
	else if (manager == MANAGER_SYSTEMD)
		result = systemd_command(change, value);
	else if (manager == MANAGER_KUBERNETES)
		result = kubernetes_command(change, value);
	else
		result = engine_command(change, value,
					manager == MANAGER_DOCKER ? "docker" : "podman");
	free(value);
	return result;
}
