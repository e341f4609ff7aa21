// SPDX-License-Identifier: GPL-2.0
/*
 * Blame for any number of cgroups in lists of bounded length. When a list is crowded, the small
 * culprits are merged into their parents, the deepest first. So forty jobs of 2.5% each become
 * their slice with 100%, a hog among them keeps its name, and the sum stays what it was.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/alloc.h"
#include "cli/clock.h"
#include "count/waits.h"

#define IDLE_SERIES_NS (60 * NSEC_PER_SEC)

const struct cgroup_node unknown_cgroup;

const struct cgroup_node *party_get(struct hash *parties, const char *name)
{
	struct cgroup_node *node;

	parties->value_size = sizeof(*node);
	node = hash_get(parties, name, strlen(name) + 1);
	node->path = (char *)hash_key(parties, node);
	node->base = node->path;
	node->depth = 1;
	return node;
}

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

uint64_t blame_sum(const struct blame *blame)
{
	uint64_t sum = 0;

	for (unsigned int i = 0; i < blame->nr; i++)
		sum += blame->culprits[i].time;
	return sum;
}

uint64_t waits_unattributed(const struct waits *waits, int64_t wait)
{
	const uint64_t blamed = blame_sum(&waits->blame[RELATION_NEIGHBOR]);

	return wait > 0 ? wait - MIN(blamed, (uint64_t)wait) : 0;
}

static struct culprit *find(const struct blame *blame, const struct cgroup_node *cgroup)
{
	for (unsigned int i = 0; i < blame->nr; i++)
		if (blame->culprits[i].cgroup == cgroup)
			return &blame->culprits[i];
	return NULL;
}

void blame_add(struct blame *blame, const struct cgroup_node *cgroup, uint64_t time, uint64_t count)
{
	struct culprit *culprit = find(blame, cgroup) ?: array_push(blame->culprits, blame->nr);

	culprit->cgroup = cgroup;
	culprit->time += time;
	culprit->count += count;
	culprit->idle_since = 0;
}

static const struct cgroup_node *parent_of(const struct cgroup_node *cgroup)
{
	return cgroup->parent && cgroup->parent->path ? cgroup->parent : &unknown_cgroup;
}

static bool can_merge(const struct cgroup_node *cgroup, uint64_t self)
{
	return is_party(cgroup) || (cgroup->id != self && parent_of(cgroup)->path);
}

/* This moves another culprit to @index, so a loop that calls it must look at that index again. */
static void merge_into_parent(struct blame *blame, unsigned int index)
{
	const struct culprit culprit = blame->culprits[index];

	blame->culprits[index] = blame->culprits[--blame->nr];
	blame_add(blame, parent_of(culprit.cgroup), culprit.first_time ?: culprit.time,
		  culprit.count);
}

/*
 * Leaves about @most culprits. Those with less than 1/@most of the total are merged into their
 * parent. With @join, that is done even in a short list if the parent is in it and is not the root.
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
			    can_merge(cgroup, self) &&
			    (crowded || (join && depth > 1 && find(blame, cgroup->parent))))
				merge_into_parent(blame, i--);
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
	for (enum relation relation = 0; relation < NR_RELATIONS; relation++) {
		const struct blame *gains = &part->blame[relation];

		for (unsigned int i = 0; i < gains->nr; i++)
			blame_add(&sum->blame[relation], gains->culprits[i].cgroup,
				  gains->culprits[i].time, gains->culprits[i].count);
		/* A small culprit may yet grow, so this keeps more of them than a reading will. */
		if (sum->blame[relation].nr > 8 * relations[relation].most)
			shorten(&sum->blame[relation], 4 * relations[relation].most, self, false);
	}
}

static int compare_culprits(const void *left, const void *right)
{
	const struct culprit *a = left, *b = right;

	if (a->time != b->time)
		return a->time < b->time ? 1 : -1;
	if (a->cgroup->id != b->cgroup->id)
		return a->cgroup->id < b->cgroup->id ? -1 : 1;
	return strcmp(a->cgroup->path ?: "", b->cgroup->path ?: "");
}

void waits_rank(struct waits *waits, uint64_t self)
{
	for (enum relation relation = 0; relation < NR_RELATIONS; relation++) {
		struct blame *blame = &waits->blame[relation];

		if (blame->nr < 2)
			continue;
		shorten(blame, relations[relation].most, self, !relations[relation].is_setting);
		qsort(blame->culprits, blame->nr, sizeof(*blame->culprits), compare_culprits);
	}
}

/*
 * Each culprit is a series for Prometheus, whose value must never decrease. Once there are @most,
 * those that have long been idle end, and new culprits are named by an ancestor.
 *
 * A series that ends passes only its first value on to its parent. rate() counts the growth of a
 * series, so it has missed that first value, and has counted all the rest already.
 */
static void export_blame(struct blame *blame, const struct blame *gains, unsigned int most,
			 uint64_t self, uint64_t now)
{
	for (unsigned int i = 0; blame->nr >= most && i < blame->nr; i++)
		if (now - (blame->culprits[i].idle_since ?: now) > IDLE_SERIES_NS &&
		    can_merge(blame->culprits[i].cgroup, self))
			merge_into_parent(blame, i--);
	for (unsigned int i = 0; i < gains->nr; i++) {
		const struct cgroup_node *cgroup = gains->culprits[i].cgroup;

		for (unsigned int limit = most; blame->nr >= limit && !find(blame, cgroup) &&
		     can_merge(cgroup, self); limit = 2 * most)
			cgroup = parent_of(cgroup);
		blame_add(blame, cgroup, gains->culprits[i].time, gains->culprits[i].count);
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
	for (enum relation relation = 0; relation < NR_RELATIONS; relation++)
		if (relations[relation].metric)
			export_blame(&sum->blame[relation], &part->blame[relation],
				     2 * relations[relation].most, self, now);
}

void waits_pass_on_removed(struct waits *waits)
{
	for (struct blame *blame = waits->blame; blame < waits->blame + NR_RELATIONS; blame++)
		for (unsigned int i = 0; i < blame->nr; i++)
			if (blame->culprits[i].cgroup->removed)
				merge_into_parent(blame, i--);
}

void waits_clear(struct waits *waits)
{
	for (enum relation relation = 0; relation < NR_RELATIONS; relation++)
		free(waits->blame[relation].culprits);
	*waits = (struct waits){};
}
