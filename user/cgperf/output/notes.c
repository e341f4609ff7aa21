// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "cli/text.h"
#include "output/notes.h"
#include "target/target.h"

static bool same_reason(const struct reading *reading, unsigned int a, unsigned int b)
{
	return reading->unsupported[a] && reading->unsupported[b] &&
	       !strcmp(reading->unsupported[a], reading->unsupported[b]);
}

static void print_unsupported(const struct notes *notes, const struct reading *reading)
{
	for (unsigned int i = 0; i < reading->nr_events; i++) {
		unsigned int first = 0;

		while (first < i && !same_reason(reading, first, i))
			first++;
		if (first < i || !reading->unsupported[i])
			continue;
		fputs(notes->prefix, notes->out);
		for (unsigned int j = i; j < reading->nr_events; j++) {
			if (!same_reason(reading, i, j))
				continue;
			fputs(j > i ? ", " : "", notes->out);
			text_put(notes->out, reading->events[j]->name);
		}
		fputs(": not supported: ", notes->out);
		text_put(notes->out, reading->unsupported[i]);
		putc('\n', notes->out);
	}
}

static void print_left_out(const struct notes *notes, const struct sheet *sheet)
{
	const enum gate gate = sheet->view->target->gate;
	double left_out = 0, time = 0;

	for (size_t i = 0; i < sheet->nr_entries; i++) {
		const struct entry *entry = sheet->entries[i];

		if (entry->parent || entry->kind == OWNER_THREAD || entry->kind == OWNER_REGION)
			continue;
		left_out += entry->total->left_out;
		time += entry->total->time;
	}
	if (left_out)
		fprintf(notes->out,
			"%s--gate %s left out %.1f%% of the time (%.2f msec), which was %s\n",
			notes->prefix, gate_names[gate], percent(left_out, left_out + time),
			left_out / 1e6, gate == GATE_ONLY ? "not enabled" : "disabled");
}

static bool once(bool *said, bool applies)
{
	const bool now = applies && !*said;

	*said |= applies;
	return now;
}

void notes_print(struct notes *notes, const struct sheet *sheet)
{
	if (!notes->out)
		return;
	if (once(&notes->said_unsupported, true))
		print_unsupported(notes, sheet->reading);
	if (sheet->stamp < 0)
		print_left_out(notes, sheet);
	if (sheet->stamp < 0 && !sheet->nr_entries)
		fprintf(notes->out, "%sno cgroup matched the pattern\n", notes->prefix);
	if (once(&notes->said_hint,
		 sheet->enable_came_first && sheet->view->target->gate == GATE_HONOR))
		fprintf(notes->out, "%sthe first prctl was ENABLE; to count from there, use %s\n",
			notes->prefix, "--gate only");
	if (once(&notes->said_degraded, sheet->degraded))
		fprintf(notes->out, "%sdegraded: %s; see 'cgperf doctor'\n", notes->prefix,
			"the module lacked room and charged some counts elsewhere");
}
