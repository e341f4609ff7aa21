// SPDX-License-Identifier: GPL-2.0
/* Copies the files of sampled processes into the build id cache. */
#include <elf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "cli/file.h"
#include "cli/hash.h"
#include "perfdata/build_id.h"
#include "record/archive.h"
#include "record/cache.h"
#include "record/perf_maps.h"
#include "sample/mapping.h"
#include "target/kallsyms.h"

#define PID_LIMIT (4 << 20)

struct mapped_file {
	struct build_id id;	/* made up, if the file has none */
	char *name;
	int fd;			/* -1 until it could be opened */
	int debug_fd;		/* of a debug file that only its container has, or -1 */
	struct timespec written;
	bool stored;
};

struct use {
	uint32_t pid;
	struct mapped_file *object;
};

struct fork {
	uint32_t pid, parent;
};

struct archive {
	struct sink sink;
	struct hash objects;	/* by build id */
	struct hash listed;	/* the made-up ids that the recording has, with their names */
	struct perf_maps perf_maps;
	struct use *uses;
	size_t nr_uses;
	struct fork *forks;
	size_t nr_forks;
	bool kernel_sampled;
	bool sampled[PID_LIMIT];
};

struct archive *archive_new(struct sink sink)
{
	struct archive *archive = xcalloc(1, sizeof(*archive));

	archive->sink = sink;
	archive->objects.value_size = sizeof(struct mapped_file);
	return archive;
}

/* Tells the recording under which @id the file called @name is kept. */
static void list_saved(struct archive *archive, const char *name, const struct build_id *id)
{
	uint64_t words[(sizeof(struct build_id_record) + SAVED_NAME_SIZE) / 8 + 1] = {};
	struct build_id_record *record = (void *)words;
	const size_t known = archive->listed.count;

	record->header = (struct perf_event_header){
		RECORD_BUILD_ID, PERF_RECORD_MISC_USER | RECORD_MISC_BUILD_ID_SIZE, sizeof(words)
	};
	record->pid = -1;
	record->build_id_size = id->size;
	memcpy(record->build_id, id->bytes, id->size);
	strcpy(record->name, name);
	hash_get(&archive->listed, words, sizeof(words));
	if (archive->listed.count > known)
		archive->sink.take(archive->sink.context, &record->header);
}

static int open_debug_file(const struct build_id *id, pid_t tid)
{
	char *path = build_id_debug_path(id);
	const bool wanted = access(path, F_OK) && !cache_has(id, "debug");
	const int fd = wanted ? file_open_regular(0, "/proc/%d/root%s", tid, path) : -1;

	free(path);
	return fd;
}

static struct mapped_file *add_use(struct archive *archive, const struct mmap2_record *record,
				   const struct build_id *id)
{
	struct mapped_file *object = hash_get(&archive->objects, id, sizeof(*id));

	if (!object->name) {
		/* The name becomes a directory, and a memfd's is its maker's choice. */
		const char *base = basename(record->name);

		*object = (struct mapped_file){
			.id = *id, .name = xstrdup(*base && *base != '.' ? base : "file"), .fd = -1,
			.debug_fd = open_debug_file(id, record->tid),
			.stored = cache_has(id, "elf"),
		};
	}
	if (!object->stored || object->debug_fd >= 0)
		*array_push(archive->uses, archive->nr_uses) = (struct use){ record->pid, object };
	return object;
}

static void hold_by_build_id(struct archive *archive, const struct mmap2_record *record)
{
	const struct mapping mapping = mapping_of_record(record);
	struct mapped_file *object = add_use(archive, record, &mapping.id);

	if (!object->stored && object->fd < 0)
		object->fd = mapping_open(&mapping, record->tid);
}

/* Every change to a file changes its ctime. Hashing the contents would hold up the draining. */
static struct build_id make_up_id(const struct stat *status)
{
	const uint32_t words[] = {
		status->st_ctim.tv_nsec, status->st_ctim.tv_sec, status->st_mtim.tv_sec,
		status->st_ino, status->st_size,
	};

	return build_id_of_bytes(words, sizeof(words));
}

/* For a program without a build id, such as most that Go has linked. */
static void hold_by_inode(struct archive *archive, const struct mmap2_record *record)
{
	const struct mapping mapping = mapping_of_record(record);
	const struct inode_id inode = {
		makedev(record->major, record->minor), record->inode, record->generation
	};
	const int fd = record->inode ? mapping_open(&mapping, record->tid) : -1;
	char name[SAVED_NAME_SIZE], magic[SELFMAG];
	struct mapped_file *object;
	struct stat status;
	struct build_id id;

	if (fd < 0)
		return;
	if (!fstat(fd, &status) && pread(fd, magic, SELFMAG, 0) == SELFMAG &&
	    !memcmp(magic, ELFMAG, SELFMAG)) {
		id = make_up_id(&status);
		saved_file_name(name, &inode);
		list_saved(archive, name, &id);
		object = add_use(archive, record, &id);
		if (!object->stored && object->fd < 0) {
			object->fd = fd;
			object->written = status.st_mtim;
			return;
		}
	}
	close(fd);
}

