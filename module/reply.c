// SPDX-License-Identifier: GPL-2.0
/* The answers to CGPERF_CMD_READ and CGPERF_CMD_READ_STALLS. The worker makes them. */

#include <linux/pid_namespace.h>
#include <linux/slab.h>

#include "drain.h"
#include "reply.h"
#include "throttle.h"
#include "worker.h"

/* So few that the largest message stays within CGPERF_MESSAGE_SIZE. */
#define SLICES_PER_MESSAGE	32U
#define CPU_TIMES_PER_MESSAGE	16U

struct reply {
	struct cgperf_totals *totals;
	const struct cgperf_query *query;
	struct sk_buff *skb;		/* for a sum */
	struct cgperf_dump *dump;	/* this and the next are for a dump */
	struct pid_namespace *pid_ns;
};

/* What one message is about. */
struct subject {
	const struct reply *reply;
	const struct cgperf_owner *owner;
	struct cgperf_row *row;
	unsigned int cpu;		/* of lent counters */
	unsigned int first_cpu_time;	/* of a row; from the second message on, not 0 */
};

static int put_summary(struct sk_buff *skb, const void *data)
{
	const struct cgperf_totals *totals = data;
	const unsigned long missed = cgperf_missed(&totals->config) - totals->missed_before;
	u64 value[CGPERF_A_SUMMARY_MAX + 1] = {
		[CGPERF_A_SUMMARY_CLOCK] = totals->drained,
		[CGPERF_A_SUMMARY_MISPLACED] = totals->misplaced + missed,
		[CGPERF_A_SUMMARY_LOST] = atomic_long_read(&cgperf_tags_lost) - totals->lost_before,
		[CGPERF_A_SUMMARY_REBASED] = totals->rebased,
		[CGPERF_A_SUMMARY_OVERFLOW] = totals->overflow,
	};
	unsigned int cpu;

	for_each_cpu(cpu, &totals->cpus)
		if (totals->counters[cpu])
			value[CGPERF_A_SUMMARY_REBASED] += READ_ONCE(totals->counters[cpu]->rebased);
	for (int type = CGPERF_A_SUMMARY_CLOCK; type <= CGPERF_A_SUMMARY_MAX; type++)
		if (nla_put_u64_64bit(skb, type, value[type], CGPERF_A_SUMMARY_PAD))
			return -EMSGSIZE;
	return 0;
}

static int put_lent(struct sk_buff *skb, const void *data)
{
	const struct subject *subject = data;
	const struct cgperf_totals *totals = subject->reply->totals;
	const struct cgperf_counters *counters = totals->counters[subject->cpu];
	const unsigned int nr = totals->config.nr_counters;
	u8 states[CGPERF_MAX_COUNTERS];

	for (unsigned int i = 0; i < nr; i++)
		states[i] = cgperf_counter_state(&counters->slot[i]);
	return nla_put_u32(skb, CGPERF_A_LENT_CPU, subject->cpu) ?:
	       nla_put(skb, CGPERF_A_LENT_STATES, nr, states);
}

static int put_owner(struct sk_buff *skb, const void *data)
{
	const struct subject *subject = data;
	const struct reply *reply = subject->reply;
	const struct cgperf_owner *owner = subject->owner;
	const struct cgperf_tag *thread = owner->thread;
	char comm[TASK_COMM_LEN];

	if (nla_put_u64_64bit(skb, CGPERF_A_OWNER_ID, owner->id, CGPERF_A_OWNER_PAD) ||
	    (owner->parent && nla_put_u64_64bit(skb, CGPERF_A_OWNER_PARENT, owner->parent->id,
						CGPERF_A_OWNER_PAD)) ||
	    (owner->removed_in_reply && nla_put_flag(skb, CGPERF_A_OWNER_REMOVED)))
		return -EMSGSIZE;
	if (!thread)
		return nla_put_string(skb, CGPERF_A_OWNER_NAME, owner->name);
	cgperf_tag_comm(thread, comm);
	return nla_put_string(skb, CGPERF_A_OWNER_NAME, comm) ?:
	       nla_put_u32(skb, CGPERF_A_OWNER_PID, pid_nr_ns(thread->pid, reply->pid_ns)) ?:
	       nla_put_u32(skb, CGPERF_A_OWNER_TID, pid_nr_ns(thread->tid, reply->pid_ns));
}

