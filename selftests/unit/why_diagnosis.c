// SPDX-License-Identifier: GPL-2.0
/* The verdicts of cgperf why on one cgroup's own account. */
#include "support/why.h"

#define WEB	"/pod/web"
#define JOB	"/backup/job"
#define MIB	(1 << 20)

TEST_F(why, the_wakeups_of_an_idle_cgroup_are_no_cause)
{
	add(WEB, FIGURE_TIME, 1);
	blame(WEB, RELATION_NEIGHBOR, JOB, 5, 0);
	EXPECT_EQ(ask(WEB), VERDICT_NONE);
	blame(WEB, RELATION_NEIGHBOR, JOB, 25, 0);
	EXPECT_EQ(ask(WEB), VERDICT_NEIGHBOR);
}

TEST_F(why, handing_work_back_and_forth_is_no_cause)
{
	add(WEB, FIGURE_TIME, 100);
	add(WEB, FIGURE_SWITCHES, 5000);
	blame(WEB, RELATION_NEIGHBOR, JOB, 100, 0);
	EXPECT_EQ(ask(WEB), VERDICT_NONE);
}

TEST_F(why, one_long_wait_is_a_cause_however_small_its_share)
{
	add(WEB, FIGURE_TIME, 4000);
	blame(WEB, RELATION_NEIGHBOR, JOB, 200, 0);
	EXPECT_EQ(ask(WEB), VERDICT_NONE);
	account(WEB)->longest_wait = 200 * NSEC_PER_MSEC;
	EXPECT_EQ(ask(WEB), VERDICT_NEIGHBOR);
	EXPECT_SAYS("for up to 200 ms at a time");
}

TEST_F(why, a_wait_behind_nobody_is_unexplained)
{
	add(WEB, FIGURE_TIME, 500);
	add(WEB, FIGURE_WAIT, 500);
	EXPECT_EQ(ask(WEB), VERDICT_UNEXPLAINED);
	EXPECT_SAYS("behind nobody known");
	EXPECT_JSON("\"unexplained_msec\": 500.000");
}

TEST_F(why, the_account_adds_up)
{
	add(WEB, FIGURE_TIME, 400);
	add(WEB, FIGURE_IRQ, 50);
	add(WEB, FIGURE_DISK_WAIT, 100);
	blame(WEB, RELATION_NEIGHBOR, JOB, 300, 0);
	account(WEB)->threads = 1 + 1;
	ask(WEB);
	EXPECT_JSON(
		"\"running\": 350.000, \"interrupted\": 50.000, \"stolen\": 0.000, \"waiting\": 300.000");
	EXPECT_JSON("\"asleep\": 200.000");
}

TEST_F(why, ksoftirqd_is_interrupts_and_own_packets_are_not)
{
	add(WEB, FIGURE_TIME, 800);
	add(WEB, FIGURE_IRQ, 400);
	add(WEB, FIGURE_OWN_IRQ, 400);
	EXPECT_EQ(ask(WEB), VERDICT_NONE);
	blame(WEB, RELATION_NEIGHBOR, "/", 200, 0);
	add(WEB, FIGURE_BEHIND_IRQ, 200);
	EXPECT_EQ(ask(WEB), VERDICT_INTERRUPTS);
	EXPECT_EQ(self->scene.d->nr_findings, 1);
	blame(WEB, RELATION_SENDER, JOB, 300, 0);
	ask(WEB);
	EXPECT_STREQ(CULPRIT, JOB);
}

TEST_F(why, kernel_threads_are_named_as_that)
{
	add(WEB, FIGURE_TIME, 500);
	blame(WEB, RELATION_NEIGHBOR, "/", 500, 0);
	add(WEB, FIGURE_BEHIND_KERNEL, 450);
	EXPECT_EQ(ask(WEB), VERDICT_NEIGHBOR);
	EXPECT_SAYS("held back by kernel threads");
	EXPECT_SILENT_ON("weight");
}

TEST_F(why, steal_has_no_culprit)
{
	add(WEB, FIGURE_TIME, 1000);
	add(WEB, FIGURE_STEAL, 300);
	EXPECT_EQ(ask(WEB), VERDICT_STEAL);
	EXPECT_STREQ(CULPRIT, "null");
}

TEST_F(why, without_pressure_it_does_not_say_that_all_is_well)
{
	add(WEB, FIGURE_TIME, 10);
	self->scene.evidence.counted &= ~FIGURE_BIT(FIGURE_MEMORY_STALL);
	EXPECT_EQ(ask(WEB), VERDICT_NONE);
	EXPECT_SAYS("nothing that could be measured");
	EXPECT_SAYS("psi=1");
}

