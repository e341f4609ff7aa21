// SPDX-License-Identifier: GPL-2.0
/* Answers from a reading of the history, which has no settings and no processes. */
#include <stdlib.h>

#include "cli/date.h"
#include "cli/message.h"
#include "history/recall.h"
#include "why/answer.h"
#include "why/past.h"

/* A container that was made anew has had several cgroups, and each gets its answer. */
static void add_cgroups(struct target *found, const struct past *past,
			const struct reading *reading, struct cgroup *named)
{
	const struct target one = { .cgroups = named, .nr_cgroups = 1 };
	const size_t before = found->nr_cgroups;

	for (size_t i = 0; i < reading->nr_owners; i++) {
		const struct owner *owner = reading->owners[i];

		if (past_target_has(past, &one, owner->name) &&
		    !(owner->parent && past_target_has(past, &one, owner->parent->name)))
			array_push(found->cgroups, found->nr_cgroups)->path = owner->name;
	}
	if (found->nr_cgroups == before)
		die("%s did not exist from %s to %s", named->path, date_plain(reading->since).text,
		    date_plain(reading->until).text);
}

void answer_past(struct past *past, const struct target *target, bool json)
{
	struct target root = { .lookup = target->lookup, .lookup_context = past }, found = {};
	struct cgperf_events *events = figure_new_events();
	const struct reading *reading;
	struct recall recall;
	char *caveat;

	target_add_cgroup(&root, past_root(past));
	recall_open(&recall, past,
		    &(struct count_options){ .target = &root, .events = events, .tree = true });
	reading = recall_read(&recall, past->asked.since, past->asked.until);
	caveat = recall_caveat(&recall);
	if (!reading->elapsed[SPAN_RUN])
		die("%s", caveat);
	for (size_t i = 0; i < target->nr_cgroups; i++)
		add_cgroups(&found, past, reading, &target->cgroups[i]);
	if (caveat)
		warning("%s", caveat);
	if (!json)
		printf("From %s to %s:\n", date_plain(reading->since).text,
		       date_plain(reading->until).text);
	answer_print(stdout, &found, reading, &(struct evidence){}, json);
	free(found.cgroups);
	free(caveat);
	recall_close(&recall);
	cgperf_events_free(events);
	target_free(&root);
}
