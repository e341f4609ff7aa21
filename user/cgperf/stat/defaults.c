// SPDX-License-Identifier: GPL-2.0
#include "cli/alloc.h"
#include "cli/options.h"
#include "internal/counter.h"
#include "stat/defaults.h"

static const char *const details[][4] = {
	{ "L1-dcache-loads,L1-dcache-load-misses", "LLC-loads,LLC-load-misses" },
	{ "L1-icache-loads,L1-icache-load-misses", "dTLB-loads,dTLB-load-misses",
	  "iTLB-loads,iTLB-load-misses" },
	{ "L1-dcache-prefetches,L1-dcache-prefetch-misses" },
};

static void add_if_supported(struct cgperf_events *events, const char *name)
{
	struct cgperf_events *trial = option_new_events();

	if (!cgperf_events_add(trial, name) && !cgperf_counter_try(cgperf_events_get(trial, 0)))
		option_add_events(events, name);
	cgperf_events_free(trial);
}

void defaults_add(struct cgperf_events *events, bool cpu_clock)
{
	option_add_events(events, cpu_clock ? "cpu-clock" : "task-clock");
	option_add_events(events, "context-switches,cpu-migrations,page-faults,cycles");
	add_if_supported(events, "stalled-cycles-frontend");
	add_if_supported(events, "stalled-cycles-backend");
	option_add_events(events, "instructions,branches,branch-misses");
}

void defaults_add_details(struct cgperf_events *events, unsigned int level)
{
	for (size_t i = 0; i < level && i < ARRAY_SIZE(details); i++)
		for (const char *const *list = details[i]; *list; list++)
			option_add_events(events, *list);
}