TEST_F(why, without_the_module_pressure_divides_the_run_delay)
{
	scene_without_module(&self->scene);
	add(WEB, FIGURE_TIME, 4000);
	add(WEB, FIGURE_RUN_DELAY, 4000);
	add(WEB, FIGURE_CPU_STALL, 500);
	EXPECT_EQ(ask(WEB), VERDICT_ITSELF);
	add(WEB, FIGURE_FULL_CPU_STALL, 500);
	EXPECT_EQ(ask(WEB), VERDICT_NEIGHBOR);
	EXPECT_SAYS("lost 50%");
	self->scene.evidence.counted &= ~FIGURE_BIT(FIGURE_FULL_CPU_STALL);
	EXPECT_EQ(ask(WEB), VERDICT_UNEXPLAINED);
}

TEST_F(why, without_the_module_sleep_and_interrupts_are_unexplained)
{
	scene_without_module(&self->scene);
	add(WEB, FIGURE_TIME, 100);
	EXPECT_EQ(ask(WEB), VERDICT_UNEXPLAINED);
	add(WEB, FIGURE_TIME, 900);
	EXPECT_EQ(ask(WEB), VERDICT_NONE);
	add("/", FIGURE_MACHINE_IRQ, 500);
	EXPECT_EQ(ask(WEB), VERDICT_UNEXPLAINED);
}

TEST_F(why, without_the_module_a_short_wait_does_not_explain_a_long_sleep)
{
	struct scene *scene = &self->scene;
	struct diagnosis *all;
	size_t count;

	scene_without_module(scene);
	add(WEB, FIGURE_TIME, 100);
	add(WEB, FIGURE_RUN_DELAY, 400);
	add(WEB, FIGURE_CPU_STALL, 400);
	add(WEB, FIGURE_FULL_CPU_STALL, 400);
	EXPECT_EQ(ask(WEB), VERDICT_NEIGHBOR);
	all = diagnose_all(&scene->evidence, &count);
	episodes_add_part(&scene->episodes, &scene->evidence, all, count, count);
	free(all);
	scene->evidence.until = 10 * NSEC_PER_SEC;
	scene->evidence.elapsed = 10 * NSEC_PER_SEC;
	EXPECT_EQ(ask(WEB), VERDICT_UNEXPLAINED);
}

TEST_F(why, a_history_that_has_the_module_for_a_part_keeps_the_wait_of_the_rest)
{
	self->scene.evidence.partial = FIGURE_BIT(FIGURE_WAIT) | FIGURE_BIT(FIGURE_CPU_STALL);
	add(WEB, FIGURE_TIME, 600);
	add(WEB, FIGURE_CPU_STALL, 360);
	add(WEB, FIGURE_FULL_CPU_STALL, 360);
	blame(WEB, RELATION_NEIGHBOR, JOB, 16, 0);
	EXPECT_EQ(ask(WEB), VERDICT_NEIGHBOR);
	EXPECT_SAYS("waited 376 ms");
	EXPECT_STREQ(CULPRIT, "null");
}

TEST_F(why, a_quota_above_does_not_hold_back_a_cgroup_that_sleeps)
{
	scene_without_module(&self->scene);
	add("/pod", FIGURE_THROTTLED, 800);
	account(WEB)->threads = 1;
	EXPECT_EQ(ask(WEB), VERDICT_NONE);
}

TEST_F(why, without_the_module_a_throttle_that_never_ends_is_no_neighbor)
{
	scene_without_module(&self->scene);
	add(WEB, FIGURE_CPU_STALL, 1000);
	add(WEB, FIGURE_FULL_CPU_STALL, 1000);
	set(WEB, "cpu.max 1000 100000\n");
	EXPECT_EQ(ask(WEB), VERDICT_QUOTA);
	set(WEB, "cpu.max 50000 100000\n");
	EXPECT_EQ(ask(WEB), VERDICT_NEIGHBOR);
}

TEST_F(why, a_setting_that_changed_is_told)
{
	throttle(WEB);
	account(WEB)->old_settings = "cpu.weight 100\ncpu.max 20000 100000\n";
	EXPECT_EQ(ask(WEB), VERDICT_QUOTA);
	EXPECT_SAYS("allows 10 ms in each 100 ms");
	EXPECT_SAYS("cpu.max of pod/web changed from \"20000 100000\" to \"10000 100000\".");
}

TEST_F(why, a_first_limit_is_told_before_other_changes)
{
	throttle(WEB);
	account(WEB)->old_settings = "pids.max max\n";
	set("/pod", "cpu.weight 9\n");
	account("/pod")->old_settings = "cpu.weight 8\n";
	EXPECT_EQ(ask(WEB), VERDICT_QUOTA);
	EXPECT_SAYS("from \"max\" to \"10000 100000\".\n  The cpu.weight of pod changed");
	EXPECT_SILENT_ON("cpu.weight of pod/web");
}

