/* SPDX-License-Identifier: GPL-2.0 */
/* Writes to perf's cache of files by build id. */
#ifndef CGPERF_RECORD_CACHE_H
#define CGPERF_RECORD_CACHE_H

#include "perfdata/build_id.h"

/* @file is the kind of file: "elf", "debug", "vdso", "kallsyms" or "map". */
bool cache_has(const struct build_id *id, const char *file);
/* Copies @fd, or if that is -1 @bytes, into a folder called @name. A failure is remembered. */
void cache_store(const struct build_id *id, const char *name, const char *file, int fd,
		 const void *bytes, size_t size);
/* Warns if anything could not be stored. */
void cache_warn(void);

#endif
