// SPDX-License-Identifier: GPL-2.0
#include <kselftest_harness.h>

#include "perfdata/queue.h"

struct tally {
	uint64_t time, serial, delivered, disordered;
};

static void deliver(void *context, const struct recorded_event *event,
		    const struct perf_event_header *record, const struct sample *sample)
{
	struct tally *tally = context;

	tally->disordered += sample->time < tally->time ||
			     (sample->time == tally->time && sample->ip <= tally->serial);
	tally->time = sample->time;
	tally->serial = sample->ip;
	tally->delivered++;
}

/* Times of neighbouring rounds overlap, and many are equal. */
TEST(records_come_out_by_time_and_then_as_they_went_in)
{
	struct recorded_event event = { .attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TIME };
	struct recorded_event *events[] = { &event };
	struct tally tally = {};
	struct recording recording = { .deliver = deliver, .context = &tally, .events = events };
	struct queue queue = { .recording = &recording };
	struct {
		struct perf_event_header header;
		uint64_t serial, time;
	} record = { .header = { .type = PERF_RECORD_SAMPLE, .size = sizeof(record) } };

	for (int round = 0; round < 1000; round++) {
		for (int left = random() % 200; left > 0; left--) {
			record.serial++;
			record.time = 1 + 20 * round + random() % 40;
			queue_add(&queue, &event, &record.header, record.time);
		}
		queue_end_round(&queue);
	}
	EXPECT_LT(queue.count, 200);
	queue_finish(&queue);
	EXPECT_EQ(record.serial, tally.delivered);
	EXPECT_EQ(0, tally.disordered);
}

TEST_HARNESS_MAIN