static void follow_perf_map(struct archive *archive, pid_t pid)
{
	const struct build_id *id = perf_maps_follow(&archive->perf_maps, pid);
	char name[SAVED_NAME_SIZE];

	saved_perf_map_name(name, pid);
	if (id)
		list_saved(archive, name, id);
}

static void feed_mapping(struct archive *archive, const struct mmap2_record *record)
{
	if (record->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		hold_by_build_id(archive, record);
	} else if (record->prot & PROT_EXEC && strncmp(record->name, "[v", 2) &&
		   strcmp(record->name, "[uprobes]")) {
		hold_by_inode(archive, record);
		follow_perf_map(archive, record->pid);
	}
}

static void feed_fork(struct archive *archive, const struct task_record *task)
{
	if (task->pid == task->ppid || task->header.misc & PERF_RECORD_MISC_FORK_EXEC)
		return;
	*array_push(archive->forks, archive->nr_forks) =
		(struct fork){ task->pid % PID_LIMIT, task->ppid % PID_LIMIT };
	if (perf_maps_follows(&archive->perf_maps, task->ppid))
		follow_perf_map(archive, task->pid);
}

void archive_feed(struct archive *archive, const struct perf_event_header *record)
{
	const uint16_t mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	const struct {
		struct perf_event_header header;
		uint64_t id, ip;
		uint32_t pid;
	} *sample = (const void *)record;

	if (record->type == PERF_RECORD_SAMPLE) {
		archive->sampled[sample->pid % PID_LIMIT] = true;
		archive->kernel_sampled |= mode == PERF_RECORD_MISC_KERNEL;
	} else if (record->type == PERF_RECORD_FORK) {
		feed_fork(archive, (const void *)record);
	} else if (record->type == PERF_RECORD_MMAP2 && mode == PERF_RECORD_MISC_USER) {
		feed_mapping(archive, (const void *)record);
	}
}

void archive_poll(struct archive *archive)
{
	perf_maps_poll(&archive->perf_maps);
}

static void store_kernel(const struct archive *archive)
{
	const struct build_id kernel = build_id_of_kernel(NULL);
	const struct vdso vdso = vdso_own();
	const char *symbol;
	int fd;

	if (vdso.id.size && !cache_has(&vdso.id, "vdso"))
		cache_store(&vdso.id, VDSO_NAME, "vdso", -1, vdso.image, vdso.size);
	if (!archive->kernel_sampled || !kernel.size || !kallsyms_start(&symbol) ||
	    cache_has(&kernel, "kallsyms"))
		return;
	fd = open(KALLSYMS_PATH, O_RDONLY | O_CLOEXEC);
	if (fd >= 0) {
		cache_store(&kernel, KERNEL_NAME, "kallsyms", fd, NULL, 0);
		close(fd);
	}
}

/* A made-up id does not show that the file was overwritten while it was held. */
static bool was_overwritten(const struct mapped_file *object)
{
	struct stat status;

	return (object->written.tv_sec || object->written.tv_nsec) && !fstat(object->fd, &status) &&
	       memcmp(&status.st_mtim, &object->written, sizeof(object->written));
}

static void store_file(struct mapped_file *object)
{
	if (!object->stored && object->fd >= 0 && !was_overwritten(object))
		cache_store(&object->id, object->name, "elf", object->fd, NULL, 0);
	object->stored = true;
	if (object->debug_fd >= 0) {
		cache_store(&object->id, object->name, "debug", object->debug_fd, NULL, 0);
		close(object->debug_fd);
		object->debug_fd = -1;
	}
}

static bool was_sampled(const void *context, pid_t pid)
{
	const struct archive *archive = context;

	return archive->sampled[(uint32_t)pid % PID_LIMIT];
}

/* A child runs what its parent mapped. */
static void mark_parents(struct archive *archive)
{
	for (bool again = true; again;) {
		again = false;
		for (size_t i = archive->nr_forks; i--;) {
			const struct fork *child = &archive->forks[i];

			if (archive->sampled[child->pid] && !archive->sampled[child->parent]) {
				archive->sampled[child->parent] = true;
				again = true;
			}
		}
	}
}

void archive_finish(struct archive *archive)
{
	struct mapped_file *object;

	mark_parents(archive);
	for (size_t i = 0; i < archive->nr_uses; i++)
		if (was_sampled(archive, archive->uses[i].pid))
			store_file(archive->uses[i].object);
	perf_maps_finish(&archive->perf_maps, was_sampled, archive);
	store_kernel(archive);
	cache_warn();
	hash_for_each(&archive->objects, object) {
		if (object->fd >= 0)
			close(object->fd);
		if (object->debug_fd >= 0)
			close(object->debug_fd);
		free(object->name);
	}
	hash_free(&archive->objects);
	hash_free(&archive->listed);
	free(archive->uses);
	free(archive->forks);
	free(archive);
}
