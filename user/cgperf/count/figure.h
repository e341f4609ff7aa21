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
	FIGURE_FULL_CPU_STALL,
	FIGURE_IRQ,
	FIGURE_STEAL,
	FIGURE_DISK_WAIT,
	FIGURE_MEMORY_WAIT,
	FIGURE_KERNEL_WAIT,
	FIGURE_STOPPED,
	FIGURE_LOCK_WAIT,
	FIGURE_REPLY_WAIT,
	FIGURE_REPLIES,
	FIGURE_UNANSWERED,
	/* The rest is evidence for why, and is not shown. */
	FIGURE_OWN_IRQ,
	FIGURE_BEHIND_IRQ,
	FIGURE_BEHIND_KERNEL,
	FIGURE_WOKEN,
	FIGURE_OOM_KILLS,
	FIGURE_OOMS,
	FIGURE_MEMORY_HIGH_HITS,
	FIGURE_MEMORY_MAX_HITS,
	FIGURE_REFAULTED,
	FIGURE_REFUSED_FORKS,
	FIGURE_READ_BYTES,
	FIGURE_WRITTEN_BYTES,
	FIGURE_RUN_DELAY,
	FIGURE_MACHINE_IRQ,
	NR_FIGURES,
	NO_FIGURE = NR_FIGURES
};

#define FIGURE_BIT(figure) (UINT64_C(1) << (figure))

/* Each of the module's needs those before it. */
enum figure_source {
	FROM_ANY_SOURCE,
	FROM_MODULE,
	FROM_MODULE_WAITS,
	FROM_MODULE_ACCOUNT,
	FROM_MODULE_DEPENDENCIES,
	FROM_FILES,
	FROM_CONTROLLERS,	/* see controllers.h */
	FROM_PROC,		/* see run_delay.h */
};

/* What is known as its highest value, and not as a sum. 0 means that it is not known. */
enum peak {
	PEAK_WAIT,		/* the longest single wait for a CPU */
	PEAK_MEMORY,		/* bytes in use */
	/* Only a history has these, in thousandths of a CPU: */
	PEAK_CPUS,		/* used in one of the logger's intervals */
	PEAK_DEMAND,		/* wanted in one period of its cpu.max, with a margin */
	PEAK_HIDDEN_DEMAND,	/* the same where it never caught up, so that there may be more */
	NR_PEAKS
};

extern const char *const peak_names[NR_PEAKS];

struct figure_info {
	const char *name;		/* in CSV and JSON and, with @is_event, in -e and list */
	bool is_event;
	bool is_time;			/* in nanoseconds; or else it is a number of times */
	bool event_in_ns;		/* as perf has it, and not in msec */
	enum cgperf_figure in_library;	/* if libcgperf knows the event too */

	enum figure_source source;
	size_t offset, minus;		/* members of struct cgperf_row; 0 for none */
	enum cgperf_item item;		/* in their place, for the account and dependencies */
	enum { ROWS_LET_THROUGH, ROWS_LEFT_OUT, ROWS_ALL } rows;	/* by the gate */
	const char *file, *field;	/* where a cgroup's files have it, in microseconds */
	const char *line;		/* the start of that field's line, if it is not the first */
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
