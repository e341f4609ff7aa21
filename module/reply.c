// SPDX-License-Identifier: GPL-2.0
/*
 * The answers to CGPERF_CMD_READ. A dump is encoded whole under the ledger's
 * lock and then handed out from a queue, so a slow or stopped reader sees no fold
 * half done and holds nothing up. The queue is charged to the reader's cgroup.
 */

#include <linux/slab.h>

#include "reply.h"

/* More than any one record: a row with every counter, a full path, and waits. */
#define RECORD_MAX (CGPERF_MAX_COUNTERS * sizeof(u64) + CGPERF_PATH_MAX + \
		    sizeof(struct cgperf_waits) + 256)

struct reply {
	struct cgperf_ledger *ledger;
	struct cgperf_row *copy;
	struct sk_buff *skb;	/* with room for RECORD_MAX, so no put below can fail */
	/* For dumps: */
	const struct genl_family *family;
	const struct netlink_callback *cb;
	struct sk_buff_head *queue;
	void *header;
};

static void put_summary(const struct reply *reply)
{
	const struct cgperf_ledger *ledger = reply->ledger;
	struct nlattr *nest = nla_nest_start(reply->skb, CGPERF_A_SUMMARY);
	u64 value[CGPERF_A_SUMMARY_MAX + 1] = {
		[CGPERF_A_SUMMARY_CLOCK] = ktime_get_ns(),
		[CGPERF_A_SUMMARY_MISPLACED] = ledger->misplaced,
		[CGPERF_A_SUMMARY_LOST] = atomic_long_read(&cgperf_marks_lost) -
					  ledger->lost_before,
		[CGPERF_A_SUMMARY_OVERFLOW] = ledger->overflow,
	};
	unsigned int cpu;

	for_each_cpu(cpu, &ledger->cpus) {
		value[CGPERF_A_SUMMARY_MISPLACED] += READ_ONCE(ledger->taps[cpu]->misplaced);
		value[CGPERF_A_SUMMARY_REBASED] += READ_ONCE(ledger->taps[cpu]->rebased);
	}
	for (int type = CGPERF_A_SUMMARY_CLOCK; type <= CGPERF_A_SUMMARY_MAX; type++)
		nla_put_u64_64bit(reply->skb, type, value[type], CGPERF_A_SUMMARY_PAD);
	nla_nest_end(reply->skb, nest);
}

static void put_lent(const struct reply *reply, const struct cgperf_tap *tap)
{
	struct nlattr *nest = nla_nest_start(reply->skb, CGPERF_A_LENT);
	u8 states[CGPERF_MAX_COUNTERS];

	for (unsigned int i = 0; i < tap->terms.nr_counters; i++)
		states[i] = cgperf_counter_state(&tap->counters->slot[i]);
	nla_put_u32(reply->skb, CGPERF_A_LENT_CPU, tap->cpu);
	nla_put(reply->skb, CGPERF_A_LENT_STATES, tap->terms.nr_counters, states);
	nla_nest_end(reply->skb, nest);
}

static void put_owner(const struct reply *reply, const struct cgperf_owner *owner, bool removed)
{
	struct sk_buff *skb = reply->skb;
	struct nlattr *nest = nla_nest_start(skb, CGPERF_A_OWNER);
	char comm[TASK_COMM_LEN];

	nla_put_u64_64bit(skb, CGPERF_A_OWNER_ID, owner->key.id, CGPERF_A_OWNER_PAD);
	if (owner->parent)
		nla_put_u64_64bit(skb, CGPERF_A_OWNER_PARENT, owner->parent->key.id,
				  CGPERF_A_OWNER_PAD);
	if (removed)
		nla_put_flag(skb, CGPERF_A_OWNER_REMOVED);
	if (cgperf_owner_is_thread(reply->ledger, owner)) {
		cgperf_mark_comm(owner->thread, comm);
		nla_put_string(skb, CGPERF_A_OWNER_NAME, comm);
		nla_put_u32(skb, CGPERF_A_OWNER_PID, pid_vnr(owner->thread->pid));
		nla_put_u32(skb, CGPERF_A_OWNER_TID, pid_vnr(owner->thread->tid));
	} else {
		nla_put_string(skb, CGPERF_A_OWNER_NAME, owner->name);
	}
	nla_nest_end(skb, nest);
}

static void put_totals(struct sk_buff *skb, int type, const u64 *totals, size_t n)
{
	if (n)
		nla_put_64bit(skb, type, n * sizeof(*totals), totals, CGPERF_A_ROW_PAD);
}

