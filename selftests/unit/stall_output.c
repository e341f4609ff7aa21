// SPDX-License-Identifier: GPL-2.0
/* What cgperf stalls makes of stalls that are made up here; jansson reads its JSON back. */
#include <jansson.h>

#include "cli/alloc.h"
#include "kselftest_harness.h"
#include "stalls/print.h"
#include "stalls/summary.h"
#include "stalls/timeline.h"

#define MS 1000000ULL

#define PRINTED(call) ({					\
	static char *text_;					\
	static size_t size_;					\
	FILE *out = xopen_memstream(&text_, &size_);		\
								\
	call;							\
	xclose_memstream(out);					\
	text_;							\
})

static const struct stall call = {
	.time = 1798254015482000000, .length = 100 * MS, .cpu = 2,
	.thread = { "/web", 811, 812, "ng\"\033x" }, .region = "GET %2F", .is_call = true,
	.run = 10 * MS, .wait = 70 * MS, .throttled = 25 * MS, .unexplained = 5 * MS,
	.nr_culprits = 2, .culprits = (struct stall_culprit[]){
		{ { "/batch/a", 9, 9, "tar" }, 30 * MS }, { { NULL, 0, 0, "host" }, 10 * MS } },
	.nr_quotas = 1, .quotas = (struct stall_quota[]){ { "/pod", 25 * MS } },
};

TEST(text_has_every_part)
{
	char *text;

	setenv("TZ", "UTC", 1);
	text = PRINTED(stall_print_text(out, &call));
	EXPECT_STREQ("2026-12-26 03:00:15.482  ng\"\\x1bx[812] in web took 100.000 ms on CPU 2 for GET %2F\n"
		     "       10.000 ms   10%  running\n"
		     "       20.000 ms   20%  asleep\n"
		     "       30.000 ms   30%  behind tar[9] in batch/a\n"
		     "       25.000 ms   25%  throttled by the cpu.max of pod\n"
		     "       10.000 ms   10%  behind host in [others]\n"
		     "        5.000 ms    5%  waiting, unexplained\n", text);
	free(text);
}

TEST(json_keeps_names_and_nulls)
{
	char *text = PRINTED(stall_print_json(out, &call, 3));
	json_t *object = json_loads(text, JSON_REJECT_DUPLICATES, NULL);
	double time, sleep, unexplained;
	const char *comm, *first;
	int dropped;

	ASSERT_EQ(0, json_unpack(object, "{sFsssFsFsis[{ss}{sn}!]}", "time", &time, "comm", &comm,
				 "sleep_msec", &sleep, "unexplained_msec", &unexplained, "dropped",
				 &dropped, "behind", "cgroup", &first, "cgroup"));
	EXPECT_STREQ(call.thread.comm, comm);
	EXPECT_STREQ("/batch/a", first);
	EXPECT_TRUE(time == 1798254015.482 && sleep == 20 && unexplained == 5 && dropped == 3);
	json_decref(object);
	free(text);
}

TEST(a_sleep_says_what_it_was_spent_on)
{
	struct sleep_part sleeps[] = { { SLEEP_LOCK, "/db", 12 * MS },
				       { SLEEP_DISK, NULL, 5 * MS } };
	struct stall stall = call;
	const char *kind, *cgroup;
	json_t *object;
	double msec;
	char *text;

	stall.sleeps = sleeps;
	stall.nr_sleeps = ARRAY_SIZE(sleeps);
	text = PRINTED(stall_print_text(out, &stall));
	EXPECT_NE(NULL, strstr(text, "       12.000 ms   12%  waiting for a lock of db\n"
				     "        5.000 ms    5%  blocked on a disk\n"
				     "        3.000 ms    3%  asleep\n"));
	free(text);
	text = PRINTED(stall_print_json(out, &stall, 0));
	object = json_loads(text, JSON_REJECT_DUPLICATES, NULL);
	ASSERT_EQ(0, json_unpack(object, "{s[{sssssF}{sn}!]}", "sleeps", "kind", &kind, "cgroup",
				 &cgroup, "msec", &msec, "cgroup"));
	EXPECT_TRUE(!strcmp(kind, "lock") && !strcmp(cgroup, "/db") && msec == 12);
	json_decref(object);
	free(text);
}