/* For an array of a row's 64-bit figures. An empty one is left out. */
#define put_array(skb, type, array, nr) \
	((nr) ? nla_put_64bit(skb, type, (nr) * sizeof(*(array)), array, CGPERF_A_ROW_PAD) : 0)

static int put_shares(struct sk_buff *skb, int type, const struct cgperf_shares *shares)
{
	struct cgperf_blame blame[CGPERF_MAX_BLAMED];
	unsigned int nr = 0;

	for (unsigned int i = 0; i < shares->nr; i++) {
		const struct cgperf_owner *culprit = shares->share[i].culprit;

		if (shares->share[i].time)
			blame[nr++] = (struct cgperf_blame){
				culprit->id, culprit->parent ? culprit->parent->id : 0,
				shares->share[i].time
			};
	}
	return put_array(skb, type, blame, nr);
}

static int put_histogram(struct sk_buff *skb, int type, const u64 *buckets, size_t nr)
{
	while (nr && !buckets[nr - 1])
		nr--;
	return put_array(skb, type, buckets, nr);
}

static int put_waits(struct sk_buff *skb, const struct cgperf_row_waits *waits)
{
	return put_array(skb, CGPERF_A_ROW_WAIT, &waits->time, 1) ||
	       put_array(skb, CGPERF_A_ROW_WAIT_LONGEST, &waits->longest, waits->longest ? 1 : 0) ||
	       (waits->account &&
		put_histogram(skb, CGPERF_A_ROW_ITEMS, waits->account->items, CGPERF_NR_ITEMS)) ||
	       put_array(skb, CGPERF_A_ROW_WAIT_THROTTLED, &waits->throttled,
			 cgperf_sees_throttles ? 1 : 0) ||
	       put_histogram(skb, CGPERF_A_ROW_WAIT_HISTOGRAM, waits->histogram,
			     CGPERF_WAIT_BUCKETS) ||
	       put_shares(skb, CGPERF_A_ROW_BLAME, &waits->blame) ||
	       put_shares(skb, CGPERF_A_ROW_QUOTAS, &waits->quotas);
}

/* Without an owner, the row is a sum. */
static int put_label(struct sk_buff *skb, const struct subject *subject)
{
	const struct cgperf_row *row = subject->row;
	const struct cgperf_region *region = cgperf_label_region(row->label);
	const u32 word = row->label & CGPERF_LABEL_WORD;

	return (subject->owner && !(subject->reply->totals->config.flags & CGPERF_F_SUM_CPUS) &&
		nla_put_u32(skb, CGPERF_A_ROW_CPU, row->cpu)) ||
	       (word && nla_put_u32(skb, CGPERF_A_ROW_WORD, word)) ||
	       (region && nla_put_string(skb, CGPERF_A_ROW_REGION, region->path)) ||
	       (row->folded && nla_put_flag(skb, CGPERF_A_ROW_FOLDED));
}

static int put_row(struct sk_buff *skb, const void *data)
{
	const struct subject *subject = data;
	const struct cgperf_config *config = &subject->reply->totals->config;
	struct cgperf_row *row = subject->row;
	const struct cgperf_row_waits *waits = cgperf_row_waits(row, config);
	const unsigned int nr_times = min(row->nr_cpu_times - subject->first_cpu_time,
					  CPU_TIMES_PER_MESSAGE);

	if (put_label(skb, subject) ||
	    put_array(skb, CGPERF_A_ROW_CPU_TIMES, row->cpu_times + subject->first_cpu_time, nr_times))
		return -EMSGSIZE;
	if (subject->first_cpu_time)
		return 0;
	return (row->first_enable && nla_put_flag(skb, CGPERF_A_ROW_FIRST_ENABLE)) ||
	       put_array(skb, CGPERF_A_ROW_TIME, &row->total[CGPERF_TIME], 1) ||
	       put_array(skb, CGPERF_A_ROW_SWITCHES, &row->total[CGPERF_SWITCHES], 1) ||
	       put_array(skb, CGPERF_A_ROW_VOLUNTARY, &row->total[CGPERF_VOLUNTARY], 1) ||
	       put_array(skb, CGPERF_A_ROW_CALLS, &row->total[CGPERF_CALLS],
			 row->total[CGPERF_CALLS] ? 1 : 0) ||
	       put_array(skb, CGPERF_A_ROW_COUNTS, &row->total[CGPERF_COUNTS],
			 config->nr_counters) ||
	       (waits && put_waits(skb, waits));
}

