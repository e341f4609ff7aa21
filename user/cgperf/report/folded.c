// SPDX-License-Identifier: GPL-2.0
/* Prints one line for each stack: "main;parse 12". */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "cli/text.h"
#include "report/print.h"

static int compare_stacks(const void *left, const void *right)
{
	const struct stack *a = *(struct stack *const *)left, *b = *(struct stack *const *)right;
	int i = stack_height(a), j = stack_height(b), order = 0;

	while (i && j && !order) {
		const char *x = stack_label(a, --i), *y = stack_label(b, --j);

		order = x == y ? 0 : strcmp(x, y);
	}
	return order ?: i - j;
}

/* The format has no escapes, and a semicolon would split the frame. */
static const char *frame_text(struct hash *texts, const char *label)
{
	char **text = hash_get(texts, &label, sizeof(label));

	if (!*text) {
		*text = text_printable(label);
		for (char *at = *text; (at = strchr(at, ';'));)
			*at = ':';
	}
	return *text;
}

void print_folded(FILE *out, const struct profile *profile, size_t event, bool by_period)
{
	struct hash texts = { .value_size = sizeof(char *) };
	const struct stack *stack, **stacks = NULL;
	uint64_t sum = 0;
	size_t count = 0;
	char **text;

	hash_for_each(&profile->stacks, stack)
		if (stack->context->event == event)
			*array_push(stacks, count) = stack;
	if (count)
		qsort(stacks, count, sizeof(*stacks), compare_stacks);
	for (size_t i = 0; i < count; i++) {
		sum += by_period ? stacks[i]->weight.period : stacks[i]->weight.samples;
		if (i + 1 < count && !compare_stacks(&stacks[i], &stacks[i + 1]))
			continue;
		for (int position = stack_height(stacks[i]); position--;) {
			fputs_unlocked(frame_text(&texts, stack_label(stacks[i], position)), out);
			putc_unlocked(position ? ';' : ' ', out);
		}
		fprintf(out, "%" PRIu64 "\n", sum);
		sum = 0;
	}
	hash_for_each(&texts, text)
		free(*text);
	hash_free(&texts);
	free(stacks);
}
