// SPDX-License-Identifier: GPL-2.0
/* A stall as a JSON object. */
#include <inttypes.h>

#include "cli/clock.h"
#include "stalls/print.h"

static void put_msec(struct json *json, const char *key, uint64_t ns)
{
	json_put(json, key, "%.6f", ns / 1e6);
}

static void put_seconds(struct json *json, const char *key, uint64_t ns)
{
	json_put(json, key, "%" PRIu64 ".%06" PRIu64, ns / NSEC_PER_SEC, ns % NSEC_PER_SEC / 1000);
}

void stall_put_json_thread(struct json *json, const struct stall_thread *thread)
{
	json_put_text(json, "cgroup", thread->cgroup);
	json_put_text(json, "comm", thread->comm);
	json_put(json, "pid", "%u", thread->pid);
	json_put(json, "tid", "%u", thread->tid);
}

static void put_causes(struct json *json, const struct stall *stall)
{
	json_begin(json, "behind", '[');
	for (unsigned int i = 0; i < stall->nr_culprits; i++) {
		json_begin(json, NULL, '{');
		stall_put_json_thread(json, &stall->culprits[i].thread);
		put_msec(json, "msec", stall->culprits[i].time);
		json_end(json, '}');
	}
	json_end(json, ']');
	json_begin(json, "quotas", '[');
	for (unsigned int i = 0; i < stall->nr_quotas; i++) {
		json_begin(json, NULL, '{');
		json_put_text(json, "cgroup", stall->quotas[i].cgroup);
		put_msec(json, "msec", stall->quotas[i].time);
		json_end(json, '}');
	}
	json_end(json, ']');
}

static void put_sleeps(struct json *json, const struct stall *stall)
{
	static const char *const kinds[NR_SLEEP_KINDS] = {
		[SLEEP_DISK] = "disk", [SLEEP_MEMORY] = "memory", [SLEEP_KERNEL] = "kernel",
		[SLEEP_STOPPED] = "stopped", [SLEEP_LOCK] = "lock", [SLEEP_WOKEN] = "woken",
	};

	json_begin(json, "sleeps", '[');
	for (unsigned int i = 0; i < stall->nr_sleeps; i++) {
		json_begin(json, NULL, '{');
		json_put_text(json, "kind", kinds[stall->sleeps[i].kind]);
		json_put_text(json, "cgroup", stall->sleeps[i].cgroup);
		put_msec(json, "msec", stall->sleeps[i].time);
		json_end(json, '}');
	}
	json_end(json, ']');
}

void stall_put_json(struct json *json, const struct stall *stall, uint64_t dropped)
{
	put_seconds(json, "time", stall->time);
	if (stall->end)
		put_seconds(json, "monotonic", stall->end);
	json_put_text(json, "kind", stall->is_call ? "call" : "wait");
	stall_put_json_thread(json, &stall->thread);
	json_put(json, "cpu", "%u", stall->cpu);
	json_put_text(json, "region", stall->region);
	put_msec(json, "msec", stall->length);
	put_msec(json, "run_msec", stall->run);
	put_msec(json, "sleep_msec", stall_sleep(stall));
	if (stall->nr_sleeps)
		put_sleeps(json, stall);
	put_msec(json, "wait_msec", stall->wait);
	json_put(json, "throttled_msec", stall->throttled_unknown ? NULL : "%.6f",
		 stall->throttled / 1e6);
	put_causes(json, stall);
	put_msec(json, "others_msec", stall->others);
	put_msec(json, "idle_msec", stall->idle);
	put_msec(json, "unexplained_msec", stall->unexplained);
	if (stall->state != STALL_ENDED)
		json_put_bool(json, stall->state == STALL_ONGOING ? "ongoing" : "unfinished", true);
	json_put(json, "dropped", "%" PRIu64, dropped);
}

void stall_print_json(FILE *out, const struct stall *stall, uint64_t dropped)
{
	struct json json = { .out = out };

	json_begin(&json, NULL, '{');
	stall_put_json(&json, stall, dropped);
	json_end_line(&json);
}
