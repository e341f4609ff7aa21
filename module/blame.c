// SPDX-License-Identifier: GPL-2.0
/*
 * From samples to shares of blame. A row has room for a few culprits, but none of its
 * wait is dropped for that: when the room runs out the smallest share goes to the parent
 * of its cgroup, and so does the share of a cgroup that has been removed. Forty small
 * jobs thus end up as their slice, while a hog beside them keeps its name.
 */

#include "blame.h"
#include "compat.h"
#include "memory.h"

#define MERGE_BITS	5
#define REMOVALS	4096
/* Cgroups may be removed during a search, which stays this far ahead of that. */
#define MARGIN		64

/* A sample holds only the id of its cgroup, so the parents of the last removed ones are kept. */
static struct {
	u64 id, parent;
} removals[REMOVALS];
static unsigned long nr_removals;

/* From the rmdir probe, which cgroup_mutex lets only one task into. */
void cgperf_blame_note_rmdir(struct cgroup *cgroup)
{
	const unsigned long count = nr_removals;

	WRITE_ONCE(removals[count % REMOVALS].id, cgroup_id(cgroup));
	WRITE_ONCE(removals[count % REMOVALS].parent, cgroup_id(cgroup_parent(cgroup)));
	/* Pairs with parent_of_removed(). */
	smp_store_release(&nr_removals, count + 1);
}

/* 0 if the cgroup was not removed, or too long ago. */
static u64 parent_of_removed(u64 id)
{
	/* Pairs with cgperf_blame_note_rmdir(). */
	const unsigned long count = smp_load_acquire(&nr_removals);

	for (unsigned long i = count; i && count - i < REMOVALS - MARGIN; i--)
		if (READ_ONCE(removals[(i - 1) % REMOVALS].id) == id)
			return READ_ONCE(removals[(i - 1) % REMOVALS].parent);
	return 0;
}

/* Makes the times of @samples add up to no more than @total, and merges most repeats. */
void cgperf_samples_scale(struct cgperf_sample **samples, u64 total)
{
	struct cgperf_sample *seen[1 << MERGE_BITS], *sample;
	u64 sum = 0;

	memset_p((void **)seen, NULL, ARRAY_SIZE(seen));
	for (struct cgperf_sample **link = samples; (sample = *link);) {
		struct cgperf_sample **same = &seen[hash_64(sample->id, MERGE_BITS)];

		sum += sample->time;
		if (*same && (*same)->id == sample->id) {
			(*same)->time += sample->time;
			*link = sample->next;
		} else {
			*same = sample;
			link = &sample->next;
		}
	}
	for (sample = *samples; sample && sum; sample = sample->next)
		sample->time = mul_u64_u64_div_u64(sample->time, total, sum);
}

/* The owner of the cgroup @id or of an ancestor; NULL if that cannot be told any more. */
struct cgperf_owner *cgperf_blame_find_owner(struct rb_root *owners, u64 id)
{
	for (; id; id = parent_of_removed(id)) {
		struct cgperf_owner *owner = cgperf_owner_find(owners, id);
		struct cgroup *cgroup;

		if (owner)
			return owner;
		/* It may have run only on CPUs that have not been drained, or are not observed. */
		cgroup = cgroup_get_from_id(id);
		if (IS_ERR_OR_NULL(cgroup))
			continue;
		/* The owner of a removed one may have been folded, and must not come back. */
		if (!cgperf_cgroup_removed(cgroup))
			owner = cgperf_owner_of_cgroup(owners, cgroup, false);
		cgroup_put(cgroup);
		if (owner)
			return owner;
	}
	return NULL;
}

static struct cgperf_share *find_share(const struct cgperf_shares *shares,
				       const struct cgperf_owner *culprit)
{
	for (struct cgperf_share *share = shares->share; share != shares->share + shares->nr; share++)
		if (share->culprit == culprit)
			return share;
	return NULL;
}

