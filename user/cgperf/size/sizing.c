// SPDX-License-Identifier: GPL-2.0
/*
 * A request is a share of a crowded machine, so it follows what the cgroup wanted most of the time.
 * A limit holds in every period of cpu.max, so it follows the largest burst that the logger
 * measured.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "size/sizing.h"
#include "size/subjects.h"
#include "target/container.h"

#define DEFAULT_PERIOD	(100 * NSEC_PER_MSEC)
#define DEFAULT_WEIGHT	100	/* also the weight for one CPU */
#define MAX_WEIGHT	10000
/* systemd and Docker take whole hundredths of a CPU. */
#define UNIT		10
/* The kernel hands a quota out in slices of 5 ms. */
#define LEAST_LIMIT	50
#define MARGIN		1.1	/* as the surveyed demand has */
/* Of a burst that was throttled and not measured, it is only known that it exceeded the limit. */
#define BLIND_RAISE	1.25
/* A limit is lowered only if it is so many times too high. */
#define WASTE		2
/* A request or weight is changed only if it is off by this factor. */
#define SLACK		1.25
/* A request cannot be told more exactly from a weight. */
#define REQUEST_ERROR	30

struct rate {
	double value;
	uint64_t elapsed;
};

static int compare_rates(const void *left, const void *right)
{
	const struct rate *a = left, *b = right;

	return (a->value > b->value) - (a->value < b->value);
}

/* Each step counts by its length. */
static double percentile_95(const struct sizing *sizing, bool of_wanted)
{
	const struct usage *usage = sizing->usage;
	struct rate *rates = xcalloc(usage->nr_steps, sizeof(*rates));
	double seen = 0, result = 0;

	for (size_t i = 0; i < usage->nr_steps; i++) {
		const struct usage_step *step = &usage->steps[i];

		rates[i].value = 1e3 * (of_wanted ? step->wanted : step->used) / step->elapsed;
		rates[i].elapsed = step->elapsed;
	}
	qsort(rates, usage->nr_steps, sizeof(*rates), compare_rates);
	for (size_t i = 0; i < usage->nr_steps && seen < 0.95 * sizing->elapsed; i++) {
		seen += rates[i].elapsed;
		result = rates[i].value;
	}
	free(rates);
	return result;
}

static void find_use(struct sizing *sizing)
{
	const struct usage *usage = sizing->usage;
	double used = 0;

	sizing->peak = usage->peak[PEAK_CPUS];
	array_for_each(s, usage->steps, usage->nr_steps) {
		used += s->used;
		sizing->elapsed += s->elapsed;
		/* A history of version 1 has no peaks. */
		sizing->peak = MAX(sizing->peak, 1e3 * s->used / s->elapsed);
	}
	sizing->mean = 1e3 * used / sizing->elapsed;
	sizing->p95 = percentile_95(sizing, false);
	sizing->wanted = percentile_95(sizing, true);
}

/* Rounded up, and no more than its CPUs can give. */
static uint64_t settable(const struct usage *usage, double amount)
{
	return MAX(ceil(MIN(amount, 1e3 * usage->cpus) / UNIT), 1) * UNIT;
}

static void find_limit(struct sizing *sizing)
{
	const struct usage *usage = sizing->usage;
	const uint64_t seen = usage->peak[PEAK_DEMAND], hidden = usage->peak[PEAK_HIDDEN_DEMAND];
	const uint64_t burst = MAX(seen, hidden), old = usage_limit(usage);
	/* A survey that saw no throttling gives at most the limit and the margin. */
	const bool was_missed = usage->throttled_at && burst <= ceil(MARGIN * usage->throttled_at);
	/* Neighbours flatten its bursts too, and those are not put back together. */
	const double peak = MAX(sizing->peak, usage->throttled ? 0 : sizing->wanted);
	const double need = MAX(MAX(burst, MARGIN * peak),
				was_missed ? BLIND_RAISE * usage->throttled_at : LEAST_LIMIT);

	sizing->at_least = was_missed || hidden > MARGIN * seen || usage->other_limit;
	sizing->limit = settable(usage, need);
	if (old && sizing->limit > old &&
	    (usage->throttled_at >= old || MARGIN * old < sizing->limit))
		sizing->advice = LIMIT_RAISE;
	else if (!burst && !sizing->at_least)
		sizing->advice = LIMIT_UNKNOWN;
	else if (old >= WASTE * sizing->limit && !sizing->at_least)
		sizing->advice = LIMIT_LOWER;
	else
		sizing->advice = LIMIT_KEEP;
	if (sizing->advice == LIMIT_UNKNOWN)
		sizing->limit = 0;
}

/*
 * The kubelet makes a pod's weight from its requests, and older runtimes do the same for a
 * container. Newer ones give higher weights: log10(weight) = (L * L + 125 * L) / 612 - 7 / 34, with
 * L for log2(shares). That shows in containers that together outweigh their pod.
 */
