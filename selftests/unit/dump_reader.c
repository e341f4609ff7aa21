// SPDX-License-Identifier: GPL-2.0
/* Made-up dumps, encoded as the module does, through the decoder, the mirror and the ledger. */
#include <linux/genetlink.h>

#include "client.h"
#include "count/mirror.h"
#include "kselftest_harness.h"
#include "target/target.h"

#define TOP 1

struct reader {
	struct cgroup top;
	struct target target;
	struct count_options options;
	struct cgperf_events *events;
	struct counters counters;
	struct cgperf_count counts[1];
	struct dump dump;
	struct ledger ledger;
	struct mirror mirror;
	const struct reading *reading;
	uint64_t buffer[128];
};

FIXTURE(reader) {
	struct reader reader;
};

struct row {
	uint32_t cpu, word;
	uint64_t count, time, running, wait;
	const char *region;
	bool folded;
	struct cgperf_neighbor neighbor;
};

FIXTURE_SETUP(reader)
{
	struct reader *r = &self->reader;

	r->top = (struct cgroup){ .id = TOP, .path = "/top" };
	r->target = (struct target){
		.kind = TARGET_CGROUPS, .cgroups = &r->top, .nr_cgroups = 1,
	};
	r->events = cgperf_events_new();
	setenv("SYSFS_PATH", "/nonexistent", 1);
	ASSERT_EQ(cgperf_events_add(r->events, "cycles"), 0);
	ASSERT_EQ(cgperf_lend_plan(&r->counters, NULL, r->events), 0);
	r->options = (struct count_options){
		.target = &r->target, .events = r->events, .per_cpu = true, .tree = true,
	};
	r->dump = (struct dump){
		.events = r->counters.events, .nr_events = 1, .counts = r->counts,
		.visit = mirror_visit, .context = &r->mirror,
	};
	ledger_init(&r->ledger, &r->options);
	r->ledger.keeping = true;
	r->ledger.reading.has_waits = true;
	mirror_init(&r->mirror, &r->ledger);
	mirror_anchor(&r->mirror, TOP, "/top", ledger_open_named(&r->ledger, 0));
}

FIXTURE_TEARDOWN(reader)
{
	struct reader *r = &self->reader;

	mirror_free(&r->mirror);
	ledger_free(&r->ledger);
	cgperf_lend_free(&r->counters);
	cgperf_events_free(r->events);
}

static struct nlattr *begin_record(struct reader *r, int type)
{
	mnl_nlmsg_put_extra_header(mnl_nlmsg_put_header(r->buffer), GENL_HDRLEN);
	return mnl_attr_nest_start((void *)r->buffer, type);
}

static void end_record(struct reader *r, struct nlattr *nest)
{
	mnl_attr_put_u32((void *)r->buffer, 999, 0);		/* from a newer module */
	mnl_attr_nest_end((void *)r->buffer, nest);
	if (cgperf_decode_record((void *)r->buffer, &r->dump))
		abort();
}

static void owner(struct reader *r, uint64_t id, uint64_t parent, const char *name, bool removed)
{
	struct nlattr *nest = begin_record(r, CGPERF_A_OWNER);
	struct nlmsghdr *message = (void *)r->buffer;

	mnl_attr_put_u64(message, CGPERF_A_OWNER_ID, id);
	mnl_attr_put_u64(message, CGPERF_A_OWNER_PARENT, parent);
	mnl_attr_put_strz(message, CGPERF_A_OWNER_NAME, name);
	if (removed)
		mnl_attr_put(message, CGPERF_A_OWNER_REMOVED, 0, "");
	end_record(r, nest);
}

