// SPDX-License-Identifier: GPL-2.0
/* Copies the files of sampled processes into the build id cache. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "cli/file.h"
#include "cli/hash.h"
#include "cli/message.h"
#include "perfdata/build_id.h"
#include "record/archive.h"
#include "sample/mapping.h"
#include "target/kallsyms.h"

#define PID_LIMIT (4 << 20)

struct mapped_file {
	struct build_id id;
	char *name;
	int fd;		/* -1 until it could be opened */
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
	struct hash objects;	/* by build id */
	struct use *uses;
	size_t nr_uses;
	struct fork *forks;
	size_t nr_forks;
	bool kernel_sampled;
	int error;
	bool sampled[PID_LIMIT];
};

struct archive *archive_new(void)
{
	struct archive *archive = xcalloc(1, sizeof(*archive));

	archive->objects.value_size = sizeof(struct mapped_file);
	return archive;
}

static bool is_stored(const struct build_id *id, const char *file)
{
	char *path = build_id_cache_path(id, file);
	const bool found = !access(path, F_OK);

	free(path);
	return found;
}

static void hold(struct archive *archive, const struct mmap2_record *record)
{
	const struct mapping mapping = mapping_of_record(record);
	const struct build_id id = mapping.id;
	struct mapped_file *object = hash_get(&archive->objects, &id, sizeof(id));

	if (!object->name) {
		/* The name becomes a directory, and a memfd's is its maker's choice. */
		const char *base = basename(record->name);

		*object = (struct mapped_file){
			id, xstrdup(*base && *base != '.' ? base : "file"), -1,
			is_stored(&id, "elf")
		};
	}
	if (object->stored)
		return;
	if (object->fd < 0)
		object->fd = mapping_open(&mapping, record->tid);
	*array_push(archive->uses, archive->nr_uses) = (struct use){ record->pid, object };
}

void archive_feed(struct archive *archive, const struct perf_event_header *record)
{
	const uint16_t mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	const struct task_record *task = (const void *)record;
	const struct {
		struct perf_event_header header;
		uint64_t id, ip;
		uint32_t pid;
	} *sample = (const void *)record;

	if (record->type == PERF_RECORD_SAMPLE) {
		archive->sampled[sample->pid % PID_LIMIT] = true;
		archive->kernel_sampled |= mode == PERF_RECORD_MISC_KERNEL;
	} else if (record->type == PERF_RECORD_FORK) {
		if (task->pid != task->ppid && !(record->misc & PERF_RECORD_MISC_FORK_EXEC))
			*array_push(archive->forks, archive->nr_forks) =
				(struct fork){ task->pid % PID_LIMIT, task->ppid % PID_LIMIT };
	} else if (record->type == PERF_RECORD_MMAP2) {
		if (build_id_cache() && mode == PERF_RECORD_MISC_USER &&
		    record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
			hold(archive, (const void *)record);
	}
}

static void make_parents(char *path)
{
	for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(path, 0700);
	}
}

/* From @fd, or else from memory. It appears under its name whole or not at all. */
static bool copy(const char *path, int fd, const void *bytes, size_t size)
{
	char *draft, block[1 << 16];
	const int out = draft_open(&draft, path);
	bool good = out >= 0 && file_write(out, bytes, size) == size;
	ssize_t count;

	for (off_t at = 0; good && fd >= 0 && (count = pread(fd, block, sizeof(block), at));
	     at += count)
		good = count > 0 && file_write(out, block, count) == (size_t)count;
	return draft_finish(&draft, out >= 0 && !close(out) && good ? path : NULL);
}

/* perf expects CACHE/.build-id/xx/yyyy to be a link to CACHE/NAME/xxyyyy, which holds the file. */
static void store(struct archive *archive, const struct mapped_file *object, const char *file,
		  const void *bytes, size_t size)
{
	char text[BUILD_ID_TEXT_SIZE];
	char *relative = xasprintf("../../%s/%s", object->name, build_id_text(&object->id, text));
	char *directory = xasprintf("%s/%s/%s/", build_id_cache(), object->name, text);
	char *link = build_id_cache_path(&object->id, NULL);
	char *path = build_id_cache_path(&object->id, file);

	make_parents(directory);
	make_parents(link);
	if ((symlink(relative, link) && errno != EEXIST) || !copy(path, object->fd, bytes, size))
		archive->error = errno;
	free(path);
	free(link);
	free(directory);
	free(relative);
}

static void store_kernel(struct archive *archive)
{
	struct mapped_file kernel = { build_id_of_kernel(NULL), KERNEL_NAME, -1, false };
	const struct vdso vdso = vdso_own();
	const char *symbol;

	if (vdso.id.size && !is_stored(&vdso.id, "vdso"))
		store(archive, &(struct mapped_file){ vdso.id, VDSO_NAME, -1, false }, "vdso",
		      vdso.image, vdso.size);
	if (!archive->kernel_sampled || !kernel.id.size || !kallsyms_start(&symbol) ||
	    is_stored(&kernel.id, "kallsyms"))
		return;
	kernel.fd = open(KALLSYMS_PATH, O_RDONLY | O_CLOEXEC);
	if (kernel.fd >= 0) {
		store(archive, &kernel, "kallsyms", NULL, 0);
		close(kernel.fd);
	}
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
	for (size_t i = 0; i < archive->nr_uses; i++) {
		object = archive->uses[i].object;
		if (object->stored || object->fd < 0 ||
		    !archive->sampled[archive->uses[i].pid % PID_LIMIT])
			continue;
		store(archive, object, "elf", NULL, 0);
		object->stored = true;
	}
	if (build_id_cache())
		store_kernel(archive);
	errno = archive->error;
	if (errno)
		warning("cannot keep the sampled programs in %s: %m; set PERF_BUILDID_DIR",
			build_id_cache());
	hash_for_each(&archive->objects, object) {
		if (object->fd >= 0)
			close(object->fd);
		free(object->name);
	}
	hash_free(&archive->objects);
	free(archive->uses);
	free(archive->forks);
	free(archive);
}
