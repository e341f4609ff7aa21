// SPDX-License-Identifier: GPL-2.0
/* Maps and reads a perf ring buffer. */
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "internal/counter.h"
#include "internal/reason.h"
#include "sample/event.h"
#include "sample/ring.h"

#define MIN_BYTES (128 << 10)

int ring_open(struct ring *ring, int cpu, size_t bytes, const struct sampling *asked)
{
	const size_t least = asked->ring_bytes == bytes ? bytes : MIN_BYTES;
	/* An idle event of our own holds the buffer: one on a target would hang up at its exit. */
	struct perf_event_attr holder = {
		.size = sizeof(holder),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = 1,
		.exclude_kernel = 1,
		.watermark = 1,
		.use_clockid = asked->has_clock,
		.clockid = asked->clock,
	};

	for (ring->cpu = cpu; bytes >= least; bytes /= 2) {
		holder.wakeup_watermark = bytes / 4;
		ring->fd = cgperf_perf_event_open(&holder, 0, cpu, -1, 0);
		if (ring->fd < 0)
			return event_fail("this machine");
		ring->page = mmap(NULL, getpagesize() + bytes, PROT_READ | PROT_WRITE, MAP_SHARED,
				  ring->fd, 0);
		if (ring->page != MAP_FAILED)
			return 0;
		close(ring->fd);
	}
	return cgperf_fail(ENOMEM, "cannot lock a sample buffer for CPU %d; %s", cpu,
			   "raise ulimit -l or kernel.perf_event_mlock_kb, or lower -m");
}

void ring_close(struct ring *ring)
{
	munmap(ring->page, getpagesize() + ring->page->data_size);
	close(ring->fd);
}

void ring_mark(struct ring *ring)
{
	ring->head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
}

bool ring_take(struct ring *ring, struct perf_event_header *record)
{
	struct perf_event_mmap_page *page = ring->page;
	const char *data = (const char *)page + page->data_offset;
	const size_t offset = page->data_tail & (page->data_size - 1);
	size_t size, unwrapped;

	if (page->data_tail == ring->head)
		return false;
	size = ((const struct perf_event_header *)(data + offset))->size;
	unwrapped = MIN(size, page->data_size - offset);
	memcpy(record, data + offset, unwrapped);
	memcpy((char *)record + unwrapped, data, size - unwrapped);
	__atomic_store_n(&page->data_tail, page->data_tail + size, __ATOMIC_RELEASE);
	return true;
}
