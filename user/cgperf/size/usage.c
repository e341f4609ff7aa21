// SPDX-License-Identifier: GPL-2.0
/* Steps through the history, and notes for each cgroup what sizing needs. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "answer/manager.h"
#include "cli/date.h"
#include "size/usage.h"
#include "target/settings.h"

#define MAX_STEPS	200
/* Less throttling than this part of a step's running time does not show a limit to be too low. */
#define THROTTLE_DIVISOR 1000
/* A cgroup that uses this share of its limit never catches up with its work. */
#define SATURATED	0.9

uint64_t usage_limit(const struct usage *usage)
{
	return usage->quota ? millicores(usage->quota, usage->period) : 0;
}

/*
 * The history has ready sums of a minute, ten minutes and an hour, so such steps read fewest rows.
 */
static int64_t choose_step(int64_t length)
{
	static const int64_t steps[] = { NSEC_PER_SEC, 5 * NSEC_PER_SEC, NSEC_PER_MIN,
					 10 * NSEC_PER_MIN };

	for (size_t i = 0; i < ARRAY_SIZE(steps); i++)
		if (length <= MAX_STEPS * steps[i])
			return steps[i];
	return howmany(length, MAX_STEPS * NSEC_PER_HOUR) * NSEC_PER_HOUR;
}

static uint64_t limit_in(const char *settings)
{
	const uint64_t period = settings_period(settings);

	return period ? millicores(settings_quota(settings), period) : 0;
}

static void set_settings(struct usage *usage, const char *settings, unsigned int nr_cpus)
{
	const uint64_t weight = settings_number(settings, "cpu.weight", "");
	char *list = settings_find(settings, "cpuset.cpus.effective", NULL);
	struct cgperf_cpus *cpus = list && *list ? cgperf_cpus_parse(list) : NULL;

	free(usage->settings);
	usage->settings = xstrdup(settings);
	usage->weight = weight <= UINT32_MAX ? weight : 0;
	usage->period = settings_period(settings);
	usage->quota = settings_quota(settings);
	usage->cpus = usage->parent ? usage->parent->cpus : MAX(nr_cpus, 1);
	if (cpus && cpus->nr)
		usage->cpus = cpus->nr;
	cgperf_cpus_free(cpus);
	free(list);
}

static struct usage *usage_of(struct usages *usages, const struct owner *owner)
{
	struct usage *usage = hash_get(&usages->by_path, owner->name, strlen(owner->name) + 1);

	if (usage->path)
		return usage;
	usage->path = hash_key(&usages->by_path, usage);
	usage->parent = owner->parent ? usage_of(usages, owner->parent) : NULL;
	if (usage->parent)
		usage->parent->has_children = true;
	return *array_push(usages->usage, usages->nr) = usage;
}

/* More CPUs for the cgroup would not shorten the time for which its threads wait for each other. */
static uint64_t wait_behind_others(const struct owner *owner)
{
	const struct waits *waits = owner->total[SPAN_INTERVAL].waits;
	const struct blame *blame = waits ? &waits->blame[RELATION_NEIGHBOR] : &(struct blame){};
	uint64_t sum = 0;

	for (unsigned int i = 0; i < blame->nr; i++)
		if (!cgroup_node_is_in(blame->culprits[i].cgroup, owner->cgroup))
			sum += blame->culprits[i].time;
	return sum;
}

static void note_peaks(struct usage *usage, const uint64_t *peak)
{
	for (enum peak p = 0; p < NR_PEAKS; p++)
		usage->peak[p] = MAX(usage->peak[p], peak[p]);
}

/*
 * A pod's limit is the sum of its containers', so it stands for that of one that does all its work.
 */
static bool is_whole_pod(const struct owner *owner)
{
	const struct owner *pod = owner->parent;

	return pod && strstr(pod->name, "kubepods") && limit_in(pod->cgroup->settings) &&
	       owner->total[SPAN_INTERVAL].sum->figure[FIGURE_TIME] >=
	       SATURATED * pod->total[SPAN_INTERVAL].sum->figure[FIGURE_TIME];
}

/* Returns the time for which its own limit throttled it. Without blame, that is all the time. */
static uint64_t note_throttling(struct usages *usages, struct usage *usage,
				const struct owner *owner)
{
	const struct share *share = &owner->total[SPAN_INTERVAL];
	const struct blame *blame = share->waits ? &share->waits->blame[RELATION_QUOTA] :
						   &(struct blame){};
	const uint64_t least = share->sum->figure[FIGURE_TIME] / THROTTLE_DIVISOR;
	const uint64_t first = limit_in(owner->cgroup->first_settings), last = usage_limit(usage);
	const struct cgroup_node *pod = is_whole_pod(owner) ? owner->parent->cgroup : NULL;
	uint64_t own = blame->nr ? 0 : share->sum->figure[FIGURE_THROTTLED];

	for (unsigned int i = 0; i < blame->nr; i++) {
		const struct culprit *c = &blame->culprits[i];

		if (c->cgroup == owner->cgroup || c->cgroup == pod)
			own += c->time;
		else if (c->time > least && c->cgroup->path)
			usage->other_limit = hash_intern(&usages->texts, c->cgroup->path);
	}
	usage->throttled += share->sum->figure[FIGURE_THROTTLED];
	if (pod)
		note_peaks(usage, owner->parent->total[SPAN_INTERVAL].peak);
	/*
	 * If the limit changed within the step, only the lower one is known to have been too low.
	 */
	if (own > least)
		usage->throttled_at = MAX(usage->throttled_at, MIN(first ?: last, last ?: first));
	return own;
}

