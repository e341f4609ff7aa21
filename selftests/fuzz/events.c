// SPDX-License-Identifier: GPL-2.0
#include <assert.h>
#include <cgperf.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct cgperf_events *events = cgperf_events_new();
	char *list = strndup((const char *)data, size);

	if (cgperf_events_add(events, list))
		assert(!cgperf_events_count(events) && !strchr(cgperf_reason(), '\n'));
	else
		assert(cgperf_events_count(events));
	for (unsigned int i = 0; i < cgperf_events_count(events); i++) {
		const struct cgperf_event *event = cgperf_events_get(events, i);

		assert(event->name && event->unit);
		assert(event->attr || event->figure != CGPERF_FIGURE_COUNTER);
		assert(event->leader == i ||
		       event->leader == cgperf_events_get(events, i - 1)->leader);
	}
	cgperf_events_free(events);
	free(list);
	return 0;
}
