// SPDX-License-Identifier: GPL-2.0
/*
 * A culprit here is a quota, or all threads of one name in one cgroup. Where there are too many to
 * keep or to show, each of the smaller ones is lifted to "somewhere below" the parent of its
 * cgroup. So a job that gets a new scope for every run still adds up to one row.
 */
#include <inttypes.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/alloc.h"
#include "output/columns.h"
#include "stalls/labels.h"
#include "stalls/summary.h"
#include "target/table.h"

#define SHOWN_CULPRITS 10

struct key {
	bool is_quota, is_below;
	char comm[STALL_COMM_SIZE];
	char cgroup[CGROUP_MAX_PATH + 1];	/* "" if unknown; the key ends with its NUL */
};

struct ranked {
	uint64_t time, longest, times;
	char *label;		/* of the cgroup, from while its container was there */
};

void summary_init(struct summary *summary, bool calls, uint64_t over)
{
	*summary = (struct summary){
		.calls = calls, .over = over, .culprits.value_size = sizeof(struct ranked),
	};
}

static void add(struct summary *summary, const struct key *key, const struct ranked *part)
{
	struct ranked *sum = hash_get(&summary->culprits, key,
				      offsetof(struct key, cgroup) + strlen(key->cgroup) + 1);

	sum->time += part->time;
	sum->times += part->times;
	sum->longest = MAX(sum->longest, part->longest);
	if (!sum->label)
		sum->label = xstrdup(cgroup_label(*key->cgroup ? key->cgroup : NULL));
}

/* A @comm of NULL stands for the cgroup's quota. */
static void add_cause(struct summary *summary, const char *cgroup, const char *comm, uint64_t time)
{
	struct key key = { .is_quota = !comm };

	snprintf(key.comm, sizeof(key.comm), "%s", comm ?: "");
	snprintf(key.cgroup, sizeof(key.cgroup), "%s", cgroup ?: "");
	add(summary, &key, &(struct ranked){ .time = time, .longest = time, .times = 1 });
}

static struct key key_of(const struct summary *summary, const struct ranked *culprit)
{
	const char *bytes = hash_key(&summary->culprits, culprit);
	const size_t fixed = offsetof(struct key, cgroup);
	struct key key = {};

	memcpy(&key, bytes, fixed + strlen(bytes + fixed));
	return key;
}

static int by_falling_time(const void *a, const void *b)
{
	const struct ranked *x = *(struct ranked *const *)a, *y = *(struct ranked *const *)b;

	return x->time == y->time ? strcmp(x->label, y->label) : x->time < y->time ? 1 : -1;
}

/* All culprits, the largest first. The caller frees the array. */
static struct ranked **rank(const struct summary *summary)
{
	struct ranked **all = xcalloc(summary->culprits.count + 1, sizeof(*all)), *culprit;
	size_t nr = 0;

	hash_for_each(&summary->culprits, culprit)
		all[nr++] = culprit;
	qsort(all, nr, sizeof(*all), by_falling_time);
	return all;
}

struct lifted {
	struct key key;
	struct ranked figures;
};

/* Lifts all but the @keep largest by one level. Those at the top join the others. */
static void lift_smallest(struct summary *summary, size_t keep)
{
	const size_t nr = summary->culprits.count;
	struct ranked **all = rank(summary);
	struct lifted *lifted = NULL;
	size_t nr_lifted = 0;

	for (size_t i = keep; i < nr; i++) {
		struct key key = key_of(summary, all[i]);
		char *slash = strrchr(key.cgroup, '/');

		if (slash && slash[1]) {
			slash[slash == key.cgroup] = '\0';
			key.is_below = true;
			*array_push(lifted, nr_lifted) = (struct lifted){ key, *all[i] };
		} else {
			summary->others += all[i]->time;
		}
		free(all[i]->label);
		hash_remove(&summary->culprits, all[i]);
	}
	for (size_t i = 0; i < nr_lifted; i++)
		add(summary, &lifted[i].key, &lifted[i].figures);
	free(lifted);
	free(all);
}

static void shrink(struct summary *summary, size_t keep)
{
	while (summary->culprits.count > keep)
		lift_smallest(summary, keep);
}