static void add_step(struct usages *usages, const struct reading *reading,
		     const struct owner *owner)
{
	const struct share *share = &owner->total[SPAN_INTERVAL];
	const uint64_t used = share->sum->figure[FIGURE_TIME], behind = wait_behind_others(owner);
	const uint64_t elapsed = reading->elapsed[SPAN_INTERVAL];
	const char *settings = owner->cgroup->settings;
	struct usage *usage = usage_of(usages, owner);
	uint64_t throttled = 0;

	if (!usage->cpus || (settings && strcmp(settings, usage->settings ?: "")))
		set_settings(usage, settings, reading->cpus.nr);
	if (share->sum->figure[FIGURE_THROTTLED])
		throttled = note_throttling(usages, usage, owner);
	/*
	 * Throttling only delays the work of a cgroup that catches up, and that work is in @used.
	 */
	if (!usage->quota || 1e3 * used < SATURATED * usage_limit(usage) * elapsed)
		throttled = 0;
	*array_push(usage->steps, usage->nr_steps) = (struct usage_step){
		reading->since, elapsed, used,
		MAX(MIN(used + behind + throttled, usage->cpus * elapsed), used),
	};
	usage->behind_others += behind;
	usage->removed = owner->removed;
	note_peaks(usage, share->peak);
}

static void add_reading(struct usages *usages, const struct reading *reading)
{
	usages->since = usages->elapsed ? usages->since : reading->since;
	usages->until = reading->until;
	usages->elapsed += reading->elapsed[SPAN_INTERVAL];
	usages->lacks_waits |= !reading->counted[FIGURE_WAIT] || reading->partial[FIGURE_WAIT];
	for (size_t i = 0; i < usages->nr; i++)
		usages->usage[i]->removed = true;
	for (size_t i = 0; i < reading->nr_owners; i++)
		add_step(usages, reading, reading->owners[i]);
}

void usages_read(struct usages *usages, struct session *session)
{
	const struct time_range *asked = &session->asked;
	const int64_t step = choose_step(asked->until - MAX(asked->since, session->whole.since));
	struct cgperf_events *events = figure_new_events();
	const struct reading *reading;
	struct target root = {};
	enum wake wake;

	*usages = (struct usages){ .step = step, .by_path.value_size = sizeof(struct usage) };
	session_add_root(session, &root);
	target_resolve(&root);
	session_count(session, &(struct count_options){
		.target = &root, .events = events, .all_figures = true, .tree = true,
		.detail = FROM_MODULE_WAITS, .fallback = FALLBACK_FILES,
	});
	session_start(session, 0);
	do {
		const int64_t now = asked->since + session_time(session);

		wake = session_wait(session, (now / step + 1) * step - asked->since, NULL, 0);
		reading = session_read(session);
		if (reading && reading->elapsed[SPAN_INTERVAL])
			add_reading(usages, reading);
	} while (reading && wake != WAKE_OVER);
	target_free(&root);
	cgperf_events_free(events);
}

static int compare_steps(const void *left, const void *right)
{
	const struct usage_step *a = left, *b = right;

	return (a->since > b->since) - (a->since < b->since);
}

void usage_merge(struct usage *to, const struct usage *from)
{
	size_t kept = 0;

	for (size_t i = 0; i < from->nr_steps; i++)
		*array_push(to->steps, to->nr_steps) = from->steps[i];
	qsort(to->steps, to->nr_steps, sizeof(*to->steps), compare_steps);
	for (size_t i = 0; i < to->nr_steps; i++) {
		if (!kept || to->steps[kept - 1].since != to->steps[i].since) {
			to->steps[kept++] = to->steps[i];
			continue;
		}
		to->steps[kept - 1].used += to->steps[i].used;
		to->steps[kept - 1].wanted += to->steps[i].wanted;
	}
	to->nr_steps = kept;
	to->behind_others += from->behind_others;
	to->throttled += from->throttled;
	to->throttled_at = MAX(to->throttled_at, from->throttled_at);
	to->other_limit = to->other_limit ?: from->other_limit;
	note_peaks(to, from->peak);
}

void usages_free(struct usages *usages)
{
	for (size_t i = 0; i < usages->nr; i++) {
		free(usages->usage[i]->settings);
		free(usages->usage[i]->steps);
	}
	free(usages->usage);
	hash_free(&usages->by_path);
	hash_free(&usages->texts);
}
