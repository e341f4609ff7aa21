// SPDX-License-Identifier: GPL-2.0
/* Builds paths from the owners of dumps, and forgets those of cgroups that are long gone. */
#include <stdlib.h>

#include "cli/alloc.h"
#include "count/cgroup_paths.h"
#include "target/tree.h"

struct known_cgroup {
	char *path;
	uint64_t last_dump;	/* the number of the last that showed it, from 1 */
	bool is_cut;		/* it lies past the limits of a path, and has its ancestor's */
	bool is_top, is_past;
};

static struct known_cgroup *find(const struct cgroup_paths *paths, uint64_t id)
{
	return hash_find(&paths->by_id, &id, sizeof(id));
}

static struct known_cgroup *get(struct cgroup_paths *paths, uint64_t id)
{
	return hash_get(&paths->by_id, &id, sizeof(id));
}

void cgroup_paths_init(struct cgroup_paths *paths, uint64_t top, const char *top_path)
{
	*paths = (struct cgroup_paths){ .by_id.value_size = sizeof(struct known_cgroup) };
	*get(paths, top) = (struct known_cgroup){ .path = xstrdup(top_path), .is_top = true };
}

void cgroup_paths_free(struct cgroup_paths *paths)
{
	const struct known_cgroup *cgroup;

	hash_for_each(&paths->by_id, cgroup)
		free(cgroup->path);
	hash_free(&paths->by_id);
}

void cgroup_paths_visit(const struct cgperf_owner *owner, const struct cgperf_row *row,
			void *context)
{
	struct cgroup_paths *paths = context;
	const struct known_cgroup *parent;
	struct known_cgroup *cgroup;

	if (row)
		return;
	cgroup = get(paths, owner->id);
	cgroup->last_dump = paths->nr_dumps + 1;
	parent = cgroup->path ? NULL : find(paths, owner->parent);
	if (!parent || !parent->path)
		return;
	cgroup->path = parent->is_cut ? NULL : cgroup_child_path(parent->path, owner->name);
	cgroup->is_cut = !cgroup->path;
	if (cgroup->is_cut)
		cgroup->path = xstrdup(parent->path);
}

/* Puts @id into the ring, in the place of the oldest. */
static void add_past(struct cgroup_paths *paths, uint64_t id)
{
	uint64_t *slot = &paths->past[paths->nr_past++ % MAX_PAST_CGROUPS];
	struct known_cgroup *oldest = find(paths, *slot);

	if (oldest) {
		free(oldest->path);
		hash_remove(&paths->by_id, oldest);
	}
	*slot = id;
}

void cgroup_paths_end_dump(struct cgroup_paths *paths)
{
	struct known_cgroup *cgroup;
	uint64_t *gone = NULL;
	size_t nr_gone = 0;

	paths->nr_dumps++;
	hash_for_each(&paths->by_id, cgroup) {
		if (cgroup->last_dump == paths->nr_dumps || cgroup->is_top || cgroup->is_past)
			continue;
		cgroup->is_past = true;
		*array_push(gone, nr_gone) = *(const uint64_t *)hash_key(&paths->by_id, cgroup);
	}
	for (size_t i = 0; i < nr_gone; i++)
		add_past(paths, gone[i]);
	free(gone);
}

/* An id that no dump shows stays without a path, and so causes only one dump. */
bool cgroup_paths_want(struct cgroup_paths *paths, uint64_t id)
{
	return id && !find(paths, id) && get(paths, id);
}

const char *cgroup_paths_find(const struct cgroup_paths *paths, uint64_t id)
{
	const struct known_cgroup *cgroup = find(paths, id);

	return cgroup ? cgroup->path : NULL;
}
