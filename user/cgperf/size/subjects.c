// SPDX-License-Identifier: GPL-2.0
/* Picks the subjects from the tree of cgroups. */
#include <stdlib.h>
#include <string.h>

#include "answer/manager.h"
#include "size/subjects.h"
#include "target/container.h"

static bool has_suffix(const char *path, const char *suffix)
{
	return !strcmp(strrchr(path, '.') ?: "", suffix);
}

bool is_service(const char *path)
{
	return has_suffix(path, ".service") && manager_of(path) == MANAGER_SYSTEMD;
}

static bool is_asked_about(const struct session *session, const struct usage *usage)
{
	const struct target *target = session->target;

	for (size_t i = 0; usage && i < target->nr_cgroups; i++)
		if (session_contains(session, &target->cgroups[i], usage->path))
			return true;
	return !target->nr_cgroups;
}

static bool is_named(const struct session *session, const struct usage *usage)
{
	for (size_t i = 0; i < session->target->nr_cgroups; i++)
		if (!strcmp(session->target->cgroups[i].path, usage->path))
			return true;
	return false;
}

/*
 * The name of a slice or a pod stands for what is in it. A pod's settings follow from those of its
 * containers, and its sandbox, which cannot be resized, is left out.
 */
static bool is_subject(const struct session *session, const struct usage *usage,
		       const struct container *container, bool is_container)
{
	const bool is_covered = usage->parent && usage->parent->is_covered;

	if (is_container)
		return !container->is_sandbox;
	if (manager_of(usage->path) == MANAGER_KUBERNETES)
		return !usage->has_children && !container->label;
	if (is_named(session, usage) && usage->parent && !has_suffix(usage->path, ".slice"))
		return true;
	if (container->label)
		return false;
	return usage->quota || is_service(usage->path) || (!usage->has_children && !is_covered);
}

static bool has_run(const struct usage *usage)
{
	for (size_t i = 0; i < usage->nr_steps; i++)
		if (usage->steps[i].used)
			return true;
	return false;
}

static bool is_later(const struct usage *a, const struct usage *b)
{
	if (a->removed != b->removed)
		return b->removed;
	return a->steps[a->nr_steps - 1].since >= b->steps[b->nr_steps - 1].since;
}

/* Joins @usage to the one in @slot, and leaves the later of the two there. */
static void join(struct usage **slot, struct usage *usage)
{
	struct usage *other = *slot;

	*slot = !other || is_later(usage, other) ? usage : other;
	if (other)
		usage_merge(*slot, *slot == usage ? other : usage);
}

struct usage **subjects_find(struct usages *usages, const struct session *session, size_t *count)
{
	struct hash by_name = { .value_size = sizeof(struct usage *) };
	struct usage **subjects = NULL, **slot;

	for (size_t i = 0; i < usages->nr; i++) {
		struct usage *usage = usages->usage[i];
		struct container container;
		const bool is_top = !*container_enclosing(&container, usage->path);
		const bool is_container = is_top && (container.id || container.name);
		const char *name = is_container && container.name && container.label ?
				   container.label : usage->path;

		if (usage->parent && usage->weight && !usage->removed)
			usage->parent->weight_below += usage->weight - 1;
		usage->is_covered = usage->parent && usage->parent->is_covered;
		if (is_subject(session, usage, &container, is_container)) {
			usage->is_covered |= !has_suffix(usage->path, ".slice");
			if (usage->nr_steps && is_asked_about(session, usage))
				join(hash_get(&by_name, name, strlen(name)), usage);
		}
		container_free(&container);
	}
	*count = 0;
	hash_for_each(&by_name, slot)
		if (has_run(*slot) || is_named(session, *slot))
			*array_push(subjects, *count) = *slot;
	hash_free(&by_name);
	return subjects;
}
