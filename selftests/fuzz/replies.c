// SPDX-License-Identifier: GPL-2.0
/* Netlink replies, through the decoder, the dump reader and the totals. NLMSG_DONE ends a dump. */
#include <stdlib.h>
#include <string.h>

#include "client.h"
#include "count/dump.h"
#include "target/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void end_dump(struct dump_reader *reader, struct dump *dump)
{
	dump_end(reader);
	totals_scale(reader->totals);
	totals_reading(reader->totals);
	totals_next_interval(reader->totals);
	dump_begin(reader);
	dump->owner.id = 0;
}

static void read_stall(const struct cgperf_stall *stall, void *sum)
{
	*(size_t *)sum += strlen(stall->comm) + strlen(stall->region ?: "");
	for (unsigned int i = 0; i < stall->nr_culprits; i++)
		*(size_t *)sum += strlen(stall->culprits[i].comm);
	for (unsigned int i = 0; i < stall->nr_slices; i++)
		*(size_t *)sum += strlen(stall->slices[i].comm);
}

static void read_replies(const struct nlmsghdr *reply, int size, struct dump_reader *reader,
			 struct dump *dump)
{
	static struct cgperf_slice slices[CGPERF_MAX_SLICES];
	static size_t sum;
	struct stall_dump stalls = { .visit = read_stall, .context = &sum, .slices = slices };
	struct cgperf_info info;

	for (; cgperf_netlink_is_whole(reply, size); reply = mnl_nlmsg_next(reply, &size)) {
		cgperf_netlink_status(reply);
		cgperf_decode_info(reply, &info);
		cgperf_decode_stall_record(reply, &stalls);
		if (reply->nlmsg_type == NLMSG_DONE)
			end_dump(reader, dump);
		else
			cgperf_decode_record(reply, dump);
	}
	end_dump(reader, dump);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct cgroup top = { .id = 1, .path = "/" };
	const struct target target = { .cgroups = &top, .nr_cgroups = 1, .gate = GATE_HONOR };
	struct cgperf_events *events = cgperf_events_new();
	const struct count_options options = {
		.target = &target, .events = events, .per_cpu = CPUS_APART, .tree = true,
		.forget_removed = size & 1, .for_export = (size & 3) == 3,
	};
	void *replies = memcpy(malloc(size + 1), data, size);
	struct cgperf_count counts[3];
	struct totals totals;
	struct dump_reader reader;
	struct counters counters = {};
	struct dump dump = { .nr_events = 3, .counts = counts, .visit = dump_visit };

	setenv("SYSFS_PATH", "/nonexistent", 0);
	cgperf_events_add(events, "cycles,page-faults,task-clock");
	cgperf_lend_plan(&counters, NULL, events);
	dump.events = counters.events;
	dump.context = &reader;
	totals_init(&totals, &options);
	totals.enabled = true;
	totals.reading.counted[FIGURE_WAIT] = true;
	dump_init(&reader, &totals);
	totals_add_target(&totals);
	dump_pin(&reader, top.id, top.path);

	read_replies(replies, size, &reader, &dump);

	dump_free(&reader);
	totals_free(&totals);
	cgperf_lend_free(&counters);
	cgperf_events_free(events);
	free(replies);
	return 0;
}
