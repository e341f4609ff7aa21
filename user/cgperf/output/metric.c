// SPDX-License-Identifier: GPL-2.0
/* Which event is divided by which, or by what time. */
#include <linux/perf_event.h>
#include <math.h>

#include "cli/alloc.h"
#include "output/metric.h"

#define HW(name)		(PERF_COUNT_HW_##name)
#define CACHE(name, result)	(PERF_COUNT_HW_CACHE_##name | \
				 PERF_COUNT_HW_CACHE_RESULT_##result << 16)
#define SHARE(part, whole, unit, heading) \
	{ PERF_TYPE_HARDWARE, HW(part), HW(whole), METRIC_PERCENT, unit, heading }
#define MISSES(name, unit) \
	{ PERF_TYPE_HW_CACHE, CACHE(name, MISS), CACHE(name, ACCESS), METRIC_PERCENT, \
	  "of all " unit " accesses", "missed" }

static const struct ratio {
	uint32_t type, part, whole;
	int kind;
	const char *unit, *heading;
} ratios[] = {
	{ PERF_TYPE_HARDWARE, HW(INSTRUCTIONS), HW(CPU_CYCLES), METRIC_RATIO, "insn per cycle",
	  "IPC" },
	SHARE(BRANCH_MISSES, BRANCH_INSTRUCTIONS, "of all branches", "missed"),
	SHARE(CACHE_MISSES, CACHE_REFERENCES, "of all cache refs", "missed"),
	SHARE(STALLED_CYCLES_FRONTEND, CPU_CYCLES, "frontend cycles idle", "idle"),
	SHARE(STALLED_CYCLES_BACKEND, CPU_CYCLES, "backend cycles idle", "idle"),
	MISSES(L1D, "L1-dcache"),
	MISSES(L1I, "L1-icache"),
	MISSES(LL, "LL-cache"),
	MISSES(DTLB, "dTLB cache"),
	MISSES(ITLB, "iTLB cache"),
};

/* The upper half of a generic event's config names the kind of core. */
static bool is(const struct perf_event_attr *attr, uint32_t type, uint32_t config)
{
	return attr && attr->type == type && (uint32_t)attr->config == config;
}

static bool same_scope(const struct perf_event_attr *a, const struct perf_event_attr *b)
{
	return a->config >> 32 == b->config >> 32 && a->exclude_user == b->exclude_user &&
	       a->exclude_kernel == b->exclude_kernel && a->exclude_hv == b->exclude_hv;
}

bool event_is_clock(const struct cgperf_event *event)
{
	return event->figure == CGPERF_FIGURE_TIME ||
	       is(event->attr, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);
}

static struct metric ratio_of(const struct reading *reading, const double *counts,
			      unsigned int index, const struct ratio *r)
{
	const struct perf_event_attr *attr = reading->events[index].attr;
	const double part = counts[index] * (r->kind == METRIC_PERCENT ? 100 : 1);

	for (unsigned int i = reading->nr_events; i--;)
		if (counts[i] > 0 && is(reading->events[i].attr, r->type, r->whole) &&
		    same_scope(attr, reading->events[i].attr))
			return (struct metric){ r->kind, part / counts[i], 2, r->unit, r->heading };
	return (struct metric){};
}

static struct metric rate(double per_second)
{
	static const char *const units[] = { "/sec", "K/sec", "M/sec", "G/sec" };
	size_t unit = 0;

	for (; per_second > 1000 && unit + 1 < ARRAY_SIZE(units); unit++)
		per_second /= 1000;
	return (struct metric){ METRIC_RATE, per_second, 3, units[unit], NULL };
}

struct metric metric_derive(const struct reading *reading, const double *counts, unsigned int index,
			    double elapsed)
{
	const struct cgperf_event *event = &reading->events[index];
	const enum figure f = event_is_clock(event) ? FIGURE_TIME : figure_of(event);
	double clock = 0;

	if (isnan(counts[index]) || !elapsed)
		return (struct metric){};
	for (const struct ratio *r = ratios; r < ratios + ARRAY_SIZE(ratios); r++)
		if (is(event->attr, r->type, r->part))
			return ratio_of(reading, counts, index, r);
	if (f != NO_FIGURE && figures[f].ratio)
		return (struct metric){ METRIC_RATIO, counts[index] / 1e9 / elapsed, 3,
					figures[f].ratio, figures[f].ratio_heading };
	for (unsigned int i = 0; i < reading->nr_events && !clock; i++)
		if (event_is_clock(&reading->events[i]) && counts[i] > 0)
			clock = counts[i];
	if (clock && is(event->attr, PERF_TYPE_HARDWARE, HW(CPU_CYCLES)))
		return (struct metric){ METRIC_RATIO, counts[index] / clock, 3, "GHz", "GHz" };
	return clock ? rate(counts[index] / clock * 1e9) : (struct metric){};
}
