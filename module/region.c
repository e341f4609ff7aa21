// SPDX-License-Identifier: GPL-2.0
/*
 * The names of regions. Each path is stored once for each user, so that a label
 * can be compared as one number. A path that no thread and no row uses stays
 * cached until its user needs the room, many have gathered, or an observer ends.
 * One user id in two containers counts as two users.
 */

#include <linux/cgperf.h>
#include <linux/cgroup.h>
#include <linux/cred.h>
#include <linux/hashtable.h>
#include <linux/slab.h>
#include <linux/stringhash.h>
#include <linux/user_namespace.h>

#include "memory.h"
#include "region.h"

struct quota {
	struct hlist_node hash;
	struct cgperf_user user;
	unsigned int count;
	atomic_long_t row_bytes;
	struct list_head regions;	/* inner before outer */
};

/* So many misses of the cache, by all users, and the unused paths are freed. */
#define TRIM_PERIOD 16384

/* For quotas, and changes to regions. It spins, so that a starved user cannot hold it long. */
static DEFINE_RAW_SPINLOCK(lock);
unsigned int cgperf_nr_regions;
static atomic_t nr_misses;
static DEFINE_HASHTABLE(regions, 10);
static DEFINE_HASHTABLE(quotas, 6);

/*
 * All the ids of a user namespace draw on the quota of its maker, unless that is root. The
 * container is the root of a cgroup namespace that root has made or, for root outside any, its
 * own cgroup. Other users could multiply their quota with cgroups that they make themselves.
 */
static struct cgperf_user current_payer(void)
{
	const struct cgroup_namespace *cgroup_ns = current->nsproxy->cgroup_ns;
	struct cgperf_user user = { current_uid() };

	for (const struct user_namespace *ns = current_user_ns(); ns->parent; ns = ns->parent)
		user.uid = ns->owner;
	if (uid_eq(user.uid, GLOBAL_ROOT_UID))
		user.uid = current_uid();
	rcu_read_lock();
	if (cgroup_ns->user_ns == &init_user_ns && cgroup_parent(cgroup_ns->root_cset->dfl_cgrp))
		user.container = cgroup_id(cgroup_ns->root_cset->dfl_cgrp);
	else if (uid_eq(user.uid, GLOBAL_ROOT_UID))
		user.container = cgroup_id(task_dfl_cgroup(current));
	rcu_read_unlock();
	return user;
}

static bool is_same_user(struct cgperf_user a, struct cgperf_user b)
{
	return uid_eq(a.uid, b.uid) && a.container == b.container;
}

static u32 user_hash(struct cgperf_user user)
{
	return __kuid_val(user.uid) + user.container * 31;
}

/* kmalloc() aligns a power of two to itself, which leaves a label its low bits. */
static size_t region_size(size_t path_size)
{
	return roundup_pow_of_two(offsetof(struct cgperf_region, path) + path_size);
}

static u32 hash_of(struct cgperf_user user, const struct cgperf_region *outer, const char *name)
{
	return full_name_hash(outer, name, strlen(name)) + user_hash(user);
}

static struct cgperf_region *find(struct cgperf_user user, const struct cgperf_region *outer,
				  const char *name)
{
	const u32 key = hash_of(user, outer, name);
	struct cgperf_region *region;

	rcu_read_lock();
	hash_for_each_possible_rcu(regions, region, hash, key)
		if (region->outer == outer && is_same_user(region->user, user) &&
		    !strcmp(region->name, name) && refcount_inc_not_zero(&region->refs))
			break;
	rcu_read_unlock();
	return region;
}

/* Moves the user's unused regions to @unused, for free_regions(). */
static void trim(struct quota *quota, struct list_head *unused)
{
	struct cgperf_region *region, *next;

	lockdep_assert_held(&lock);
	list_for_each_entry_safe(region, next, &quota->regions, of_user) {
		if (!refcount_dec_if_one(&region->refs))
			continue;
		hash_del_rcu(&region->hash);
		list_move(&region->of_user, unused);
		quota->count--;
		WRITE_ONCE(cgperf_nr_regions, cgperf_nr_regions - 1);
		cgperf_region_put(region->outer);
	}
}

static void free_regions(const struct list_head *unused)
{
	struct cgperf_region *region, *next;

	list_for_each_entry_safe(region, next, unused, of_user) {
		cgperf_uncharge(region_size(strlen(region->path) + 1));
		kvfree_rcu(region, rcu);
	}
}

