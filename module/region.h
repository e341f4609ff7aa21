/* SPDX-License-Identifier: GPL-2.0 */
/* Regions, and the labels that name them. */
#ifndef _CGPERF_REGION_H
#define _CGPERF_REGION_H

#include <linux/list.h>
#include <linux/rcupdate.h>
#include <linux/refcount.h>
#include <linux/uidgid.h>

#include "memory.h"

#define CGPERF_REGIONS_PER_USER	1024

/* Whose quota a region draws on. */
struct cgperf_user {
	kuid_t uid;
	u64 container;			/* the id of a cgroup, or 0 */
};

struct cgperf_region {
	struct hlist_node hash;
	struct cgperf_region *outer;	/* holds a reference */
	const char *name;		/* the last part of the path */
	unsigned int depth;		/* 0 for an outermost one */
	struct cgperf_user user;
	atomic_long_t *row_bytes;	/* of rows that name one of the user's regions */
	refcount_t refs;		/* 1 while only the cache knows it */
	struct list_head of_user;
	struct rcu_head rcu;
	char path[];
};

/*
 * A label is a region's address, or 0, with the thread's word in the lowest two bits. In
 * an entry, the next two hold the word of its process, if that has one and it matters.
 */
#define CGPERF_LABEL_WORD		3UL
#define CGPERF_LABEL_PROCESS_SHIFT	2
#define CGPERF_LABEL_WORDS		15UL

static inline struct cgperf_region *cgperf_label_region(unsigned long label)
{
	return (struct cgperf_region *)(label & ~CGPERF_LABEL_WORDS);
}

static inline u8 cgperf_label_word(unsigned long label, bool process_scope)
{
	const u8 process_word = label >> CGPERF_LABEL_PROCESS_SHIFT & CGPERF_LABEL_WORD;

	return process_scope && process_word ? process_word : label & CGPERF_LABEL_WORD;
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

/* The rows that name one user's regions may fill an eighth of the memory. */
static inline bool cgperf_region_admits_row(const struct cgperf_region *region)
{
	return !region || atomic_long_read(region->row_bytes) < READ_ONCE(cgperf_max_bytes) / 8;
}

/* A row holds a reference. These take NULL too. */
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

/* How many paths are stored, of all users. */
extern unsigned int cgperf_nr_regions;

struct cgperf_region *cgperf_region_open(struct cgperf_region *outer, const char *name);
void cgperf_regions_trim(void);

#endif
