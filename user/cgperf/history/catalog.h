/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the numbers in a history's intervals stand for: its columns and its cgroups.
 *
 * A history is ordered and aged by "position": the microseconds for which it has been logged, by
 * the monotonic clock. A span of positions is what lies after @first, up to and including @last.
 */
#ifndef CGPERF_HISTORY_CATALOG_H
#define CGPERF_HISTORY_CATALOG_H

#include "count/figure.h"
#include "history/store.h"
#include "target/table.h"

#define STILL_THERE	INT64_MAX	/* as the last position of a cgroup */
#define MAX_COLUMNS	1024
/* A column without values. It is counted for the time in which the logger looked for incidents. */
#define JUDGED_COLUMN	"judged"

enum column_kind {
	COLUMN_OF_NUMBERS,	/* a figure */
	COLUMN_OF_TIMES,	/* a figure in nanoseconds, which the file rounds to microseconds */
	COLUMN_OF_EVENTS,	/* a counter, scaled */
	COLUMN_OF_MISSED,	/* the time for which that counter did not run */
	COLUMN_OF_PEAKS,	/* a highest value, which is not added up */
};

/* The unattributed wait can be worked out from the rest. The logger has no gate and no regions. */
static inline bool figure_is_stored(enum figure f)
{
	return f != FIGURE_UNATTRIBUTED && f != FIGURE_LEFT_OUT && f != FIGURE_CALLS;
}

static inline enum column_kind figure_column_kind(enum figure f)
{
	return figures[f].is_time ? COLUMN_OF_TIMES : COLUMN_OF_NUMBERS;
}

struct stored_column {
	char *name, *unit;
	enum column_kind kind;
	double scale;
};

/*
 * A cgroup has a new instance each time that it comes to be, that its container is renamed or its
 * settings change, and that the logger starts.
 */
struct stored_cgroup {
	struct cgroup_node node;	/* its id is that of one of its instances */
	struct instance {
		int64_t id, first, last;
		struct container container;
		char *settings;		/* or NULL */
	} *instances;
	size_t nr_instances;
};

/* A column's id is its index. */
struct catalog {
	struct stored_column *columns;
	unsigned int nr_columns;
	struct cgroup_table cgroups;	/* of struct stored_cgroup; the topmost comes first */
	struct hash *parties;		/* see party_get(); reading a row adds to them */
	int64_t first, last;		/* the positions that it has been loaded for */
};

void catalog_init(struct catalog *catalog);
void catalog_free(struct catalog *catalog);
void catalog_load_columns(struct catalog *catalog, struct store *store);
/* Adds what it lacks for these positions. Call it in a transaction. */
void catalog_load(struct catalog *catalog, struct store *store, int64_t first, int64_t last);

/* The column's id, or -1. */
int catalog_find_column(const struct catalog *catalog, const char *name, enum column_kind kind);
void catalog_add_column(struct catalog *catalog, const struct stored_column *column);

/* These give NULL if there is none. */
struct stored_cgroup *catalog_find_id(const struct catalog *catalog, uint64_t id);
struct stored_cgroup *catalog_find_path(const struct catalog *catalog, const char *path);
/* Takes over the instance's texts. A parent must be added first. NULL if @path is no path. */
struct stored_cgroup *catalog_add_instance(struct catalog *catalog, const char *path,
					   const struct instance *instance);
/* The latest instance of the cgroup that began before @position, or else its earliest. */
const struct instance *instance_at(const struct stored_cgroup *cgroup, int64_t position);

#endif
