// SPDX-License-Identifier: GPL-2.0
/* The figures that perf derives, under perf's names. */
#include <linux/perf_event.h>

#include "cli/alloc.h"
#include "output/sheet.h"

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

static bool usable(const struct sheet *sheet, const struct entry *entry,
		   const struct sheet_row *row, unsigned int event)
{
	return entry_has(sheet, entry, event) && row->cell[event].state == COUNT_COUNTED;
}

/* False if the event is not the kind that has a ratio. */
static bool derive_ratio(const struct sheet *sheet, const struct entry *entry,
			 struct sheet_row *row, unsigned int event)
{
	const struct cgperf_event *const *events = sheet->reading->events;
	const struct perf_event_attr *attr = events[event]->attr;
	const struct ratio *r = ratios;
	struct cell *cell = &row->cell[event];

	while (!is(attr, r->type, r->part))
		if (++r == ratios + ARRAY_SIZE(ratios))
			return false;
	for (unsigned int i = 0; i < sheet->reading->nr_events; i++) {
		const double whole = row->cell[i].value / (r->kind == METRIC_PERCENT ? 100 : 1);

		if (usable(sheet, entry, row, i) && whole > 0 &&
		    is(events[i]->attr, r->type, r->whole) && same_scope(attr, events[i]->attr))
			cell->metric = (struct metric){ r->kind, cell->value / whole, 2, r->unit,
							r->heading };
	}
	return true;
}

static struct metric rate(double per_second)
{
	static const char *const units[] = { "/sec", "K/sec", "M/sec", "G/sec" };
	size_t unit = 0;

	for (; per_second > 1000 && unit + 1 < ARRAY_SIZE(units); unit++)
		per_second /= 1000;
	return (struct metric){ METRIC_RATE, per_second, 3, units[unit], NULL };
}

void metric_derive(const struct sheet *sheet, const struct entry *entry, struct sheet_row *row)
{
	const struct cgperf_event *const *events = sheet->reading->events;
	const double elapsed = sheet->elapsed.value * 1e9;
	double clock = 0;

	for (unsigned int i = 0; i < sheet->reading->nr_events && !clock; i++)
		if (event_is_clock(events[i]) && usable(sheet, entry, row, i))
			clock = row->cell[i].value / events[i]->scale;
	for (unsigned int i = 0; i < sheet->reading->nr_events; i++) {
		const double count = row->cell[i].value / events[i]->scale;
		struct metric *metric = &row->cell[i].metric;

		if (!usable(sheet, entry, row, i) || !elapsed || derive_ratio(sheet, entry, row, i))
			continue;
		if (event_is_clock(events[i]))
			*metric = (struct metric){ METRIC_RATIO, count / elapsed, 3,
						   "CPUs utilized", "CPUs" };
		else if (events[i]->figure == CGPERF_FIGURE_WAIT)
			*metric = (struct metric){ METRIC_RATIO, count / elapsed, 3,
						   "tasks waiting", "waiting" };
		else if (clock && is(events[i]->attr, PERF_TYPE_HARDWARE, HW(CPU_CYCLES)))
			*metric = (struct metric){ METRIC_RATIO, count / clock, 3, "GHz", "GHz" };
		else if (clock)
			*metric = rate(count / clock * 1e9);
	}
}
