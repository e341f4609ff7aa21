/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The ledger turns a source's raw figures into a reading. A source opens an account for each
 * owner and posts what it measured on each CPU; the ledger scales and adds up. Like the module's
 * ledger it is a tree of owners, but it holds those that are shown, whichever the source.
 */
#ifndef CGPERF_COUNT_LEDGER_H
#define CGPERF_COUNT_LEDGER_H

#include "count/options.h"
#include "count/reading.h"
#include "count/waits.h"

/* An account on one CPU. Figures wait in @total and @own, signed, until they can be settled. */
struct meter {
	int cpu;
	struct tally *total, *own;
};

struct account {
	struct owner owner;
	struct account *parent;
	unsigned int group;	/* which of the target's cgroups it is, or lies under */
	size_t serial;
	bool hidden;		/* no part of the reading */
	bool adds_to_parent;	/* the parent is nothing but the sum of such accounts */
	struct meter *meters;	/* by rising CPU */
	unsigned int nr_meters;
	struct wait_book *waits, *own_waits;	/* or NULL */
};

struct ledger {
	struct reading reading;
	const struct count_options *options;
	struct cgperf_event *events;
	char **names, **unsupported;	/* for each event */
	struct cgperf_cpus cpus;
	struct account **accounts;
	size_t nr_accounts, next_serial;
	const struct owner **owners;
	struct tally *step, *scaled;
	bool sorted;
	bool keeping;		/* or else what is posted is thrown away */
};

void ledger_init(struct ledger *ledger, const struct count_options *options);
void ledger_free(struct ledger *ledger);

/* The first reason stays. */
void ledger_unsupported(struct ledger *ledger, unsigned int event, const char *reason);
void ledger_user_only(struct ledger *ledger, unsigned int event);
void ledger_add_cpu(struct ledger *ledger, int cpu);

/* Once owner.removed is set on an account that was not named, the source must forget it. */
struct account *ledger_open(struct ledger *ledger, enum owner_kind kind, uint64_t id,
			    const char *name, struct account *parent);
/* The account of the target's cgroup number @index. */
struct account *ledger_open_named(struct ledger *ledger, unsigned int index);
void ledger_rename(struct account *account, const char *name);

/* Posts a change of the unscaled figures, descendants included. */
void ledger_add(struct ledger *ledger, struct account *account, int cpu, const struct tally *step);
/* Scales what was posted into the interval and the run. */
void ledger_settle(struct ledger *ledger);
const struct reading *ledger_reading(struct ledger *ledger);
void ledger_next_interval(struct ledger *ledger);

#endif
