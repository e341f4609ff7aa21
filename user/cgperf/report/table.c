// SPDX-License-Identifier: GPL-2.0
/* Prints the rows as a table, with their call trees. */
#include <inttypes.h>

#include "cli/text.h"
#include "output/columns.h"
#include "report/print.h"

#define COLUMN_MAX 60
#define TREE_INDENT 10

const char *const key_titles[NR_KEYS] = {
	"Cgroup", "Command", "PID", "TID", "CPU", "Region", "Parent", "Object", "Symbol"
};

/* The marks of the forks above a line of a tree. Deeper forks are not marked. */
struct margin {
	char text[3 * 256 + 1];
	int length;
	bool fractal;
};

/* The blanks in the headings give the figures widths that do not depend on their values. */
static void add_line(struct columns *columns, const struct query *query, const struct row *row,
		     struct weight whole)
{
	columns_start_line(columns);
	columns_add(columns, query->children ? "# Children" : "# Overhead", STYLE_FLUSH, "%.2f%%",
		    weight_percent(row->children, whole));
	if (query->children)
		columns_add(columns, "    Self", STYLE_CLOSE, "%.2f%%",
			    weight_percent(row->self, whole));
	columns_add(columns, "  Samples", STYLE_CLOSE, "%" PRIu64, row->self.samples);
	for (size_t i = 0; i < query->nr_keys; i++) {
		const enum key key = query->keys[i];
		const char *mark = key != KEY_SYMBOL ? "" : row->symbol->kernel ? "[k] " : "[.] ";

		columns_add(columns, key_titles[key], key_is_number(key) ? 0 : STYLE_LEFT, "%s%s",
			    mark, row_value(row, key) ?: "-");
	}
}

/* A call that is its parent's only one continues the column, so deep chains stay narrow. */
static void put_branches(FILE *out, const struct call *call, struct weight total,
			 struct margin *margin)
{
	const int length = margin->length;
	const bool forks = call->nr_branches > 1 && length + 4 < (int)sizeof(margin->text);

	for (size_t i = 0; i < call->nr_branches; i++) {
		const struct call *branch = &call->branches[i];
		const bool is_last = i + 1 == call->nr_branches;

		fprintf(out, "%*.2f%%  %.*s%s", TREE_INDENT + 6,
			weight_percent(branch->weight, total), length, margin->text,
			!forks ? "" : is_last ? "`- " : "|- ");
		text_put(out, branch->name);
		putc('\n', out);
		if (forks)
			margin->length += sprintf(margin->text + length, is_last ? "   " : "|  ");
		put_branches(out, branch, margin->fractal ? branch->weight : total, margin);
		margin->length = length;
	}
}

static void put_tree(FILE *out, const struct profile *profile, const struct row *row,
		     enum direction direction)
{
	struct margin margin = { .fractal = profile->query->fractal };
	struct call root = row_tree(profile, row, direction);

	if (!root.nr_branches)
		return;
	fprintf(out, "%*s%s\n", TREE_INDENT, "", direction == TO_CALLERS ? "callers:" : "callees:");
	put_branches(out, &root,
		     margin.fractal ? row->children : profile->events[row->context->event].whole,
		     &margin);
	putc('\n', out);
	calls_free(&root);
}

static void put_heading(FILE *out, const struct profile *profile, const struct profile_event *event)
{
	fprintf(out, "# %" PRIu64, event->total.samples);
	if (event->total.samples != event->recorded)
		fprintf(out, " of %" PRIu64, event->recorded);
	fputs(" samples of ", out);
	text_put(out, event->name);
	fprintf(out, ", event count %" PRIu64 ", %" PRIu64 " lost\n#\n", event->total.period,
		profile->lost);
}

static void put_event(FILE *out, const struct profile *profile, struct row *const *rows,
		      size_t count)
{
	const struct profile_event *event = &profile->events[rows[0]->context->event];
	const struct query *query = profile->query;
	struct columns columns = { .out = out, .widest = COLUMN_MAX };

	for (size_t i = 0; i < count; i++)
		add_line(&columns, query, rows[i], event->whole);
	if (!query->quiet) {
		put_heading(out, profile, event);
		columns_print_line(&columns, -1);
	}
	for (size_t i = 0; i < count; i++) {
		const struct row *row = rows[i];

		columns_print_line(&columns, i);
		if (query->callers)
			put_tree(out, profile, row, TO_CALLERS);
		if (query->callees)
			put_tree(out, profile, row, TO_CALLEES);
	}
	columns_clear(&columns);
}

void print_table(FILE *out, const struct rows *rows, size_t event)
{
	for (size_t first = 0, end = 0; first < rows->count; first = end) {
		const size_t current = rows->sorted[first]->context->event;

		while (end < rows->count && rows->sorted[end]->context->event == current)
			end++;
		if (event == ALL_EVENTS && first)
			putc('\n', out);
		if (event == ALL_EVENTS || event == current)
			put_event(out, rows->profile, rows->sorted + first, end - first);
	}
}
