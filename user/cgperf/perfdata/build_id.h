/* SPDX-License-Identifier: GPL-2.0 */
/* Build ids, which tell one build of a program from another. */
#ifndef CGPERF_PERFDATA_BUILD_ID_H
#define CGPERF_PERFDATA_BUILD_ID_H

#include <stdbool.h>
#include <stddef.h>

#include "cli/file.h"
#include "perfdata/format.h"

/* A size of 0 means that there is none. Unused bytes are 0. */
struct build_id {
	uint8_t size;
	uint8_t bytes[BUILD_ID_MAX];
};

struct vdso {
	const void *image;
	size_t size;
	struct build_id id;
};

#define BUILD_ID_TEXT_SIZE (2 * BUILD_ID_MAX + 1)

struct Elf;

struct build_id build_id_of_bytes(const void *bytes, size_t size);
struct build_id build_id_of_elf(struct Elf *elf);
struct build_id build_id_of_file(int fd);
/* Of the running kernel, or of one of its modules if @module is not NULL. */
struct build_id build_id_of_kernel(const char *module);
/* This process's, which is that of all others of its word size. Zeroed if there is none. */
struct vdso vdso_own(void);
bool build_id_equal(const struct build_id *a, const struct build_id *b);
const char *build_id_text(const struct build_id *id, char text[BUILD_ID_TEXT_SIZE]);
/* Where a distribution installs the debug file for @id. Allocated. */
#define DEBUG_ROOT "/usr/lib/debug"
char *build_id_debug_path(const struct build_id *id);

/*
 * record also keeps files that have no build id in the cache, under ids that it makes up. It lists
 * those as the build ids of these names, which no mapping has, so that perf passes them by.
 */
#define SAVED_NAME_SIZE 96
#define SAVED_PERF_MAP "[cgperf:perf-%d.map]"
void saved_file_name(char name[SAVED_NAME_SIZE], const struct inode_id *inode);
void saved_perf_map_name(char name[SAVED_NAME_SIZE], int32_t pid);

/* perf's cache of files by build id, which record fills and report reads; or NULL. */
const char *build_id_cache(void);
/* The folder of @id there, or with a @file such as "elf" that file. Allocated. */
char *build_id_cache_path(const struct build_id *id, const char *file);

#endif
