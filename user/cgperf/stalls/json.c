// SPDX-License-Identifier: GPL-2.0
/* A stall as a JSON object. */
#include <inttypes.h>

#include "cli/clock.h"
#include "cli/text.h"
#include "stalls/print.h"

static void put_text(FILE *out, const char *text)
{
	if (text)
		text_put_json(out, text);
	else
		fputs("null", out);
}

static void put_msec(FILE *out, const char *key, uint64_t ns)
{
	fprintf(out, ", \"%s\": %.6f", key, ns / 1e6);
}

static void put_seconds(FILE *out, uint64_t ns)
{
	fprintf(out, "%" PRIu64 ".%06" PRIu64, ns / NSEC_PER_SEC, ns % NSEC_PER_SEC / 1000);
}

void stall_print_json_thread(FILE *out, const struct stall_thread *thread)
{
	fputs("\"cgroup\": ", out);
	put_text(out, thread->cgroup);
	fputs(", \"comm\": ", out);
	put_text(out, thread->comm);
	fprintf(out, ", \"pid\": %u, \"tid\": %u", thread->pid, thread->tid);
}

static void put_causes(FILE *out, const struct stall *stall)
{
	fputs(", \"behind\": [", out);
	for (unsigned int i = 0; i < stall->nr_culprits; i++) {
		fputs(i ? ", {" : "{", out);
		stall_print_json_thread(out, &stall->culprits[i].thread);
		put_msec(out, "msec", stall->culprits[i].time);
		putc('}', out);
	}
	fputs("], \"quotas\": [", out);
	for (unsigned int i = 0; i < stall->nr_quotas; i++) {
		fprintf(out, "%s{\"cgroup\": ", i ? ", " : "");
		put_text(out, stall->quotas[i].cgroup);
		put_msec(out, "msec", stall->quotas[i].time);
		putc('}', out);
	}
	putc(']', out);
}

void stall_print_json(FILE *out, const struct stall *stall, uint64_t dropped)
{
	fputs("{\"time\": ", out);
	put_seconds(out, stall->time);
	if (stall->end) {
		fputs(", \"monotonic\": ", out);
		put_seconds(out, stall->end);
	}
	fprintf(out, ", \"kind\": \"%s\", ", stall->is_call ? "call" : "wait");
	stall_print_json_thread(out, &stall->thread);
	fprintf(out, ", \"cpu\": %u, \"region\": ", stall->cpu);
	put_text(out, stall->region);
	put_msec(out, "msec", stall->length);
	put_msec(out, "run_msec", stall->run);
	put_msec(out, "sleep_msec", stall_sleep(stall));
	put_msec(out, "wait_msec", stall->wait);
	put_msec(out, "throttled_msec", stall->throttled);
	put_causes(out, stall);
	put_msec(out, "others_msec", stall->others);
	put_msec(out, "idle_msec", stall->idle);
	put_msec(out, "unexplained_msec", stall->unexplained);
	fprintf(out, ", \"dropped\": %" PRIu64 "}", dropped);
}
