// SPDX-License-Identifier: GPL-2.0
/* Verdicts on made-up readings, for what no guest can show: old kernels, the past, busy disks. */
#include <sys/sysmacros.h>

#include "cli/alloc.h"
#include "cli/clock.h"
#include "kselftest_harness.h"
#include "why/answer.h"

enum { ROOT, BACKUP, JOB, POD, WEB, NR_CGROUPS };

static const char *const paths[] = { "/", "/backup", "/backup/job", "/pod", "/pod/web" };
static const int parents[] = { -1, ROOT, BACKUP, ROOT, POD };

/* A watch of one second, with the module. */
FIXTURE(why) {
	struct owner owners[NR_CGROUPS];
	const struct owner *list[NR_CGROUPS];
	struct cgroup_node nodes[NR_CGROUPS];
	struct waits waits[NR_CGROUPS];
	struct reading reading;
	struct evidence evidence;
	struct diagnosis web;
	char *text;
};

typedef FIXTURE_DATA(why) scene;

FIXTURE_SETUP(why)
{
	for (int i = 0; i < NR_CGROUPS; i++) {
		self->nodes[i] = (struct cgroup_node){ .id = i + 1, .path = (char *)paths[i] };
		self->owners[i] = (struct owner){
			.kind = OWNER_CGROUP, .id = i + 1, .name = (char *)paths[i],
			.parent = i ? &self->owners[parents[i]] : NULL,
			.total[SPAN_RUN] = { .sum = counts_new(0), .waits = &self->waits[i] },
			.own[SPAN_RUN] = { .sum = counts_new(0) },
		};
		self->list[i] = &self->owners[i];
	}
	self->reading = (struct reading){
		.elapsed[SPAN_RUN] = NSEC_PER_SEC, .source = "module",
		.counted = { [0 ... NR_FIGURES - 1] = true },
		.nr_owners = NR_CGROUPS, .owners = self->list,
	};
}

FIXTURE_TEARDOWN(why)
{
	for (int i = 0; i < NR_CGROUPS; i++) {
		free(self->owners[i].total[SPAN_RUN].sum);
		free(self->owners[i].own[SPAN_RUN].sum);
		waits_clear(&self->waits[i]);
	}
	evidence_free(&self->evidence);
	free(self->text);
}

static void add(scene *self, int cgroup, enum figure figure, double ms)
{
	self->owners[cgroup].own[SPAN_RUN].sum->figure[figure] += ms * NSEC_PER_MSEC;
	for (; cgroup >= 0; cgroup = parents[cgroup])
		self->owners[cgroup].total[SPAN_RUN].sum->figure[figure] += ms * NSEC_PER_MSEC;
}

static void web_waits(scene *self, enum cause cause, int culprit, double ms)
{
	add(self, WEB, FIGURE_WAIT, ms);
	add(self, WEB, FIGURE_THROTTLED, cause == CAUSE_QUOTA ? ms : 0);
	for (int cgroup = WEB; cgroup >= 0; cgroup = parents[cgroup])
		blame_add(&self->waits[cgroup].blame[cause], &self->nodes[culprit],
			  ms * NSEC_PER_MSEC);
}

static struct disk_use *reads(scene *self, int cgroup, uint64_t bytes)
{
	struct cgroup_facts *facts = evidence_add(&self->evidence, paths[cgroup]);
	struct disk_use *disk = array_push(facts->disks, facts->nr_disks);

	*disk = (struct disk_use){ .device = makedev(8, 0), .done[IO_READ_BYTES] = bytes };
	return disk;
}

static enum verdict ask(scene *self)
{
	struct cgroup web = { .path = (char *)paths[WEB] };
	const struct target target = { .cgroups = &web, .nr_cgroups = 1 };
	size_t size;
	FILE *out;

	free(self->text);
	out = xopen_memstream(&self->text, &size);
	answer_print(out, &target, &self->reading, &self->evidence, false);
	xclose_memstream(out);
	diagnose(&self->web, &self->reading, &self->evidence, &self->owners[WEB]);
	return diagnosis_verdict(&self->web);
}

#define EXPECT_SAYS(words) EXPECT_STREQ(words, strstr(self->text, words) ? words : self->text)

