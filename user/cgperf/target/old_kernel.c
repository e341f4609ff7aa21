// SPDX-License-Identifier: GPL-2.0
/* Tries a feature on an event that counts nothing, once. */
#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "internal/counter.h"
#include "target/old_kernel.h"

enum answer { NOT_ASKED, HAS, LACKS };

static bool lacks(enum answer *answer, struct perf_event_attr attr)
{
	int fd;

	if (*answer == NOT_ASKED) {
		attr.size = sizeof(attr);
		attr.type = PERF_TYPE_SOFTWARE;
		attr.config = PERF_COUNT_SW_DUMMY;
		attr.disabled = 1;
		attr.exclude_kernel = 1;
		fd = cgperf_perf_event_open(&attr, 0, -1, -1, 0);
		if (fd >= 0)
			close(fd);
		*answer = fd == -EINVAL ? LACKS : HAS;
	}
	return *answer == LACKS;
}

bool kernel_lacks_inherit_thread(void)
{
	static enum answer answer;

	return lacks(&answer, (struct perf_event_attr){ .inherit = 1, .inherit_thread = 1 });
}

bool kernel_lacks_format_lost(void)
{
	static enum answer answer;

	return lacks(&answer, (struct perf_event_attr){ .read_format = PERF_FORMAT_LOST });
}

bool kernel_lacks_clock_update(void)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr), .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CPU_CLOCK,
		.exclude_kernel = 1,
	};
	const int fd = cgperf_perf_event_open(&attr, 0, -1, -1, 0);
	uint64_t count = 1;

	if (fd < 0)
		return false;
	if (ioctl(fd, PERF_EVENT_IOC_DISABLE) || read(fd, &count, sizeof(count)) < 0)
		count = 1;
	close(fd);
	return !count;
}
