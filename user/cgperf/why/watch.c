// SPDX-License-Identifier: GPL-2.0
/* The session counts the whole tree, and each part of the time is judged as it passes. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/clock.h"
#include "gather/look.h"
#include "gather/quotas.h"
#include "gather/suspects.h"
#include "judge/evidence_json.h"
#include "target/settings.h"
#include "why/watch.h"

#define MAX_SUSPECTS		8
/* Quotas that are sampled before any was seen to throttle, and in all. */
#define MAX_EARLY_QUOTAS	32
#define MAX_QUOTAS		128
/* With more cgroups than this, the settings of each are first read when it is seen to be active. */
#define MAX_EARLY_CGROUPS	256
#define PART			(250 * NSEC_PER_MSEC)
/* On a large host the parts are longer, so that looking takes at most this part of the time. */
#define LOOK_DIVISOR		10
#define MAX_PARTS		200	/* of a history that has no episodes ready */
#define MAX_JUDGED		16	/* cgroups that get a closer look, and an episode, in one part */
#define MAX_EPISODES		200
#define MAX_LEADS		4	/* incidents of others in which a lead is sought */

struct watch {
	const struct target *target;
	struct target root;
	struct cgperf_events *events;
	struct session *session;
	int64_t start_ms;
	struct quotas *quotas;		/* NULL if the session has no tasks to look at */
	struct suspects *suspects;	/* likewise */
	const struct reading *reading;	/* the last */
	struct evidence evidence;
	struct episodes episodes;
	struct answers answers;
};

static bool is_asked_about(const struct target *target, const char *path)
{
	for (size_t i = 0; i < target->nr_cgroups; i++)
		if (paths_are_related(path, target->cgroups[i].path))
			return true;
	return !target->nr_cgroups;
}

/* Reads the settings of those that are seen for the first time. */
static void begin_cgroups(struct watch *watch, const struct reading *reading, bool even_idle)
{
	for (size_t i = 0; i < reading->nr_owners; i++) {
		const struct owner *owner = reading->owners[i];

		if (owner->cgroup->settings_read_ms ||
		    !(even_idle || owner_is_active(owner, SPAN_INTERVAL)))
			continue;
		settings_read(owner->cgroup);
		if (is_asked_about(watch->target, owner->name))
			quotas_add(watch->quotas, owner->name, MAX_EARLY_QUOTAS, false);
	}
}

struct watch *watch_open(struct session *session)
{
	const bool looks = session_is_able(session, ABLE_TO_SPLIT_TASKS);
	struct watch *watch = xcalloc(1, sizeof(*watch));
	const struct reading *reading;

	watch->session = session;
	watch->target = session->target;
	watch->events = figure_new_events();
	cgperf_events_add(watch->events, figures[FIGURE_CPU_STALL].name);
	session_add_root(session, &watch->root);
	target_resolve(&watch->root);
	session_count(session, &(struct count_options){
		.target = &watch->root, .events = watch->events, .all_figures = true, .tree = true,
		.per_cpu = CPUS_TIME_IF_FREE, .detail = FROM_MODULE_DEPENDENCIES, .evidence = true,
		.fallback = FALLBACK_FILES, .disabled = looks,
	});
	if (!looks)
		return watch;
	watch->quotas = quotas_open();
	watch->suspects = suspects_open();
	reading = session_peek(session);
	begin_cgroups(watch, reading, reading->nr_owners <= MAX_EARLY_CGROUPS);
	watch->start_ms = monotonic_ms();
	session_enable(session, true);
	return watch;
}

/* Those that were named or, in a ranking and in a history, all that are held back. Allocated. */
static struct diagnosis *diagnose_part(const struct watch *watch, const struct evidence *part,
				       size_t *count)
{
	const struct target *target = watch->target;
	struct diagnosis *all = NULL;

	if (!target->nr_cgroups || part->is_past)
		return diagnose_all(part, count);
	*count = 0;
	for (size_t i = 0; i < target->nr_cgroups; i++) {
		const struct account *account = evidence_find(part, target->cgroups[i].path);

		if (account->path)
			diagnose(array_push(all, *count), part, account);
	}
	return all;
}