static struct cgperf_row_calls *calls_of(const struct cgperf_totals *totals, struct cgperf_row *row)
{
	return totals->config.flags & CGPERF_F_CALL_TIMES ?
	       cgperf_row_waits(row, &totals->config)->calls : NULL;
}

static int put_calls(struct sk_buff *skb, const void *data)
{
	const struct subject *subject = data;
	const struct cgperf_row_calls *calls = calls_of(subject->reply->totals, subject->row);

	return put_label(skb, subject) ||
	       put_array(skb, CGPERF_A_ROW_CALL_WALL, &calls->wall, 1) ||
	       put_array(skb, CGPERF_A_ROW_CALL_RUN, &calls->run, 1) ||
	       put_array(skb, CGPERF_A_ROW_CALL_WAIT, &calls->wait, 1) ||
	       put_array(skb, CGPERF_A_ROW_CALL_THROTTLED, &calls->throttled, 1) ||
	       put_array(skb, CGPERF_A_ROW_CALL_LONGEST, &calls->longest, 1) ||
	       put_histogram(skb, CGPERF_A_ROW_CALL_HISTOGRAM, calls->histogram,
			     CGPERF_CALL_BUCKETS);
}

static int put_peers(struct sk_buff *skb, const void *data)
{
	const struct subject *subject = data;
	const struct cgperf_peers *peers =
		&cgperf_row_waits(subject->row, &subject->reply->totals->config)->account->peers;

	return put_label(skb, subject) ||
	       put_array(skb, CGPERF_A_ROW_PEERS, peers->peer, peers->nr);
}

/* Brings the rows up to date, and chooses the owners that the query covers. */
static int choose_owners(const struct reply *reply, bool only_watched)
{
	const struct cgperf_query *query = reply->query;
	struct cgperf_totals *totals = reply->totals;
	const struct cgperf_owner *top;
	struct cgperf_owner *owner;

	cgperf_drain_read(totals);
	only_watched &= !query->id && totals->has_watches &&
			totals->config.kind == CGPERF_OWNER_CGROUP;
	top = query->id ? cgperf_owner_find(&totals->owners, query->id) : totals->root;
	if (!top && (!query->cgroup || cgperf_cgroup_removed(query->cgroup)))
		return -ENOENT;
	cgperf_for_each_owner(owner, &totals->owners) {
		owner->chosen = (only_watched ? owner->watched : owner == top) ||
				(owner->parent && owner->parent->chosen);
		owner->removed_in_reply = cgperf_owner_removed(owner);
		cond_resched();
	}
	return 0;
}

static int sum_up(void *data)
{
	const struct reply *reply = data;
	const struct cgperf_config *config = &reply->totals->config;
	struct cgperf_row *row, *sum = kzalloc(cgperf_row_size(config), GFP_KERNEL);
	const struct cgperf_owner *owner;
	int err = sum ? choose_owners(reply, false) : -ENOMEM;

	if (err)
		goto out;
	cgperf_for_each_owner(owner, &reply->totals->owners) {
		if (!owner->chosen)
			continue;
		cgperf_for_each_row(row, owner)
			if (reply->query->cpu < 0 || row->cpu == reply->query->cpu)
				cgperf_row_add(sum, row, config);
		cond_resched();
	}
	err = cgperf_put_nest(reply->skb, CGPERF_A_SUMMARY, put_summary, reply->totals) ?:
	      cgperf_put_nest(reply->skb, CGPERF_A_ROW, put_row,
			      &(struct subject){ reply, .row = sum });
out:
	kfree(sum);
	return err;
}

int cgperf_reply_sum(struct cgperf_totals *totals, const struct cgperf_query *query,
		     struct sk_buff *skb)
{
	return cgperf_call(cgperf_worker, sum_up, &(struct reply){ totals, query, skb });
}

