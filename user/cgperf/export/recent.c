// SPDX-License-Identifier: GPL-2.0
/* Keeps the calls of this period and of the one before. */
#include <stdio.h>

#include "export/recent.h"

struct key {
	uint64_t cgroup;
	char path[CGPERF_PATH_MAX + 1];
};

struct periods {
	struct call_times present, previous;
};

static struct key key_of(const struct owner *region)
{
	struct key key = { .cgroup = region->parent->id };

	snprintf(key.path, sizeof(key.path), "%s", region->name);
	return key;
}

static void start_period(struct recent_calls *recent, int64_t period)
{
	for (struct periods *p = hash_next(&recent->regions, NULL), *next; p; p = next) {
		next = hash_next(&recent->regions, p);
		if (period == recent->period + 1 && call_times_count(&p->present))
			*p = (struct periods){ .previous = p->present };
		else
			hash_remove(&recent->regions, p);
	}
	recent->period = period;
}

void recent_calls_add(struct recent_calls *recent, const struct reading *reading, int64_t now_ms)
{
	recent->regions.value_size = sizeof(struct periods);
	if (now_ms / RECENT_MS != recent->period)
		start_period(recent, now_ms / RECENT_MS);
	for (size_t i = 0; i < reading->nr_owners; i++) {
		const struct call_times *calls = reading->owners[i]->total[SPAN_INTERVAL].calls;
		struct periods *periods;
		struct key key;

		if (!calls || !call_times_count(calls))
			continue;
		key = key_of(reading->owners[i]);
		periods = hash_get(&recent->regions, &key, sizeof(key));
		call_times_add(&periods->present, calls);
	}
}

bool recent_calls_get(const struct recent_calls *recent, const struct owner *region,
		      struct call_times *calls)
{
	const struct key key = key_of(region);
	const struct periods *periods = hash_find(&recent->regions, &key, sizeof(key));

	if (!periods)
		return false;
	*calls = periods->present;
	call_times_add(calls, &periods->previous);
	return true;
}

void recent_calls_free(struct recent_calls *recent)
{
	hash_free(&recent->regions);
}
