// SPDX-License-Identifier: GPL-2.0
/* The printers, on a made-up reading from a made-up machine with 512 CPUs and a PMU. */
#include "cli/alloc.h"
#include "cli/text.h"
#include "kselftest_harness.h"
#include "output/records.h"
#include "output/table.h"
#include "target/target.h"

#define EVENTS "task-clock,cycles,instructions,branches,branch-misses,instructions:u"
#define NR_EVENTS 6

FIXTURE(made_up) {
	struct cgperf_events *list;
	struct cgperf_event events[NR_EVENTS];
	const char *unsupported[NR_EVENTS];
	struct cgperf_cpus *cpus;
	struct counts *counts;
	struct cpu_counts busy;
	struct owner owner;
	const struct owner *owners[1];
	struct reading reading;
	struct target target;
	struct print_options view;
	char *text;
};

FIXTURE_SETUP(made_up)
{
	static const uint64_t values[] = { 1e9, 3e9, 4.5e9, 8e8, 2e7, 1e9 };

	memset(self, 0, sizeof(*self));
	setenv("SYSFS_PATH", "/nonexistent", 1);
	setenv("COLUMNS", "80", 1);

	self->cpus = cgperf_cpus_parse("0-511");
	self->list = cgperf_events_new();
	ASSERT_EQ(cgperf_events_add(self->list, EVENTS), 0);
	self->counts = counts_new(NR_EVENTS);
	for (int i = 0; i < NR_EVENTS; i++) {
		self->events[i] = *cgperf_events_get(self->list, i);
		self->counts->event[i] = (struct count){ values[i], 1e9, i == 1 ? 5e8 : 1e9 };
	}
	self->busy = (struct cpu_counts){ 509, self->counts };
	self->owner = (struct owner){ .kind = OWNER_CGROUP, .name = "/foo", .named = -1 };
	self->owner.total[SPAN_RUN] = (struct share){
		.sum = self->counts, .nr_cpus = 1, .cpus = &self->busy
	};
	self->owner.own[SPAN_RUN] = self->owner.total[SPAN_RUN];
	self->owners[0] = &self->owner;
	self->reading = (struct reading){
		.elapsed[SPAN_RUN] = 2e9, .source = "module", .nr_events = NR_EVENTS,
		.events = self->events, .unsupported = self->unsupported, .cpus = *self->cpus,
		.nr_owners = 1, .owners = self->owners,
	};
	self->view.target = &self->target;
}

FIXTURE_TEARDOWN(made_up)
{
	cgperf_events_free(self->list);
	cgperf_cpus_free(self->cpus);
	free(self->counts);
	free(self->text);
}

/* CSV with @separator, or else the table. */
static void print(FIXTURE_DATA(made_up) * self, const char *separator)
{
	struct table table = {};
	struct places places = {};
	struct results results = { .view = &self->view, .places = &places, .span = SPAN_RUN };
	size_t size;
	FILE *out = open_memstream(&self->text, &size);

	results_add(&results, &self->reading);
	results_finish(&results);
	columns_init(&table.columns, out);
	if (separator)
		records_print(out, &results, separator);
	else
		table_print(&table, &results);
	results_clear(&results);
	places_free(&places);
	fclose(out);
}

TEST_F(made_up, metrics_are_perfs)
{
	print(self, ",");
	EXPECT_STREQ(self->text,
		     "1000.00,msec,task-clock,foo,1000000000,100.00,0.500,CPUs utilized\n"
		     "3000000000,,cycles,foo,500000000,50.00,3.000,GHz\n"
		     "4500000000,,instructions,foo,1000000000,100.00,1.50,insn per cycle\n"
		     "800000000,,branches,foo,1000000000,100.00,800.000,M/sec\n"
		     "20000000,,branch-misses,foo,1000000000,100.00,2.50,of all branches\n"
		     "1000000000,,instructions:u,foo,1000000000,100.00,,\n");
}

TEST_F(made_up, nothing_is_derived_from_what_was_not_counted)
{
	self->counts->event[1].running = 0;
	print(self, ",");
	EXPECT_NE(strstr(self->text, "<not counted>,,cycles,foo,0,0.00,,\n"), NULL);
	EXPECT_EQ(strstr(self->text, "insn per cycle"), NULL);
}

TEST_F(made_up, what_the_gate_left_out_is_a_record)
{
	self->counts->figure[FIGURE_TIME] = 1e9;
	self->counts->figure[FIGURE_LEFT_OUT] = 3e9;
	print(self, ",");
	EXPECT_NE(strstr(self->text, "3000.000,msec,left-out,foo,1000000000,100.00,75.00,"), NULL);
}

TEST_F(made_up, the_table_says_what_was_scaled)
{
	print(self, NULL);
	EXPECT_NE(strstr(self->text, "3,000,000,000"), NULL);
	EXPECT_NE(strstr(self->text, "(counted 50%)"), NULL);
}

TEST_F(made_up, every_part_of_a_wait_is_shown)
{
	const struct cgroup_node batch = { .id = 2, .path = "/batch" };
	const struct cgroup_node pod = { .id = 3, .path = "/pod" };
	struct waits waits = {};

	blame_add(&waits.blame[RELATION_NEIGHBOR], &batch, 3e6, 0);
	blame_add(&waits.blame[RELATION_QUOTA], &pod, 6e6, 0);
	self->counts->figure[FIGURE_WAIT] = 10e6;
	self->counts->figure[FIGURE_THROTTLED] = 6e6;
	self->counts->figure[FIGURE_UNATTRIBUTED] = 1e6;
	self->owner.total[SPAN_RUN].waits = &waits;
	self->view.neighbors = true;
	self->reading.counted[FIGURE_WAIT] = true;
	print(self, NULL);
	EXPECT_NE(strstr(self->text, " 60% cpu.max of pod\n"), NULL);
	EXPECT_NE(strstr(self->text, " 30% batch\n"), NULL);
	EXPECT_NE(strstr(self->text, " 10% unattributed\n"), NULL);
	free(self->text);
	print(self, ",");
	EXPECT_NE(strstr(self->text, "6.000,msec,quota-wait,foo,0,100.00,60.00,of the wait,/pod\n"),
		  NULL);
	EXPECT_NE(strstr(self->text, "1.000,msec,unattributed-wait,foo,0,100.00,10.00,"), NULL);
	waits_clear(&waits);
}

TEST_F(made_up, a_grid_of_512_cpus_fits_80_columns)
{
	self->view.places = PLACE_CPU;
	print(self, NULL);
	EXPECT_NE(strstr(self->text, "CPU504"), NULL);
	EXPECT_NE(strstr(self->text, " .....5..\n"), NULL);
	for (char *rest = self->text, *line; (line = strsep(&rest, "\n")); )
		ASSERT_LE(text_width(line), 80);
}

TEST_HARNESS_MAIN