void summary_add(struct summary *summary, const struct stall *stall)
{
	summary->count++;
	if (stall->state == STALL_UNFINISHED) {
		summary->unfinished++;
		summary->unfinished_length += stall->length;
	}
	summary->longest = MAX(summary->longest, stall->length);
	summary->length += stall->length;
	summary->run += stall->run;
	summary->sleep += stall_sleep(stall);
	summary->others += stall->others;
	summary->idle += stall->idle;
	summary->unexplained += stall->unexplained;
	for (unsigned int i = 0; i < stall->nr_culprits; i++)
		add_cause(summary, stall->culprits[i].thread.cgroup, stall->culprits[i].thread.comm,
			  stall->culprits[i].time);
	for (unsigned int i = 0; i < stall->nr_quotas; i++)
		add_cause(summary, stall->quotas[i].cgroup, NULL, stall->quotas[i].time);
	if (summary->culprits.count > SUMMARY_MAX_CULPRITS)
		shrink(summary, SUMMARY_MAX_CULPRITS / 2);
}

static void start_row(struct columns *table, const struct summary *summary, uint64_t time)
{
	columns_start_line(table);
	columns_add(table, "msec", 0, "%.3f", time / 1e6);
	columns_add(table, "share", 0, "%.1f%%", 100.0 * time / MAX(summary->length, 1));
}

static void add_culprit_row(struct columns *table, const struct summary *summary,
			    const struct ranked *culprit)
{
	const struct key key = key_of(summary, culprit);

	start_row(table, summary, culprit->time);
	columns_add(table, "times", 0, "%" PRIu64, culprit->times);
	columns_add(table, "longest", 0, "%.3f", culprit->longest / 1e6);
	columns_add(table, "cause", STYLE_LEFT, "%s", key.is_quota ? "(cpu.max)" : key.comm);
	columns_add(table, "cgroup", STYLE_LEFT | STYLE_NAME, "%s%s", culprit->label,
		    !key.is_below ? "" : key.cgroup[1] ? "/*" : "*");
}

static void add_rest_row(struct columns *table, const struct summary *summary, uint64_t time,
			 const char *cause)
{
	if (!time)
		return;
	start_row(table, summary, time);
	columns_add(table, "times", 0, NULL);
	columns_add(table, "longest", 0, NULL);
	columns_add(table, "cause", STYLE_LEFT | STYLE_DIM, "(%s)", cause);
}

static void print_table(struct summary *summary, FILE *out)
{
	struct columns table;
	struct ranked **all;

	shrink(summary, SHOWN_CULPRITS);
	all = rank(summary);
	columns_init(&table, out);
	for (size_t i = 0; all[i]; i++)
		add_culprit_row(&table, summary, all[i]);
	add_rest_row(&table, summary, summary->others, "others");
	add_rest_row(&table, summary, summary->idle, "idle CPU");
	add_rest_row(&table, summary, summary->unexplained, "unexplained");
	add_rest_row(&table, summary, summary->run, "running");
	add_rest_row(&table, summary, summary->sleep, "asleep");
	columns_print(&table);
	columns_clear(&table);
	free(all);
}

void summary_print(struct summary *summary, FILE *out)
{
	const char *const kind = summary->calls ? "call" : "wait";

	if (summary->count)
		fprintf(out,
			"%" PRIu64 " %s%s over %.10g ms took %.3f ms in all; the longest %.3f ms\n",
			summary->count, kind, summary->count > 1 ? "s" : "", summary->over / 1e6,
			summary->length / 1e6, summary->longest / 1e6);
	else if (!summary->dropped.count)
		fprintf(out, "No %s took over %.10g ms\n", kind, summary->over / 1e6);
	if (summary->unfinished)
		fprintf(out, "%" PRIu64 " of them %s unfinished, after at least %.3f ms in all\n",
			summary->unfinished, summary->unfinished > 1 ? "were" : "was",
			summary->unfinished_length / 1e6);
	if (summary->dropped.count)
		fprintf(out, "%" PRIu64 " more, of %.3f ms in all, %s\n", summary->dropped.count,
			summary->dropped.time / 1e6, summary->why_dropped);
	print_table(summary, out);
}

void summary_free(struct summary *summary)
{
	const struct ranked *culprit;

	hash_for_each(&summary->culprits, culprit)
		free(culprit->label);
	hash_free(&summary->culprits);
}
