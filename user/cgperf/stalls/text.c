// SPDX-License-Identifier: GPL-2.0
/* A stall as text. */
#include <time.h>

#include "cli/clock.h"
#include "cli/text.h"
#include "stalls/labels.h"
#include "stalls/print.h"

#define NAMED_CULPRITS 5

static void print_thread(FILE *out, const struct stall_thread *thread)
{
	text_put(out, thread->comm);
	if (thread->tid)
		fprintf(out, "[%u]", thread->tid);
	fputs(" in ", out);
	text_put(out, cgroup_label(thread->cgroup));
}

static void print_sentence(FILE *out, const struct stall *stall)
{
	const time_t seconds = stall->time / NSEC_PER_SEC;
	char date[64] = "";
	struct tm local;

	if (localtime_r(&seconds, &local))
		strftime(date, sizeof(date), "%F %T", &local);
	fprintf(out, "%s.%03d  ", date, (int)(stall->time % NSEC_PER_SEC / NSEC_PER_MSEC));
	print_thread(out, &stall->thread);
	fprintf(out, " %s %.3f ms on CPU %u", stall->is_call ? "took" : "waited",
		stall->length / 1e6, stall->cpu);
	if (stall->region) {
		fputs(stall->is_call ? " for " : " during ", out);
		text_put(out, stall->region);
	}
	putc('\n', out);
}

static void start_part(FILE *out, const struct stall *stall, uint64_t time, const char *text)
{
	fprintf(out, "%13.3f ms %4.0f%%  %s", time / 1e6,
		stall->length ? 100.0 * time / stall->length : 0, text);
}

/* What would show as 0.000 gets no line. */
static bool shows(uint64_t time)
{
	return time >= 500;
}

static void print_part(FILE *out, const struct stall *stall, uint64_t time, const char *text)
{
	if (!shows(time))
		return;
	start_part(out, stall, time, text);
	putc('\n', out);
}

/* Culprits and quotas in one list, the longest first. Returns the time of those left unnamed. */
static uint64_t print_causes(FILE *out, const struct stall *stall)
{
	uint64_t unnamed = 0;

	for (unsigned int c = 0, q = 0; c < stall->nr_culprits || q < stall->nr_quotas;) {
		if (q < stall->nr_quotas &&
		    (c == stall->nr_culprits || stall->quotas[q].time > stall->culprits[c].time)) {
			start_part(out, stall, stall->quotas[q].time, "throttled by the cpu.max of ");
			text_put(out, cgroup_label(stall->quotas[q++].cgroup));
			putc('\n', out);
		} else if (c < NAMED_CULPRITS) {
			start_part(out, stall, stall->culprits[c].time, "behind ");
			print_thread(out, &stall->culprits[c++].thread);
			putc('\n', out);
		} else {
			unnamed += stall->culprits[c++].time;
		}
	}
	return unnamed;
}

void stall_print_text(FILE *out, const struct stall *stall)
{
	uint64_t unnamed;

	print_sentence(out, stall);
	print_part(out, stall, stall->run, "running");
	print_part(out, stall, stall_sleep(stall), "asleep");
	unnamed = print_causes(out, stall);
	print_part(out, stall, unnamed + stall->others, "behind other threads");
	print_part(out, stall, stall->idle, "waiting while the CPU was idle");
	print_part(out, stall, stall->unexplained, "waiting, unexplained");
}