static void put_waits(struct sk_buff *skb, const struct cgperf_waits *waits, bool neighbors)
{
	size_t n = CGPERF_WAIT_BUCKETS;

	put_totals(skb, CGPERF_A_ROW_WAIT, &waits->time, 1);
	put_totals(skb, CGPERF_A_ROW_WAIT_THROTTLED, &waits->throttled, 1);
	while (n && !waits->histogram[n - 1])
		n--;
	put_totals(skb, CGPERF_A_ROW_WAIT_HISTOGRAM, waits->histogram, n);

	for (n = 0; neighbors && n < CGPERF_NEIGHBORS && waits->neighbor[n].id; n++)
		;
	if (n)
		nla_put_64bit(skb, CGPERF_A_ROW_NEIGHBORS, n * sizeof(waits->neighbor[0]),
			      waits->neighbor, CGPERF_A_ROW_PAD);
}

static void put_row(const struct reply *reply, struct cgperf_row *row, bool is_sum)
{
	const struct cgperf_region *region = cgperf_label_region(row->key.label);
	const struct cgperf_terms *terms = &reply->ledger->terms;
	struct sk_buff *skb = reply->skb;
	struct nlattr *nest = nla_nest_start(skb, CGPERF_A_ROW);

	if (!is_sum)
		nla_put_u32(skb, CGPERF_A_ROW_CPU, row->cpu);
	if (row->key.label & CGPERF_LABEL_WORD)
		nla_put_u32(skb, CGPERF_A_ROW_WORD, row->key.label & CGPERF_LABEL_WORD);
	if (region)
		nla_put_string(skb, CGPERF_A_ROW_REGION, region->path);
	if (row->flags & CGPERF_ROW_FOLDED)
		nla_put_flag(skb, CGPERF_A_ROW_FOLDED);
	if (row->flags & CGPERF_ROW_FIRST_ENABLE)
		nla_put_flag(skb, CGPERF_A_ROW_FIRST_ENABLE);
	put_totals(skb, CGPERF_A_ROW_TIME, &row->total[CGPERF_TIME], 1);
	put_totals(skb, CGPERF_A_ROW_SWITCHES, &row->total[CGPERF_SWITCHES], 1);
	put_totals(skb, CGPERF_A_ROW_CALLS, &row->total[CGPERF_CALLS], !!row->total[CGPERF_CALLS]);
	put_totals(skb, CGPERF_A_ROW_COUNTS, &row->total[CGPERF_COUNTS], terms->nr_counters);
	if (terms->flags & CGPERF_F_WAITS)
		put_waits(skb, cgperf_row_waits(row, terms), !(row->flags & CGPERF_ROW_FOLDED));
	nla_nest_end(skb, nest);
}

/* Takes the lock, brings the rows up to date, and chooses the owners that @query covers. */
static int begin(struct reply *reply, const struct cgperf_query *query, bool only_watched)
{
	struct cgperf_ledger *ledger = reply->ledger;
	const struct cgperf_owner *top;
	struct cgperf_owner *owner;

	reply->copy = kmalloc(ledger->pool.size, GFP_KERNEL);
	mutex_lock(&ledger->lock);
	if (!reply->copy)
		return -ENOMEM;
	cgperf_ledger_update(ledger);

	only_watched &= !query->id && ledger->has_watches;
	top = query->id ? cgperf_ledger_find(ledger, query->id) : ledger->root;
	if (!top && (!query->cgroup || cgperf_cgroup_removed(query->cgroup)))
		return -ENOENT;
	list_for_each_entry(owner, &ledger->list, list) {
		owner->chosen = (only_watched ? owner->watched : owner == top) ||
				(owner->parent && owner->parent->chosen);
		cond_resched();
	}
	return 0;
}

/* Also after begin() has failed. */
static void end(const struct reply *reply)
{
	cgperf_ledger_unlock(reply->ledger);
	kfree(reply->copy);
}

/* @skb must be a fresh one of NLMSG_GOODSIZE. */
int cgperf_reply_sum(struct cgperf_ledger *ledger, const struct cgperf_query *query,
		     struct sk_buff *skb)
{
	struct cgperf_row *sum = kzalloc(ledger->pool.size, GFP_KERNEL);
	struct reply reply = { .ledger = ledger, .skb = skb };
	const struct cgperf_owner *owner;
	int err;

