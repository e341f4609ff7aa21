// SPDX-License-Identifier: GPL-2.0
/* Searches the cgroup tree for a unit or container, and suggests a near miss. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "cli/message.h"
#include "target/container.h"
#include "target/lookup.h"
#include "target/mount.h"
#include "target/tree.h"

#define MIN_ID_PREFIX	3
#define MAX_LISTED	8

struct search {
	const char *name;
	enum match best;
	const struct cgroup_node **found;
	size_t nr_found;
	char *suggestion;
	size_t distance;
};

static bool is_unit(const char *base)
{
	static const char *const types[] = { ".service", ".scope", ".slice", ".socket", ".mount",
					     ".swap" };

	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		if (!strcmp(strrchr(base, '.') ?: "", types[i]))
			return true;
	return false;
}

/* Insertions, deletions, changes and swaps of neighbours, to turn @a into @length bytes of @b. */
static size_t edit_distance(const char *a, const char *b, size_t length)
{
	size_t rows[3][NAME_MAX + 1], i;

	if (length > NAME_MAX)
		return SIZE_MAX;
	for (size_t j = 0; j <= length; j++)
		rows[0][j] = j;
	for (i = 1; a[i - 1]; i++) {
		const size_t *above = rows[(i - 1) % 3];
		size_t *row = rows[i % 3];

		row[0] = i;
		for (size_t j = 1; j <= length; j++) {
			row[j] = MIN(above[j], row[j - 1]) + 1;
			row[j] = MIN(row[j], above[j - 1] + (a[i - 1] != b[j - 1]));
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				row[j] = MIN(row[j], rows[(i - 2) % 3][j - 2] + 1);
		}
	}
	return rows[(i - 1) % 3][length];
}

static void consider(struct search *search, const char *text, size_t length, const char *spelling)
{
	const size_t distance = edit_distance(search->name + (*search->name == '/'), text, length);

	if (distance >= search->distance)
		return;
	search->distance = distance;
	free(search->suggestion);
	search->suggestion = xstrdup(spelling);
}

static void visit(struct search *search, const struct cgroup_node *node)
{
	const char *path = node->path + 1, *base = node->base;
	struct container container;
	enum match kind;

	container_identify(&container, node->path);
	kind = is_unit(base) && !strcmp(search->name, base) ? MATCH_NAME :
	       container_match(&container, search->name, MIN_ID_PREFIX);
	if (kind > search->best) {
		search->best = kind;
		search->nr_found = 0;
	}
	/* Podman's "container" directory is the same container as the scope above it. */
	if (kind && kind == search->best && strcmp(base, "container"))
		*array_push(search->found, search->nr_found) = node;
	if (node->parent) {
		consider(search, path, strlen(path), path);
		consider(search, base, strlen(base), is_unit(base) ? base : path);
	}
	if (is_unit(base))
		consider(search, base, strrchr(base, '.') - base, base);
	if (container.label)
		consider(search, container.label, strlen(container.label), container.label);
	if (container.name)
		consider(search, container.name, strlen(container.name), container.label);
	if (container.pod && !container.id)
		consider(search, container.pod, strlen(container.pod), container.label);
	container_free(&container);
}

static void __attribute__((noreturn)) die_ambiguous(const struct search *search)
{
	char list[1800] = "";

	for (size_t i = 0; i < search->nr_found && i < MAX_LISTED; i++) {
		const size_t used = strlen(list);

		snprintf(list + used, sizeof(list) - used, "%s%s", i ? ", " : "",
			 search->found[i]->path);
	}
	die("'%s' is ambiguous; name one of these %zu cgroups: %s%s", search->name,
	    search->nr_found, list, search->nr_found > MAX_LISTED ? ", ..." : "");
}

static char *find_path(const char *name)
{
	struct search search = { .name = name, .distance = 2 + strlen(name) / 5 };
	struct cgroup_tree tree;
	char *path;

	cgroup_tree_init(&tree, NULL);
	for (size_t i = 0; i < tree.nr_nodes; i++)
		visit(&search, tree.nodes[i]);
	if (search.nr_found > 1)
		die_ambiguous(&search);
	if (!search.nr_found && search.suggestion)
		die("no such cgroup, unit or container: '%s'; did you mean '%s'?", name,
		    search.suggestion);
	if (!search.nr_found)
		die("no such cgroup, unit or container: '%s'; cgroups are directories in %s", name,
		    cgroup_mount()->directory);
	path = xstrdup(search.found[0]->path);
	free(search.found);
	free(search.suggestion);
	cgroup_tree_free(&tree);
	return path;
}

void cgroup_lookup(struct cgroup *cgroup, const char *name)
{
	int err;

	if (!*name)
		die("a cgroup's name is empty; the root is '/'");
	err = cgroup_open_path(cgroup, name);
	if (err == -ENOTDIR || (err == -ENOENT && *name == '/' && !access(name, F_OK)))
		die("'%s' is not a cgroup; cgroups are directories in %s", name,
		    cgroup_mount()->directory);
	if (err == -ENOENT) {
		char *path = find_path(name);

		err = cgroup_open_path(cgroup, path);
		cgroup->is_alias = true;
		free(path);
	}
	if (err)
		die("cannot open cgroup '%s': %s%s", name, strerror(-err),
		    err == -EMFILE ? "; raise 'ulimit -n'" : "");
}
