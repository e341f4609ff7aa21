// SPDX-License-Identifier: GPL-2.0
/* Netlink replies, through the decoder, the mirror and the ledger. NLMSG_DONE ends a dump. */
#include <stdlib.h>
#include <string.h>

#include "client.h"
#include "count/mirror.h"
#include "target/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void end_dump(struct mirror *mirror, struct dump *dump)
{
	mirror_end(mirror);
	ledger_settle(mirror->ledger);
	ledger_reading(mirror->ledger);
	ledger_next_interval(mirror->ledger);
	mirror_begin(mirror);
	dump->owner.id = 0;
}

static void read_replies(const struct nlmsghdr *reply, int size, struct mirror *mirror,
			 struct dump *dump)
{
	struct cgperf_info info;

	for (; cgperf_netlink_is_whole(reply, size); reply = mnl_nlmsg_next(reply, &size)) {
		cgperf_netlink_status(reply);
		cgperf_decode_info(reply, &info);
		if (reply->nlmsg_type == NLMSG_DONE)
			end_dump(mirror, dump);
		else
			cgperf_decode_record(reply, dump);
	}
	end_dump(mirror, dump);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct cgroup top = { .id = 1, .path = "/" };
	const struct target target = { .cgroups = &top, .nr_cgroups = 1, .gate = GATE_HONOR };
	struct cgperf_events *events = cgperf_events_new();
	const struct count_options options = {
		.target = &target, .events = events, .per_cpu = true, .tree = true,
		.forget_removed = size & 1, .live_only = (size & 3) == 3,
	};
	void *replies = memcpy(malloc(size + 1), data, size);
	struct cgperf_count counts[3];
	struct ledger ledger;
	struct mirror mirror;
	struct counters counters = {};
	struct dump dump = { .nr_events = 3, .counts = counts, .visit = mirror_visit };

	setenv("SYSFS_PATH", "/nonexistent", 0);
	cgperf_events_add(events, "cycles,page-faults,task-clock");
	cgperf_lend_plan(&counters, NULL, events);
	dump.events = counters.events;
	dump.context = &mirror;
	ledger_init(&ledger, &options);
	ledger.keeping = true;
	ledger.reading.has_waits = true;
	mirror_init(&mirror, &ledger);
	mirror_anchor(&mirror, top.id, top.path, ledger_open_named(&ledger, 0));

	read_replies(replies, size, &mirror, &dump);

	mirror_free(&mirror);
	ledger_free(&ledger);
	cgperf_lend_free(&counters);
	cgperf_events_free(events);
	free(replies);
	return 0;
}