static int dump_owner(const struct reply *reply, const struct cgperf_owner *owner)
{
	const struct cgperf_config *config = &reply->totals->config;
	const bool keep =
		config->flags & CGPERF_F_KEEP_REMOVED && config->kind == CGPERF_OWNER_CGROUP;
	struct subject subject = { reply, owner };
	int err = cgperf_dump_message(reply->dump, CGPERF_A_OWNER, put_owner, &subject);
	struct cgperf_row *row;

	cgperf_for_each_row(row, owner) {
		struct cgperf_row_waits *waits = cgperf_row_waits(row, config);

		if (!memchr_inv(row->total, 0, cgperf_row_size(config) - sizeof(*row)))
			continue;
		if (config->flags & CGPERF_F_BLAME) {
			cgperf_shares_settle(&waits->blame, keep);
			cgperf_shares_settle(&waits->quotas, keep);
		}
		subject = (struct subject){ reply, owner, row };
		do {
			err = err ?: cgperf_dump_message(reply->dump, CGPERF_A_ROW, put_row,
							 &subject);
			subject.first_cpu_time += CPU_TIMES_PER_MESSAGE;
		} while (subject.first_cpu_time < row->nr_cpu_times);
		if (!err && calls_of(reply->totals, row))
			err = cgperf_dump_message(reply->dump, CGPERF_A_ROW, put_calls, &subject);
		if (!err && waits && waits->account && waits->account->peers.nr)
			err = cgperf_dump_message(reply->dump, CGPERF_A_ROW, put_peers, &subject);
	}
	return err;
}

/* Once the dump is whole, forgets what the reader is to see only once. */
static void commit_dump(const struct reply *reply)
{
	const struct cgperf_config *config = &reply->totals->config;
	struct cgperf_owner *owner;
	struct cgperf_row *row;

	cgperf_for_each_owner(owner, &reply->totals->owners) {
		/* A reader of what it watches has no use for the removed owners outside that. */
		if (owner->removed_in_reply && !owner->shown &&
		    (owner->chosen || !reply->query->id)) {
			owner->shown = true;
			cgperf_drain_fold_soon();
		}
		if (!owner->chosen || !(config->flags & CGPERF_F_WAITS))
			continue;
		cgperf_for_each_row(row, owner) {
			struct cgperf_row_waits *waits = cgperf_row_waits(row, config);

			waits->longest = 0;
			if (waits->account)
				cgperf_peers_clear(&waits->account->peers);
			if (waits->calls)
				waits->calls->longest = 0;
			cgperf_shares_clear(&waits->blame);
			cgperf_shares_clear(&waits->quotas);
		}
		cond_resched();
	}
}

static int dump_all(void *data)
{
	const struct reply *reply = data;
	const struct cgperf_totals *totals = reply->totals;
	const struct cgperf_owner *owner;
	unsigned int cpu;
	int err;

	err = choose_owners(reply, true) ?:
	      cgperf_dump_message(reply->dump, CGPERF_A_SUMMARY, put_summary, totals);
	for_each_cpu(cpu, &totals->cpus)
		if (!err && totals->counters[cpu])
			err = cgperf_dump_message(reply->dump, CGPERF_A_LENT, put_lent,
						  &(struct subject){ reply, .cpu = cpu });
	cgperf_for_each_owner(owner, &totals->owners)
		if (!err && owner->chosen)
			err = dump_owner(reply, owner);
	if (!err)
		commit_dump(reply);
	return err;
}

int cgperf_reply_dump(struct cgperf_totals *totals, const struct cgperf_query *query,
		      struct cgperf_dump *dump)
{
	struct reply reply = { totals, query, .dump = dump, .pid_ns = task_active_pid_ns(current) };

	return cgperf_call(cgperf_worker, dump_all, &reply);
}

struct stalls_reply {
	struct cgperf_stall_watch *watch;
	struct cgperf_dump *dump;
};

struct slices {
	const struct cgperf_slice *first;
	unsigned int nr;
};

static int put_dropped(struct sk_buff *skb, const void *watch)
{
	u64 count, time;

	cgperf_stalls_dropped(watch, &count, &time);
	return nla_put_u64_64bit(skb, CGPERF_A_DROPPED, count, CGPERF_A_PAD) ?:
	       nla_put_u64_64bit(skb, CGPERF_A_DROPPED_TIME, time, CGPERF_A_PAD);
}

