// SPDX-License-Identifier: GPL-2.0
/* Observes itself through the library, calls the prctl, and prints the page faults since. */
#include <cgperf.h>
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#define PAGES 1000

static void add_disabled(const struct cgperf_owner *owner, const struct cgperf_row *row, void *sum)
{
	if (row && row->word == CGPERF_WORD_DISABLED)
		*(uint64_t *)sum += row->counts[0].count;
}

int main(void)
{
	const size_t page = getpagesize();
	char *memory = mmap(NULL, PAGES * page, PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct cgperf_events *events = cgperf_events_new();
	struct cgperf *cgperf = cgperf_open();
	uint64_t faults = 0;

	if (!cgperf || cgperf_events_add(events, "page-faults") ||
	    cgperf_observe(cgperf, CGPERF_OWNER_TASKS, 0, NULL, events) ||
	    cgperf_watch(cgperf, CGPERF_SELF, 0, false))
		errx(1, "%s", cgperf_reason());
	prctl(PR_TASK_PERF_EVENTS_DISABLE);
	for (size_t i = 0; i < PAGES; i++)
		memory[i * page] = 1;
	prctl(PR_TASK_PERF_EVENTS_ENABLE);
	if (!cgperf_read(cgperf, add_disabled, &faults))
		errx(1, "%s", cgperf_reason());
	printf("%" PRIu64 "\n", faults);
	cgperf_close(cgperf);
	cgperf_events_free(events);
	return 0;
}
