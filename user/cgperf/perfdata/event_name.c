// SPDX-License-Identifier: GPL-2.0
/* Finds an event's name by trying those that the library can encode. */
#include <cgperf.h>
#include <stdlib.h>

#include "cli/alloc.h"
#include "internal/names.h"
#include "perfdata/event_name.h"

struct search {
	uint32_t type;
	uint64_t config;
	char *name;
};

static int try_name(const char *name, const char *kind, const char *note, void *context)
{
	struct cgperf_events *events = cgperf_events_new();
	struct search *search = context;
	const bool valid = events && !cgperf_events_add(events, name);
	const struct perf_event_attr *attr = valid ? cgperf_events_get(events, 0)->attr : NULL;

	/* The high half only says which kind of core counts it. */
	if (attr && attr->type == search->type &&
	    (uint32_t)attr->config == (uint32_t)search->config)
		search->name = xstrdup(name);
	cgperf_events_free(events);
	return !!search->name;
}

static bool has_twin(const struct recording *recording, const struct perf_event_attr *attr)
{
	for (size_t i = 0; i < recording->nr_events; i++) {
		const struct perf_event_attr *other = &recording->events[i]->attr;

		if (other != attr && other->type == attr->type && other->config == attr->config)
			return true;
	}
	return false;
}

char *event_name(const struct recording *recording, size_t index)
{
	const struct recorded_event *event = recording->events[index];
	const struct perf_event_attr *attr = &event->attr;
	struct search search = { attr->type, attr->config, NULL };
	char *name;

	if (event->name)
		return xstrdup(event->name);
	if (!cgperf_generic_walk(try_name, &search))
		return xasprintf("%u/config=%#llx/", attr->type, attr->config);
	if (attr->exclude_user == attr->exclude_kernel || !has_twin(recording, attr))
		return search.name;
	name = xasprintf("%s:%c", search.name, attr->exclude_user ? 'k' : 'u');
	free(search.name);
	return name;
}
