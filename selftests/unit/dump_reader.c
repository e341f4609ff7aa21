// SPDX-License-Identifier: GPL-2.0
/* Made-up dumps, encoded as the module does, through the decoder and into a reading. */
#include <linux/genetlink.h>

#include "client.h"
#include "count/dump.h"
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
	struct totals totals;
	struct dump_reader dumps;
	const struct reading *reading;
	uint64_t buffer[512];
};

FIXTURE(reader) {
	struct reader reader;
};

struct row {
	uint32_t cpu, word;
	uint64_t count, time, running, wait;
	const char *region;
	bool folded;
	uint64_t throttled;
	struct cgperf_blame blame, quota;
	struct cgperf_cpu_time on[2];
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
		.target = &r->target, .events = r->events, .per_cpu = CPUS_APART, .tree = true,
	};
	r->dump = (struct dump){
		.events = r->counters.events, .nr_events = 1, .counts = r->counts,
		.visit = dump_visit, .context = &r->dumps,
	};
	totals_init(&r->totals, &r->options);
	r->totals.enabled = true;
	r->totals.reading.counted[FIGURE_WAIT] = true;
	dump_init(&r->dumps, &r->totals);
	totals_add_target(&r->totals);
	dump_pin(&r->dumps, TOP, "/top");
}

FIXTURE_TEARDOWN(reader)
{
	struct reader *r = &self->reader;

	dump_free(&r->dumps);
	totals_free(&r->totals);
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

	if (row->cpu != (uint32_t)NO_CPU)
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
	mnl_attr_put_u64(message, CGPERF_A_ROW_WAIT_THROTTLED, row->throttled);
	mnl_attr_put(message, CGPERF_A_ROW_BLAME, sizeof(row->blame), &row->blame);
	mnl_attr_put(message, CGPERF_A_ROW_QUOTAS, sizeof(row->quota), &row->quota);
	if (row->on[0].time)
		mnl_attr_put(message, CGPERF_A_ROW_CPU_TIMES, sizeof(row->on), row->on);
	end_record(r, nest);
}

#define ROW(...) put_row(r, &(struct row){ __VA_ARGS__ })
#define COUNTED(on, value, enabled, ran) \
	ROW(.cpu = on, .count = value, .time = enabled, .running = ran)
#define OWNER(index) r->reading->owners[index]
#define TOTAL(index, span) OWNER(index)->total[SPAN_##span].sum
#define OWN(index, span) OWNER(index)->own[SPAN_##span].sum

static const struct counts *share_on_cpu(const struct share *share, int cpu)
{
	for (unsigned int i = 0; i < share->nr_cpus; i++)
		if (share->cpus[i].cpu == cpu)
			return share->cpus[i].counts;
	return NULL;
}

static void begin_dump(struct reader *r)
{
	totals_next_interval(&r->totals);
	dump_begin(&r->dumps);
	owner(r, TOP, 77, "top", false);
}

static void end_dump(struct reader *r)
{
	dump_end(&r->dumps);
	totals_scale(&r->totals);
	r->totals.reading.elapsed[SPAN_RUN]++;
	r->reading = totals_reading(&r->totals);
}

static uint64_t dump_one(struct reader *r, uint64_t count, uint64_t enabled, uint64_t running)
{
	begin_dump(r);
	COUNTED(0, count, enabled, running);
	end_dump(r);
	return TOTAL(0, RUN)->event[0].value;
}

TEST_F(reader, an_event_that_never_ran_is_not_counted_and_its_time_is_carried)
{
	struct reader *r = &self->reader;

	dump_one(r, 0, 10, 0);
	EXPECT_EQ(count_state(r->reading, TOTAL(0, RUN), 0), COUNT_NOT_COUNTED);
	EXPECT_EQ(dump_one(r, 100, 20, 10), 200);
	EXPECT_EQ(TOTAL(0, RUN)->event[0].enabled, 20);
	EXPECT_EQ(count_state(r->reading, TOTAL(0, RUN), 0), COUNT_COUNTED);
}

