// SPDX-License-Identifier: LGPL-2.1
/* Events that the perf ABI numbers: hardware, cache, software and raw. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "entry.h"
#include "internal/names.h"

#define GENERIC(name, alias, type, config, figure, unit) \
	{ name, alias, PERF_TYPE_##type, config, CGPERF_FIGURE_##figure, unit }
#define HARDWARE(name, alias, id) GENERIC(name, alias, HARDWARE, PERF_COUNT_HW_##id, COUNTER, "")
#define SOFTWARE(name, alias, id, figure, unit) \
	GENERIC(name, alias, SOFTWARE, PERF_COUNT_SW_##id, figure, unit)

static const struct generic {
	const char *name, *alias;
	uint32_t type, config;	/* PERF_TYPE_MAX: no perf event */
	enum cgperf_figure figure;
	const char *unit;
} generics[] = {
	HARDWARE("cycles", "cpu-cycles", CPU_CYCLES),
	HARDWARE("instructions", "", INSTRUCTIONS),
	HARDWARE("cache-references", "", CACHE_REFERENCES),
	HARDWARE("cache-misses", "", CACHE_MISSES),
	HARDWARE("branches", "branch-instructions", BRANCH_INSTRUCTIONS),
	HARDWARE("branch-misses", "", BRANCH_MISSES),
	HARDWARE("bus-cycles", "", BUS_CYCLES),
	HARDWARE("stalled-cycles-frontend", "idle-cycles-frontend", STALLED_CYCLES_FRONTEND),
	HARDWARE("stalled-cycles-backend", "idle-cycles-backend", STALLED_CYCLES_BACKEND),
	HARDWARE("ref-cycles", "", REF_CPU_CYCLES),
	SOFTWARE("cpu-clock", "", CPU_CLOCK, COUNTER, "msec"),
	SOFTWARE("task-clock", "", TASK_CLOCK, TIME, "msec"),
	SOFTWARE("page-faults", "faults", PAGE_FAULTS, COUNTER, ""),
	SOFTWARE("minor-faults", "", PAGE_FAULTS_MIN, COUNTER, ""),
	SOFTWARE("major-faults", "", PAGE_FAULTS_MAJ, COUNTER, ""),
	SOFTWARE("context-switches", "cs", CONTEXT_SWITCHES, SWITCHES, ""),
	SOFTWARE("cgroup-switches", "", CGROUP_SWITCHES, CGROUP_SWITCHES, ""),
	SOFTWARE("cpu-migrations", "migrations", CPU_MIGRATIONS, COUNTER, ""),
	SOFTWARE("alignment-faults", "", ALIGNMENT_FAULTS, COUNTER, ""),
	SOFTWARE("emulation-faults", "", EMULATION_FAULTS, COUNTER, ""),
	SOFTWARE("dummy", "", DUMMY, COUNTER, ""),
	GENERIC("wait-time", "", MAX, 0, WAIT, "msec"),
	GENERIC("duration_time", "", MAX, 0, DURATION, "ns"),
	{}
};

/* Rows are in the order of the ABI's numbers. The first spelling of each is the usual one. */
#define SPELLINGS 8

static const char *const caches[PERF_COUNT_HW_CACHE_MAX][SPELLINGS] = {
	{ "L1-dcache", "l1-d", "l1d", "L1-data" },
	{ "L1-icache", "l1-i", "l1i", "L1-instruction" },
	{ "LLC", "L2" },
	{ "dTLB", "d-tlb", "Data-TLB" },
	{ "iTLB", "i-tlb", "Instruction-TLB" },
	{ "branch", "branches", "bpu", "btb", "bpc" },
	{ "node" },
};

static const char *const operations[PERF_COUNT_HW_CACHE_OP_MAX][SPELLINGS] = {
	{ "load", "loads", "read" },
	{ "store", "stores", "write" },
	{ "prefetch", "prefetches", "speculative-read", "speculative-load" },
};

static const char *const results[PERF_COUNT_HW_CACHE_RESULT_MAX][SPELLINGS] = {
	{ "refs", "Reference", "ops", "access" },
	{ "misses", "miss" },
};

