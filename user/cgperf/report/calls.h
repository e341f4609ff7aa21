/* SPDX-License-Identifier: GPL-2.0 */
/* Call trees, grown from stacks only as far as they will be shown. */
#ifndef CGPERF_REPORT_CALLS_H
#define CGPERF_REPORT_CALLS_H

#include "report/profile.h"

enum direction { TO_CALLEES = -1, TO_CALLERS = 1 };

/* A place in a stack. Past its depth come the labels of its context. */
struct path {
	const struct stack *stack;
	int position;
	const char *next; /* for calls_grow() */
};

struct call {
	const char *name;
	bool kernel, is_function;
	struct weight weight;
	struct call *branches; /* by name */
	size_t nr_branches;
};

static inline int stack_height(const struct stack *stack)
{
	return stack->depth + stack->context->nr_labels;
}

const char *stack_label(const struct stack *stack, int position);

/* Follows @paths, which it changes, and leaves out the branches with less than @min_period. */
void calls_grow(struct call *root, struct path *paths, size_t count, enum direction direction,
		uint64_t min_period);
void calls_sort_by_weight(struct call *root);
void calls_free(struct call *root);

#endif