TEST_F(reader, each_cpu_is_scaled_before_adding)
{
	struct reader *r = &self->reader;

	begin_dump(r);
	COUNTED(0, 100, 10, 5);
	COUNTED(1, 300, 10, 10);
	end_dump(r);
	EXPECT_EQ(TOTAL(0, RUN)->event[0].value, 500);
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
		r->totals.enabled = round;
		begin_dump(r);
		for (int cpu = 511; cpu >= 0; cpu--)
			COUNTED(cpu, -5ULL + round * cpu, -15ULL + round * 10, -1ULL + round * 5);
		end_dump(r);
	}
	EXPECT_EQ(r->reading->cpus.nr, 512);
	EXPECT_EQ(TOTAL(0, RUN)->figure[FIGURE_TIME], 512 * 20);
	EXPECT_EQ(TOTAL(0, INTERVAL)->event[0].value, 511 * 512);
	for (int cpu = 0; cpu < 512; cpu++)
		EXPECT_EQ(share_on_cpu(&OWNER(0)->total[SPAN_RUN], cpu)->event[0].value, 4 * cpu);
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
	EXPECT_EQ(TOTAL(2, RUN)->figure[FIGURE_TIME], 130);
	EXPECT_EQ(OWN(1, RUN)->figure[FIGURE_TIME], 0);
	EXPECT_EQ(OWN(0, RUN)->figure[FIGURE_TIME], 3);
	EXPECT_EQ(TOTAL(0, RUN)->figure[FIGURE_TIME], 133);
}

TEST_F(reader, an_exporter_gives_a_removed_cgroups_rest_to_its_parent)
{
	struct reader *r = &self->reader;

	r->options.forget_removed = true;
	r->options.for_export = true;
	dump_family(r, 100, false);
	dump_family(r, 130, true);
	EXPECT_EQ(OWN(0, RUN)->figure[FIGURE_TIME], 31);
	dump_folded(r, 130);
	EXPECT_EQ(r->reading->nr_owners, 1);
	EXPECT_EQ(OWN(0, RUN)->figure[FIGURE_TIME], 31);
	EXPECT_EQ(r->dumps.nr_nodes, 1);
}

/* The directory @id has the path /top/app, or with 0 none has. */
static void dump_app(struct reader *r, uint64_t id, uint64_t time, uint64_t folded)
{
	begin_dump(r);
	ROW(.time = folded, .folded = true);
	if (id) {
		owner(r, id, TOP, "app", false);
		ROW(.time = time);
	}
	end_dump(r);
}

TEST_F(reader, a_cgroup_that_is_made_again_is_one_owner)
{
	struct reader *r = &self->reader;

	dump_app(r, 2, 100, 0);
	dump_app(r, 3, 20, 100);
	dump_app(r, 0, 0, 120);
	EXPECT_TRUE(OWNER(1)->removed);
	dump_app(r, 4, 3, 120);
	ASSERT_EQ(r->reading->nr_owners, 2);
	EXPECT_FALSE(OWNER(1)->removed);
	EXPECT_EQ(TOTAL(1, RUN)->figure[FIGURE_TIME], 123);
	EXPECT_EQ(TOTAL(0, RUN)->figure[FIGURE_TIME], 123);
}

TEST_F(reader, its_exported_counter_goes_on_even_after_some_scrapes_without_it)
{
	struct reader *r = &self->reader;

	r->options.forget_removed = true;
	r->options.for_export = true;
	dump_app(r, 2, 100, 0);
	dump_app(r, 3, 200, 105);
	EXPECT_EQ(OWN(1, RUN)->figure[FIGURE_TIME], 300);
	for (int i = 0; i < 3; i++)
		dump_app(r, 0, 0, 305);
	EXPECT_EQ(r->reading->nr_owners, 1);
	dump_app(r, 4, 1000, 305);
	EXPECT_EQ(OWN(1, RUN)->figure[FIGURE_TIME], 1300);
	EXPECT_EQ(OWN(0, RUN)->figure[FIGURE_TIME], 5);
}

TEST_F(reader, an_exporter_keeps_a_bounded_number_of_removed_cgroups)
{
	struct reader *r = &self->reader;
	char name[16];

	r->options.forget_removed = true;
	r->options.for_export = true;
	for (int first = 0; first < 1500; first += 5) {
		begin_dump(r);
		for (int i = first; i < first + 5; i++) {
			sprintf(name, "job%d", i);
			owner(r, 2 + 2 * i, TOP, name, false);
			owner(r, 3 + 2 * i, 2 + 2 * i, "child", false);
		}
		end_dump(r);
	}
	EXPECT_LT(r->totals.nr_owners, 1100);
	EXPECT_LT(r->totals.cgroups.nr_nodes, 1100);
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
	EXPECT_EQ(TOTAL(0, RUN)->figure[FIGURE_TIME], 4300);
	EXPECT_EQ(TOTAL(0, RUN)->figure[FIGURE_LEFT_OUT], 21);
	ASSERT_EQ(r->reading->nr_owners, 3);
	EXPECT_EQ(TOTAL(1, RUN)->figure[FIGURE_TIME], 4300);
	EXPECT_STREQ(OWNER(2)->name, "a/b");
	EXPECT_EQ(TOTAL(2, RUN)->figure[FIGURE_TIME], 300);
}

