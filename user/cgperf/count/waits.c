// SPDX-License-Identifier: GPL-2.0
/*
 * Blame for any number of cgroups in lists of bounded length. When a list is crowded, the small
 * culprits give way to their parents, the deepest first. So forty jobs of 2.5% each become their
 * slice with 100%, a hog among them keeps its name, and the sum stays what it was.
 */
#include <stdlib.h>
#include <sys/param.h>

#include "cli/alloc.h"
#include "cli/clock.h"
#include "count/waits.h"

#define IDLE_SERIES_NS (60 * NSEC_PER_SEC)

/* A parent is a poor name for its child's cpu.max, so quotas get far more room. */
static const unsigned int room[NR_CAUSES] = { MAX_NEIGHBORS, 256 };

const struct cgroup_node unknown_cgroup;

uint64_t waits_percentile(const struct waits *waits, double percent)
{
	uint64_t all = 0, seen = 0;

	for (int i = 0; i < WAIT_BUCKETS; i++)
		all += waits->bucket[i];
	for (int i = 0; all && i < WAIT_BUCKETS; i++) {
		seen += waits->bucket[i];
		if (seen && 100.0 * seen >= percent * all)
			return 2ULL << i;
	}
	return 0;
}

uint64_t waits_unattributed(const struct waits *waits, int64_t wait)
{
	for (unsigned int i = 0; wait > 0 && i < waits->blame[CAUSE_NEIGHBOR].nr; i++)
		wait -= MIN(waits->blame[CAUSE_NEIGHBOR].culprits[i].time, (uint64_t)wait);
	return MAX(wait, 0);
}

static struct culprit *find(const struct blame *blame, const struct cgroup_node *cgroup)
{
	for (unsigned int i = 0; i < blame->nr; i++)
		if (blame->culprits[i].cgroup == cgroup)
			return &blame->culprits[i];
	return NULL;
}

void blame_add(struct blame *blame, const struct cgroup_node *cgroup, uint64_t time)
{
	struct culprit *culprit = find(blame, cgroup) ?: array_push(blame->culprits, blame->nr);

	culprit->cgroup = cgroup;
	culprit->time += time;
	culprit->idle_since = 0;
}

static const struct cgroup_node *parent_of(const struct cgroup_node *cgroup)
{
	return cgroup->parent && cgroup->parent->path ? cgroup->parent : &unknown_cgroup;
}

static bool can_give_way(const struct cgroup_node *cgroup, uint64_t self)
{
	return cgroup->id != self && parent_of(cgroup)->path;
}

/* Another culprit takes the index, so a walk that calls this must look there again. */
static void give_way(struct blame *blame, unsigned int index)
{
	const struct culprit culprit = blame->culprits[index];

	blame->culprits[index] = blame->culprits[--blame->nr];
	blame_add(blame, parent_of(culprit.cgroup), culprit.first_time ?: culprit.time);
}

/*
 * Leaves about @most culprits; small ones have less than one part in @most. With @join, they give
 * way even in a short list if their parent is in it and is not the root.
 */
static void shorten(struct blame *blame, unsigned int most, uint64_t self, bool join)
{
	unsigned int depth = 0;
	uint64_t all = 0;

	for (unsigned int i = 0; i < blame->nr; i++) {
		all += blame->culprits[i].time;
		depth = MAX(depth, blame->culprits[i].cgroup->depth);
	}
	for (; depth; depth--) {
		const bool crowded = blame->nr > most;

		for (unsigned int i = 0; i < blame->nr; i++) {
			const struct cgroup_node *cgroup = blame->culprits[i].cgroup;

			if (cgroup->depth == depth && blame->culprits[i].time <= all / most &&
			    can_give_way(cgroup, self) &&
			    (crowded || (join && depth > 1 && find(blame, cgroup->parent))))
				give_way(blame, i--);
		}
	}
}

static void add_buckets(struct waits *restrict sum, const struct waits *restrict part)
{
	for (int i = 0; i < WAIT_BUCKETS; i++)
		sum->bucket[i] += part->bucket[i];
}

void waits_add(struct waits *sum, const struct waits *part, uint64_t self)
{
	add_buckets(sum, part);
	for (enum cause cause = 0; cause < NR_CAUSES; cause++) {
		const struct blame *gains = &part->blame[cause];

		for (unsigned int i = 0; i < gains->nr; i++)
			blame_add(&sum->blame[cause], gains->culprits[i].cgroup,
				  gains->culprits[i].time);
		/* More is to come, so this keeps finer shares than a reading will. */
		if (sum->blame[cause].nr > 8 * room[cause])
			shorten(&sum->blame[cause], 4 * room[cause], self, false);
	}
}

static int compare_culprits(const void *left, const void *right)
{
	const struct culprit *a = left, *b = right;

	if (a->time != b->time)
		return a->time < b->time ? 1 : -1;
	return a->cgroup->id < b->cgroup->id ? -1 : 1;
}

void waits_rank(struct waits *waits, uint64_t self)
{
	for (enum cause cause = 0; cause < NR_CAUSES; cause++) {
		struct blame *blame = &waits->blame[cause];

		if (blame->nr < 2)
			continue;
		shorten(blame, room[cause], self, cause == CAUSE_NEIGHBOR);
		qsort(blame->culprits, blame->nr, sizeof(*blame->culprits), compare_culprits);
	}
}

/*
 * Each culprit is a series. Once there are @most, those that have long been idle end, and new ones
 * go by the name of an ancestor. A series that ends gives its parent only its first value: rate()
 * has not counted that, and would count the rest twice.
 */
static void export_blame(struct blame *blame, const struct blame *gains, unsigned int most,
			 uint64_t self, uint64_t now)
{
	for (unsigned int i = 0; blame->nr >= most && i < blame->nr; i++)
		if (now - (blame->culprits[i].idle_since ?: now) > IDLE_SERIES_NS &&
		    can_give_way(blame->culprits[i].cgroup, self))
			give_way(blame, i--);
	for (unsigned int i = 0; i < gains->nr; i++) {
		const struct cgroup_node *cgroup = gains->culprits[i].cgroup;

		for (unsigned int limit = most; blame->nr >= limit && !find(blame, cgroup) &&
		     can_give_way(cgroup, self); limit = 2 * most)
			cgroup = cgroup->parent;
		blame_add(blame, cgroup, gains->culprits[i].time);
	}
	for (unsigned int i = 0; i < blame->nr; i++) {
		struct culprit *culprit = &blame->culprits[i];

		culprit->first_time = culprit->first_time ?: culprit->time;
		culprit->idle_since = culprit->idle_since ?: now;
	}
}

void waits_export(struct waits *sum, const struct waits *part, uint64_t self, uint64_t now)
{
	add_buckets(sum, part);
	for (enum cause cause = 0; cause < NR_CAUSES; cause++)
		export_blame(&sum->blame[cause], &part->blame[cause], 2 * room[cause], self, now);
}

void waits_pass_on_removed(struct waits *waits)
{
	for (struct blame *blame = waits->blame; blame < waits->blame + NR_CAUSES; blame++)
		for (unsigned int i = 0; i < blame->nr; i++)
			if (blame->culprits[i].cgroup->removed)
				give_way(blame, i--);
}

void waits_clear(struct waits *waits)
{
	for (enum cause cause = 0; cause < NR_CAUSES; cause++)
		free(waits->blame[cause].culprits);
	*waits = (struct waits){};
}