static int put_slices(struct sk_buff *skb, const void *subject)
{
	const struct slices *slices = subject;

	return nla_put_64bit(skb, CGPERF_A_SLICES, slices->nr * sizeof(*slices->first),
			     slices->first, CGPERF_A_PAD);
}

static int put_figure(struct sk_buff *skb, int type, u64 value)
{
	return nla_put_u64_64bit(skb, type, value, CGPERF_A_STALL_PAD);
}

static int put_stall(struct sk_buff *skb, const void *subject)
{
	const struct cgperf_explanation *why = subject;
	const struct cgperf_stall *stall = &why->stall;

	return put_figure(skb, CGPERF_A_STALL_END, stall->elapsed.end) ||
	       put_figure(skb, CGPERF_A_STALL_LENGTH, stall->elapsed.wall) ||
	       put_figure(skb, CGPERF_A_STALL_CGROUP, stall->cgroup) ||
	       nla_put_u32(skb, CGPERF_A_STALL_CPU, stall->cpu) ||
	       nla_put_u32(skb, CGPERF_A_STALL_PID, stall->pid) ||
	       nla_put_u32(skb, CGPERF_A_STALL_TID, stall->tid) ||
	       nla_put_string(skb, CGPERF_A_STALL_COMM, stall->comm) ||
	       (stall->region && nla_put_string(skb, CGPERF_A_STALL_REGION, stall->region->path)) ||
	       (stall->is_ongoing && nla_put_flag(skb, CGPERF_A_STALL_ONGOING)) ||
	       put_figure(skb, CGPERF_A_STALL_RUN, stall->elapsed.run) ||
	       put_figure(skb, CGPERF_A_STALL_WAIT, stall->elapsed.wait) ||
	       put_figure(skb, CGPERF_A_STALL_THROTTLED, stall->elapsed.throttled) ||
	       put_figure(skb, CGPERF_A_STALL_OTHERS, why->others) ||
	       put_figure(skb, CGPERF_A_STALL_IDLE, why->idle) ||
	       put_figure(skb, CGPERF_A_STALL_UNEXPLAINED, why->unexplained) ||
	       (stall->nr_sleeps &&
		nla_put_64bit(skb, CGPERF_A_STALL_SLEEPS, stall->nr_sleeps * sizeof(*stall->sleeps),
			      stall->sleeps, CGPERF_A_STALL_PAD)) ||
	       nla_put_64bit(skb, CGPERF_A_STALL_STRETCHES,
			     why->nr_stretches * sizeof(*why->stretches), why->stretches,
			     CGPERF_A_STALL_PAD) ||
	       nla_put_64bit(skb, CGPERF_A_STALL_CULPRITS,
			     why->nr_culprits * sizeof(*why->culprits), why->culprits,
			     CGPERF_A_STALL_PAD);
}

static int dump_stall(struct cgperf_dump *dump, const struct cgperf_explanation *why)
{
	int err = 0;

	for (unsigned int i = 0; !err && i < why->nr_slices; i += SLICES_PER_MESSAGE) {
		const struct slices some = {
			why->slices + i, min(why->nr_slices - i, SLICES_PER_MESSAGE)
		};

		err = cgperf_dump_message(dump, 0, put_slices, &some);
	}
	return err ?: cgperf_dump_message(dump, CGPERF_A_STALL, put_stall, why);
}

static int dump_stalls(void *data)
{
	const struct stalls_reply *request = data;
	const struct cgperf_explanation *why;
	int err;

	cgperf_stalls_collect(request->watch);
	err = cgperf_dump_message(request->dump, 0, put_dropped, request->watch);
	list_for_each_entry(why, cgperf_stalls_kept(request->watch), list)
		err = err ?: dump_stall(request->dump, why);
	if (!err)
		cgperf_stalls_forget(request->watch);
	return err;
}

int cgperf_reply_stalls(struct cgperf_stall_watch *watch, struct cgperf_dump *dump)
{
	return cgperf_call(cgperf_worker, dump_stalls, &(struct stalls_reply){ watch, dump });
}
