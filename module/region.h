/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CGPERF_REGION_H
#define _CGPERF_REGION_H

#include <linux/list.h>
#include <linux/rcupdate.h>
#include <linux/refcount.h>
#include <linux/uidgid.h>

#include "memory.h"

#define CGPERF_REGIONS_PER_USER	1024

struct cgperf_region {
	struct hlist_node hash;
	struct cgperf_region *outer;	/* holds a reference */
	const char *name;		/* the last part of the path */
	kuid_t user;
	atomic_long_t *row_bytes;	/* of rows that name one of the user's regions */
	refcount_t refs;		/* 1 while only the cache knows it */
	struct list_head of_user;
	struct rcu_head rcu;
	char path[];
};

/* A label is a region's address, or 0, with the word in the low bits. */
#define CGPERF_LABEL_WORD 3UL

static inline struct cgperf_region *cgperf_label_region(unsigned long label)
{
	return (struct cgperf_region *)(label & ~CGPERF_LABEL_WORD);
}

/* These two work in any context, and take NULL. */
static inline struct cgperf_region *cgperf_region_get(struct cgperf_region *region)
{
	if (region)
		refcount_inc(&region->refs);
	return region;
}

static inline void cgperf_region_put(struct cgperf_region *region)
{
	if (region)
		refcount_dec(&region->refs);
}

/* Likewise, for the reference of a row. One user's may fill an eighth of the memory. */
static inline bool cgperf_region_admits_row(const struct cgperf_region *region)
{
	return !region || atomic_long_read(region->row_bytes) < READ_ONCE(cgperf_max_bytes) / 8;
}

static inline void cgperf_region_add_row(struct cgperf_region *region, size_t size)
{
	if (cgperf_region_get(region))
		atomic_long_add(size, region->row_bytes);
}

static inline void cgperf_region_remove_row(struct cgperf_region *region, size_t size)
{
	if (region)
		atomic_long_sub(size, region->row_bytes);
	cgperf_region_put(region);
}

struct cgperf_region *cgperf_region_open(struct cgperf_region *outer, const char *name);
void cgperf_regions_trim(void);

#endif