static void follow(struct watch *watch, const struct diagnosis *d, bool is_first)
{
	struct diagnosis root;

	/* A ranking keeps some room for a cgroup that comes to the top later. */
	suspects_add(watch->suspects, d,
		     is_first || watch->target->nr_cgroups ? MAX_SUSPECTS : MAX_SUSPECTS / 2);
	array_for_each(f, d->findings, d->nr_findings) {
		const struct finding *cause = diagnose_root(&root, d, f).finding;

		if (cause->verdict == VERDICT_QUOTA && cause->culprit)
			quotas_add(watch->quotas, cause->culprit, MAX_QUOTAS, false);
	}
}

static void judge_part(struct watch *watch, const struct reading *reading)
{
	struct evidence part = {};
	struct diagnosis *all;
	size_t count;

	if (watch->quotas)
		begin_cgroups(watch, reading, false);
	evidence_from_reading(&part, reading, SPAN_INTERVAL, watch->start_ms);
	all = diagnose_part(watch, &part, &count);
	if (watch->quotas && count) {
		look_closer(&part, reading, all, MIN(count, MAX_JUDGED));
		free(all);
		all = diagnose_part(watch, &part, &count);
		for (size_t i = 0; i < MIN(count, MAX_JUDGED); i++)
			follow(watch, &all[i], !i);
	}
	episodes_add_part(&watch->episodes, &part, all, count, MAX_JUDGED);
	episodes_sort(&watch->episodes, MAX_EPISODES);
	free(all);
	evidence_free(&part);
}

/* The last part is never much shorter than the others, as a short one would be mostly noise. */
static void watch_in_parts(struct watch *watch, int64_t length, int64_t part)
{
	struct session *session = watch->session;
	int64_t next = part, read_ms = 0;
	enum wake wake;

	do {
		const int64_t due = length - session_time(session) < next * 3 / 2 ?
				    length : session_time(session) + next;
		const struct reading *reading;
		int64_t start;

		wake = session_wait(session, due, NULL, 0);
		wake = due == length ? WAKE_OVER : wake;
		start = monotonic_ns();
		reading = session_peek(session);
		if (!reading)
			break;
		watch->reading = reading;
		if (reading->elapsed[SPAN_INTERVAL] >= PART / 2)
			judge_part(watch, reading);
		if (!watch->suspects)
			continue;
		if (wake == WAKE_OVER || monotonic_ms() - read_ms >= 1000) {
			suspects_read(watch->suspects);
			read_ms = monotonic_ms();
		}
		next = MIN(MAX(part, LOOK_DIVISOR * (monotonic_ns() - start)), 2 * next);
	} while (wake != WAKE_OVER);
}

/*
 * The logger keeps no episode of a mere lead, and a long range averages one away. So judge @path
 * during the worst incidents of the cgroups that woke it.
 */
static void load_lead(struct watch *watch, const char *path, const struct stored_incident *all,
		      size_t count)
{
	const struct account *account = evidence_find(&watch->evidence, path);
	const struct time_range *range = &watch->session->asked;
	unsigned int tried = 0;

	for (size_t i = 0; i < count && tried < MAX_LEADS; i++) {
		struct episode lead;
		struct diagnosis d;

		if (!parties_find(&account->parties[RELATION_WAKER], all[i].cgroup).name)
			continue;
		tried++;
		lead = (struct episode){
			.cgroup = xstrdup(path),
			.since = MAX(all[i].since, range->since),
			.until = MIN(all[i].until, range->until),
			.is_minor = true,
			.evidence = xcalloc(1, sizeof(*lead.evidence)),
		};
		evidence_from_reading(lead.evidence,
				      session_glance(watch->session, lead.since, lead.until),
				      SPAN_RUN, 0);
		if (episode_diagnose(&lead, &d) && d.lead.name) {
			*array_push(watch->episodes.episode, watch->episodes.nr) = lead;
			return;
		}
		episode_free(&lead);
	}
}