/* Takes one word and the dash after it. Returns its row, or -1. */
static int take_word(const char **text, const char *const (*rows)[SPELLINGS], int nr_rows)
{
	for (int row = 0; row < nr_rows; row++) {
		for (const char *const *word = rows[row]; *word; word++) {
			const size_t length = strlen(*word);
			const char *rest;

			if (strncasecmp(*text, *word, length))
				continue;
			rest = *text + length;
			if (!*rest || (*rest == '-' && rest[1])) {
				*text = rest + !!*rest;
				return row;
			}
		}
	}
	return -1;
}

static bool cache_has(int cache, int operation)
{
	if (cache == PERF_COUNT_HW_CACHE_ITLB || cache == PERF_COUNT_HW_CACHE_BPU)
		return operation == PERF_COUNT_HW_CACHE_OP_READ;
	return cache != PERF_COUNT_HW_CACHE_L1I || operation != PERF_COUNT_HW_CACHE_OP_WRITE;
}

static int encode_cache(struct perf_event_attr *attr, const char *name)
{
	const int cache = take_word(&name, caches, PERF_COUNT_HW_CACHE_MAX);
	int operation = take_word(&name, operations, PERF_COUNT_HW_CACHE_OP_MAX);
	int result = take_word(&name, results, PERF_COUNT_HW_CACHE_RESULT_MAX);

	if (operation < 0)
		operation = PERF_COUNT_HW_CACHE_OP_READ;
	if (result < 0)
		result = PERF_COUNT_HW_CACHE_RESULT_ACCESS;
	if (cache < 0 || *name || !cache_has(cache, operation))
		return -ENOENT;
	attr->type = PERF_TYPE_HW_CACHE;
	attr->config = cache | operation << 8 | result << 16;
	return 0;
}

static int encode_raw(struct perf_event_attr *attr, const char *name)
{
	size_t digits;

	if (*name++ != 'r')
		return -ENOENT;
	if (!strncmp(name, "0x", 2))
		name += 2;
	digits = strspn(name, "0123456789abcdefABCDEF");
	if (!digits || digits > 16 || name[digits])
		return -ENOENT;
	attr->type = PERF_TYPE_RAW;
	attr->config = strtoull(name, NULL, 16);
	return 0;
}

int cgperf_generic_encode(struct event_entry *entry, const char *name)
{
	for (const struct generic *g = generics; *name && g->name; g++) {
		if (strcmp(name, g->name) && strcmp(name, g->alias))
			continue;
		entry->attr.type = g->type;
		entry->attr.config = g->config;
		entry->event.figure = g->figure;
		entry->event.scale = strcmp(g->unit, "msec") ? 1 : 1e-6;
		snprintf(entry->unit, sizeof(entry->unit), "%s", g->unit);
		if (g->type == PERF_TYPE_MAX)
			entry->event.attr = NULL;
		return 0;
	}
	return encode_cache(&entry->attr, name) ? encode_raw(&entry->attr, name) : 0;
}

static int walk_cache(int cache, cgperf_name_fn *visit, void *context)
{
	char name[64];
	int stop = 0;

	for (int op = 0; !stop && op < PERF_COUNT_HW_CACHE_OP_MAX; op++) {
		if (!cache_has(cache, op))
			continue;
		snprintf(name, sizeof(name), "%s-%s", caches[cache][0], operations[op][1]);
		stop = visit(name, "cache", "", context);
		snprintf(name, sizeof(name), "%s-%s-misses", caches[cache][0], operations[op][0]);
		stop = stop ?: visit(name, "cache", "", context);
	}
	return stop;
}

int cgperf_generic_walk(cgperf_name_fn *visit, void *context)
{
	int stop = 0;

	for (const struct generic *g = generics; !stop && g->name; g++)
		stop = visit(g->name, g->type == PERF_TYPE_HARDWARE ? "hardware" : "software",
			     g->alias, context);
	for (int cache = 0; !stop && cache < PERF_COUNT_HW_CACHE_MAX; cache++)
		stop = walk_cache(cache, visit, context);
	return stop;
}
