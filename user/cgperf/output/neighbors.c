// SPDX-License-Identifier: GPL-2.0
/* Names the largest parts of a wait. */
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "output/neighbors.h"
#include "target/container.h"

struct share_of_time {
	const struct relation_info *relation;
	const struct culprit *culprit;
};

static char *name_of(const struct share_of_time *share, uint64_t self, bool brief)
{
	const struct cgroup_node *cgroup = share->culprit->cgroup;
	const char *path = cgroup->path ?: UNKNOWN_CGROUP_NAME;
	const char *slash = brief ? strrchr(path, '/') : strchr(path, '/');
	char *label, *name;

	if (is_party(cgroup))
		return xstrdup(path);
	if (cgroup->path && cgroup->id == self)
		return xstrdup(share->relation->own_name);
	label = container_long_label(path, slash && slash[1] ? slash + 1 : path);
	name = xasprintf("%s%s", share->relation->prefix, label);
	free(label);
	return name;
}

static int by_falling_time(const void *left, const void *right)
{
	const struct share_of_time *a = left, *b = right;

	if (a->culprit->time != b->culprit->time)
		return a->culprit->time < b->culprit->time ? 1 : -1;
	return a->relation - b->relation ?: a->culprit - b->culprit;
}

/* The culprits of all the figure's relations, the largest first. Allocated. */
static struct share_of_time *all_shares(const struct divided_figure *whole, size_t *count)
{
	struct share_of_time *shares = NULL;

	*count = 0;
	for (enum relation relation = 0; relation < NR_RELATIONS; relation++) {
		const struct blame *blame = &whole->waits->blame[relation];

		for (unsigned int i = 0;
		     relations[relation].part_of == whole->figure && i < blame->nr; i++)
			*array_push(shares, *count) =
				(struct share_of_time){ &relations[relation], &blame->culprits[i] };
	}
	if (shares)
		qsort(shares, *count, sizeof(*shares), by_falling_time);
	return shares;
}

struct wait_part *wait_parts(const struct divided_figure *whole, size_t most, bool brief,
			     size_t *count)
{
	size_t nr_shares, named;
	struct share_of_time *shares = all_shares(whole, &nr_shares);
	double rest = 0, unattributed = whole->time;
	struct wait_part *parts = NULL;

	*count = 0;
	for (size_t i = 0; i < nr_shares; i++) {
		const double time = shares[i].culprit->time;

		unattributed -= time;
		if (*count == most || percent(time, whole->time) < 1)
			rest += time;
		else
			*array_push(parts, *count) =
				(struct wait_part){ name_of(&shares[i], whole->self, brief), time,
						    shares[i].culprit->count };
	}
	free(shares);
	named = *count;
	if (whole->figure == FIGURE_WAIT)
		unattributed = waits_unattributed(whole->waits, whole->time - whole->throttled);
	if (percent(rest, whole->time) >= 1)
		*array_push(parts, *count) =
			(struct wait_part){ xasprintf("%zu more", nr_shares - named), rest, 0 };
	if (percent(unattributed, whole->time) >= 1)
		*array_push(parts, *count) =
			(struct wait_part){ xstrdup("unattributed"), unattributed, 0 };
	return parts;
}