static void put_row(struct reader *r, const struct row *row)
{
	const uint64_t counts[] = { row->count, row->running }, histogram[] = { 0, row->wait };
	struct nlattr *nest = begin_record(r, CGPERF_A_ROW);
	struct nlmsghdr *message = (void *)r->buffer;

	mnl_attr_put_u32(message, CGPERF_A_ROW_CPU, row->cpu);
	mnl_attr_put_u32(message, CGPERF_A_ROW_WORD, row->word);
	if (row->region)
		mnl_attr_put_strz(message, CGPERF_A_ROW_REGION, row->region);
	if (row->folded)
		mnl_attr_put(message, CGPERF_A_ROW_FOLDED, 0, "");
	mnl_attr_put_u64(message, CGPERF_A_ROW_TIME, row->time);
	mnl_attr_put_u64(message, CGPERF_A_ROW_WAIT, row->wait);
	mnl_attr_put(message, CGPERF_A_ROW_COUNTS, sizeof(counts), counts);
	mnl_attr_put(message, CGPERF_A_ROW_WAIT_HISTOGRAM, sizeof(histogram), histogram);
	mnl_attr_put(message, CGPERF_A_ROW_NEIGHBORS, sizeof(row->neighbor), &row->neighbor);
	end_record(r, nest);
}

#define ROW(...) put_row(r, &(struct row){ __VA_ARGS__ })
#define COUNTED(on, value, enabled, ran) \
	ROW(.cpu = on, .count = value, .time = enabled, .running = ran)
#define OWNER(index) r->reading->owners[index]
#define TOTAL(index, span) OWNER(index)->total[SPAN_##span].sum
#define OWN(index, span) OWNER(index)->own[SPAN_##span].sum

static void begin_dump(struct reader *r)
{
	ledger_next_interval(&r->ledger);
	mirror_begin(&r->mirror);
	owner(r, TOP, 77, "top", false);
}

static void end_dump(struct reader *r)
{
	mirror_end(&r->mirror);
	ledger_settle(&r->ledger);
	r->ledger.reading.elapsed[SPAN_RUN]++;
	r->reading = ledger_reading(&r->ledger);
}

static uint64_t dump_one(struct reader *r, uint64_t count, uint64_t enabled, uint64_t running)
{
	begin_dump(r);
	COUNTED(0, count, enabled, running);
	end_dump(r);
	return TOTAL(0, RUN)->count[0].value;
}

TEST_F(reader, an_event_that_never_ran_is_not_counted_and_its_time_is_carried)
{
	struct reader *r = &self->reader;

	dump_one(r, 0, 10, 0);
	EXPECT_EQ(count_state(r->reading, TOTAL(0, RUN), 0), COUNT_NOT_COUNTED);
	EXPECT_EQ(dump_one(r, 100, 20, 10), 200);
	EXPECT_EQ(TOTAL(0, RUN)->count[0].enabled, 20);
	EXPECT_EQ(count_state(r->reading, TOTAL(0, RUN), 0), COUNT_COUNTED);
}

TEST_F(reader, each_cpu_is_scaled_before_adding)
{
	struct reader *r = &self->reader;

	begin_dump(r);
	COUNTED(0, 100, 10, 5);
	COUNTED(1, 300, 10, 10);
	end_dump(r);
	EXPECT_EQ(TOTAL(0, RUN)->count[0].value, 500);
}

TEST_F(reader, a_scaled_total_never_falls)
{
	struct reader *r = &self->reader;

	EXPECT_EQ(dump_one(r, 100, 10, 1), 1000);
	EXPECT_EQ(dump_one(r, 110, 20, 11), 1010);
}

TEST_F(reader, scaling_does_not_overflow)
{
	struct reader *r = &self->reader;

	EXPECT_EQ(dump_one(r, 3000000000000001, 2000000000000000, 1000000000000000),
		  6000000000000002);
}

TEST_F(reader, totals_wrap_on_512_cpus)
{
	struct reader *r = &self->reader;

	for (uint64_t round = 0; round < 3; round++) {
		r->ledger.keeping = round;
		begin_dump(r);
		for (int cpu = 511; cpu >= 0; cpu--)
			COUNTED(cpu, -5ULL + round * cpu, -15ULL + round * 10, -1ULL + round * 5);
		end_dump(r);
	}
	EXPECT_EQ(r->reading->cpus->nr, 512);
	EXPECT_EQ(TOTAL(0, RUN)->time, 512 * 20);
	EXPECT_EQ(TOTAL(0, INTERVAL)->count[0].value, 511 * 512);
	for (int cpu = 0; cpu < 512; cpu++)
		EXPECT_EQ(share_on_cpu(&OWNER(0)->total[SPAN_RUN], cpu)->count[0].value, 4 * cpu);
}

