// SPDX-License-Identifier: GPL-2.0
/* Keeps the facts of cgroups by their paths. */
#include <stdlib.h>
#include <string.h>

#include "target/cgroup.h"
#include "why/evidence.h"

const struct cgroup_facts *evidence_find(const struct evidence *evidence, const char *path)
{
	static const struct cgroup_facts unknown;
	const struct cgroup_facts *facts =
		path ? hash_find(&evidence->by_path, path, strlen(path) + 1) : NULL;

	return facts ?: &unknown;
}

struct cgroup_facts *evidence_add(struct evidence *evidence, const char *path)
{
	struct cgroup_facts *facts;

	evidence->by_path.value_size = sizeof(*facts);
	facts = hash_get(&evidence->by_path, path, strlen(path) + 1);
	facts->path = hash_key(&evidence->by_path, facts);
	return facts;
}

void evidence_free(struct evidence *evidence)
{
	struct cgroup_facts *facts;

	hash_for_each(&evidence->by_path, facts) {
		for (size_t i = 0; i < facts->nr_processes; i++)
			free(facts->processes[i].cgroup);
		free(facts->processes);
		free(facts->disks);
	}
	hash_free(&evidence->by_path);
}

struct disk_use *facts_disk(const struct cgroup_facts *facts, dev_t device)
{
	for (size_t i = 0; i < facts->nr_disks; i++)
		if (facts->disks[i].device == device)
			return &facts->disks[i];
	return NULL;
}

bool paths_are_related(const char *a, const char *b)
{
	return path_below(a, b) || path_below(b, a);
}