TEST_F(why, the_wakeups_of_an_idle_cgroup_are_no_cause)
{
	add(self, WEB, FIGURE_TIME, 1);
	web_waits(self, CAUSE_NEIGHBOR, JOB, 3);
	EXPECT_EQ(ask(self), VERDICT_NONE);
	web_waits(self, CAUSE_NEIGHBOR, JOB, 10);
	EXPECT_EQ(ask(self), VERDICT_NEIGHBOR);
	EXPECT_SAYS("cpu.weight of pod, lower that of backup,");
}

TEST_F(why, a_wait_behind_nobody_gives_no_verdict)
{
	add(self, WEB, FIGURE_TIME, 500);
	add(self, WEB, FIGURE_WAIT, 500);
	EXPECT_EQ(ask(self), VERDICT_NONE);
	EXPECT_SAYS("no cause was measured");
}

TEST_F(why, a_stall_counts_beside_many_busy_threads)
{
	add(self, WEB, FIGURE_TIME, 16000);
	add(self, WEB, FIGURE_MEMORY_STALL, 300);
	EXPECT_EQ(ask(self), VERDICT_MEMORY);
	EXPECT_EQ(self->web.findings[0].culprit, NULL);
}

TEST_F(why, without_pressure_it_does_not_say_that_all_is_well)
{
	add(self, WEB, FIGURE_TIME, 10);
	self->reading.counted[FIGURE_MEMORY_STALL] = false;
	EXPECT_EQ(ask(self), VERDICT_NONE);
	EXPECT_SAYS("nothing that could be measured");
	EXPECT_SAYS("psi=1");
}

TEST_F(why, without_the_module_only_full_pressure_shows_a_neighbor)
{
	struct cgroup_facts *facts = evidence_add(&self->evidence, paths[WEB]);

	self->reading.counted[FIGURE_WAIT] = false;
	add(self, WEB, FIGURE_TIME, 500);
	add(self, WEB, FIGURE_CPU_STALL, 500);
	EXPECT_EQ(ask(self), VERDICT_NONE);
	EXPECT_SAYS("no cause was measured");
	facts->has_full_stall = true;
	EXPECT_EQ(ask(self), VERDICT_ITSELF);
	facts->full_stall = 480 * NSEC_PER_MSEC;
	EXPECT_EQ(ask(self), VERDICT_NEIGHBOR);
}

TEST_F(why, a_quota_above_does_not_hold_back_a_cgroup_that_sleeps)
{
	self->reading.counted[FIGURE_WAIT] = false;
	add(self, POD, FIGURE_THROTTLED, 800);
	EXPECT_EQ(ask(self), VERDICT_NONE);
}

TEST_F(why, a_quota_gets_a_number_only_from_a_demand)
{
	struct cgroup_facts *facts;

	add(self, WEB, FIGURE_TIME, 200);
	web_waits(self, CAUSE_QUOTA, WEB, 800);
	EXPECT_EQ(ask(self), VERDICT_QUOTA);
	EXPECT_SAYS("for a number");
	for (int cgroup = POD; cgroup <= WEB; cgroup++) {
		facts = evidence_add(&self->evidence, paths[cgroup]);
		facts->quota = 20 * NSEC_PER_MSEC;
		facts->period = 50 * NSEC_PER_MSEC;
	}
	facts->demand.time = 30 * NSEC_PER_MSEC;
	ask(self);
	EXPECT_SAYS("\"33000 50000\" (in Kubernetes, a limit of 660m), and likewise that of pod.");
}

TEST_F(why, an_io_limit_that_is_far_off_is_not_blamed)
{
	add(self, WEB, FIGURE_IO_STALL, 900);
	reads(self, WEB, 1 << 20)->limit[IO_READ_BYTES] = 50 << 20;
	reads(self, BACKUP, 100 << 20);
	reads(self, JOB, 90 << 20);
	EXPECT_EQ(ask(self), VERDICT_IO);
	EXPECT_EQ(self->web.findings[0].culprit, NULL);
	EXPECT_SAYS("heaviest user was backup/job.");
}

TEST_F(why, a_ranking_leaves_out_the_parents)
{
	struct diagnosis *all;
	size_t count;

	add(self, WEB, FIGURE_TIME, 700);
	web_waits(self, CAUSE_NEIGHBOR, JOB, 300);
	add(self, JOB, FIGURE_IO_STALL, 200);
	all = diagnose_all(&self->reading, &self->evidence, &count);
	ASSERT_EQ(count, 2);
	EXPECT_STREQ(all[0].owner->name, "/pod/web");
	EXPECT_STREQ(all[1].owner->name, "/backup/job");
	free(all);
}

TEST_HARNESS_MAIN
