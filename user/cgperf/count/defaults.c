// SPDX-License-Identifier: GPL-2.0
/* The events that perf stat counts when it is given none. */
#include <unistd.h>

#include "cli/alloc.h"
#include "count/session.h"
#include "internal/counter.h"

static const char *const details[][4] = {
	{ "L1-dcache-loads,L1-dcache-load-misses", "LLC-loads,LLC-load-misses" },
	{ "L1-icache-loads,L1-icache-load-misses", "dTLB-loads,dTLB-load-misses",
	  "iTLB-loads,iTLB-load-misses" },
	{ "L1-dcache-prefetches,L1-dcache-prefetch-misses" },
};

static int add_if_supported(struct cgperf_events *events, const char *name)
{
	struct cgperf_events *trial = cgperf_events_new();
	int fd = -1;

	if (trial && !cgperf_events_add(trial, name)) {
		const struct cgperf_event *event = cgperf_events_get(trial, 0);
		struct perf_event_attr attr = *event->attr;

		fd = cgperf_counter_open(event, &attr, 0, -1, -1, 0);
	}
	cgperf_events_free(trial);
	if (fd < 0)
		return 0;
	close(fd);
	return cgperf_events_add(events, name);
}

int count_default_events(struct cgperf_events *events, unsigned int detail, bool cpu_clock)
{
	int err = 0;

	for (size_t i = 0; !err && i < detail && i < ARRAY_SIZE(details); i++)
		for (const char *const *list = details[i]; !err && *list; list++)
			err = cgperf_events_add(events, *list);
	if (detail)
		return err;
	return cgperf_events_add(events, cpu_clock ? "cpu-clock" : "task-clock") ?:
	       cgperf_events_add(events, "context-switches,cpu-migrations,page-faults,cycles") ?:
	       add_if_supported(events, "stalled-cycles-frontend") ?:
	       add_if_supported(events, "stalled-cycles-backend") ?:
	       cgperf_events_add(events, "instructions,branches,branch-misses");
}