TEST_F(reader, a_request_names_512_cpus)
{
	struct cgperf_cpus *cpus = cgperf_cpus_parse("1,32-511");
	struct counters counters = {};

	ASSERT_EQ(cgperf_lend_plan(&counters, cpus, NULL), 0);
	ASSERT_EQ(counters.mask_words, 16);
	EXPECT_EQ(counters.cpu_mask[0], 2);
	EXPECT_EQ(counters.cpu_mask[15], 0xffffffff);
	cgperf_lend_free(&counters);
	cgperf_cpus_free(cpus);
}

static void dump_family(struct reader *r, uint64_t time, bool removed)
{
	begin_dump(r);
	ROW(.time = 1);
	owner(r, 2, TOP, "a", removed);
	owner(r, 3, 2, "b", removed);
	ROW(.time = time);
	end_dump(r);
}

static void dump_folded(struct reader *r, uint64_t time)
{
	begin_dump(r);
	ROW(.time = 1);
	ROW(.time = time, .folded = true);
	end_dump(r);
}

TEST_F(reader, a_fold_adds_only_what_no_dump_has_shown)
{
	struct reader *r = &self->reader;

	dump_family(r, 100, false);
	dump_family(r, 130, true);
	dump_folded(r, 132);
	ASSERT_EQ(r->reading->nr_owners, 3);
	EXPECT_STREQ(OWNER(2)->name, "/top/a/b");
	EXPECT_TRUE(OWNER(2)->removed);
	EXPECT_EQ(TOTAL(2, RUN)->time, 130);
	EXPECT_EQ(OWN(1, RUN)->time, 0);
	EXPECT_EQ(OWN(0, RUN)->time, 3);
	EXPECT_EQ(TOTAL(0, RUN)->time, 133);
}

TEST_F(reader, live_only_gives_a_removed_cgroups_rest_to_its_parent)
{
	struct reader *r = &self->reader;

	r->options.forget_removed = true;
	r->options.live_only = true;
	dump_family(r, 100, false);
	dump_family(r, 130, true);
	EXPECT_EQ(OWN(0, RUN)->time, 31);
	dump_folded(r, 130);
	EXPECT_EQ(r->reading->nr_owners, 1);
	EXPECT_EQ(OWN(0, RUN)->time, 31);
	EXPECT_EQ(r->mirror.table.nr_nodes, 1);
}

TEST_F(reader, the_gate_and_regions_choose_rows)
{
	struct reader *r = &self->reader;

	r->target.gate = GATE_ONLY;
	begin_dump(r);
	ROW(.time = 1);
	ROW(.time = 20, .word = CGPERF_WORD_DISABLED);
	ROW(.time = 300, .word = CGPERF_WORD_ENABLED, .region = "a/b");
	ROW(.time = 4000, .word = CGPERF_WORD_ENABLED, .region = "a");
	end_dump(r);
	EXPECT_EQ(TOTAL(0, RUN)->time, 4300);
	EXPECT_EQ(TOTAL(0, RUN)->left_out, 21);
	ASSERT_EQ(r->reading->nr_owners, 3);
	EXPECT_EQ(TOTAL(1, RUN)->time, 4300);
	EXPECT_STREQ(OWNER(2)->name, "a/b");
	EXPECT_EQ(TOTAL(2, RUN)->time, 300);
}

TEST_F(reader, a_neighbour_that_lost_its_slot_starts_again)
{
	struct reader *r = &self->reader;
	static const uint64_t slot[] = { 50, 70, 5 };
	const struct waits *waits;

	for (int i = 0; i < 3; i++) {
		begin_dump(r);
		ROW(.time = 1, .wait = 100 * (i + 1), .neighbor = { 2, slot[i] });
		owner(r, 2, TOP, "hog", false);
		end_dump(r);
	}
	waits = OWNER(0)->waits[SPAN_RUN];
	ASSERT_EQ(waits->nr_neighbors, 1);
	EXPECT_STREQ(waits->neighbor[0].name, "/top/hog");
	EXPECT_EQ(waits->neighbor[0].wait, 75);
	EXPECT_EQ(waits->bucket[1], 300);
	EXPECT_EQ(waits_percentile(waits, 99), 4);
}

TEST_HARNESS_MAIN
