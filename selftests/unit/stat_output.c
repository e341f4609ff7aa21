// SPDX-License-Identifier: GPL-2.0
/* The printers, on a made-up reading from a made-up machine with 512 CPUs and a PMU. */
#include <sys/stat.h>

#include "cli/alloc.h"
#include "cli/text.h"
#include "kselftest_harness.h"
#include "output/line.h"
#include "output/table.h"
#include "target/target.h"

#define EVENTS "task-clock,cycles,instructions,branches,branch-misses,instructions:u"
#define NR_EVENTS 6

static const char *const folders[] = { "devices", "devices/system", "devices/system/cpu" };

FIXTURE(made_up) {
	char sysfs[32];
	struct cgperf_events *list;
	const struct cgperf_event *events[NR_EVENTS];
	const char *unsupported[NR_EVENTS];
	struct cgperf_cpus *cpus;
	struct tally *tally;
	struct cpu_tally busy;
	struct owner owner;
	const struct owner *owners[1];
	struct reading reading;
	struct target target;
	struct sheet_view view;
	char *text;
};

FIXTURE_SETUP(made_up)
{
	static const uint64_t values[] = { 1e9, 3e9, 4.5e9, 8e8, 2e7, 1e9 };
	FILE *possible;

	memset(self, 0, sizeof(*self));
	ASSERT_NE(mkdtemp(strcpy(self->sysfs, "/tmp/sysfs.XXXXXX")), NULL);
	ASSERT_EQ(chdir(self->sysfs), 0);
	for (size_t i = 0; i < ARRAY_SIZE(folders); i++)
		ASSERT_EQ(mkdir(folders[i], 0700), 0);
	possible = fopen("devices/system/cpu/possible", "w");
	fputs("0-511\n", possible);
	fclose(possible);
	setenv("SYSFS_PATH", self->sysfs, 1);
	setenv("COLUMNS", "80", 1);

	self->cpus = cgperf_cpus_possible();
	self->list = cgperf_events_new();
	ASSERT_EQ(cgperf_events_add(self->list, EVENTS), 0);
	self->tally = tally_new(NR_EVENTS);
	for (int i = 0; i < NR_EVENTS; i++) {
		self->events[i] = cgperf_events_get(self->list, i);
		self->tally->count[i] = (struct count){ values[i], 1e9, i == 1 ? 5e8 : 1e9 };
	}
	self->busy = (struct cpu_tally){ 509, self->tally };
	self->owner = (struct owner){ .kind = OWNER_CGROUP, .name = "/foo", .named = -1 };
	self->owner.total[SPAN_RUN] = (struct share){ self->tally, 1, &self->busy };
	self->owner.own[SPAN_RUN] = self->owner.total[SPAN_RUN];
	self->owners[0] = &self->owner;
	self->reading = (struct reading){
		.elapsed[SPAN_RUN] = 2e9, .source = "module", .nr_events = NR_EVENTS,
		.events = self->events, .unsupported = self->unsupported, .cpus = self->cpus,
		.nr_owners = 1, .owners = self->owners,
	};
	self->view.target = &self->target;
}

FIXTURE_TEARDOWN(made_up)
{
	unlink("devices/system/cpu/possible");
	for (size_t i = ARRAY_SIZE(folders); i--; )
		rmdir(folders[i]);
	rmdir(self->sysfs);
	cgperf_events_free(self->list);
	cgperf_cpus_free(self->cpus);
	free(self->tally);
	free(self->text);
}

/* CSV with @separator, or else the table. */
static void print(FIXTURE_DATA(made_up) * self, const char *separator)
{
	struct table table = {};
	struct sheet sheet;
	size_t size;
	FILE *out = open_memstream(&self->text, &size);

	sheet_init(&sheet, &self->view);
	sheet_add(&sheet, &self->reading, SPAN_RUN);
	sheet_finish(&sheet);
	columns_init(&table.columns, out);
	if (separator)
		lines_print(out, &sheet, separator);
	else
		table_print(&table, &sheet);
	sheet_free(&sheet);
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
	self->tally->count[1].running = 0;
	print(self, ",");
	EXPECT_NE(strstr(self->text, "<not counted>,,cycles,foo,0,0.00,,\n"), NULL);
	EXPECT_EQ(strstr(self->text, "insn per cycle"), NULL);
}

TEST_F(made_up, what_the_gate_left_out_is_a_record)
{
	self->tally->time = 1e9;
	self->tally->left_out = 3e9;
	print(self, ",");
	EXPECT_NE(strstr(self->text, "3000.000,msec,left-out,foo,1000000000,100.00,75.00,"), NULL);
}

TEST_F(made_up, the_table_says_what_was_scaled)
{
	print(self, NULL);
	EXPECT_NE(strstr(self->text, "3,000,000,000"), NULL);
	EXPECT_NE(strstr(self->text, "(counted 50%)"), NULL);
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
