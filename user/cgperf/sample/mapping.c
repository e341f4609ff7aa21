// SPDX-License-Identifier: GPL-2.0
/* Parses mappings, and opens the files behind them. */
#include <inttypes.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "cli/file.h"
#include "cli/hash.h"
#include "sample/mapping.h"

#define NEWLINE "\\012"

static void unescape(char *name)
{
	char *to = name;

	for (const char *from = name; *from && *from != '\n';) {
		const bool escaped = !strncmp(from, NEWLINE, strlen(NEWLINE));

		*to++ = escaped ? '\n' : *from;
		from += escaped ? strlen(NEWLINE) : 1;
	}
	*to = '\0';
}

bool mapping_parse(struct mapping *mapping, char *line)
{
	char mode[5], *name;
	int used = 0;

	*mapping = (struct mapping){};
	if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %x:%x %" SCNu64 "%n",
		   &mapping->start, &mapping->end, mode, &mapping->offset, &mapping->major,
		   &mapping->minor, &mapping->inode, &used) != 7 ||
	    strlen(mode) != 4 || mapping->end <= mapping->start)
		return false;
	mapping->prot = (mode[0] == 'r' ? PROT_READ : 0) | (mode[1] == 'w' ? PROT_WRITE : 0) |
			(mode[2] == 'x' ? PROT_EXEC : 0);
	mapping->flags = mode[3] == 's' ? MAP_SHARED : MAP_PRIVATE;
	name = line + used + strspn(line + used, " ");
	unescape(name);
	if (!*name || !strncmp(name, "[anon:", strlen("[anon:")))
		mapping->name = "//anon";
	else
		mapping->name = strlen(name) < PATH_MAX ? name : "//toolong";
	return true;
}

struct mapping mapping_of_record(const struct mmap2_record *record)
{
	struct mapping mapping = {
		.start = record->start, .end = record->start + record->length, .name = record->name
	};

	if (record->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		mapping.id = build_id_of_bytes(record->build_id, record->build_id_size);
	} else {
		mapping.major = record->major;
		mapping.minor = record->minor;
		mapping.inode = record->inode;
		mapping.generation = record->generation;
	}
	return mapping;
}

/* Returns @fd if it is the mapped file, and otherwise closes it. */
static int verify(int fd, const struct mapping *mapping)
{
	const struct inode_id inode = {
		makedev(mapping->major, mapping->minor), mapping->inode, mapping->generation
	};
	struct build_id id;

	if (fd < 0)
		return -1;
	id = mapping->id.size ? build_id_of_file(fd) : mapping->id;
	if (mapping->id.size ? build_id_equal(&id, &mapping->id) : file_has_inode(fd, &inode))
		return fd;
	close(fd);
	return -1;
}

/* The inode of @tid's mount namespace, or 0 if the thread is gone. */
static ino_t namespace_of(pid_t tid)
{
	struct stat status;
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/ns/mnt", tid);
	return stat(path, &status) ? 0 : status.st_ino;
}

static int open_as(pid_t tid, const struct mapping *mapping)
{
	return verify(file_open_regular(0, "/proc/%d/root%s", tid, mapping->name), mapping);
}

/* A process that has exited leaves no way to its files, but another in its container does. */
static int open_as_another(struct hash *residents, const struct mapping *mapping)
{
	int fd = verify(file_open_regular(0, "%s", mapping->name), mapping);

	for (pid_t *tid = hash_next(residents, NULL), *next; tid && fd < 0; tid = next) {
		next = hash_next(residents, tid);
		fd = open_as(*tid, mapping);
		if (fd < 0 && !namespace_of(*tid))
			hash_remove(residents, tid);
	}
	return fd;
}

int mapping_open(const struct mapping *mapping, pid_t tid)
{
	/* By mount namespace: the oldest living thread that was seen in it. */
	static struct hash residents = { .value_size = sizeof(pid_t) };
	const ino_t namespace = namespace_of(tid);
	struct statfs system;
	pid_t *resident;
	int fd;

	if (!namespace)
		return open_as_another(&residents, mapping);
	resident = hash_get(&residents, &namespace, sizeof(namespace));
	if (!*resident || namespace_of(*resident) != namespace)
		*resident = tid;
	fd = file_open_regular(0, "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, tid, mapping->start,
			       mapping->end);
	/* For a file that overlayfs copied up, older kernels record an inode that stat() hides. */
	if (fd < 0 || mapping->id.size || fstatfs(fd, &system) ||
	    system.f_type != OVERLAYFS_SUPER_MAGIC)
		fd = verify(fd, mapping);
	if (fd < 0)
		fd = open_as(tid, mapping);
	return fd < 0 ? open_as_another(&residents, mapping) : fd;
}
