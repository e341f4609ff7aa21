// SPDX-License-Identifier: GPL-2.0
/* Builds records from /proc and /sys. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "perfdata/build_id.h"
#include "sample/describe.h"
#include "sample/event.h"
#include "sample/mapping.h"
#include "target/kallsyms.h"
#include "target/proc.h"

/* @fixed is the record up to its name, and starts with a header that lacks only the size. */
static void emit(struct describer *describer, const void *fixed, size_t size, const char *name)
{
	uint64_t words[(sizeof(struct mmap2_record) + PATH_MAX + sizeof(struct sample_id)) / 8];
	struct perf_event_header *record = (void *)words;
	const size_t length = name ? strnlen(name, PATH_MAX - 1) : 0;
	const size_t total = size + (name ? roundup(length + 1, 8) : 0) + sizeof(struct sample_id);

	memset(record, 0, total);
	memcpy(record, fixed, size);
	memcpy((char *)record + size, name ?: "", length);
	record->size = total;
	describer->sink.take(describer->sink.context, record);
}

static void set_build_id(struct mmap2_record *record, const struct build_id *id)
{
	if (!id->size)
		return;
	record->header.misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
	record->build_id_size = id->size;
	memset(record->reserved, 0, sizeof(record->reserved));
	memcpy(record->build_id, id->bytes, sizeof(id->bytes));
}

static void emit_mapping(struct describer *describer, pid_t pid, const struct mapping *mapping,
			 const struct build_id *id)
{
	struct mmap2_record record = {
		.header.type = PERF_RECORD_MMAP2,
		.header.misc = pid < 0 ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER,
		.pid = pid, .tid = MAX(pid, 0),
		.start = mapping->start, .length = mapping->end - mapping->start,
		.pgoff = mapping->offset,
		.major = mapping->major, .minor = mapping->minor, .inode = mapping->inode,
		.prot = mapping->prot, .flags = mapping->flags,
	};

	if (pid >= 0 && !(mapping->prot & PROT_EXEC))
		record.header.misc |= PERF_RECORD_MISC_MMAP_DATA;
	set_build_id(&record, id);
	emit(describer, &record, sizeof(record), mapping->name);
}

/* Cuts @end back to the next module above @start. */
static uint64_t end_before_modules(uint64_t start, uint64_t end,
				   const struct kernel_module *modules, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (modules[i].start > start)
			end = MIN(end, modules[i].start);
	return end;
}

void describe_kernel(struct describer *describer)
{
	size_t count;
	struct kernel_module *modules = kallsyms_modules(&count);
	struct build_id id = build_id_of_kernel(NULL);
	char name[sizeof(modules->name) + 2];
	struct mapping mapping = { .name = name };
	const char *symbol = "";

	mapping.start = kallsyms_start(&symbol);
	mapping.end = end_before_modules(mapping.start, UINT64_MAX, modules, count);
	mapping.offset = mapping.start;
	snprintf(name, sizeof(name), KERNEL_NAME "%s", symbol);
	if (mapping.start)
		emit_mapping(describer, -1, &mapping, &id);

	for (size_t i = 0; i < count; i++) {
		const struct kernel_module *module = &modules[i];

		mapping = (struct mapping){ .start = module->start, .name = name };
		/* A module's size includes its data, which may lie elsewhere. */
		mapping.end = end_before_modules(module->start, module->start + module->size,
						 modules, count);
		snprintf(name, sizeof(name), "[%s]", module->name);
		id = build_id_of_kernel(module->name);
		emit_mapping(describer, -1, &mapping, &id);
	}
	free(modules);
}

static struct build_id read_build_id(const struct mapping *mapping, pid_t tid)
{
	const int fd = mapping->inode ? mapping_open(mapping, tid) : -1;
	struct build_id id = {};

	if (fd >= 0) {
		id = build_id_of_file(fd);
		close(fd);
	}
	return id;
}

void describe_build_id(struct mmap2_record *record)
{
	struct mapping mapping;
	struct build_id id;

	/* No event of ours asks for it, so it has leaked from somebody else's. */
	record->header.misc &= ~PERF_RECORD_MISC_MMAP_BUILD_ID;
	mapping = mapping_of_record(record);
	id = read_build_id(&mapping, record->tid);
	set_build_id(record, &id);
}

/* Most processes map the same few libraries. */
static const struct build_id *cached_build_id(struct describer *describer,
					      const struct mapping *mapping, pid_t tid)
{
	const uint64_t key[] = { mapping->major, mapping->minor, mapping->inode };
	struct build_id *id = hash_get(&describer->files, key, sizeof(key));

	if (!id->size)
		*id = read_build_id(mapping, tid);
	return id;
}

/* False if the thread has no memory: it has exited, though others of its process may run on. */
static bool describe_mappings(struct describer *describer, pid_t pid, pid_t tid)
{
	char path[64], *line = NULL;
	struct mapping mapping;
	bool found = false;
	size_t room = 0;
	FILE *file;

	snprintf(path, sizeof(path), "/proc/%d/task/%d/maps", pid, tid);
	file = fopen(path, "re");
	if (!file)
		return false;
	while (getline(&line, &room, file) > 0) {
		found = true;
		if (mapping_parse(&mapping, line) &&
		    (mapping.prot & PROT_EXEC || (describer->data && mapping.inode))) {
			if (!mapping.inode && *mapping.name == '/')
				mapping.offset = mapping.start;
			emit_mapping(describer, pid, &mapping,
				     cached_build_id(describer, &mapping, tid));
		}
	}
	free(line);
	fclose(file);
	return found;
}

void describe_thread(struct describer *describer, pid_t pid, pid_t tid, pid_t parent)
{
	/* FORK_EXEC says that the mappings follow, and are not a copy of the parent's. */
	const struct task_record fork = {
		.header = { PERF_RECORD_FORK, PERF_RECORD_MISC_FORK_EXEC, 0 },
		.pid = pid, .tid = tid, .ppid = parent, .ptid = parent,
	};
	const struct comm_record comm = { .header.type = PERF_RECORD_COMM, .pid = pid, .tid = tid };
	char name[PROC_COMM_SIZE];

	if (!proc_comm(pid, tid, name))
		return;
	emit(describer, &fork, sizeof(fork), NULL);
	emit(describer, &comm, sizeof(comm), name);
}

void describe_process(struct describer *describer, pid_t pid)
{
	size_t count;
	pid_t *tids = proc_threads(pid, &count);
	bool mapped = false;

	describe_thread(describer, pid, pid, MAX(proc_status(pid, "PPid"), 0));
	for (size_t i = 0; i < count; i++) {
		if (tids[i] != pid)
			describe_thread(describer, pid, tids[i], pid);
		mapped = mapped || describe_mappings(describer, pid, tids[i]);
	}
	free(tids);
}

void describe_cgroup(struct describer *describer, uint64_t id, const char *path)
{
	const struct cgroup_record record = { .header.type = PERF_RECORD_CGROUP, .id = id };

	emit(describer, &record, sizeof(record), path);
}
