/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the files behind an object, and takes none that cannot be shown to be the right one. */
#ifndef CGPERF_SYMBOL_LOCATE_H
#define CGPERF_SYMBOL_LOCATE_H

#include "symbol/object.h"

/* Whether the recorded kernel, with the id @kernel or none, is the one that runs here. */
bool origin_is_running(const struct origin *origin, const struct build_id *kernel);

/* These return NULL if there is none. */
struct Elf *locate_image(const struct objects *objects, const struct object *object);
struct Elf *locate_debug_file(const struct object *object, struct Elf *image);
struct Elf *locate_debug_file_by_id(const struct build_id *id, int32_t pid);
FILE *locate_cached_kallsyms(const struct build_id *id);
FILE *locate_saved_perf_map(const struct objects *objects, int32_t pid);
/* With @only_live, none that was left in /tmp by a process that has ended. */
FILE *locate_perf_map(const struct origin *origin, int32_t pid, bool only_live);

#endif
