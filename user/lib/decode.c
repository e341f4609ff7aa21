// SPDX-License-Identifier: LGPL-2.1
/* Turns the module's replies into the structs of cgperf.h. */
#include <errno.h>
#include <limits.h>
#include <string.h>

#include "decode.h"
#include "internal/counter.h"
#include "internal/reason.h"
#include "netlink.h"

#define NUMBER(type)	cgperf_netlink_number(attrs[CGPERF_A_##type])
#define STRING(type)	cgperf_netlink_string(attrs[CGPERF_A_##type])
#define COPY(to, type) \
	copy_array(to, sizeof(to) / sizeof(*(to)), sizeof(*(to)), attrs[CGPERF_A_##type])

static void index_nest(const struct nlattr *nest, const struct nlattr **table, unsigned int max)
{
	cgperf_netlink_index(mnl_attr_get_payload(nest), mnl_attr_get_payload_len(nest),
			     table, max);
}

static void copy_string(char *to, size_t size, const char *from)
{
	*(char *)mempcpy(to, from ?: "", strnlen(from ?: "", size - 1)) = '\0';
}

/* Attributes are aligned to 4 bytes only. Returns how many elements it copied. */
static unsigned int copy_array(void *to, size_t max, size_t size, const struct nlattr *attr)
{
	size_t nr = attr ? mnl_attr_get_payload_len(attr) / size : 0;

	nr = nr < max ? nr : max;
	if (nr)
		memcpy(to, mnl_attr_get_payload(attr), nr * size);
	return nr;
}

static void decode_limits(const struct nlattr *nest, struct cgperf_info *info)
{
	const struct nlattr *attrs[CGPERF_A_LIMIT_MAX + 1];

	index_nest(nest, attrs, CGPERF_A_LIMIT_MAX);
	info->max_bytes = NUMBER(LIMIT_BYTES);
	info->max_observers = NUMBER(LIMIT_OBSERVERS);
	info->max_counters = NUMBER(LIMIT_COUNTERS);
	info->max_removed = NUMBER(LIMIT_REMOVED);
	info->max_regions = NUMBER(LIMIT_REGIONS);
}

int cgperf_decode_info(const struct nlmsghdr *reply, void *context)
{
	const struct nlattr *attrs[CGPERF_A_MAX + 1];
	struct cgperf_info *info = context;

	cgperf_netlink_index_reply(reply, attrs, CGPERF_A_MAX);
	*info = (struct cgperf_info){
		.features = NUMBER(FEATURES), .bytes = NUMBER(BYTES), .flags = NUMBER(FLAGS),
	};
	copy_string(info->version, sizeof(info->version), STRING(VERSION));
	if (attrs[CGPERF_A_LIMITS])
		decode_limits(attrs[CGPERF_A_LIMITS], info);
	return 0;
}

static void decode_summary(const struct nlattr *nest, struct cgperf_summary *summary)
{
	const struct nlattr *attrs[CGPERF_A_SUMMARY_MAX + 1];

	index_nest(nest, attrs, CGPERF_A_SUMMARY_MAX);
	summary->clock = NUMBER(SUMMARY_CLOCK);
	summary->misplaced = NUMBER(SUMMARY_MISPLACED);
	summary->lost = NUMBER(SUMMARY_LOST);
	summary->rebased = NUMBER(SUMMARY_REBASED);
	summary->overflow = NUMBER(SUMMARY_OVERFLOW);
}

static int decode_owner(const struct nlattr *nest, struct dump *dump)
{
	const struct nlattr *attrs[CGPERF_A_OWNER_MAX + 1];

	index_nest(nest, attrs, CGPERF_A_OWNER_MAX);
	copy_string(dump->name, sizeof(dump->name), STRING(OWNER_NAME));
	dump->owner = (struct cgperf_owner){
		.id = NUMBER(OWNER_ID),
		.parent = NUMBER(OWNER_PARENT),
		.name = dump->name,
		.pid = NUMBER(OWNER_PID),
		.tid = NUMBER(OWNER_TID),
		.removed = attrs[CGPERF_A_OWNER_REMOVED],
	};
	if (!dump->owner.id)
		return cgperf_fail(EBADMSG, "the module sent an owner without an id");
	dump->visit(&dump->owner, NULL, dump->context);
	return 0;
}

static uint64_t slot_value(const struct nlattr *counts, int slot)
{
	uint64_t value = 0;

	if (counts && (size_t)slot < mnl_attr_get_payload_len(counts) / sizeof(value))
		memcpy(&value, (char *)mnl_attr_get_payload(counts) + slot * sizeof(value),
		       sizeof(value));
	return value;
}

static struct cgperf_count count_of(const struct event_slots *slots, const struct cgperf_row *row,
				    const struct nlattr *counts)
{
	const uint64_t time = row->time;

	switch (slots->event->figure) {
	case CGPERF_FIGURE_TIME:
		return (struct cgperf_count){ time, time, time };
	case CGPERF_FIGURE_SWITCHES:
		return (struct cgperf_count){ row->switches, time, time };
	case CGPERF_FIGURE_WAIT:
		return (struct cgperf_count){ row->wait, time, time };
	default:
		if (slots->slot == NO_SLOT ||
		    (row->cpu >= 0 && !cgperf_counter_is_on(slots->event, row->cpu)))
			return (struct cgperf_count){};
		return (struct cgperf_count){
			.count = slot_value(counts, slots->slot),
			.enabled = time,
			.running = slots->clock_slot == NO_SLOT ? time :
				   slot_value(counts, slots->clock_slot),
		};
	}
}

static int decode_row(const struct nlattr *nest, struct dump *dump)
{
	const struct nlattr *attrs[CGPERF_A_ROW_MAX + 1];
	struct cgperf_blame blame[CGPERF_MAX_BLAMED], quotas[CGPERF_MAX_BLAMED];
	struct cgperf_cpu_time cpu_times[CGPERF_MAX_CPU_TIMES];
	uint64_t buckets[CGPERF_WAIT_BUCKETS], call_buckets[CGPERF_CALL_BUCKETS];
	struct cgperf_peer peers[CGPERF_MAX_PEERS];
	uint64_t items[CGPERF_NR_ITEMS];
	struct cgperf_row row;

	index_nest(nest, attrs, CGPERF_A_ROW_MAX);
	if (!dump->owner.id || NUMBER(ROW_CPU) > SHRT_MAX)
		return cgperf_fail(EBADMSG, "the module sent a row without an owner or a CPU");
	row = (struct cgperf_row){
		.cpu = attrs[CGPERF_A_ROW_CPU] ? (int)NUMBER(ROW_CPU) : -1,
		.word = NUMBER(ROW_WORD),
		.region = STRING(ROW_REGION),
		.folded = attrs[CGPERF_A_ROW_FOLDED],
		.first_enable = attrs[CGPERF_A_ROW_FIRST_ENABLE],
		.time = NUMBER(ROW_TIME),
		.switches = NUMBER(ROW_SWITCHES),
		.voluntary = NUMBER(ROW_VOLUNTARY),
		.calls = NUMBER(ROW_CALLS),
		.wait = NUMBER(ROW_WAIT),
		.wait_throttled = NUMBER(ROW_WAIT_THROTTLED),
		.nr_counts = dump->nr_events,
		.nr_buckets = COPY(buckets, ROW_WAIT_HISTOGRAM),
		.nr_blame = COPY(blame, ROW_BLAME),
		.nr_quotas = COPY(quotas, ROW_QUOTAS),
		.nr_cpu_times = COPY(cpu_times, ROW_CPU_TIMES),
		.counts = dump->counts,
		.buckets = buckets,
		.blame = blame,
		.quotas = quotas,
		.cpu_times = cpu_times,
		.call_wall = NUMBER(ROW_CALL_WALL),
		.call_run = NUMBER(ROW_CALL_RUN),
		.call_wait = NUMBER(ROW_CALL_WAIT),
		.call_throttled = NUMBER(ROW_CALL_THROTTLED),
		.call_longest = NUMBER(ROW_CALL_LONGEST),
		.nr_call_buckets = COPY(call_buckets, ROW_CALL_HISTOGRAM),
		.call_buckets = call_buckets,
		.wait_longest = NUMBER(ROW_WAIT_LONGEST),
		.nr_items = COPY(items, ROW_ITEMS),
		.nr_peers = COPY(peers, ROW_PEERS),
		.items = items,
		.peers = peers,
	};
	for (unsigned int i = 0; i < dump->nr_events; i++)
		dump->counts[i] = count_of(&dump->events[i], &row, attrs[CGPERF_A_ROW_COUNTS]);
	dump->visit(&dump->owner, &row, dump->context);
	return 0;
}

int cgperf_decode_record(const struct nlmsghdr *reply, void *context)
{
	const struct nlattr *attrs[CGPERF_A_MAX + 1];
	struct dump *dump = context;

	cgperf_netlink_index_reply(reply, attrs, CGPERF_A_MAX);
	if (attrs[CGPERF_A_ROW])
		return decode_row(attrs[CGPERF_A_ROW], dump);
	if (attrs[CGPERF_A_OWNER])
		return decode_owner(attrs[CGPERF_A_OWNER], dump);
	if (attrs[CGPERF_A_SUMMARY])
		decode_summary(attrs[CGPERF_A_SUMMARY], &dump->summary);
	return 0;
}

static void decode_slices(const struct nlattr *attr, struct stall_dump *dump)
{
	struct cgperf_slice *slice = dump->slices + dump->nr_slices;

	dump->nr_slices += copy_array(slice, CGPERF_MAX_SLICES - dump->nr_slices, sizeof(*slice),
				      attr);
	for (; slice < dump->slices + dump->nr_slices; slice++)
		slice->comm[sizeof(slice->comm) - 1] = '\0';
}

static void decode_stall(const struct nlattr *nest, struct stall_dump *dump)
{
	const struct nlattr *attrs[CGPERF_A_STALL_MAX + 1];
	struct cgperf_stretch stretches[CGPERF_MAX_STRETCHES];
	struct cgperf_culprit culprits[CGPERF_MAX_CULPRITS];
	struct cgperf_call_sleep sleeps[CGPERF_MAX_SLEEPS];
	struct cgperf_stall stall;

	index_nest(nest, attrs, CGPERF_A_STALL_MAX);
	stall = (struct cgperf_stall){
		.end = NUMBER(STALL_END),
		.length = NUMBER(STALL_LENGTH),
		.cgroup = NUMBER(STALL_CGROUP),
		.cpu = NUMBER(STALL_CPU),
		.pid = NUMBER(STALL_PID),
		.tid = NUMBER(STALL_TID),
		.comm = STRING(STALL_COMM) ?: "",
		.region = STRING(STALL_REGION),
		.run = NUMBER(STALL_RUN),
		.wait = NUMBER(STALL_WAIT),
		.throttled = NUMBER(STALL_THROTTLED),
		.others = NUMBER(STALL_OTHERS),
		.idle = NUMBER(STALL_IDLE),
		.unexplained = NUMBER(STALL_UNEXPLAINED),
		.nr_stretches = COPY(stretches, STALL_STRETCHES),
		.nr_culprits = COPY(culprits, STALL_CULPRITS),
		.nr_slices = dump->nr_slices,
		.stretches = stretches,
		.culprits = culprits,
		.slices = dump->slices,
		.ongoing = attrs[CGPERF_A_STALL_ONGOING],
		.nr_sleeps = COPY(sleeps, STALL_SLEEPS),
		.sleeps = sleeps,
	};
	for (unsigned int i = 0; i < stall.nr_culprits; i++)
		culprits[i].comm[sizeof(culprits[i].comm) - 1] = '\0';
	dump->visit(&stall, dump->context);
	dump->nr_slices = 0;
}

int cgperf_decode_stall_record(const struct nlmsghdr *reply, void *context)
{
	const struct nlattr *attrs[CGPERF_A_MAX + 1];
	struct stall_dump *dump = context;

	cgperf_netlink_index_reply(reply, attrs, CGPERF_A_MAX);
	if (attrs[CGPERF_A_DROPPED])
		dump->dropped = (struct cgperf_dropped){ NUMBER(DROPPED), NUMBER(DROPPED_TIME) };
	if (attrs[CGPERF_A_SLICES] && dump->slices)
		decode_slices(attrs[CGPERF_A_SLICES], dump);
	if (attrs[CGPERF_A_STALL])
		decode_stall(attrs[CGPERF_A_STALL], dump);
	return 0;
}
