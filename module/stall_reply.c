// SPDX-License-Identifier: GPL-2.0
/* The answer to CGPERF_CMD_READ_STALLS. The worker makes it. */

#include "stall_reply.h"
#include "worker.h"

#define SLICES_PER_MESSAGE 64U

struct arguments {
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

static int put_u64(struct sk_buff *skb, int type, u64 value)
{
	return nla_put_u64_64bit(skb, type, value, CGPERF_A_STALL_PAD);
}

static int put_stall(struct sk_buff *skb, const void *subject)
{
	const struct cgperf_explanation *why = subject;
	const struct cgperf_stall *stall = &why->stall;

	return put_u64(skb, CGPERF_A_STALL_END, stall->elapsed.end) ||
	       put_u64(skb, CGPERF_A_STALL_LENGTH, stall->elapsed.wall) ||
	       put_u64(skb, CGPERF_A_STALL_CGROUP, stall->cgroup) ||
	       nla_put_u32(skb, CGPERF_A_STALL_CPU, stall->cpu) ||
	       nla_put_u32(skb, CGPERF_A_STALL_PID, stall->pid) ||
	       nla_put_u32(skb, CGPERF_A_STALL_TID, stall->tid) ||
	       nla_put_string(skb, CGPERF_A_STALL_COMM, stall->comm) ||
	       (stall->region && nla_put_string(skb, CGPERF_A_STALL_REGION, stall->region->path)) ||
	       put_u64(skb, CGPERF_A_STALL_RUN, stall->elapsed.run) ||
	       put_u64(skb, CGPERF_A_STALL_WAIT, stall->elapsed.wait) ||
	       put_u64(skb, CGPERF_A_STALL_THROTTLED, stall->elapsed.throttled) ||
	       put_u64(skb, CGPERF_A_STALL_OTHERS, why->others) ||
	       put_u64(skb, CGPERF_A_STALL_IDLE, why->idle) ||
	       put_u64(skb, CGPERF_A_STALL_UNEXPLAINED, why->unexplained) ||
	       nla_put_64bit(skb, CGPERF_A_STALL_STRETCHES,
			     why->nr_stretches * sizeof(*why->stretches), why->stretches,
			     CGPERF_A_STALL_PAD) ||
	       nla_put_64bit(skb, CGPERF_A_STALL_CULPRITS, why->nr_culprits * sizeof(*why->culprits),
			     why->culprits, CGPERF_A_STALL_PAD);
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
	const struct arguments *request = data;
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
	return cgperf_call(cgperf_worker, dump_stalls, &(struct arguments){ watch, dump });
}
