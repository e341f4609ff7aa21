/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CGPERF_TAP_H
#define _CGPERF_TAP_H

#include <linux/cgroup.h>

#include "counter.h"
#include "mark.h"
#include "pool.h"
#include "row.h"

#define CGPERF_FRESH_ROWS 256

/* A row that its CPU has made, and a reference to what the ledger needs to file it. */
struct cgperf_fresh {
	struct cgperf_row *row;
	struct cgroup *cgroup;
	struct cgperf_mark *thread;
};

/* One observer on one CPU. The CPU writes the first part, and the ledger the second. */
struct cgperf_tap {
	struct hlist_node of_cpu;
	struct cgperf_row *row;		/* that the open slice will be charged to */
	struct cgperf_counters *counters;
	u64 misplaced, rebased;
	unsigned int head;		/* of the ring of fresh rows */

	struct cgperf_table rows;
	unsigned int tail;
	unsigned int limit;		/* for head; the table has room up to here */

	struct cgperf_terms terms;
	unsigned int cpu;
	struct cgperf_pool *pool;
	struct cgperf_row *root;	/* the last resort, when no row can be had */
	struct cgperf_row *sink;	/* takes what is nobody's, and is never read */
	struct cgperf_fresh fresh[CGPERF_FRESH_ROWS];
};

static __always_inline struct cgperf_row *cgperf_tap_find(const struct cgperf_tap *tap, u64 id,
							  unsigned long label)
{
	BUILD_BUG_ON(offsetof(struct cgperf_row, key));
	return (struct cgperf_row *)cgperf_table_find(&tap->rows, id, label);
}

static __always_inline u64 cgperf_tap_thread_id(const struct cgperf_tap *tap,
						const struct cgperf_mark *thread)
{
	return tap->terms.kind == CGPERF_OWNER_THREAD ? thread->id : CGPERF_TASKS_ID;
}

static inline bool cgperf_cgroup_removed(const struct cgroup *cgroup)
{
	return !(READ_ONCE(cgroup->self.flags) & CSS_ONLINE);
}

struct cgperf_row *cgperf_tap_cgroup_miss(struct cgperf_tap *tap, struct cgroup *cgroup,
					  unsigned long label);
struct cgperf_row *cgperf_tap_thread_miss(struct cgperf_tap *tap, struct cgperf_mark *thread,
					  unsigned long label);
struct cgperf_tap *cgperf_tap_create(const struct cgperf_terms *terms, unsigned int cpu,
				     struct cgperf_pool *pool, struct mutex *lock, u64 root_id);
void cgperf_tap_destroy(struct cgperf_tap *tap);

#endif