/* If @user has no quota yet, *@blank becomes that, and is set to NULL. */
static struct quota *quota_of(struct cgperf_user user, struct quota **blank)
{
	struct quota *quota;

	lockdep_assert_held(&lock);
	hash_for_each_possible(quotas, quota, hash, user_hash(user))
		if (is_same_user(quota->user, user))
			return quota;

	quota = *blank;
	*blank = NULL;
	quota->user = user;
	INIT_LIST_HEAD(&quota->regions);
	hash_add(quotas, &quota->hash, user_hash(user));
	return quota;
}

/* Returns @region, or an error. */
static struct cgperf_region *insert(struct cgperf_region *region, struct quota *quota,
				    struct list_head *unused)
{
	if (quota->count == CGPERF_REGIONS_PER_USER)
		trim(quota, unused);
	if (quota->count == CGPERF_REGIONS_PER_USER)
		return ERR_PTR(-EDQUOT);
	cgperf_region_get(region->outer);
	region->row_bytes = &quota->row_bytes;
	refcount_set(&region->refs, 2);
	list_add(&region->of_user, &quota->regions);
	quota->count++;
	WRITE_ONCE(cgperf_nr_regions, cgperf_nr_regions + 1);
	hash_add_rcu(regions, &region->hash, hash_of(region->user, region->outer, region->name));
	return region;
}

static struct cgperf_region *create(struct cgperf_user user, struct cgperf_region *outer,
				    const char *name)
{
	const size_t prefix = outer ? strlen(outer->path) + 1 : 0;
	const size_t size = prefix + strlen(name) + 1;
	struct cgperf_region *new, *region = ERR_PTR(-ENOMEM);
	struct quota *blank;
	LIST_HEAD(unused);

	if (size > CGPERF_PATH_MAX + 1)
		return ERR_PTR(-ENAMETOOLONG);
	new = cgperf_alloc(region_size(size));
	blank = cgperf_alloc(sizeof(*blank));
	if (new && blank) {
		snprintf(new->path, size, "%s%s%s", outer ? outer->path : "", outer ? "/" : "", name);
		new->name = new->path + prefix;
		new->outer = outer;
		new->depth = outer ? outer->depth + 1 : 0;
		new->user = user;
		raw_spin_lock(&lock);
		region = find(user, outer, name) ?: insert(new, quota_of(user, &blank), &unused);
		raw_spin_unlock(&lock);
	}
	if (region != new)
		cgperf_free(new, region_size(size));
	cgperf_free(blank, sizeof(*blank));
	free_regions(&unused);
	return region;
}

/* Returns a reference to the calling user's region @name inside @outer. */
struct cgperf_region *cgperf_region_open(struct cgperf_region *outer, const char *name)
{
	const struct cgperf_user user = current_payer();
	struct cgperf_region *region = find(user, outer, name);

	if (region)
		return region;
	if (!(atomic_inc_return(&nr_misses) % TRIM_PERIOD))
		cgperf_regions_trim();
	return create(user, outer, name);
}

/* Returns whether it freed any region of the users in @bucket. */
static bool trim_bucket(struct hlist_head *bucket)
{
	struct hlist_node *next;
	struct quota *quota;
	HLIST_HEAD(empty);
	LIST_HEAD(unused);
	bool any;

	raw_spin_lock(&lock);
	hlist_for_each_entry_safe(quota, next, bucket, hash) {
		trim(quota, &unused);
		if (!quota->count) {
			hlist_del(&quota->hash);
			hlist_add_head(&quota->hash, &empty);
		}
	}
	raw_spin_unlock(&lock);

	any = !list_empty(&unused);
	free_regions(&unused);
	hlist_for_each_entry_safe(quota, next, &empty, hash)
		cgperf_free(quota, sizeof(*quota));
	return any;
}

/* Frees every path that is not in use. */
void cgperf_regions_trim(void)
{
	bool progress = true;

	/* One user's region may lie inside another's, as deep as a path is long. */
	for (int round = 0; progress && round <= CGPERF_PATH_MAX / 2; round++) {
		progress = false;
		for (size_t i = 0; i < HASH_SIZE(quotas); i++) {
			progress |= trim_bucket(&quotas[i]);
			cond_resched();
		}
	}
}