/* Only the worst get their evidence, and of those only the ones that will be told of. */
static void load_episodes(struct watch *watch, const char *const *paths, size_t nr)
{
	size_t count, loaded = 0;
	struct stored_incident *all =
		session_incidents(watch->session, &watch->session->asked, &count);

	for (size_t i = 0; i < count; i++) {
		struct episode *episode;
		bool is_asked = !nr;
		char *text;

		for (size_t n = 0; n < nr; n++)
			is_asked |= !!path_below(all[i].cgroup, paths[n]);
		if (!is_asked)
			continue;
		episode = array_push(watch->episodes.episode, watch->episodes.nr);
		*episode = (struct episode){
			.cgroup = xstrdup(all[i].cgroup),
			.since = all[i].since,
			.until = all[i].until,
			.badness = all[i].lost,
			.is_minor = all[i].is_minor,
		};
		text = loaded++ < MAX_EPISODES ?
			       session_incident_evidence(watch->session, &all[i]) :
			       NULL;
		episode->evidence = text ? xcalloc(1, sizeof(*episode->evidence)) : NULL;
		if (text && evidence_from_json(episode->evidence, text))
			episode->evidence->is_past = true;
		free(text);
	}
	for (size_t n = 0; n < nr && !loaded; n++)
		load_lead(watch, paths[n], all, count);
	incidents_free(all, count);
}

const struct reading *watch_run(struct watch *watch, int64_t length)
{
	struct session *session = watch->session;
	const struct time_range *range = &session->asked;

	if (!session_is_able(session, ABLE_TO_SEEK)) {
		watch_in_parts(watch, length, PART);
		return watch->reading;
	}
	if (!session_seek(session, range->since, range->until)->incidents_kept)
		watch_in_parts(watch, length, MAX((range->until - range->since) / MAX_PARTS, PART));
	return watch->reading = session_seek(session, range->since, range->until);
}

/* An idle cgroup is in no evidence, unless it is asked about. */
static void add_named(struct watch *watch, const char *const *paths, size_t nr)
{
	const struct reading *reading = watch->reading;

	for (size_t i = 0; i < reading->nr_owners; i++) {
		for (size_t n = 0; n < nr; n++) {
			struct account *account;

			if (!path_below(paths[n], reading->owners[i]->name))
				continue;
			if (watch->quotas)
				settings_read(reading->owners[i]->cgroup);
			account = evidence_add_owner(&watch->evidence, reading, reading->owners[i],
						     SPAN_RUN, watch->start_ms);
			if (watch->quotas && !strcmp(account->path, paths[n]))
				look_at_threads(account);
		}
	}
}

static void answer_live(struct watch *watch, const char *const *paths, size_t nr)
{
	struct answers *answers = &watch->answers;
	size_t count;
	struct diagnosis *all = diagnose_part(watch, &watch->evidence, &count);

	look_closer(&watch->evidence, watch->reading, all, MIN(count, MAX_JUDGED));
	free(all);
	quotas_note(watch->quotas, &watch->evidence);
	answers_find(answers, &watch->evidence, &watch->episodes, paths, nr);
	for (size_t i = 0; i < MIN(answers->nr, MAX_JUDGED); i++) {
		suspects_add(watch->suspects, &answers->answer[i].judged, 0);
		suspects_note(watch->suspects, answer_evidence(answers, &answers->answer[i]),
			      watch->reading, &answers->answer[i].judged);
	}
}

const struct answers *watch_answer(struct watch *watch, const char *const *paths, size_t nr)
{
	add_named(watch, paths, nr);
	evidence_from_reading(&watch->evidence, watch->reading, SPAN_RUN, watch->start_ms);
	if (watch->quotas) {
		answer_live(watch, paths, nr);
		return &watch->answers;
	}
	if (watch->reading->incidents_kept)
		load_episodes(watch, paths, nr);
	answers_find(&watch->answers, &watch->evidence, &watch->episodes, paths, nr);
	return &watch->answers;
}

void watch_close(struct watch *watch)
{
	if (watch->quotas) {
		quotas_close(watch->quotas);
		suspects_close(watch->suspects);
	}
	answers_free(&watch->answers);
	episodes_free(&watch->episodes);
	evidence_free(&watch->evidence);
	target_free(&watch->root);
	cgperf_events_free(watch->events);
	free(watch);
}
