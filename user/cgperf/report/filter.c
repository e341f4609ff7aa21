// SPDX-License-Identifier: GPL-2.0
/* Matches samples against the options that choose among them. */
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "cli/message.h"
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

void filter_add_cpus(struct filter *filter, const char *list)
{
	struct cgperf_cpus *cpus = cgperf_cpus_parse(list);

	if (!cpus)
		die("%s", cgperf_reason());
	for (unsigned int i = 0; i < cpus->nr; i++)
		hash_get(&filter->cpus, &(int32_t){ cpus->cpu[i] }, sizeof(int32_t));
	cgperf_cpus_free(cpus);
}

/* A name may hold a comma itself, so the whole list is taken for one too. */
void filter_add_names(struct hash *names, const char *list)
{
	hash_get(names, list, strlen(list));
	for (size_t length; *list; list += length + !!list[length]) {
		list += strspn(list, " ");
		length = strcspn(list, ",");
		hash_get(names, list, length);
	}
}

static bool has_name(const struct hash *names, const char *name)
{
	return !names->count || hash_find(names, name, strlen(name));
}

bool filter_shows_comm(const struct filter *filter, const char *comm)
{
	return has_name(&filter->comms, comm);
}

/* "convert" names "convert(int)" too. */
bool filter_shows_symbol(const struct filter *filter, const struct symbol *symbol)
{
	return (has_name(&filter->dsos, symbol->object) || has_name(&filter->dsos, symbol->path)) &&
	       (has_name(&filter->symbols, symbol->name) ||
		hash_find(&filter->symbols, symbol->name, strcspn(symbol->name, "(")));
}

static bool has_id(const struct hash *ids, int32_t id)
{
	return !ids->count || hash_find(ids, &id, sizeof(id));
}

static bool is_container(const char *path, const char *name)
{
	struct container container;
	bool same;

	container_identify(&container, path);
	same = container_match(&container, path, name, MIN_ID_PREFIX) != MATCH_NONE;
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

bool filter_admits(struct filter *filter, const char *cgroup, const struct sample *sample)
{
	bool *verdict;

	if (!has_id(&filter->pids, sample->pid) || !has_id(&filter->tids, sample->tid) ||
	    !has_id(&filter->cpus, sample->cpu) || !times_hold(&filter->times, sample->time))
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
	hash_free(&filter->cpus);
	hash_free(&filter->comms);
	hash_free(&filter->dsos);
	hash_free(&filter->symbols);
	hash_free(&filter->verdicts);
	free(filter->times.stretches);
}
