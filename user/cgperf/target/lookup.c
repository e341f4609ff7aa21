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
#include "target/pod.h"
#include "target/tree.h"

#define MIN_ID_PREFIX	3
#define MAX_LISTED	8

struct candidate {
	const struct cgroup_node *node;
	char *label;	/* "" if it has none */
	char *group;	/* the same for replicas, which one name may stand for; or NULL */
};

struct search {
	const char *name;
	enum match best;
	struct candidate *candidates;
	size_t nr_candidates;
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

static void consider_names(struct search *search, const struct cgroup_node *node,
			   const struct container *container)
{
	const char *path = node->path + 1, *base = node->base;
	char *workload = container_workload_label(container);

	if (node->parent) {
		consider(search, path, strlen(path), path);
		consider(search, base, strlen(base), is_unit(base) ? base : path);
	}
	if (is_unit(base))
		consider(search, base, strrchr(base, '.') - base, base);
	if (workload && (container->name || !container->id))
		consider(search, workload, strlen(workload), workload);
	if (workload && !container->id)
		consider(search, container->pod, pod_name_parse(container->pod).workload, workload);
	if (container->label)
		consider(search, container->label, strlen(container->label), container->label);
	if (container->name && container->label)
		consider(search, container->name, strlen(container->name),
			 workload ?: container->label);
	if (container->pod && !container->id && container->label)
		consider(search, container->pod, strlen(container->pod), container->label);
	free(workload);
}

static char *group_of(const struct container *container, enum match kind)
{
	if (!container->pod || kind == MATCH_ID)
		return NULL;
	if (kind == MATCH_WORKLOAD)
		return xstrdup(container->namespace);
	return kind == MATCH_NAME ? container_workload_label(container) : xstrdup(container->label);
}

static void drop_candidates(struct search *search)
{
	array_for_each(candidate, search->candidates, search->nr_candidates) {
		free(candidate->label);
		free(candidate->group);
	}
	search->nr_candidates = 0;
}

static void visit(struct search *search, const struct cgroup_node *node)
{
	struct container container;
	enum match kind;

	container_identify(&container, node->path);
	kind = container_match(&container, node->path, search->name, MIN_ID_PREFIX);
	if ((is_unit(node->base) && !strcmp(search->name, node->base)) ||
	    is_inside_container(search->name, node))
		kind = MATCH_NAME;
	if (kind > search->best) {
		search->best = kind;
		drop_candidates(search);
	}
	/* Podman's "container" directory is the same container as the scope above it. */
	if (kind && kind == search->best && !(container.id && !strcmp(node->base, "container")))
		*array_push(search->candidates, search->nr_candidates) = (struct candidate){
			node, xstrdup(container.label ?: ""), group_of(&container, kind),
		};
	if (!search->best)
		consider_names(search, node, &container);
	container_free(&container);
}

void cgroup_die_choosing(const char *problem, const char *const *paths, size_t count)
{
	const size_t listed = MIN(count, MAX_LISTED);
	struct container containers[MAX_LISTED];
	char list[1800] = "";

	for (size_t i = 0; i < listed; i++)
		container_identify(&containers[i], paths[i]);
	for (size_t i = 0; i < listed; i++) {
		const char *label = containers[i].pod ? containers[i].label : NULL;
		const size_t used = strlen(list);

		for (size_t j = 0; label && j < listed; j++)
			if (j != i && !strcmp(label, containers[j].label ?: ""))
				label = NULL;
		snprintf(list + used, sizeof(list) - used, "%s%s", i ? ", " : "",
			 label ?: paths[i]);
	}
	die("%s; name one of these %zu cgroups: %s%s", problem, count, list,
	    count > listed ? ", ..." : "");
}

static void __attribute__((noreturn)) die_ambiguous(const struct cgroup_matches *matches,
						    const char *name)
{
	const char **paths = xcalloc(matches->nr, sizeof(*paths));

	for (size_t i = 0; i < matches->nr; i++)
		paths[i] = matches->found[i]->path;
	cgroup_die_choosing(xasprintf("'%s' is ambiguous", name), paths, matches->nr);
}

static int compare_candidates(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	return strcmp(a->label, b->label) ?: strcmp(a->node->path, b->node->path);
}

void cgroup_search(struct cgroup_matches *matches, struct cgroup_node *const *nodes,
		   size_t nr_nodes, const char *name, cgroup_order *is_later, void *context)
{
	struct search search = { .name = name, .distance = 2 + strlen(name) / 5 };

	for (size_t i = 0; i < nr_nodes; i++)
		visit(&search, nodes[i]);
	if (search.nr_candidates)
		qsort(search.candidates, search.nr_candidates, sizeof(*search.candidates),
		      compare_candidates);
	*matches = (struct cgroup_matches){ .suggestion = search.suggestion };
	array_for_each(c, search.candidates, search.nr_candidates) {
		if (!is_later || !matches->nr || !*c->label || strcmp(c->label, c[-1].label))
			*array_push(matches->found, matches->nr) = c->node;
		else if (is_later(c->node, matches->found[matches->nr - 1], context))
			matches->found[matches->nr - 1] = c->node;
	}
	array_for_each(c, search.candidates, search.nr_candidates)
		if (matches->nr > 1 &&
		    (!c->group || strcmp(c->group, search.candidates->group)))
			die_ambiguous(matches, name);
	drop_candidates(&search);
	free(search.candidates);
}

static void __attribute__((noreturn)) die_unopened(const char *name, int err)
{
	die("cannot open cgroup '%s': %s%s", name, strerror(-err),
	    err == -EMFILE ? "; raise 'ulimit -n'" : "");
}

static struct cgroup *open_by_name(const char *name, size_t *count)
{
	struct cgroup *cgroups = NULL;
	struct cgroup_matches matches;
	struct cgroup_table table;
	struct cgroup_tree tree;

	cgroup_table_init(&table, sizeof(struct cgroup_node));
	cgroup_tree_open(&tree, &table, NULL);
	cgroup_tree_close(&tree);
	cgroup_search(&matches, table.nodes, table.nr_nodes, name, NULL, NULL);
	if (!matches.nr && matches.suggestion)
		die("no such cgroup, unit or container: '%s'; did you mean '%s'?", name,
		    matches.suggestion);
	if (!matches.nr)
		die("no such cgroup, unit or container: '%s'; cgroups are directories in %s", name,
		    cgroup_mount()->directory);
	for (size_t i = 0; i < matches.nr; i++) {
		struct cgroup cgroup;
		const int err = cgroup_open_path(&cgroup, matches.found[i]->path);

		/* One of several pods may have ended since the scan. */
		if (err == -ENOENT && (*count || i + 1 < matches.nr))
			continue;
		if (err)
			die_unopened(name, err);
		cgroup.is_alias = true;
		*array_push(cgroups, *count) = cgroup;
	}
	free(matches.found);
	free(matches.suggestion);
	cgroup_table_free(&table);
	return cgroups;
}

struct cgroup *cgroup_lookup(const char *name, size_t *count)
{
	struct cgroup *cgroups = NULL, cgroup;
	const int err = cgroup_open_path(&cgroup, name);

	*count = 0;
	if (err == -ENOTDIR || (err == -ENOENT && *name == '/' && !access(name, F_OK)))
		die("'%s' is not a cgroup; cgroups are directories in %s", name,
		    cgroup_mount()->directory);
	if (err == -ENOENT)
		return open_by_name(name, count);
	if (err)
		die_unopened(name, err);
	*array_push(cgroups, *count) = cgroup;
	return cgroups;
}