TEST_F(why, a_change_in_a_bystander_is_not_told)
{
	add(WEB, FIGURE_TIME, 100);
	blame(WEB, RELATION_NEIGHBOR, "/hog", 880, 0);
	blame(WEB, RELATION_NEIGHBOR, "/cron", 20, 0);
	account("/hog")->is_new = true;
	account("/cron")->is_new = true;
	EXPECT_EQ(ask(WEB), VERDICT_NEIGHBOR);
	EXPECT_SAYS("Just started: hog.");
}

TEST_F(why, a_pod_has_the_process_that_was_noted_for_its_container)
{
	throttle(WEB);
	account_note_process(&self->scene.evidence, account(WEB),
			     &(struct process_note){ WEB, "nginx", .pid = 7, .count = 1, .share = 1 });
	EXPECT_EQ(ask("/pod"), VERDICT_QUOTA);
	EXPECT_SAYS("nginx (pid 7)");
}

TEST_F(why, a_disk_has_a_culprit_only_on_evidence)
{
	add(WEB, FIGURE_DISK_WAIT, 900);
	blame(WEB, RELATION_READS, "8:0", 2 * 4096, 2);
	set(WEB, "io.max 8:0 rbps=52428800 wbps=max riops=max wiops=max\n");
	blame(JOB, RELATION_READS, "8:0", 10 * 4096, 10);
	blame(JOB, RELATION_WRITES, "8:16", 500 * MIB, 5000);
	EXPECT_EQ(ask(WEB), VERDICT_IO);
	EXPECT_STREQ(CULPRIT, "null");
	blame(JOB, RELATION_WRITES, "8:0", 80 * MIB, 800);
	ask(WEB);
	EXPECT_STREQ(CULPRIT, JOB);
	EXPECT_SAYS("'8:0 wbps=10489856' > ");
	add(JOB, FIGURE_DISK_WAIT, 1000);
	ask(NULL);
	EXPECT_STREQ(self->scene.d->account->path, WEB);
}

TEST_F(why, pressure_without_io_is_no_disk)
{
	add(WEB, FIGURE_IO_STALL, 1000);
	EXPECT_EQ(ask(WEB), VERDICT_NONE);
	blame(WEB, RELATION_READS, "8:0", MIB, 256);
	EXPECT_EQ(ask(WEB), VERDICT_UNEXPLAINED);
}

TEST_F(why, reading_back_what_a_neighbor_evicted_is_memory)
{
	add(WEB, FIGURE_DISK_WAIT, 900);
	add(WEB, FIGURE_REFAULTED, 80 * MIB);
	blame(WEB, RELATION_READS, "8:0", 90 * MIB, 20000);
	account(WEB)->memory = 10 * MIB;
	account(JOB)->memory = 100 * MIB;
	self->scene.evidence.machine_memory = 1024 * MIB;
	EXPECT_EQ(ask(WEB), VERDICT_MEMORY);
	EXPECT_STREQ(CULPRIT, "null");
	account(JOB)->memory = 900 * MIB;
	ask(WEB);
	EXPECT_STREQ(CULPRIT, JOB);
}

TEST_F(why, kills_name_the_limit_also_after_a_restart)
{
	add("/pod", FIGURE_OOM_KILLS, 2);
	add(WEB, FIGURE_TIME, 900);
	set(WEB, "memory.max 67108864\n");
	EXPECT_EQ(ask(WEB), VERDICT_NONE);
	account(WEB)->is_new = true;
	EXPECT_EQ(ask(WEB), VERDICT_OOM);
	EXPECT_STREQ(CULPRIT, WEB);
	add(JOB, FIGURE_OOM_KILLS, 1);
	EXPECT_EQ(ask(JOB), VERDICT_OOM);
	EXPECT_STREQ(CULPRIT, "/");
}

TEST_F(why, refused_forks_name_the_limit_wherever_the_kernel_counts_them)
{
	set("/pod", "pids.max 10\n");
	set(WEB, "pids.max max\n");
	add(WEB, FIGURE_TIME, 100);
	add("/pod", FIGURE_REFUSED_FORKS, 68);
	EXPECT_EQ(ask(WEB), VERDICT_PIDS);
	EXPECT_STREQ(CULPRIT, "/pod");
	add(WEB, FIGURE_REFUSED_FORKS, 68);
	EXPECT_EQ(ask(WEB), VERDICT_PIDS);
	EXPECT_STREQ(CULPRIT, "/pod");
}

TEST_F(why, a_ranking_leaves_out_parents_and_puts_batch_work_last)
{
	add(WEB, FIGURE_TIME, 700);
	blame(WEB, RELATION_NEIGHBOR, JOB, 300, 0);
	add(JOB, FIGURE_TIME, 1000);
	blame(JOB, RELATION_NEIGHBOR, JOB, 7000, 0);
	ask(NULL);
	ASSERT_EQ(self->scene.answers.nr, 2);
	EXPECT_STREQ(self->scene.d->account->path, WEB);
}

TEST_HARNESS_MAIN
