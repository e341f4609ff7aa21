// SPDX-License-Identifier: GPL-2.0
/*
 * An observer's tree of owners. An owner is made when something has run under it, and
 * erased some time after its cgroup or thread is gone. While blame still names it, it
 * lives on outside the tree, to tell which ancestor that blame falls to.
 */

#include "buffer.h"
#include "compat.h"
#include "memory.h"
#include "owner.h"

static size_t owner_size(const char *name)
{
	return max(sizeof(struct cgperf_owner),
		   offsetof(struct cgperf_owner, name) + strnlen(name, NAME_MAX) + 1);
}

static bool is_older(struct rb_node *a, const struct rb_node *b)
{
	return rb_entry(a, struct cgperf_owner, node)->id <
	       rb_entry(b, struct cgperf_owner, node)->id;
}

static struct cgperf_owner *add(struct rb_root *tree, u64 id, struct cgperf_owner *parent,
				const char *name)
{
	struct cgperf_owner *owner = cgperf_alloc(owner_size(name));

	if (!owner)
		return NULL;
	owner->id = id;
	owner->parent = parent;
	owner->refs = 1;
	memcpy(owner->name, name, strnlen(name, NAME_MAX));
	if (parent) {
		parent->refs++;
		parent->nr_children++;
	}
	rb_add(&owner->node, tree, is_older);
	return owner;
}

struct cgperf_owner *cgperf_owner_add_root(struct rb_root *tree, u64 id)
{
	return add(tree, id, NULL, "");
}

struct cgperf_owner *cgperf_owner_find(const struct rb_root *tree, u64 id)
{
	for (const struct rb_node *node = tree->rb_node; node;) {
		struct cgperf_owner *owner = rb_entry(node, struct cgperf_owner, node);

		if (owner->id == id)
			return owner;
		node = id < owner->id ? node->rb_left : node->rb_right;
	}
	return NULL;
}

/*
 * The owner of @cgroup or, if memory runs out, of its nearest ancestor that has one. Only
 * a @requested one may take the last of the memory.
 */
struct cgperf_owner *cgperf_owner_of_cgroup(struct rb_root *tree, struct cgroup *cgroup,
					    bool requested)
{
	struct cgperf_owner *owner;
	int level = cgroup->level;

	while (!(owner = cgperf_owner_find(tree, cgperf_ancestor_id(cgroup, level))))
		level--;
	while (level++ < cgroup->level && (requested || cgperf_has_spare_bytes(sizeof(*owner)))) {
		struct cgroup *below = cgroup_ancestor(cgroup, level);
		struct cgperf_owner *child = add(tree, cgroup_id(below), owner,
						 cgperf_cgroup_name(below));

		if (!child)
			break;
		cgroup_get(below);
		child->cgroup = below;
		owner = child;
	}
	return owner;
}

/* The owner of @thread or, if memory runs out, the root. */
struct cgperf_owner *cgperf_owner_of_thread(struct rb_root *tree, struct cgperf_tag *thread)
{
	struct cgperf_owner *root, *owner = cgperf_owner_find(tree, thread->id);

	if (owner)
		return owner;
	root = cgperf_owner_find(tree, CGPERF_TASKS_ID);
	if (cgperf_has_spare_bytes(sizeof(*owner)))
		owner = add(tree, thread->id, root, "");
	if (!owner)
		return root;
	refcount_inc(&thread->refs);
	owner->thread = thread;
	return owner;
}

bool cgperf_owner_removed(const struct cgperf_owner *owner)
{
	if (owner->thread)
		return !READ_ONCE(owner->thread->subject);
	return owner->cgroup ? cgperf_cgroup_removed(owner->cgroup) : owner->retired;
}

/* Lets go of the cgroup. */
void cgperf_owner_retire(struct cgperf_owner *owner)
{
	if (owner->cgroup)
		cgroup_put(owner->cgroup);
	owner->cgroup = NULL;
	owner->retired = true;
}

void cgperf_owner_put(struct cgperf_owner *owner)
{
	while (owner && !--owner->refs) {
		struct cgperf_owner *parent = owner->parent;

		cgperf_tag_put(owner->thread);
		cgperf_free(owner, owner_size(owner->name));
		owner = parent;
	}
}

/* It must have no rows left. */
void cgperf_owner_erase(struct rb_root *tree, struct cgperf_owner *owner)
{
	cgperf_owner_retire(owner);
	rb_erase(&owner->node, tree);
	if (owner->parent)
		owner->parent->nr_children--;
	cgperf_owner_put(owner);
}