static uint64_t request_of(const struct usage *usage)
{
	const struct usage *pod = usage->parent;
	double log_shares;

	if (usage->weight <= 1 || !pod || !pod->weight)
		return 0;
	if (pod->weight_below < pod->weight)
		return weight_to_millicores(usage->weight);
	if (pod->weight_below == usage->weight - 1 && pod->weight > 1)
		return weight_to_millicores(pod->weight);
	log_shares = (sqrt(125 * 125 + 4 * 612 * (log10(usage->weight) + 7.0 / 34)) - 125) / 2;
	return lround(exp2(log_shares) * 1000 / 1024 / UNIT) * UNIT;
}

static bool is_guaranteed(const struct sizing *sizing)
{
	return sizing->manager == MANAGER_KUBERNETES && sizing->usage->quota &&
	       !strstr(sizing->usage->path, "burstable") &&
	       !strstr(sizing->usage->path, "besteffort");
}

/* The limit that it has once the command has run, or 0. */
static uint64_t next_limit(const struct sizing *sizing)
{
	return sizing->advice <= LIMIT_LOWER ? sizing->limit : usage_limit(sizing->usage);
}

/* Weights count only against those of siblings, which may not be sized. So none is lowered. */
static void find_share(struct sizing *sizing)
{
	const struct usage *usage = sizing->usage;
	const bool was_crowded = usage->behind_others > sizing->mean / 1e3 * sizing->elapsed / 20;

	sizing->request = MIN(settable(usage, sizing->wanted), next_limit(sizing) ?: UINT64_MAX);
	if (sizing->limit)
		sizing->request = MIN(sizing->request, sizing->limit);
	if (sizing->manager == MANAGER_KUBERNETES)
		sizing->old_request =
			is_guaranteed(sizing) ? usage_limit(usage) : request_of(usage);
	if (is_guaranteed(sizing))
		sizing->request = next_limit(sizing);
	sizing->weight = MIN(roundup(sizing->request * DEFAULT_WEIGHT / 1000, 10), MAX_WEIGHT);
	if (!was_crowded || sizing->weight <= SLACK * (usage->weight ?: DEFAULT_WEIGHT))
		sizing->weight = usage->weight;
}

struct change sizing_quota(const struct sizing *sizing, uint64_t limit)
{
	const uint64_t period = sizing->usage->period ?: DEFAULT_PERIOD;

	return (struct change){
		sizing->usage->path, KNOB_QUOTA, MAX(limit * period / 1000, NSEC_PER_MSEC),
		.period = period,
	};
}

static char *share_command(const struct sizing *sizing)
{
	const uint64_t old = sizing->old_request, new = sizing->request;
	const struct usage *usage = sizing->usage;
	const bool is_off = MAX(old, new) > SLACK * MIN(old, new) + REQUEST_ERROR ||
			    (sizing->advice == LIMIT_LOWER && old + REQUEST_ERROR > sizing->limit);

	if (sizing->manager == MANAGER_KUBERNETES)
		return !is_off || is_guaranteed(sizing) || !usage->settings ? NULL :
		       change_command(&(struct change){ usage->path, KNOB_WEIGHT, .value = new });
	/* Without a weight, the cpu controller is off. Only a manager turns it on by itself. */
	if (sizing->weight == usage->weight || (!usage->weight && sizing->manager == MANAGER_NONE))
		return NULL;
	return change_command(
		&(struct change){ usage->path, KNOB_WEIGHT, .value = sizing->weight });
}

/* Kubernetes refuses a request above the limit, so a limit is raised first and lowered last. */
static char *find_command(const struct sizing *sizing)
{
	const struct change change = sizing_quota(sizing, sizing->limit);
	char *limit = sizing->advice <= LIMIT_LOWER ? change_command(&change) : NULL;
	char *share = share_command(sizing), *both;

	if (!limit || !share)
		return limit ?: share;
	both = sizing->advice == LIMIT_RAISE ? xasprintf("%s && %s", limit, share) :
					       xasprintf("%s && %s", share, limit);
	free(limit);
	free(share);
	return both;
}

void sizing_find(struct sizing *sizing, const struct usage *usage)
{
	const bool is_unit = is_service(usage->path);

	*sizing = (struct sizing){
		.usage = usage, .manager = manager_of(usage->path),
		.name = container_long_label(usage->path, is_unit ? strrchr(usage->path, '/') + 1 :
							  usage->path + !!usage->path[1]),
	};
	find_use(sizing);
	find_limit(sizing);
	find_share(sizing);
	if (!usage->removed || is_unit)
		sizing->command = find_command(sizing);
}

void sizing_free(struct sizing *sizing)
{
	free(sizing->name);
	free(sizing->command);
}
