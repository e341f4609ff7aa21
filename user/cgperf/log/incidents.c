// SPDX-License-Identifier: GPL-2.0
/* All that is done here for a cgroup that is held back has a fixed budget. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/clock.h"
#include "gather/look.h"
#include "gather/suspects.h"
#include "judge/episodes.h"
#include "judge/evidence_json.h"
#include "log/incidents.h"
#include "log/survey.h"

#define MAX_OPEN	16	/* incidents at a time */
#define MAX_LOOKED_AT	8
/* So many cgroups have their processes followed, for so long, and then not again for so long. */
#define MAX_SUSPECTS	2
#define FOLLOW		(4 * NSEC_PER_SEC)
#define REST		(60 * NSEC_PER_SEC)
/* A change so long before an interval began is told with an incident. */
#define JUST_BEFORE_MS	30000
/*
 * An incident's evidence is stored in each of its first intervals, then ever less often, and at its
 * end.
 */
#define EARLY_PARTS	8

struct incidents {
	struct episodes episodes;
	struct suspects *suspects;	/* NULL unless it looks, like the next */
	struct survey *survey;
	int64_t start_ms;
};

struct incidents *incidents_open(bool looks)
{
	struct incidents *incidents = xcalloc(1, sizeof(*incidents));

	incidents->suspects = looks ? suspects_open() : NULL;
	incidents->survey = looks ? survey_open() : NULL;
	incidents->start_ms = looks ? monotonic_ms() : INT64_MAX;
	return incidents;
}

static struct diagnosis *look(struct incidents *incidents, struct evidence *part,
			      const struct reading *reading, struct diagnosis *all, size_t *count)
{
	if (*count) {
		look_closer(part, reading, all, MIN(*count, MAX_LOOKED_AT));
		free(all);
		all = diagnose_all(part, count);
	}
	suspects_read(incidents->suspects);
	for (size_t i = 0; i < MIN(*count, MAX_LOOKED_AT); i++) {
		suspects_add(incidents->suspects, &all[i],
			     diagnosis_is_minor(&all[i]) ? 1 : MAX_SUSPECTS);
		suspects_note(incidents->suspects, part, reading, &all[i]);
	}
	suspects_expire(incidents->suspects, FOLLOW, REST);
	survey_update(incidents->survey, reading, part, all, MIN(*count, MAX_LOOKED_AT));
	return all;
}

static void store(const struct episodes *episodes, struct writer *writer)
{
	struct stored_incident *list = NULL;
	size_t count = 0;

	for (size_t i = 0; i < episodes->nr; i++) {
		const struct episode *e = &episodes->episode[i];
		const bool is_due =
			!e->is_open || e->nr_parts <= EARLY_PARTS || powerof2(e->nr_parts);

		if (episode_matters(e))
			*array_push(list, count) = (struct stored_incident){
				e->since, e->until, e->badness, e->is_minor, xstrdup(e->cgroup),
				.evidence = is_due ? evidence_to_json(e->evidence) : NULL,
			};
	}
	history_note_incidents(writer, list, count);
}

void incidents_add(struct incidents *incidents, const struct reading *reading,
		   struct writer *writer)
{
	const int64_t recent_ms = monotonic_ms() - reading->elapsed[SPAN_INTERVAL] / NSEC_PER_MSEC -
				  JUST_BEFORE_MS;
	struct evidence part = {};
	struct diagnosis *all;
	size_t count;

	evidence_from_reading(&part, reading, SPAN_INTERVAL, MAX(recent_ms, incidents->start_ms));
	all = diagnose_all(&part, &count);
	if (incidents->suspects)
		all = look(incidents, &part, reading, all, &count);
	episodes_add_part(&incidents->episodes, &part, all, count, MAX_OPEN);
	store(&incidents->episodes, writer);
	episodes_sort(&incidents->episodes, 0);
	free(all);
	evidence_free(&part);
}

void incidents_close(struct incidents *incidents)
{
	if (incidents->suspects) {
		suspects_close(incidents->suspects);
		survey_close(incidents->survey);
	}
	episodes_free(&incidents->episodes);
	free(incidents);
}
