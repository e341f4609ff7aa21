// SPDX-License-Identifier: GPL-2.0
/*
 * A program counts one section of itself. It needs no module.
 *
 *	cc self.c $(pkg-config --cflags --libs libcgperf) && ./a.out [EVENT,...]
 */
#include <cgperf.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGES 1000

/* Each call takes PAGES page faults. */
static void touch_pages(void)
{
	const size_t page = getpagesize();
	char *memory = mmap(NULL, PAGES * page, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
			    -1, 0);

	for (size_t i = 0; memory != MAP_FAILED && i < PAGES; i++)
		memory[i * page] = 1;
}

int main(int argc, char **argv)
{
	struct cgperf_self *self = cgperf_self_open(argc > 1 ? argv[1] : "task-clock,page-faults");
	const struct cgperf_events *events;

	if (!self) {
		fprintf(stderr, "%s\n", cgperf_reason());
		return 1;
	}

	touch_pages();
	cgperf_self_start(self);
	touch_pages();		/* only this is counted */
	cgperf_self_stop(self);
	touch_pages();

	events = cgperf_self_events(self);
	for (unsigned int i = 0; i < cgperf_events_count(events); i++) {
		const struct cgperf_event *event = cgperf_events_get(events, i);
		uint64_t count;

		if (cgperf_self_read(self, i, &count))
			fprintf(stderr, "%s\n", cgperf_reason());
		else
			printf("%s %.15g %s\n", event->name, count * event->scale, event->unit);
	}
	cgperf_self_close(self);
	return 0;
}
