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

char *cgroup_child_path(const char *parent, const char *name)
{
	unsigned int depth = 1;

	if (!parent[1])
		parent = "";
	for (const char *slash = parent; (slash = strchr(slash, '/')); slash++)
		depth++;
	if (depth > CGROUP_MAX_DEPTH || strlen(parent) + 1 + strlen(name) > CGROUP_MAX_PATH)
		return NULL;
	return xasprintf("%s/%s", parent, name);
}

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

/* It holds a descriptor for each level. */
static void scan(struct cgroup_tree *tree, struct cgroup_node *node, int at, const char *name)
{
	struct stat status;
	const char *base;
	uint64_t id;
	DIR *dir;
	int fd;

	if (fstatat(at, name, &status, 0))
		return;
	node->removed = false;
	node->has_hidden = false;
	/* Most cgroups are leaves, and the link count says so without listing their files. */
	if (status.st_nlink == 2)
		return;
	fd = openat(at, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0 && (errno == ENOENT || errno == ENODEV || errno == EACCES))
		return;
	dir = fd < 0 ? NULL : fdopendir(fd);
	if (!dir)
		die("cannot list cgroup %s: %m", node->path);
	while ((base = next_child(dir, &id))) {
		struct cgroup_node *child = lookup(tree, id);
		char *path = child ? NULL : cgroup_child_path(node->path, base);

		if (child || path)
			scan(tree, child ?: add(tree, id, node, path), fd, base);
		else
			node->has_hidden = true;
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

/* There is no limit to the depth here, so it holds one directory, and returns through "..". */
void cgroup_tree_visit_hidden(const struct cgroup_tree *tree, const struct cgroup_node *node,
			      void (*visit)(uint64_t id, const char *path, void *context),
			      void *context)
{
	const char *below = path_below(node->path, tree->nodes[0]->path), *name;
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
			if (lookup(tree, id))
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
