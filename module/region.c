// SPDX-License-Identifier: GPL-2.0
/*
 * The names of regions. Each path is stored once for each user, so that a label
 * can be compared as one word. A path that no thread and no row uses stays
 * cached until its user needs the room, many have gathered, or an observer ends.
 */

#include <linux/cgperf.h>
#include <linux/cred.h>
#include <linux/hashtable.h>
#include <linux/slab.h>
#include <linux/stringhash.h>
#include <linux/user_namespace.h>

#include "memory.h"
#include "region.h"

struct quota {
	struct hlist_node hash;
	kuid_t user;
	unsigned int count;
	atomic_long_t row_bytes;
	struct list_head regions;	/* inner before outer */
};

/* So many misses of the cache, by all users, and the unused paths are freed. */
#define TRIM_PERIOD 16384

static DEFINE_MUTEX(lock);	/* for quotas, and for changes to regions */
static unsigned int nr_misses;
static DEFINE_HASHTABLE(regions, 10);
static DEFINE_HASHTABLE(quotas, 6);

/* All the ids of a user namespace draw on the quota of its maker, unless that is root. */
static kuid_t current_payer(void)
{
	kuid_t user = current_uid();

	for (const struct user_namespace *ns = current_user_ns(); ns->parent; ns = ns->parent)
		user = ns->owner;
	return uid_eq(user, GLOBAL_ROOT_UID) ? current_uid() : user;
}

static u32 hash_of(kuid_t user, const struct cgperf_region *outer, const char *name)
{
	return full_name_hash(outer, name, strlen(name)) + __kuid_val(user);
}

static struct cgperf_region *find(kuid_t user, const struct cgperf_region *outer, const char *name)
{
	const u32 key = hash_of(user, outer, name);
	struct cgperf_region *region;

	rcu_read_lock();
	hash_for_each_possible_rcu(regions, region, hash, key)
		if (region->outer == outer && uid_eq(region->user, user) &&
		    !strcmp(region->name, name) && refcount_inc_not_zero(&region->refs))
			break;
	rcu_read_unlock();
	return region;
}

static void trim(struct quota *quota)
{
	struct cgperf_region *region, *next;

	lockdep_assert_held(&lock);
	list_for_each_entry_safe(region, next, &quota->regions, of_user) {
		if (!refcount_dec_if_one(&region->refs))
			continue;
		hash_del_rcu(&region->hash);
		list_del(&region->of_user);
		quota->count--;
		cgperf_region_put(region->outer);
		cgperf_uncharge(struct_size(region, path, strlen(region->path) + 1));
		kvfree_rcu(region, rcu);
	}
}

static struct quota *quota_of(kuid_t user)
{
	struct quota *quota;

	lockdep_assert_held(&lock);
	hash_for_each_possible(quotas, quota, hash, __kuid_val(user))
		if (uid_eq(quota->user, user))
			return quota;

	quota = cgperf_alloc(sizeof(*quota));
	if (!quota)
		return NULL;
	quota->user = user;
	INIT_LIST_HEAD(&quota->regions);
	hash_add(quotas, &quota->hash, __kuid_val(user));
	return quota;
}

static struct cgperf_region *create(kuid_t user, struct cgperf_region *outer, const char *name)
{
	const size_t prefix = outer ? strlen(outer->path) + 1 : 0;
	const size_t size = prefix + strlen(name) + 1;
	struct cgperf_region *region;
	struct quota *quota;

	if (size > CGPERF_PATH_MAX + 1)
		return ERR_PTR(-ENAMETOOLONG);
	quota = quota_of(user);
	if (!quota)
		return ERR_PTR(-ENOMEM);
	if (quota->count == CGPERF_REGIONS_PER_USER)
		trim(quota);
	if (quota->count == CGPERF_REGIONS_PER_USER)
		return ERR_PTR(-EDQUOT);
	region = cgperf_alloc(struct_size(region, path, size));
	if (!region)
		return ERR_PTR(-ENOMEM);

	snprintf(region->path, size, "%s%s%s", outer ? outer->path : "", outer ? "/" : "", name);
	region->name = region->path + prefix;
	region->outer = cgperf_region_get(outer);
	region->user = user;
	region->row_bytes = &quota->row_bytes;
	refcount_set(&region->refs, 2);
	list_add(&region->of_user, &quota->regions);
	quota->count++;
	hash_add_rcu(regions, &region->hash, hash_of(user, outer, name));
	return region;
}

/* Returns a reference to the calling user's region @name inside @outer. */
struct cgperf_region *cgperf_region_open(struct cgperf_region *outer, const char *name)
{
	const kuid_t user = current_payer();
	struct cgperf_region *region = find(user, outer, name);
	bool due;

	if (region)
		return region;
	mutex_lock(&lock);
	region = find(user, outer, name) ?: create(user, outer, name);
	due = !(++nr_misses % TRIM_PERIOD);
	mutex_unlock(&lock);
	if (due)
		cgperf_regions_trim();
	return region;
}

/* Frees every path that is not in use. */
void cgperf_regions_trim(void)
{
	struct hlist_node *next;
	struct quota *quota;
	unsigned int bucket;
	bool progress;

	mutex_lock(&lock);
	do {	/* one user's region may lie inside another's */
		progress = false;
		hash_for_each_safe(quotas, bucket, next, quota, hash) {
			const unsigned int before = quota->count;

			trim(quota);
			progress |= quota->count != before;
			if (!quota->count) {
				hash_del(&quota->hash);
				cgperf_free(quota, sizeof(*quota));
			}
			cond_resched();
		}
	} while (progress);
	mutex_unlock(&lock);
}
