// SPDX-License-Identifier: GPL-2.0
/* Names the largest parts of a wait. */
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "output/neighbors.h"
#include "target/container.h"

static char *name_of(const struct cgroup_node *cgroup, enum cause cause, uint64_t self, bool brief)
{
	const char *path = cgroup->path ?: UNKNOWN_CGROUP_NAME;
	const char *slash = brief ? strrchr(path, '/') : strchr(path, '/');
	char *label, *name;

	if (cgroup->path && cgroup->id == self)
		return xstrdup(cause == CAUSE_QUOTA ? "its own cpu.max" : "itself");
	label = container_long_label(path, slash && slash[1] ? slash + 1 : path);
	name = xasprintf(cause == CAUSE_QUOTA ? "cpu.max of %s" : "%s", label);
	free(label);
	return name;
}

struct wait_part *wait_parts(const struct waits *waits, uint64_t self, double wait,
			     double throttled, size_t most, bool brief, size_t *count)
{
	const struct blame *neighbors = &waits->blame[CAUSE_NEIGHBOR];
	const struct blame *quotas = &waits->blame[CAUSE_QUOTA];
	const double unattributed = waits_unattributed(waits, wait - throttled);
	struct wait_part *parts = NULL;
	double rest = 0;
	size_t more;

	*count = 0;
	for (unsigned int n = 0, q = 0; n < neighbors->nr || q < quotas->nr;) {
		const bool quota = n == neighbors->nr ||
			(q < quotas->nr && quotas->culprits[q].time > neighbors->culprits[n].time);
		const struct culprit *next = quota ? &quotas->culprits[q++] :
						     &neighbors->culprits[n++];

		if (*count == most || percent(next->time, wait) < 1)
			rest += next->time;
		else
			*array_push(parts, *count) = (struct wait_part){
				name_of(next->cgroup, quota ? CAUSE_QUOTA : CAUSE_NEIGHBOR, self,
					brief), next->time };
	}
	more = neighbors->nr + quotas->nr - *count;
	if (percent(rest, wait) >= 1)
		*array_push(parts, *count) =
			(struct wait_part){ xasprintf("%zu more", more), rest };
	if (percent(unattributed, wait) >= 1)
		*array_push(parts, *count) =
			(struct wait_part){ xstrdup("unattributed"), unattributed };
	return parts;
}
