// SPDX-License-Identifier: GPL-2.0
/* Chooses the objects to warn of, and the cure for each. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "cli/message.h"
#include "symbol/unnamed.h"

#define JIT_OPTIONS "node --perf-basic-prof, python -X perf, or jcmd PID Compiler.perfmap"
#define WARNINGS_MAX 5
/* Nearly every library is stripped, so those with under 1% of the samples are passed over. */
#define NEGLIGIBLE 100

static bool is_worth_a_warning(const struct object *object, uint64_t samples)
{
	/* A file that cannot be read does not matter if a JIT's map named all that ran in it. */
	if (object->problem)
		return object->unknown.count;
	return object->identity->kind != OBJECT_NOTHING && object->unnamed_samples &&
	       object->unnamed_samples >= samples / NEGLIGIBLE;
}

static int compare_objects(const void *left, const void *right)
{
	const struct object *x = *(struct object *const *)left, *y = *(struct object *const *)right;
	const struct identity *a = x->identity, *b = y->identity;

	if ((a->kind == OBJECT_KERNEL) != (b->kind == OBJECT_KERNEL))
		return a->kind == OBJECT_KERNEL ? -1 : 1;
	if (x->unnamed_samples != y->unnamed_samples)
		return x->unnamed_samples > y->unnamed_samples ? -1 : 1;
	return strcmp(a->path, b->path);
}

static void warn_of(const struct object *object)
{
	const struct identity *identity = object->identity;
	const bool is_memfd = !strncmp(identity->path, "/memfd:", strlen("/memfd:"));
	const char *what = identity->kind == OBJECT_KERNEL ? "the kernel" : identity->path;
	const char *cure = "it is stripped; install its debug symbols, or build it unstripped";

	if (object->problem && !is_memfd) {
		warning("no symbols for %s: %s", what, object->problem);
		return;
	}
	if (identity->kind == OBJECT_JIT || is_memfd) {
		what = object->name;
		cure = "have the runtime write /tmp/perf-PID.map: " JIT_OPTIONS;
	} else if (identity->kind == OBJECT_VDSO) {
		cure = "the vDSO names only its entry points, such as clock_gettime";
	}
	warning("no symbols for %" PRIu64 " samples in %s: %s", object->unnamed_samples, what,
		cure);
}

void warn_of_unnamed(const struct objects *objects, uint64_t samples)
{
	const struct object *object, **found = NULL;
	size_t count = 0;

	hash_for_each(&objects->by_identity, object)
		if (is_worth_a_warning(object, samples))
			*array_push(found, count) = object;
	if (count)
		qsort(found, count, sizeof(*found), compare_objects);
	for (size_t i = 0; i < count && i < WARNINGS_MAX; i++)
		warn_of(found[i]);
	if (count > WARNINGS_MAX)
		warning("no symbols for %zu more files", count - WARNINGS_MAX);
	free(found);
}
