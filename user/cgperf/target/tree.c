// SPDX-License-Identifier: GPL-2.0
/* Scans cgroupfs, and scans again when an id is unknown. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "cli/clock.h"
#include "cli/message.h"
#include "target/cgroup.h"
#include "target/tree.h"

/* One idle cgroup can take the place of another and leave their number as it was. */
#define RESCAN_MS 60000

/* The name of the next cgroup in a directory, or NULL. */
static const char *next_child(DIR *dir, uint64_t *id)
{
	const struct dirent *entry;

	while ((entry = readdir(dir))) {
		const char *name = entry->d_name;

		if (entry->d_type != DT_DIR || !strcmp(name, ".") || !strcmp(name, ".."))
			continue;
		*id = sizeof(long) == sizeof(*id) ? entry->d_ino : cgroup_id_at(dirfd(dir), name);
		return name;
	}
	return NULL;
}

/* It holds a descriptor for each level. Unless @thorough, it takes a known leaf to be one still. */
static void scan(struct cgroup_table *table, struct cgroup_node *node, int at, const char *name,
		 bool thorough)
{
	struct stat status;
	const char *base;
	uint64_t id;
	DIR *dir;
	int fd;

	if (fstatat(at, name, &status, 0))
		return;
	node->last_scan = table->nr_scans;
	node->has_hidden = false;
	/* Most cgroups are leaves, and the link count says so without listing their files. */
	node->has_children = status.st_nlink != 2;
	if (!node->has_children)
		return;
	fd = openat(at, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0 && (errno == ENOENT || errno == ENODEV || errno == EACCES))
		return;
	dir = fd < 0 ? NULL : fdopendir(fd);
	if (!dir)
		die("cannot list cgroup %s: %m", node->path);
	while ((base = next_child(dir, &id))) {
		const uint64_t nr_added = table->nr_added;
		struct cgroup_node *child = cgroup_table_add_child(table, node, id, base);

		if (!child)
			node->has_hidden = true;
		else if (thorough || child->has_children || table->nr_added > nr_added)
			scan(table, child, fd, base, thorough);
		else
			child->last_scan = table->nr_scans;
	}
	closedir(dir);
}

static bool lives_in(const struct cgroup_tree *tree, const struct cgroup_node *node)
{
	return !node->removed && cgroup_node_is_in(node, tree->top);
}

static void scan_tree(struct cgroup_tree *tree, bool thorough)
{
	struct cgroup_table *table = tree->table;

	table->nr_scans++;
	scan(table, tree->top, tree->fd, ".", thorough);
	for (size_t i = 0; i < table->nr_nodes; i++) {
		const struct cgroup_node *node = table->nodes[i];

		if (node->last_scan != table->nr_scans && !node->reported && lives_in(tree, node))
			cgroup_table_end(table, node->inode);
	}
	tree->scanned_ms = monotonic_ms();
}

/* What tree->unlisted would be if the kernel counts so many @descendants. */
static int64_t count_unlisted(const struct cgroup_tree *tree, int64_t descendants)
{
	for (size_t i = 0; i < tree->table->nr_nodes; i++)
		descendants -= lives_in(tree, tree->table->nodes[i]);
	return descendants + 1;
}

void cgroup_tree_refresh(struct cgroup_tree *tree, bool has_all_that_ran)
{
	const bool first = !tree->scanned_ms;
	uint64_t descendants;
	char text[64];

	/* Before any scan, so that a change during it shows as a mismatch next time. */
	cgroup_read(tree->fd, "cgroup.stat", text, sizeof(text));
	cgroup_field(text, "nr_descendants ", &descendants);
	if (!first && (!has_all_that_ran || monotonic_ms() - tree->scanned_ms > RESCAN_MS ||
		       count_unlisted(tree, descendants) != tree->unlisted))
		scan_tree(tree, false);
	if (first || !*text || count_unlisted(tree, descendants) != tree->unlisted) {
		scan_tree(tree, true);
		tree->unlisted = count_unlisted(tree, descendants);
	}
	tree->fresh = true;
}

void cgroup_tree_open(struct cgroup_tree *tree, struct cgroup_table *table,
		      const struct cgroup *top)
{
	struct cgroup root;

	if (!top) {
		cgroup_open_root(&root);
		cgroup_tree_open(tree, table, &root);
		cgroup_close(&root);
		return;
	}
	*tree = (struct cgroup_tree){
		.table = table, .top = cgroup_table_add(table, top->id, top->path),
		.fd = fcntl(top->fd, F_DUPFD_CLOEXEC, 0),
	};
	if (tree->fd < 0)
		die("cannot open cgroup %s: %m", top->path);
	tree->top->holds++;
	cgroup_tree_refresh(tree, false);
}

void cgroup_tree_close(struct cgroup_tree *tree)
{
	if (!tree->table)
		return;
	tree->top->holds--;
	close(tree->fd);
}

struct cgroup_node *cgroup_tree_find(struct cgroup_tree *tree, uint64_t id)
{
	if (!tree->fresh && !cgroup_table_find(tree->table, id))
		cgroup_tree_refresh(tree, false);
	return cgroup_table_find(tree->table, id);
}

void cgroup_tree_expire(struct cgroup_tree *tree)
{
	tree->fresh = false;
}

/* There is no limit to the depth here, so it holds one directory, and returns through "..". */
void cgroup_tree_visit_hidden(const struct cgroup_tree *tree, const struct cgroup_node *node,
			      void (*visit)(uint64_t id, const char *path, void *context),
			      void *context)
{
	const char *below = path_below(node->path, tree->top->path), *name;
	char **steps = NULL;
	size_t nr_steps = 0;
	DIR *dir = NULL;
	uint64_t id;

	*array_push(steps, nr_steps) = xasprintf(".%s", below);
	while (nr_steps) {
		char *step = steps[--nr_steps];
		const bool up = !strcmp(step, "..");
		const int fd = openat(dir ? dirfd(dir) : tree->fd, step,
				      O_RDONLY | O_DIRECTORY | O_CLOEXEC);
		DIR *next = fd < 0 ? NULL : fdopendir(fd);

		free(step);
		if (!next && up)
			break;
		if (!next)
			continue;
		if (dir) {
			closedir(dir);
			if (!up)
				*array_push(steps, nr_steps) = xstrdup("..");
		}
		dir = next;
		while (!up && (name = next_child(dir, &id))) {
			if (cgroup_table_find(tree->table, id))
				continue;
			visit(id, node->path, context);
			*array_push(steps, nr_steps) = xstrdup(name);
		}
	}
	while (nr_steps)
		free(steps[--nr_steps]);
	free(steps);
	if (dir)
		closedir(dir);
}
