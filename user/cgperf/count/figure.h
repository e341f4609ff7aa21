/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Figures are what cgperf counts without a perf event. Each is one row of a table, from which the
 * reading, stat, top, export and list learn all about it. CONTRIBUTING.md shows how to add one.
 */
#ifndef CGPERF_COUNT_FIGURE_H
#define CGPERF_COUNT_FIGURE_H

#include <cgperf.h>
#include <stddef.h>

/* In the order of top's columns. */
enum figure {
	FIGURE_TIME,
	FIGURE_WAIT,
	FIGURE_THROTTLED,
	FIGURE_SWITCHES,
	FIGURE_UNATTRIBUTED,
	FIGURE_LEFT_OUT,
	FIGURE_CALLS,
	FIGURE_VOLUNTARY,
	FIGURE_INVOLUNTARY,
	FIGURE_USER,
	FIGURE_SYSTEM,
	FIGURE_CPU_STALL,
	FIGURE_MEMORY_STALL,
	FIGURE_IO_STALL,
	NR_FIGURES,
	NO_FIGURE = NR_FIGURES
};

#define FIGURE_BIT(figure) (1U << (figure))

enum figure_source { FROM_ANY_SOURCE, FROM_MODULE, FROM_MODULE_WAITS, FROM_FILES };

struct figure_info {
	const char *name;		/* in CSV and JSON and, with @is_event, in -e and list */
	bool is_event;
	bool is_time;			/* in nanoseconds; or else it is a number of times */
	bool event_in_ns;		/* as perf has it, and not in msec */
	enum cgperf_figure in_library;	/* if libcgperf knows the event too */

	enum figure_source source;
	uint32_t feature;		/* the CGPERF_FEATURE_* that the module must have */
	size_t offset, minus;		/* members of struct cgperf_row; 0 for none */
	enum { ROWS_LET_THROUGH, ROWS_LEFT_OUT, ROWS_ALL } rows;	/* by the gate */
	const char *file, *field;	/* where a cgroup's files have it, in microseconds */
	bool stands_in;			/* they are read unasked only if the module is missing */
	bool whole_subtree;		/* it cannot be split into own shares */

	const char *ratio, *ratio_heading;		/* stat: per elapsed time, it is this */
	const char *key, *heading, *column_help;	/* top; or NULL */
	const char *metric, *metric_help;		/* export; or NULL */
	bool no_cpu_label;				/* even with export --per-cpu */
};

extern const struct figure_info figures[NR_FIGURES];

/* An empty list of events that takes the names of figures too. */
struct cgperf_events *figure_new_events(void);
/* The figure that an event stands for, or NO_FIGURE. */
enum figure figure_of(const struct cgperf_event *event);
/* Whether it is kept by the kernel, and so for no single CPU or region. */
bool event_is_from_files(const struct cgperf_event *event);
/* Whether a cgroup's own share of it can be told from its descendants'. */
bool event_has_own(const struct cgperf_event *event);
/* Adds a row of the module's, which the gate has @let_through or not. */
void figure_add_row(uint64_t sums[NR_FIGURES], const struct cgperf_row *row, bool let_through);

#endif