TEST_F(reader, blame_is_added_up_and_waits_are_totals)
{
	struct reader *r = &self->reader;
	static const uint64_t share[] = { 50, 20, 5 };
	const struct waits *waits;

	for (int i = 0; i < 3; i++) {
		begin_dump(r);
		ROW(.time = 1, .wait = 100 * (i + 1), .blame = { 2, TOP, share[i] });
		owner(r, 2, TOP, "hog", false);
		end_dump(r);
	}
	waits = OWNER(0)->total[SPAN_RUN].waits;
	ASSERT_EQ(waits->blame[RELATION_NEIGHBOR].nr, 1);
	EXPECT_STREQ(waits->blame[RELATION_NEIGHBOR].culprits[0].cgroup->path, "/top/hog");
	EXPECT_EQ(waits->blame[RELATION_NEIGHBOR].culprits[0].time, 75);
	EXPECT_EQ(waits->bucket[1], 300);
	EXPECT_EQ(waits_percentile(waits, 99), 4);
}

TEST_F(reader, a_row_over_all_cpus_gives_each_its_time)
{
	struct reader *r = &self->reader;

	begin_dump(r);
	ROW(.cpu = NO_CPU, .time = 100, .on = { { 0, 0, 10 }, { 5, 0, 20 } });
	ROW(.cpu = NO_CPU, .on = { { 40, 0, 30 }, { 511, 0, 40 } });
	end_dump(r);
	EXPECT_EQ(TOTAL(0, RUN)->figure[FIGURE_TIME], 100);
	EXPECT_EQ(r->reading->cpus.nr, 4);
	EXPECT_EQ(share_on_cpu(&OWNER(0)->total[SPAN_RUN], 5)->figure[FIGURE_TIME], 20);
	EXPECT_EQ(share_on_cpu(&OWNER(0)->total[SPAN_RUN], 511)->figure[FIGURE_TIME], 40);
}

TEST_F(reader, an_event_of_some_cpus_is_scaled_by_the_time_on_those)
{
	struct reader *r = &self->reader;

	r->totals.reading.events[0].cpus = &(struct cgperf_cpus){ 1, (int []){ 1 } };
	begin_dump(r);
	ROW(.cpu = NO_CPU, .count = 7, .time = 100, .running = 10,
	    .on = { { 0, 0, 80 }, { 1, 0, 20 } });
	end_dump(r);
	EXPECT_EQ(TOTAL(0, RUN)->event[0].value, 14);
}

enum { WEB = 2, SLICE, FIRST_JOB };

static uint64_t blamed(const struct share *share, enum relation relation, const char *path)
{
	const struct blame *blame = &share->waits->blame[relation];
	uint64_t sum = 0;

	for (unsigned int i = 0; i < blame->nr; i++)
		if (!path || !strcmp(blame->culprits[i].cgroup->path ?: "", path))
			sum += blame->culprits[i].time;
	return sum;
}

#define WEBS(span) (&OWNER(r->reading->nr_owners - 1)->shares[NR_SPANS * r->options.for_export + \
							      SPAN_##span])
#define BEHIND(path) blamed(WEBS(RUN), RELATION_NEIGHBOR, path)

/* Web has waited @wait in all, and now 10 behind each of @nr jobs, or @hog behind the first. */
static void dump_jobs(struct reader *r, uint64_t wait, int first, int nr, uint64_t hog)
{
	char name[16];

	begin_dump(r);
	owner(r, WEB, TOP, "web", false);
	ROW(.wait = wait);
	for (int i = first; i < first + nr; i++)
		ROW(.blame = { FIRST_JOB + i, SLICE, i == first && hog ? hog : 10 });
	owner(r, SLICE, TOP, "batch", false);
	for (int i = first; i < first + nr; i++) {
		sprintf(name, "%d", i);
		owner(r, FIRST_JOB + i, SLICE, name, false);
	}
	end_dump(r);
}

TEST_F(reader, many_small_neighbours_go_by_their_parent_and_a_hog_keeps_its_name)
{
	struct reader *r = &self->reader;

	dump_jobs(r, 80000, 0, 5001, 20000);
	EXPECT_EQ(WEBS(RUN)->waits->blame[RELATION_NEIGHBOR].nr, 2);
	EXPECT_EQ(BEHIND("/top/batch"), 50000);
	EXPECT_EQ(BEHIND("/top/batch/0"), 20000);
	EXPECT_EQ(WEBS(RUN)->sum->figure[FIGURE_UNATTRIBUTED], 10000);
}

