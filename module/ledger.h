/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CGPERF_LEDGER_H
#define _CGPERF_LEDGER_H

#include "tap.h"

#define CGPERF_MAX_REMOVED 16384

/* A cgroup or a thread under which something has run. Under the ledger's lock. */
struct cgperf_owner {
	struct cgperf_key key;
	union {
		struct list_head list;
		struct rcu_head rcu;
	};
	struct cgperf_owner *parent;
	struct cgperf_row *rows;
	unsigned int nr_children;
	bool removed;		/* set by probes, without the lock */
	bool watched;
	bool shown;		/* a dump has said that it is removed */
	bool chosen;		/* scratch, for one walk */
	union {
		struct cgperf_mark *thread;
		DECLARE_FLEX_ARRAY(char, name);
	};
};

/* All the figures of one observer. */
struct cgperf_ledger {
	struct cgperf_terms terms;
	struct mutex lock;		/* for owners, the taps' tables, and lending */
	struct list_head list;		/* of owners, parents before their children */
	struct cgperf_table owners;
	struct cgperf_table folded;	/* rows, by owner and CPU, and label */
	struct cgperf_owner *root;
	bool has_watches, closed;
	u64 misplaced, overflow;
	unsigned long lost_before;
	struct cgperf_pool pool;	/* of rows */
	struct delayed_work retire;
	struct cpumask cpus;
	struct cgperf_tap *taps[];	/* by CPU */
};

static inline struct cgperf_owner *cgperf_ledger_find(const struct cgperf_ledger *ledger, u64 id)
{
	BUILD_BUG_ON(offsetof(struct cgperf_owner, key));
	return id ? (struct cgperf_owner *)cgperf_table_find(&ledger->owners, id, 0) : NULL;
}

static inline bool cgperf_owner_is_thread(const struct cgperf_ledger *ledger,
					  const struct cgperf_owner *owner)
{
	return ledger->terms.kind == CGPERF_OWNER_THREAD && owner->parent;
}

struct cgperf_ledger *cgperf_ledger_create(const struct cgperf_terms *terms,
					   const struct cpumask *cpus);
void cgperf_ledger_close(struct cgperf_ledger *ledger);
void cgperf_ledger_destroy(struct cgperf_ledger *ledger);
void cgperf_ledger_update(struct cgperf_ledger *ledger);
void cgperf_ledger_unlock(struct cgperf_ledger *ledger);
void cgperf_ledger_retire_soon(struct cgperf_ledger *ledger);
void cgperf_ledger_note_removal(struct cgperf_ledger *ledger, u64 id);
int cgperf_ledger_watch(struct cgperf_ledger *ledger, struct cgroup *cgroup);
int cgperf_ledger_lend(struct cgperf_ledger *ledger, unsigned int cpu, const s32 *fds,
		       struct netlink_ext_ack *extack);

#endif