/* The smallest share that can go to a parent, other than that of @spared. The list is full. */
static struct cgperf_share *smallest_share(const struct cgperf_shares *shares,
					   const struct cgperf_owner *spared)
{
	struct cgperf_share *smallest = NULL;
	u64 least = U64_MAX;

	for (struct cgperf_share *share = shares->share; share != shares->share + shares->nr; share++) {
		if (share->time <= least && share->culprit != spared && share->culprit->parent) {
			least = share->time;
			smallest = share;
		}
	}
	return smallest;
}

static void move_up(struct cgperf_share *share)
{
	struct cgperf_owner *child = share->culprit;

	share->culprit = child->parent;
	share->culprit->refs++;
	cgperf_owner_put(child);
}

/* Takes over the reference of @new. Each round moves one share up the tree, so this ends. */
static int add_share(struct cgperf_shares *shares, struct cgperf_share new)
{
	struct cgperf_share *share;
	bool moved = false;

	while (!(share = find_share(shares, new.culprit)) && shares->nr == CGPERF_MAX_BLAMED) {
		/* A parent always gets a place, or small shares would rise to the root. */
		const bool must_stay = moved || !new.culprit->parent;

		if (must_stay || new.time > shares->least) {
			share = smallest_share(shares, new.culprit->parent);
			shares->least = share->time;
			if (must_stay || new.time > shares->least)
				swap(*share, new);
		}
		move_up(&new);
		moved = true;
	}
	if (share) {
		share->time += new.time;
		cgperf_owner_put(new.culprit);
		/* The siblings will come too, and find it first. */
		if (moved)
			swap(*share, shares->share[0]);
		return 0;
	}
	share = cgperf_make_room(shares->share, shares->nr, sizeof(*share));
	if (!share) {
		cgperf_owner_put(new.culprit);
		return -ENOMEM;
	}
	shares->share = share;
	share[shares->nr++] = new;
	return 0;
}

/* For this and the next, an error means that some of the wait stays unattributed. */
int cgperf_shares_book(struct cgperf_shares *shares, struct rb_root *owners,
		       const struct cgperf_sample *samples)
{
	int err = 0;

	for (; samples; samples = samples->next) {
		struct cgperf_owner *culprit = cgperf_blame_find_owner(owners, samples->id);

		if (!culprit || !samples->time)
			continue;
		culprit->refs++;
		err = add_share(shares, (struct cgperf_share){ culprit, samples->time }) ?: err;
	}
	return err;
}

int cgperf_shares_move(struct cgperf_shares *to, struct cgperf_shares *from)
{
	int err = 0;

	for (unsigned int i = 0; i < from->nr; i++)
		err = add_share(to, from->share[i]) ?: err;
	cgperf_free_array(from->share, from->nr, sizeof(*from->share));
	*from = (struct cgperf_shares){};
	return err;
}

void cgperf_shares_clear(struct cgperf_shares *shares)
{
	for (unsigned int i = 0; i < shares->nr; i++)
		cgperf_owner_put(shares->share[i].culprit);
	cgperf_free_array(shares->share, shares->nr, sizeof(*shares->share));
	*shares = (struct cgperf_shares){};
}

/*
 * Gives the shares of removed cgroups to their living ancestors, but with @keep_unshown only if a
 * dump has told of the removal. Some may be left empty.
 */
void cgperf_shares_settle(struct cgperf_shares *shares, bool keep_unshown)
{
	for (struct cgperf_share *share = shares->share; share != shares->share + shares->nr; share++) {
		while (share->time && cgperf_owner_removed(share->culprit) &&
		       (!keep_unshown || share->culprit->shown)) {
			struct cgperf_share *heir = find_share(shares, share->culprit->parent);

			if (!heir) {
				move_up(share);
				continue;
			}
			heir->time += share->time;
			share->time = 0;
			/* The heir may be removed too, and have been passed already. */
			share = min(share, heir);
		}
	}
}