TEST_F(reader, a_few_small_neighbours_keep_their_names)
{
	struct reader *r = &self->reader;

	dump_jobs(r, 1030, 0, 4, 1000);
	EXPECT_EQ(BEHIND("/top/batch/3"), 10);
}

TEST_F(reader, what_a_removed_neighbour_had_goes_to_its_parent)
{
	struct reader *r = &self->reader;

	for (int job = 0; job < 100; job++)
		dump_jobs(r, 10 * (job + 1), job, 1, 0);
	EXPECT_EQ(BEHIND(NULL), 1000);
	EXPECT_EQ(BEHIND("/top/batch"), 1000);
}

TEST_F(reader, a_neighbour_that_no_dump_holds_goes_by_its_parent_or_is_unknown)
{
	struct reader *r = &self->reader;

	begin_dump(r);
	owner(r, WEB, TOP, "web", false);
	ROW(.wait = 30, .blame = { 50, SLICE, 10 });
	ROW(.blame = { 51, 52, 20 });
	owner(r, SLICE, TOP, "batch", false);
	end_dump(r);
	EXPECT_EQ(BEHIND("/top/batch"), 10);
	EXPECT_EQ(BEHIND(""), 20);
}

TEST_F(reader, a_quota_is_named_and_is_no_neighbour)
{
	struct reader *r = &self->reader;

	begin_dump(r);
	owner(r, WEB, TOP, "web", false);
	ROW(.wait = 100, .throttled = 60, .quota = { TOP, 0, 60 }, .blame = { WEB, TOP, 30 });
	end_dump(r);
	EXPECT_EQ(blamed(WEBS(RUN), RELATION_QUOTA, "/top"), 60);
	EXPECT_EQ(BEHIND(NULL), 30);
	EXPECT_EQ(WEBS(RUN)->sum->figure[FIGURE_UNATTRIBUTED], 10);
}

TEST_F(reader, an_exported_series_that_ends_passes_on_only_what_no_rate_has_counted)
{
	struct reader *r = &self->reader;

	r->options.forget_removed = true;
	r->options.for_export = true;
	dump_jobs(r, 10, 0, 1, 0);
	dump_jobs(r, 1010, 0, 1, 1000);
	EXPECT_EQ(BEHIND("/top/batch/0"), 1010);
	dump_jobs(r, 1010, 0, 0, 0);
	EXPECT_EQ(BEHIND(NULL), 10);
	EXPECT_EQ(BEHIND("/top/batch"), 10);
}

/* Every job lives on, and each has a turn as the hog. */
TEST_F(reader, exported_series_are_few_and_never_fall)
{
	struct reader *r = &self->reader;
	uint64_t last[FIRST_JOB + 100] = {};
	char name[16];

	r->options.forget_removed = true;
	r->options.for_export = true;
	for (int round = 1; round <= 300; round++) {
		const struct blame *blame;

		begin_dump(r);
		owner(r, WEB, TOP, "web", false);
		ROW(.wait = 10 * round, .blame = { FIRST_JOB + round % 100, SLICE, 10 });
		owner(r, SLICE, TOP, "batch", false);
		for (int i = 0; i < 100; i++) {
			sprintf(name, "%d", i);
			owner(r, FIRST_JOB + i, SLICE, name, false);
		}
		end_dump(r);
		blame = &WEBS(RUN)->waits->blame[RELATION_NEIGHBOR];
		ASSERT_LE(blame->nr, 2 * relations[RELATION_NEIGHBOR].most + 1);
		ASSERT_EQ(BEHIND(NULL), 10 * round);
		for (unsigned int i = 0; i < blame->nr; i++) {
			ASSERT_GE(blame->culprits[i].time, last[blame->culprits[i].cgroup->id]);
			last[blame->culprits[i].cgroup->id] = blame->culprits[i].time;
		}
	}
}

TEST_F(reader, idle_series_make_room_for_a_new_hog)
{
	struct reader *r = &self->reader;
	char name[16];

	r->options.forget_removed = true;
	r->options.for_export = true;
	for (int round = 0; round < 100; round++) {
		r->totals.reading.elapsed[SPAN_RUN] += 15000000000;
		begin_dump(r);
		owner(r, WEB, TOP, "web", false);
		ROW(.blame = { FIRST_JOB + round, SLICE, 10 });
		owner(r, SLICE, TOP, "batch", false);
		for (int i = 0; i < 100; i++) {
			sprintf(name, "%d", i);
			owner(r, FIRST_JOB + i, SLICE, name, false);
		}
		end_dump(r);
	}
	EXPECT_EQ(BEHIND("/top/batch/99"), 10);
	EXPECT_EQ(BEHIND(NULL), 1000);
}

TEST_HARNESS_MAIN