static void add_wait(struct summary *summary, const char *cgroup, const char *comm, uint64_t time)
{
	struct stall_culprit culprit = { .thread.cgroup = cgroup, .time = time };

	strcpy(culprit.thread.comm, comm);
	summary_add(summary, &(struct stall){
		.length = time, .wait = time, .nr_culprits = 1, .culprits = &culprit });
}

TEST(many_short_lived_cgroups_rank_as_their_parent)
{
	struct summary summary;
	char *text;

	summary_init(&summary, false, MS);
	add_wait(&summary, "/db", "postgres", 5000 * MS);
	for (int i = 0; i < 20000; i++) {
		char path[64];

		sprintf(path, "/batch/job%d/work", i);
		add_wait(&summary, path, "cc", MS);
		ASSERT_LE(summary.culprits.count, SUMMARY_MAX_CULPRITS);
	}
	text = PRINTED(summary_print(&summary, out));
	TH_LOG("%s", text);
	EXPECT_NE(NULL, strstr(text, "20001 waits over 1 ms took 25000.000 ms in all"));
	ASSERT_NE(NULL, strstr(text, " batch/*\n"));
	EXPECT_LT(strstr(text, " batch/*\n"), strstr(text, " db\n"));
	EXPECT_GE(atof(strchr(strstr(text, "cgroup\n"), '\n')), 19990);
	summary_free(&summary);
	free(text);
}

/* Slice n lasts from n to n + 1 ms, as each stall sees it: give or take 2 microseconds. */
static void add_slices(struct timeline *timeline, uint32_t base, int first, int last, uint64_t now)
{
	const uint64_t skew = random() % 4000;
	struct stall stall = { .end = last * MS, .length = (last - first) * MS };

	for (int n = last; n >= first; n--)
		*array_push(stall.slices, stall.nr_slices) = (struct stall_slice){
			n * MS + skew, (n == last ? now : (n + 1) * MS) + skew, 3, base + n,
			{ "/a", n, n, "task" } };
	timeline_add(timeline, &stall, 0);
	free(stall.slices);
}

TEST(a_timeline_has_each_slice_once_and_none_overlap)
{
	enum { NR = 20000 };
	static json_int_t starts[NR + 1], ends[NR + 1];
	char path[] = "/tmp/timelineXXXXXX";
	struct timeline *timeline;
	json_t *trace, *event;
	size_t i;

	close(mkstemp(path));
	timeline = timeline_open(path);
	/* The numbers wrap around, the last slice is still running, and later stalls fill gaps. */
	for (int last = 100; last <= NR; last += 100) {
		add_slices(timeline, -5000, last - 60, last - 50, (last - 50) * MS + MS / 2);
		add_slices(timeline, -5000, last - 10, last, last * MS + MS / 4);
		add_slices(timeline, -5000, last - 100 ?: 1, last, last * MS + MS / 2);
		add_slices(timeline, -5000, last - 1, last, (last + 1) * MS);
	}
	ASSERT_TRUE(timeline_close(timeline));
	trace = json_load_file(path, JSON_REJECT_DUPLICATES, NULL);
	unlink(path);
	json_array_foreach(json_object_get(trace, "traceEvents"), i, event) {
		json_int_t start, length;
		int n;

		if (json_unpack(event, "{sIsIs{si}}", "ts", &start, "dur", &length, "args", "tid", &n))
			continue;
		ASSERT_EQ(0, ends[n]);
		starts[n] = start;
		ends[n] = start + length;
	}
	for (int n = 1; n <= NR; n++) {
		ASSERT_LE(ends[n - 1], starts[n]);
		ASSERT_LE(llabs(starts[n] - n * 1000), 4);
		if (n % 100 != 50)
			ASSERT_LE(llabs(ends[n] - (n + 1) * 1000), 4);
	}
	json_decref(trace);
}

TEST_HARNESS_MAIN
