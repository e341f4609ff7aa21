// SPDX-License-Identifier: GPL-2.0
/*
 * Reads cgroups' settings and counters. A file is missing where its controller is off, and then its
 * facts stay 0.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "cli/clock.h"
#include "count/cgroupfs.h"
#include "why/files.h"

/* Enough for io.stat with some hundred disks. */
#define MAX_FILE (64 << 10)

static const char *text_of(int fd, const char *file)
{
	static char text[MAX_FILE];

	cgroupfs_read(fd, file, text, sizeof(text));
	return text;
}

/* 0 for "max", and for a field that is missing. */
static uint64_t number_after(const char *text, const char *field)
{
	uint64_t value;

	cgroupfs_field(text, field, &value);
	return value;
}

static void read_cpu(struct cgroup_facts *facts, int fd)
{
	const char *text = text_of(fd, "cpu.max");

	facts->quota = number_after(text, "") * 1000;
	facts->period = number_after(text, " ") * 1000;
	facts->throttles = number_after(text_of(fd, "cpu.stat"), "nr_throttled ");
	text = strstr(text_of(fd, "cpu.pressure"), "full ");
	facts->has_full_stall = text;
	facts->full_stall = text ? number_after(text, "total=") * 1000 : 0;
}

static void read_memory(struct cgroup_facts *facts, int fd)
{
	static const char *const files[NR_MEMORY_KINDS] = { "memory.high", "memory.max" };
	const char *text;

	for (enum memory_kind kind = 0; kind < NR_MEMORY_KINDS; kind++) {
		text = text_of(fd, files[kind]);
		facts->memory_limit[kind].is_set = *text && *text != 'm';
		facts->memory_limit[kind].bytes = number_after(text, "");
	}
	facts->memory_used = number_after(text_of(fd, "memory.current"), "");
	text = text_of(fd, "memory.events.local");
	facts->memory_limit[MEMORY_HIGH].hits = number_after(text, "\nhigh ");
	facts->memory_limit[MEMORY_MAX].hits = number_after(text, "\nmax ");
	text = text_of(fd, "memory.stat");
	facts->refaulted = (number_after(text, "workingset_refault_anon ") +
			    number_after(text, "workingset_refault_file ")) * getpagesize();
}

/* Both files have a line for each disk, such as "8:0 rbps=max wbps=1048576 ...". */
static void read_disks(struct cgroup_facts *facts, int fd, bool limits)
{
	static const char *const fields[][NR_IO_KINDS] = {
		{ "rbytes=", "wbytes=", "rios=", "wios=" },
		{ "rbps=", "wbps=", "riops=", "wiops=" },
	};
	char *const text = xstrdup(text_of(fd, limits ? "io.max" : "io.stat"));
	unsigned int major, minor;

	for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
		struct disk_use *disk;

		if (sscanf(line, "%u:%u", &major, &minor) != 2)
			continue;
		disk = facts_disk(facts, makedev(major, minor)) ?:
		       array_push(facts->disks, facts->nr_disks);
		disk->device = makedev(major, minor);
		for (enum io_kind kind = 0; kind < NR_IO_KINDS; kind++)
			(limits ? disk->limit : disk->done)[kind] =
				number_after(line, fields[limits][kind]);
	}
	free(text);
}

static bool is_asked_about(const struct target *target, const char *path)
{
	for (size_t i = 0; i < target->nr_cgroups; i++)
		if (paths_are_related(path, target->cgroups[i].path))
			return true;
	return !target->nr_cgroups;
}

void files_read(struct evidence *evidence, const struct target *target)
{
	struct cgroup_tree tree;

	evidence->elapsed = monotonic_ns();
	cgroup_tree_init(&tree, NULL);
	for (size_t i = 0; i < tree.nr_nodes; i++) {
		const struct cgroup_node *node = tree.nodes[i];
		const char *below = i ? path_below(node->path, tree.nodes[0]->path) + 1 : ".";
		const int fd = openat(tree.fd, below, O_PATH | O_CLOEXEC);
		struct cgroup_facts *facts;

		if (fd < 0)
			continue;
		facts = evidence_add(evidence, node->path);
		facts->id = node->id;
		facts->weight = number_after(text_of(fd, "cpu.weight"), "");
		read_disks(facts, fd, false);
		if (is_asked_about(target, node->path)) {
			read_cpu(facts, fd);
			read_memory(facts, fd);
			read_disks(facts, fd, true);
		}
		close(fd);
	}
	cgroup_tree_free(&tree);
}

/* A counter starts again when its controller is turned off and on. */
static void subtract(uint64_t *now, uint64_t start)
{
	*now -= MIN(*now, start);
}

void files_subtract(struct evidence *now, const struct evidence *start)
{
	struct cgroup_facts *facts;

	now->elapsed -= start->elapsed;
	hash_for_each(&now->by_path, facts) {
		const struct cgroup_facts *old = evidence_find(start, facts->path);

		if (old->id != facts->id)
			continue;
		subtract(&facts->throttles, old->throttles);
		subtract(&facts->full_stall, old->full_stall);
		subtract(&facts->refaulted, old->refaulted);
		for (enum memory_kind kind = 0; kind < NR_MEMORY_KINDS; kind++)
			subtract(&facts->memory_limit[kind].hits, old->memory_limit[kind].hits);
		for (size_t i = 0; i < facts->nr_disks; i++) {
			const struct disk_use *disk = facts_disk(old, facts->disks[i].device);

			for (enum io_kind kind = 0; disk && kind < NR_IO_KINDS; kind++)
				subtract(&facts->disks[i].done[kind], disk->done[kind]);
		}
	}
}
