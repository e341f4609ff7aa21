// SPDX-License-Identifier: LGPL-2.1
/* Events that the perf ABI numbers: hardware, cache, software and raw. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "names.h"

#define HARDWARE(id)	PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id
#define SOFTWARE(id)	PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id
#define NO_ATTR		PERF_TYPE_MAX, 0

static const struct generic {
	const char *name, *alias;
	uint32_t type, config;
	enum cgperf_figure figure;
	const char *unit;
} generics[] = {
#define EVENT(name, alias, id, figure, unit) { name, alias, id, CGPERF_FIGURE_##figure, unit }
	EVENT("cycles", "cpu-cycles", HARDWARE(CPU_CYCLES), COUNTER, ""),
	EVENT("instructions", "", HARDWARE(INSTRUCTIONS), COUNTER, ""),
	EVENT("cache-references", "", HARDWARE(CACHE_REFERENCES), COUNTER, ""),
	EVENT("cache-misses", "", HARDWARE(CACHE_MISSES), COUNTER, ""),
	EVENT("branches", "branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS), COUNTER, ""),
	EVENT("branch-misses", "", HARDWARE(BRANCH_MISSES), COUNTER, ""),
	EVENT("bus-cycles", "", HARDWARE(BUS_CYCLES), COUNTER, ""),
	EVENT("stalled-cycles-frontend", "idle-cycles-frontend",
	      HARDWARE(STALLED_CYCLES_FRONTEND), COUNTER, ""),
	EVENT("stalled-cycles-backend", "idle-cycles-backend",
	      HARDWARE(STALLED_CYCLES_BACKEND), COUNTER, ""),
	EVENT("ref-cycles", "", HARDWARE(REF_CPU_CYCLES), COUNTER, ""),
	EVENT("cpu-clock", "", SOFTWARE(CPU_CLOCK), COUNTER, "msec"),
	EVENT("task-clock", "", SOFTWARE(TASK_CLOCK), TIME, "msec"),
	EVENT("page-faults", "faults", SOFTWARE(PAGE_FAULTS), COUNTER, ""),
	EVENT("minor-faults", "", SOFTWARE(PAGE_FAULTS_MIN), COUNTER, ""),
	EVENT("major-faults", "", SOFTWARE(PAGE_FAULTS_MAJ), COUNTER, ""),
	EVENT("context-switches", "cs", SOFTWARE(CONTEXT_SWITCHES), SWITCHES, ""),
	EVENT("cgroup-switches", "", SOFTWARE(CGROUP_SWITCHES), CGROUP_SWITCHES, ""),
	EVENT("cpu-migrations", "migrations", SOFTWARE(CPU_MIGRATIONS), COUNTER, ""),
	EVENT("alignment-faults", "", SOFTWARE(ALIGNMENT_FAULTS), COUNTER, ""),
	EVENT("emulation-faults", "", SOFTWARE(EMULATION_FAULTS), COUNTER, ""),
	EVENT("dummy", "", SOFTWARE(DUMMY), COUNTER, ""),
	EVENT("wait-time", "", NO_ATTR, WAIT, "msec"),
	EVENT("duration_time", "", NO_ATTR, DURATION, "ns"),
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

int cgperf_generic_encode(struct entry *entry, const char *name)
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
