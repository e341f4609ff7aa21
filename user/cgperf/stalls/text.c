// SPDX-License-Identifier: GPL-2.0
/* A stall as text. */
#include <sys/param.h>

#include "cli/date.h"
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
	fprintf(out, "%s  ", date_precise(stall->time).text);
	print_thread(out, &stall->thread);
	if (stall->state == STALL_ENDED)
		fprintf(out, " %s %.3f ms", stall->is_call ? "took" : "waited",
			stall->length / 1e6);
	else
		fprintf(out, " has been waiting %.3f ms so far", stall->length / 1e6);
	fprintf(out, " on CPU %u", stall->cpu);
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

static void print_sleeps(FILE *out, const struct stall *stall)
{
	static const char *const texts[NR_SLEEP_KINDS] = {
		[SLEEP_DISK] = "blocked on a disk", [SLEEP_MEMORY] = "blocked on memory",
		[SLEEP_KERNEL] = "blocked in the kernel", [SLEEP_STOPPED] = "frozen or stopped",
		[SLEEP_LOCK] = "waiting for a lock of ", [SLEEP_WOKEN] = "asleep until woken by ",
	};
	uint64_t rest = stall_sleep(stall);

	for (unsigned int i = 0; i < stall->nr_sleeps && shows(stall->sleeps[i].time); i++) {
		const struct sleep_part *part = &stall->sleeps[i];

		start_part(out, stall, part->time, texts[part->kind]);
		if (part->kind == SLEEP_LOCK || part->kind == SLEEP_WOKEN)
			text_put(out, cgroup_label(part->cgroup));
		putc('\n', out);
		rest -= MIN(part->time, rest);
	}
	print_part(out, stall, rest, "asleep");
}

/* Culprits and quotas in one list, the longest first. Returns the time of those left unnamed. */
static uint64_t print_causes(FILE *out, const struct stall *stall)
{
	uint64_t unnamed = 0;

	for (unsigned int c = 0, q = 0; c < stall->nr_culprits || q < stall->nr_quotas;) {
		if (q < stall->nr_quotas &&
		    (c == stall->nr_culprits || stall->quotas[q].time > stall->culprits[c].time)) {
			start_part(out, stall, stall->quotas[q].time,
				   "throttled by the cpu.max of ");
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
	print_sleeps(out, stall);
	unnamed = print_causes(out, stall);
	print_part(out, stall, unnamed + stall->others, "behind other threads");
	print_part(out, stall, stall->idle, "waiting while the CPU was idle");
	print_part(out, stall, stall->unexplained, stall->throttled_unknown ?
		   "waiting or throttled; without kprobes that cannot be told" :
		   "waiting, unexplained");
}