	BUILD_BUG_ON((RECORD_MAX + 256) / NLMSG_GOODSIZE);
	if (!sum)
		return -ENOMEM;
	err = begin(&reply, query, false);
	if (err)
		goto out;

	put_summary(&reply);
	list_for_each_entry(owner, &ledger->list, list) {
		if (!owner->chosen)
			continue;
		for (const struct cgperf_row *row = owner->rows; row; row = row->next) {
			if (query->cpu >= 0 && row->cpu != query->cpu)
				continue;
			cgperf_row_copy(reply.copy, row, &ledger->terms);
			cgperf_row_add(sum, reply.copy, &ledger->terms);
		}
		cond_resched();
	}
	put_row(&reply, sum, true);
out:
	end(&reply);
	kfree(sum);
	return err;
}

/* Ends the open message, if any, and opens the next, with room for a record. */
static int next_message(struct reply *reply)
{
	const struct netlink_callback *cb = reply->cb;

	if (reply->header)
		genlmsg_end(reply->skb, reply->header);
	/* Any buffer that netlink offers a dump takes one of ours whole. */
	if (!reply->skb || reply->skb->len + RECORD_MAX > NLMSG_GOODSIZE) {
		cond_resched();
		reply->skb = alloc_skb(NLMSG_GOODSIZE, GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
		if (!reply->skb)
			return -ENOMEM;
		__skb_queue_tail(reply->queue, reply->skb);
	}
	reply->header = genlmsg_put(reply->skb, NETLINK_CB(cb->skb).portid, cb->nlh->nlmsg_seq,
				    reply->family, NLM_F_MULTI, CGPERF_CMD_READ);
	return 0;
}

static int dump_row(struct reply *reply, struct cgperf_row *row)
{
	const struct cgperf_terms *terms = &reply->ledger->terms;

	cgperf_row_copy(reply->copy, row, terms);
	if (!memchr_inv(reply->copy->total, 0, reply->ledger->pool.size - sizeof(*row)))
		return 0;
	if (next_message(reply))
		return -ENOMEM;
	put_row(reply, reply->copy, false);

	for (int i = 0; terms->flags & CGPERF_F_WAITS && i < CGPERF_NEIGHBORS; i++)
		WRITE_ONCE(cgperf_row_waits(row, terms)->dumped[i],
			   cgperf_row_waits(reply->copy, terms)->neighbor[i].time);
	return 0;
}

/* Leaves `chosen` set on the removed owners that the reader has no more use for. */
static int dump_owners(struct reply *reply, const struct cgperf_query *query)
{
	struct cgperf_owner *owner;

	list_for_each_entry(owner, &reply->ledger->list, list) {
		const bool removed = READ_ONCE(owner->removed);

		if (!owner->chosen) {
			owner->chosen = removed && !query->id;
			continue;
		}
		owner->chosen = removed;
		if (next_message(reply))
			return -ENOMEM;
		put_owner(reply, owner, removed);
		for (struct cgperf_row *row = owner->rows; row; row = row->next)
			if (dump_row(reply, row))
				return -ENOMEM;
	}
	return 0;
}

static int dump(struct reply *reply, const struct cgperf_query *query)
{
	struct cgperf_ledger *ledger = reply->ledger;
	struct cgperf_owner *owner;
	unsigned int cpu;

	if (next_message(reply))
		return -ENOMEM;
	put_summary(reply);
	for_each_cpu(cpu, &ledger->cpus) {
		if (!ledger->taps[cpu]->counters)
			continue;
		if (next_message(reply))
			return -ENOMEM;
		put_lent(reply, ledger->taps[cpu]);
	}
	if (dump_owners(reply, query))
		return -ENOMEM;
	genlmsg_end(reply->skb, reply->header);

	list_for_each_entry(owner, &ledger->list, list) {
		if (owner->chosen && !owner->shown) {
			owner->shown = true;
			cgperf_ledger_retire_soon(ledger);
		}
	}
	return 0;
}

/* Fills @queue, which the caller purges even on failure. */
int cgperf_reply_dump(struct cgperf_ledger *ledger, const struct cgperf_query *query,
		      const struct genl_family *family, const struct netlink_callback *cb,
		      struct sk_buff_head *queue)
{
	struct reply reply = { .ledger = ledger, .family = family, .cb = cb, .queue = queue };
	int err = begin(&reply, query, true) ?: dump(&reply, query);

	end(&reply);
	return err;
}
