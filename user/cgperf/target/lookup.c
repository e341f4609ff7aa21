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

#define MIN_ID_PREFIX	3
#define MAX_LISTED	8

struct search {
	const char *name;
	enum match best;
	struct cgroup_matches matches;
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
	free(search->matches.suggestion);
	search->matches.suggestion = xstrdup(spelling);
}

/* A path may start at a container, as in "box/system.slice/nginx.service". */
static bool is_inside_container(const char *name, const struct cgroup_node *node)
{
	const char *slash = strrchr(name, '/');
	char *label;
	bool same;

	if (!slash || strcmp(slash + 1, node->base))
		return false;
	label = container_long_label(node->path, "");
	same = !strcmp(label, name);
	free(label);
	return same;
}

static void visit(struct search *search, const struct cgroup_node *node)
{
	const char *path = node->path + 1, *base = node->base;
	struct container container;
	enum match kind;

	container_identify(&container, node->path);
	kind = container_match(&container, search->name, MIN_ID_PREFIX);
	if ((is_unit(base) && !strcmp(search->name, base)) ||
	    is_inside_container(search->name, node))
		kind = MATCH_NAME;
	if (kind > search->best) {
		search->best = kind;
		search->matches.nr = 0;
	}
	/* Podman's "container" directory is the same container as the scope above it. */
	if (kind && kind == search->best && !(container.id && !strcmp(base, "container")))
		*array_push(search->matches.found, search->matches.nr) = node;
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

void cgroup_search(struct cgroup_matches *matches, struct cgroup_node *const *nodes,
		   size_t nr_nodes, const char *name)
{
	struct search search = { .name = name, .distance = 2 + strlen(name) / 5 };

	for (size_t i = 0; i < nr_nodes; i++)
		visit(&search, nodes[i]);
	*matches = search.matches;
}

static void __attribute__((noreturn)) die_ambiguous(const struct cgroup_matches *matches,
						    const char *name)
{
	char list[1800] = "";

	for (size_t i = 0; i < matches->nr && i < MAX_LISTED; i++) {
		const size_t used = strlen(list);

		snprintf(list + used, sizeof(list) - used, "%s%s", i ? ", " : "",
			 matches->found[i]->path);
	}
	die("'%s' is ambiguous; name one of these %zu cgroups: %s%s", name, matches->nr, list,
	    matches->nr > MAX_LISTED ? ", ..." : "");
}

static char *find_path(const char *name)
{
	struct cgroup_matches matches;
	struct cgroup_tree tree;
	char *path;

	cgroup_tree_init(&tree, NULL);
	cgroup_search(&matches, tree.nodes, tree.nr_nodes, name);
	if (matches.nr > 1)
		die_ambiguous(&matches, name);
	if (!matches.nr && matches.suggestion)
		die("no such cgroup, unit or container: '%s'; did you mean '%s'?", name,
		    matches.suggestion);
	if (!matches.nr)
		die("no such cgroup, unit or container: '%s'; cgroups are directories in %s", name,
		    cgroup_mount()->directory);
	path = xstrdup(matches.found[0]->path);
	free(matches.found);
	free(matches.suggestion);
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
