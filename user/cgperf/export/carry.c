// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps counters from falling when their source changes. It works on the text of a page, where
 * every kind of counter looks the same.
 */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "export/carry.h"

struct series {
	double before;	/* what the earlier sources counted */
	double last;	/* what this one had at the last scrape */
};

struct line {
	const char *start, *end;	/* at its newline */
	const char *value;		/* NULL unless it is a counter's */
	bool in_gauge;
};

/* @line starts zeroed. */
static bool next_line(struct line *line, const char *page)
{
	line->start = line->end ? line->end + 1 : page;
	line->end = strchr(line->start, '\n');
	if (!line->end)
		return false;
	line->value = memrchr(line->start, ' ', line->end - line->start);
	if (!strncmp(line->start, "# TYPE ", strlen("# TYPE ")))
		line->in_gauge = !strncmp(line->value, " gauge", strlen(" gauge"));
	if (*line->start == '#' || line->in_gauge)
		line->value = NULL;
	return true;
}

/* A value that has fallen is that of a new cgroup with the old one's path. */
static double add_up(struct series *series, double value)
{
	if (value < series->last)
		series->before = 0;
	series->last = value;
	return series->before + value;
}

void carry_take(struct carry *carry, const char *page)
{
	carry->series.value_size = sizeof(struct series);
	for (struct line line = {}; next_line(&line, page);) {
		struct series *series;

		if (!line.value)
			continue;
		series = hash_get(&carry->series, line.start, line.value - line.start);
		*series = (struct series){ .before = add_up(series, strtod(line.value, NULL)) };
	}
}

/* Prometheus reads a value as a double, so that is as exact as a sum need be. */
void carry_write(struct carry *carry, FILE *out, const char *page)
{
	for (struct line line = {}; next_line(&line, page);) {
		struct series *series = !line.value ? NULL :
			hash_find(&carry->series, line.start, line.value - line.start);

		if (!series || !series->before)
			fwrite(line.start, 1, line.end + 1 - line.start, out);
		else
			fprintf(out, "%.*s %.*f\n", (int)(line.value - line.start), line.start,
				memchr(line.value, '.', line.end - line.value) ? 9 : 0,
				add_up(series, strtod(line.value, NULL)));
	}
}
