// SPDX-License-Identifier: GPL-2.0
/* Matches samples against --cgroup, --pid and --tid. */
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "cli/options.h"
#include "report/filter.h"
#include "target/container.h"
#include "target/mount.h"
#include "target/target.h"

/* A filter takes every match, where a target would refuse an ambiguous one. */
#define MIN_ID_PREFIX 4

void filter_add_cgroups(struct filter *filter, const char *list)
{
	const struct cgroup_mount *mount = cgroup_mount_find();
	char *name;

	filter->verdicts.value_size = sizeof(bool);
	while ((name = target_next_name(&list))) {
		const char *rest = mount->directory ? path_below(name, mount->directory) : NULL;

		if (rest) {
			char *path = xasprintf("%s%s", mount->root, rest);

			free(name);
			name = path;
		}
		for (size_t end = strlen(name); end && name[end - 1] == '/';)
			name[--end] = '\0';
		*array_push(filter->cgroups, filter->nr_cgroups) = name;
	}
}

void filter_add_ids(struct hash *ids, const char *option, const char *list)
{
	char *copy = xstrdup(list), *rest = copy;

	while (rest) {
		const int32_t id = option_number(option, strsep(&rest, ","), 0, INT32_MAX);

		hash_get(ids, &id, sizeof(id));
	}
	free(copy);
}

static bool is_container(const char *path, const char *name)
{
	struct container container;
	bool same;

	container_identify(&container, path);
	same = container_match(&container, name, MIN_ID_PREFIX) != MATCH_NONE;
	container_free(&container);
	return same;
}

/* The cgroup may be long gone, so names are held against its path and not looked up. */
static bool is_named(const char *path, const char *name)
{
	const char *unit_suffix = strchr(name, '.');

	return !strcmp(path + strspn(path, "/"), name + strspn(name, "/")) ||
	       (unit_suffix && !strcmp(basename(path), name)) ||
	       (*path && is_container(path, name));
}

static bool is_under_any(const struct filter *filter, const char *cgroup)
{
	char *path = xstrdup(cgroup);
	bool found = false;

	for (char *end = strchr(path, '\0'); end && !found; end = strrchr(path, '/')) {
		*end = '\0';
		for (size_t i = 0; i < filter->nr_cgroups; i++)
			found |= is_named(path, filter->cgroups[i]);
	}
	free(path);
	return found;
}

bool filter_admits(struct filter *filter, const char *cgroup, int32_t pid, int32_t tid)
{
	bool *verdict;

	if ((filter->pids.count && !hash_find(&filter->pids, &pid, sizeof(pid))) ||
	    (filter->tids.count && !hash_find(&filter->tids, &tid, sizeof(tid))))
		return false;
	if (!filter->nr_cgroups)
		return true;
	verdict = hash_find(&filter->verdicts, &cgroup, sizeof(cgroup));
	if (!verdict) {
		verdict = hash_get(&filter->verdicts, &cgroup, sizeof(cgroup));
		*verdict = cgroup && is_under_any(filter, cgroup);
	}
	return *verdict;
}

void filter_free(struct filter *filter)
{
	for (size_t i = 0; i < filter->nr_cgroups; i++)
		free(filter->cgroups[i]);
	free(filter->cgroups);
	hash_free(&filter->pids);
	hash_free(&filter->tids);
	hash_free(&filter->verdicts);
}
