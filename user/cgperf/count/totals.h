/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The totals turn a source's raw counts into a reading. A source opens the owners that are to be
 * shown and adds what is new for each; here that is scaled, and summed over the interval and run.
 */
#ifndef CGPERF_COUNT_TOTALS_H
#define CGPERF_COUNT_TOTALS_H

#include "count/options.h"
#include "count/reading.h"

/* A node of the totals' table of cgroups, with what counting needs to know about it. */
struct counted_cgroup {
	struct cgroup_node node;
	bool in_target;
	unsigned int level;	/* below the nearest of the target's cgroups */
	struct owner *owner;	/* or NULL if it is not shown */
	uint64_t placed;	/* the inode for which the three above were decided */
	uint64_t has_events;	/* the inode for which the stock source has opened events */
	bool ran;		/* the module has news of it that its files were not read for */
	struct file_totals {
		/* Whose files these were; 0 before the first read. */
		uint64_t inode;
		uint64_t value[NR_FIGURES];
		uint64_t unknown, grew;		/* FIGURE_BIT()s, as of the last collect */
		bool throttled_above;
		int stat_fd;			/* its cpu.stat while that is kept open, or 0 */
	} files;
};

static inline struct counted_cgroup *counted(const struct cgroup_node *node)
{
	return (struct counted_cgroup *)node;
}

struct totals {
	struct reading reading;
	struct cgroup_table cgroups;
	const struct count_options *options;
	struct hash texts;	/* that the reading points to */
	struct hash parties;	/* see party_get() */
	struct owner **owners;	/* the hidden ones too */
	size_t nr_owners, next_serial;
	size_t nr_regions;	/* among the owners */
	struct counts *step;	/* room in which a source may put together what it adds */
	struct counts *scaled;
	bool sorted;
	bool enabled;		/* or else what is added is thrown away */
	bool keeps_blame;	/* this reading leaves the blame of removed cgroups with them */
};

void totals_init(struct totals *totals, const struct count_options *options);
void totals_free(struct totals *totals);

/* A source of this @name takes over, and counts no figure until it says so. The totals go on. */
void totals_set_source(struct totals *totals, const char *name);
/* Says why the source cannot count @figure or, with NULL, that it does. */
void totals_set_figure(struct totals *totals, enum figure figure, const char *lack);
bool totals_names_figure(const struct totals *totals, enum figure figure);
/* The first reason stays. */
void totals_unsupported(struct totals *totals, unsigned int event, const char *reason);
void totals_user_only(struct totals *totals, unsigned int event);
void totals_add_cpu(struct totals *totals, int cpu);

/* With forget_removed, an owner that was not named is freed in the interval after its removal. */
struct owner *totals_open(struct totals *totals, enum owner_kind kind, uint64_t id,
			  const char *name, struct owner *parent);
/* The owner for the target's cgroup number @index. */
struct owner *totals_open_named(struct totals *totals, unsigned int index);
/* Opens it if it is new. An owner has a bounded number of them with for_export. */
struct owner *totals_region(struct totals *totals, struct owner *owner, const char *name);
/* Puts the target's cgroups into the table, each with its owner. */
void totals_add_target(struct totals *totals);
/* Opens owners for the table's new cgroups that are to be shown, and marks the removed. */
void totals_update_cgroups(struct totals *totals);
/* The owner of this cgroup or else of the nearest above it that has one; or NULL. */
struct owner *nearest_owner(const struct cgroup_node *node);
void owner_rename(struct owner *owner, const char *name);

/* Adds raw counts of @owner, its descendants included. @cpu may be NO_CPU. */
void totals_add(struct totals *totals, struct owner *owner, int cpu, const struct counts *step);
/* The same for counts that are only @owner's own: each owner above it gets them too. */
void totals_add_upwards(struct totals *totals, struct owner *owner, const struct counts *step);
/* Adds an owner's waits; unless they are its @own, an owner below it has them too. */
void totals_add_waits(const struct totals *totals, struct owner *owner, const struct waits *step,
		      bool own);
/* Adds calls of a region that have ended. */
void totals_add_calls(struct owner *region, const struct call_times *step);
/* Scales what was added since the last call into the interval and the run. */
void totals_scale(struct totals *totals);
/* Once for each interval, at its end. */
const struct reading *totals_reading(struct totals *totals);
void totals_next_interval(struct totals *totals);

#endif
