// SPDX-License-Identifier: GPL-2.0
/* The wording of the notes, and when each applies. */
#include <string.h>

#include "cli/text.h"
#include "output/notes.h"
#include "target/target.h"

static void print_unsupported(const struct notes *notes, const struct reading *reading)
{
	for (unsigned int i = 0; i < reading->nr_events; i++) {
		const char *reason = reading->unsupported[i];
		unsigned int first = 0;

		while (reading->unsupported[first] != reason)
			first++;
		if (!reason || first < i)
			continue;
		for (unsigned int j = i; j < reading->nr_events; j++) {
			if (reading->unsupported[j] != reason)
				continue;
			fputs(j > i ? ", " : notes->prefix, notes->out);
			text_put(notes->out, reading->events[j].name);
		}
		fputs(": not supported: ", notes->out);
		text_put(notes->out, reason);
		putc('\n', notes->out);
	}
}

/* Only a stock event can leave out the kernel's context switches, and no clock can. */
static void print_idle_modifiers(const struct notes *notes, const struct reading *reading)
{
	for (unsigned int i = 0; i < reading->nr_events; i++) {
		const struct cgperf_event *event = &reading->events[i];
		const bool clock = event_is_clock(event);
		const bool figure = event->figure != CGPERF_FIGURE_COUNTER &&
				    (!event->attr || strcmp(reading->source, "stock"));

		if (!event->modified || reading->unsupported[i] || !(clock || figure))
			continue;
		fputs(notes->prefix, notes->out);
		text_put(notes->out, event->name);
		fprintf(notes->out, ": the modifier has no effect, so this is the total%s\n",
			clock ? "; user_time and system_time divide it" : "");
	}
}

static void print_left_out(const struct notes *notes, const struct results *results)
{
	const enum gate gate = results->view->target->gate;
	double left_out = 0, time = 0;

	for (size_t i = 0; i < results->nr_entries; i++) {
		const struct entry *entry = results->entries[i];

		if (entry->parent || kind_is_task(entry->kind) || entry->kind == OWNER_REGION)
			continue;
		left_out += entry->total->figure[FIGURE_LEFT_OUT];
		time += entry->total->figure[FIGURE_TIME];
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

static void print_cut_off(struct notes *notes, const struct reading *reading)
{
	for (size_t i = 0; i < reading->nr_owners; i++) {
		if (!once(&notes->said_cut_off, reading->owners[i]->cut_off))
			continue;
		fprintf(notes->out, "%scgroups below ", notes->prefix);
		text_put(notes->out, reading->owners[i]->name);
		fputs(" have too deep or long a path, and count as part of it\n", notes->out);
	}
}

void notes_print(struct notes *notes, const struct results *results)
{
	if (!notes->out)
		return;
	if (once(&notes->said_unsupported, true)) {
		print_unsupported(notes, results->reading);
		print_idle_modifiers(notes, results->reading);
	}
	if (results->view->tree)
		print_cut_off(notes, results->reading);
	if (results->span == SPAN_RUN)
		print_left_out(notes, results);
	if (results->span == SPAN_RUN && !results->nr_entries)
		fprintf(notes->out, "%sno cgroup matched the pattern\n", notes->prefix);
	if (once(&notes->said_hint,
		 results->enable_came_first && results->view->target->gate == GATE_HONOR))
		fprintf(notes->out, "%sthe first prctl was ENABLE; to count from there, use %s\n",
			notes->prefix, "--gate only");
	if (once(&notes->said_degraded, results->degraded))
		fprintf(notes->out, "%sdegraded: %s; see 'cgperf doctor'\n", notes->prefix,
			DEGRADED_TEXT);
}
