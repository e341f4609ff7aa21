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
#include "cli/message.h"
#include "target/cgroup.h"
#include "target/tree.h"

static struct cgroup_node *lookup(const struct cgroup_tree *tree, uint64_t id)
{
	return hash_find(&tree->by_id, &id, sizeof(id));
}

static struct cgroup_node *add(struct cgroup_tree *tree, uint64_t id, struct cgroup_node *parent,
			       char *path)
{
	struct cgroup_node *node = hash_get(&tree->by_id, &id, sizeof(id));

	node->id = id;
	node->parent = parent;
	node->path = path;
	node->base = path[1] ? strrchr(path, '/') + 1 : path;
	node->depth = parent ? parent->depth + 1 : 0;
	*array_push(tree->nodes, tree->nr_nodes) = node;
	return node;
}

static void scan(struct cgroup_tree *tree, struct cgroup_node *node, int at, const char *name)
{
	const struct dirent *entry;
	struct stat status;
	DIR *dir;
	int fd;

	if (fstatat(at, name, &status, 0))
		return;
	node->removed = false;
	/* Most cgroups are leaves, and the link count says so without listing their files. */
	if (status.st_nlink == 2)
		return;
	fd = openat(at, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0 && (errno == ENOENT || errno == ENODEV || errno == EACCES))
		return;
	dir = fd < 0 ? NULL : fdopendir(fd);
	if (!dir)
		die("cannot list cgroup %s: %m", node->path);
	while ((entry = readdir(dir))) {
		const char *base = entry->d_name;
		struct cgroup_node *child;
		uint64_t id;

		if (entry->d_type != DT_DIR || !strcmp(base, ".") || !strcmp(base, ".."))
			continue;
		id = sizeof(long) == sizeof(id) ? entry->d_ino : cgroup_id_at(fd, base);
		child = lookup(tree, id);
		if (!child)
			child = add(tree, id, node,
				    xasprintf("%s/%s", node->path[1] ? node->path : "", base));
		scan(tree, child, fd, base);
	}
	closedir(dir);
}

void cgroup_tree_scan(struct cgroup_tree *tree)
{
	for (size_t i = 0; i < tree->nr_nodes; i++)
		tree->nodes[i]->removed = true;
	if (!cgroup_is_removed(tree->fd))
		scan(tree, tree->nodes[0], tree->fd, ".");
	tree->fresh = true;
}

void cgroup_tree_init(struct cgroup_tree *tree, const struct cgroup *top)
{
	struct cgroup root;

	if (!top) {
		cgroup_open_root(&root);
		cgroup_tree_init(tree, &root);
		cgroup_close(&root);
		return;
	}
	*tree = (struct cgroup_tree){
		.by_id.value_size = sizeof(struct cgroup_node),
		.fd = fcntl(top->fd, F_DUPFD_CLOEXEC, 0),
	};
	if (tree->fd < 0)
		die("cannot open cgroup %s: %m", top->path);
	add(tree, top->id, NULL, xstrdup(top->path));
	cgroup_tree_scan(tree);
}

struct cgroup_node *cgroup_tree_find(struct cgroup_tree *tree, uint64_t id)
{
	struct cgroup_node *node = lookup(tree, id);

	if (node || tree->fresh)
		return node;
	cgroup_tree_scan(tree);
	return lookup(tree, id);
}

void cgroup_tree_expire(struct cgroup_tree *tree)
{
	tree->fresh = false;
}

void cgroup_tree_prune(struct cgroup_tree *tree)
{
	size_t kept = 1;

	for (size_t i = 1; i < tree->nr_nodes; i++) {
		struct cgroup_node *node = tree->nodes[i];

		if (node->removed) {
			free(node->path);
			hash_remove(&tree->by_id, node);
		} else {
			tree->nodes[kept++] = node;
		}
	}
	tree->nr_nodes = kept;
}

void cgroup_tree_free(struct cgroup_tree *tree)
{
	for (size_t i = 0; i < tree->nr_nodes; i++)
		free(tree->nodes[i]->path);
	free(tree->nodes);
	hash_free(&tree->by_id);
	close(tree->fd);
}

static int path_weight(unsigned char c)
{
	return c == '/' ? 1 : c ? c + 1 : 0;
}

int cgroup_path_compare(const char *a, const char *b)
{
	for (; *a && *a == *b; a++)
		b++;
	return path_weight(*a) - path_weight(*b);
}
