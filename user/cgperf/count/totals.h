/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The totals turn a source's raw counts into a reading. A source opens the owners that are to be
 * shown and adds what is new for each; here that is scaled, and summed over the interval and run.
 */
#ifndef CGPERF_COUNT_TOTALS_H
#define CGPERF_COUNT_TOTALS_H

#include "count/options.h"
#include "count/reading.h"

struct totals {
	struct reading reading;
	const struct count_options *options;
	struct hash texts;	/* that the reading points to */
	struct owner **owners;	/* the hidden ones too */
	size_t nr_owners, next_serial;
	size_t nr_regions;	/* among the owners */
	struct counts *step;	/* room in which a source may put together what it adds */
	struct counts *scaled;
	bool sorted;
	bool enabled;		/* or else what is added is thrown away */
};

void totals_init(struct totals *totals, const struct count_options *options);
void totals_free(struct totals *totals);

/* Says why the source cannot count @figure or, with NULL, that it does. Before any owner opens. */
void totals_set_figure(struct totals *totals, enum figure figure, const char *lack);
bool totals_names_figure(const struct totals *totals, enum figure figure);
/* The first reason stays. */
void totals_unsupported(struct totals *totals, unsigned int event, const char *reason);
void totals_user_only(struct totals *totals, unsigned int event);
void totals_add_cpu(struct totals *totals, int cpu);

/* Once it has marked an owner as removed that was not named, the source must forget it. */
struct owner *totals_open(struct totals *totals, enum owner_kind kind, uint64_t id,
			  const char *name, struct owner *parent);
/* The owner for the target's cgroup number @index. */
struct owner *totals_open_named(struct totals *totals, unsigned int index);
void owner_rename(struct owner *owner, const char *name);

/* Adds raw counts of @owner, its descendants included. @cpu may be NO_CPU. */
void totals_add(struct totals *totals, struct owner *owner, int cpu, const struct counts *step);
/* Whether anything was added for it since the last totals_scale(). */
bool owner_has_news(const struct owner *owner);
/* Adds an owner's waits; unless they are its @own, an owner below it has them too. */
void totals_add_waits(const struct totals *totals, struct owner *owner, const struct waits *step,
		      bool own);
/* Adds calls of a region that have ended. */
void totals_add_calls(struct owner *region, const struct call_times *step);
/* Call it before freeing a cgroup that was blamed, once that is marked as removed. */
void totals_pass_on_blame(const struct totals *totals);
/* Scales what was added since the last call into the interval and the run. */
void totals_scale(struct totals *totals);
/* Once for each interval, at its end. */
const struct reading *totals_reading(struct totals *totals);
void totals_next_interval(struct totals *totals);

#endif
