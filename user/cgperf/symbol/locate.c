// SPDX-License-Identifier: GPL-2.0
/* Looks for a recorded file on disk, in the cache and under /proc. */
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/file.h"
#include "symbol/locate.h"
#include "target/proc.h"

static int open_cached(const struct build_id *id, const char *file)
{
	char *path;
	int fd;

	if (!id->size || !build_id_cache())
		return -1;
	path = build_id_cache_path(id, file);
	fd = file_open_regular(0, "%s", path);
	free(path);
	return fd;
}

static int open_own_vdso(void)
{
	const struct vdso vdso = vdso_own();
	const int fd = memfd_create("vdso", MFD_CLOEXEC);

	if (fd >= 0 && write(fd, vdso.image, vdso.size) < 0) {
		close(fd);
		return -1;
	}
	return fd;
}

/* Closes @fd. Any file will do for an @id of size 0. */
static Elf *elf_with_id(int fd, const struct build_id *id)
{
	struct build_id found;
	Elf *elf;

	if (fd < 0)
		return NULL;
	elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	found = build_id_of_elf(elf);
	if (elf_kind(elf) != ELF_K_ELF || (id->size && !build_id_equal(id, &found)) ||
	    elf_cntl(elf, ELF_C_FDREAD)) {
		elf_end(elf);
		elf = NULL;
	}
	close(fd);
	return elf;
}

/* Without a build id it must be the same inode, and not written since. */
static Elf *recorded_elf(int fd, const struct identity *identity, const struct build_id *id,
			 time_t ended)
{
	struct stat status;

	if (fd >= 0 && !id->size &&
	    (fstat(fd, &status) || (ended && status.st_mtime > ended) ||
	     (identity->inode.number && !file_has_inode(fd, &identity->inode)))) {
		close(fd);
		return NULL;
	}
	return elf_with_id(fd, id);
}

/*
 * perf lists build ids by path, and reads them when the recording ends. If
 * another file was at the path by then, the id is that one's.
 */
static bool is_id_of_replacement(const struct origin *origin, const struct identity *identity,
				 const struct build_id *id)
{
	struct build_id found;
	struct stat status;
	bool replaced;
	int fd;

	if (identity->build_id.size || !identity->inode.number || !origin->this_host)
		return false;
	fd = file_open_regular(0, "%s", identity->path);
	if (fd < 0)
		return false;
	found = build_id_of_file(fd);
	replaced = build_id_equal(id, &found) && !fstat(fd, &status) &&
		   status.st_ctime <= origin->ended && !file_has_inode(fd, &identity->inode);
	close(fd);
	return replaced;
}

/* The copy that record kept of a file without a build id, or -1. */
static int open_saved(const struct objects *objects, const char *name, const char *file)
{
	const char *interned = hash_find(&objects->strings, name, strlen(name) + 1);
	const struct build_id *id;

	if (!interned)
		return -1;
	interned = hash_key(&objects->strings, interned);
	id = hash_find(&objects->build_ids, &interned, sizeof(interned));
	return id ? open_cached(id, file) : -1;
}

static Elf *locate_file(const struct objects *objects, const struct object *object,
			struct build_id *id)
{
	const struct identity *identity = object->identity;
	const time_t ended = objects->origin.ended;
	const char *path = identity->path;
	const int32_t pid = object->pid;
	char name[SAVED_NAME_SIZE];
	Elf *elf;

	saved_file_name(name, &identity->inode);
	elf = elf_with_id(open_saved(objects, name, "elf"), &(struct build_id){});
	if (elf)
		return elf;
	if (id->size && is_id_of_replacement(&objects->origin, identity, id))
		*id = (struct build_id){};
	if (!id->size && !identity->inode.number && identity->kind == OBJECT_MODULE)
		return NULL;
	elf = recorded_elf(file_open_regular(0, "%s", path), identity, id, ended);
	if (elf || (!id->size && !identity->inode.number))
		return elf;
	return elf_with_id(open_cached(id, "elf"), id) ?:
	       recorded_elf(file_open_regular(0, "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid,
					      object->start, object->end), identity, id, ended) ?:
	       recorded_elf(file_open_regular(0, "/proc/%d/exe", pid), identity, id, ended) ?:
	       recorded_elf(file_open_regular(0, "/proc/%d/root%s", pid, path), identity, id,
			    ended);
}

bool origin_is_running(const struct origin *origin, const struct build_id *kernel)
{
	const struct build_id running = build_id_of_kernel(NULL);

	return kernel->size ? build_id_equal(kernel, &running) : origin->this_host;
}

/* Without a build id, ours will do if the kernel is the same and the process had 64 bits. */
static Elf *locate_vdso(const struct objects *objects, const struct object *object,
			const struct build_id *id)
{
	struct build_id recorded = {};

	if (!object->identity->base)
		return NULL;
	if (id->size)
		return elf_with_id(open_cached(id, "vdso"), id) ?: elf_with_id(open_own_vdso(), id);
	if (objects->kernel)
		recorded = object_build_id(objects, objects->kernel);
	if (!origin_is_running(&objects->origin, &recorded))
		return NULL;
	return elf_with_id(open_own_vdso(), id);
}

Elf *locate_image(const struct objects *objects, const struct object *object)
{
	struct build_id id = object_build_id(objects, object);

	if (object->identity->kind == OBJECT_VDSO)
		return locate_vdso(objects, object, &id);
	return locate_file(objects, object, &id);
}

Elf *locate_debug_file_by_id(const struct build_id *id, int32_t pid)
{
	char *path;
	Elf *elf;

	if (!id->size)
		return NULL;
	path = build_id_debug_path(id);
	elf = elf_with_id(file_open_regular(0, "%s", path), id) ?:
	      elf_with_id(open_cached(id, "debug"), id) ?:
	      elf_with_id(file_open_regular(0, "/proc/%d/root%s", pid, path), id);
	free(path);
	return elf;
}

Elf *locate_debug_file(const struct object *object, Elf *image)
{
	const struct build_id id = build_id_of_elf(image);
	const char *path = object->identity->path;
	const int folder = basename(path) - path;
	Elf *elf = locate_debug_file_by_id(&id, object->pid);
	GElf_Word checksum;
	const char *link = dwelf_elf_gnu_debuglink(image, &checksum);

	if (elf || !link || !id.size)
		return elf;
	return elf_with_id(file_open_regular(0, "%.*s%s", folder, path, link), &id) ?:
	       elf_with_id(file_open_regular(0, "%.*s.debug/%s", folder, path, link), &id) ?:
	       elf_with_id(file_open_regular(0, DEBUG_ROOT "%.*s%s", folder, path, link), &id);
}

FILE *locate_cached_kallsyms(const struct build_id *id)
{
	const int fd = open_cached(id, "kallsyms");

	return fd < 0 ? NULL : fdopen(fd, "r");
}

/* False if the number is free, or has gone to a process that started after the recording. */
static bool still_lives(const struct origin *origin, int32_t pid)
{
	const int fd = origin->this_host ? proc_stat_open(pid) : -1;
	struct timespec uptime;
	struct proc_stat stat;
	bool known;

	if (fd < 0)
		return false;
	known = proc_stat_read(fd, &stat);
	close(fd);
	clock_gettime(CLOCK_BOOTTIME, &uptime);
	return known && (!origin->ended || origin->ended + 2 >= time(NULL) - uptime.tv_sec +
					   (time_t)(stat.start_ticks / sysconf(_SC_CLK_TCK)));
}

FILE *locate_saved_perf_map(const struct objects *objects, int32_t pid)
{
	char name[SAVED_NAME_SIZE];
	int fd;

	saved_perf_map_name(name, pid);
	fd = open_saved(objects, name, "map");
	return fd < 0 ? NULL : fdopen(fd, "r");
}

FILE *locate_perf_map(const struct origin *origin, int32_t pid, bool only_live)
{
	int fd = -1;

	/* It names the file by the number that it has in its own namespace. */
	if (still_lives(origin, pid))
		fd = file_open_regular(O_NOFOLLOW, "/proc/%d/root/tmp/perf-%d.map", pid,
				       proc_status(pid, "NSpid"));
	if (fd < 0 && !only_live)
		fd = file_open_regular(O_NOFOLLOW, "/tmp/perf-%d.map", pid);
	return fd < 0 ? NULL : fdopen(fd, "r");
}
