// SPDX-License-Identifier: GPL-2.0
/* The verdicts of cgperf why on waits for others, and on episodes. */
#include "support/why.h"

TEST_F(why, a_short_wait_for_a_cpu_is_no_verdict_on_a_proxy)
{
	add("/web", FIGURE_TIME, 20);
	blame("/web", RELATION_NEIGHBOR, "/client", 41, 0);
	blame("/web", RELATION_REPLY, "/db", 900, 18);
	throttle("/db");
	EXPECT_EQ(ask("/web"), VERDICT_DEPENDENCY);
	EXPECT_EQ(self->scene.d->nr_findings, 1);
	EXPECT_SAYS("web was held back by db, which was held back by its own cpu.max.");
	EXPECT_SAYS("waited 900 ms for 18 replies from db, 50.0 ms each");
	EXPECT_SAYS("Raise the cpu.max of db");
}

TEST_F(why, a_ranking_has_root_causes_with_their_sufferers)
{
	blame("/client", RELATION_REPLY, "/web", 990, 10);
	blame("/web", RELATION_REPLY, "/db", 980, 10);
	throttle("/db");
	ask("/client");
	EXPECT_JSON(
		"\"chain\": [{\"cgroup\": \"/web\", \"verdict\": \"dependency\", \"culprit\": \"/db\"}, {");
	EXPECT_EQ(ask(NULL), VERDICT_QUOTA);
	EXPECT_SAYS("That also held back web, client.");
}

TEST_F(why, a_healthy_server_and_a_long_poll_are_not_to_blame)
{
	blame("/web", RELATION_REPLY, "/db", 900, 900);
	add("/db", FIGURE_TIME, 800);
	EXPECT_EQ(ask("/web"), VERDICT_NONE);
	blame("/poller", RELATION_REPLY, "/broker", 1000, 2);
	add("/broker", FIGURE_TIME, 1);
	EXPECT_EQ(ask("/poller"), VERDICT_NONE);
	EXPECT_SAYS("as in a long poll");
}

TEST_F(why, a_server_that_works_long_on_each_reply_is_to_blame)
{
	blame("/web", RELATION_REPLY, "/db", 900, 9);
	add("/db", FIGURE_TIME, 880);
	EXPECT_EQ(ask("/web"), VERDICT_DEPENDENCY);
	EXPECT_SAYS("Nothing held db back");
}

TEST_F(why, an_open_request_counts_only_against_a_server_that_is_held_back_throughout)
{
	blame("/web", RELATION_UNANSWERED, "/db", 1000, 0);
	add("/db", FIGURE_TIME, 600);
	blame("/db", RELATION_NEIGHBOR, "/hog", 400, 0);
	EXPECT_EQ(ask("/web"), VERDICT_NONE);
	add("/db", FIGURE_STOPPED, 8000);
	set("/db", "cgroup.freeze 1\n");
	EXPECT_EQ(ask("/web"), VERDICT_DEPENDENCY);
	EXPECT_SAYS("held back by being frozen");
}

TEST_F(why, another_machine_is_to_blame_only_for_slow_replies)
{
	blame("/a", RELATION_REPLY, "10.0.0.7:5432", 900, 900);
	blame("/b", RELATION_REPLY, "10.0.0.7:5432", 900, 9);
	blame("/c", RELATION_UNANSWERED, "10.0.0.7:5432", 1000, 0);
	EXPECT_EQ(ask("/a"), VERDICT_NONE);
	EXPECT_EQ(ask("/c"), VERDICT_UNEXPLAINED);
	EXPECT_EQ(ask("/b"), VERDICT_DEPENDENCY);
	EXPECT_STREQ(CULPRIT, "10.0.0.7:5432");
}

TEST_F(why, a_loop_ends_and_is_followed_to_a_cause_within_it)
{
	blame("/a", RELATION_UNANSWERED, "/b", 1000, 0);
	blame("/b", RELATION_UNANSWERED, "/a", 1000, 0);
	EXPECT_EQ(ask("/a"), VERDICT_UNEXPLAINED);
	EXPECT_SAYS("loop");
	blame("/a", RELATION_REPLY, "/b", 900, 9);
	throttle("/b");
	EXPECT_EQ(ask("/a"), VERDICT_DEPENDENCY);
	EXPECT_EQ(self->scene.d->reply_chain.length, 1);
}

TEST_F(why, a_chain_that_is_too_long_is_unexplained)
{
	char from[8], to[8];

	for (int i = 0; i < 2 * MAX_HOPS; i++) {
		sprintf(from, "/%d", i);
		sprintf(to, "/%d", i + 1);
		blame(from, RELATION_REPLY, to, 900, 9);
	}
	throttle(to);
	EXPECT_EQ(ask("/0"), VERDICT_UNEXPLAINED);
}

TEST_F(why, two_that_take_turns_at_a_lock_lead_to_the_throttled_one)
{
	blame("/web", RELATION_LOCK, "/job", 900, 9);
	blame("/job", RELATION_LOCK, "/web", 50, 9);
	throttle("/job");
	EXPECT_EQ(ask("/web"), VERDICT_LOCK);
	EXPECT_SAYS("a lock of job, which was held back by its own cpu.max");
}

TEST_F(why, a_waker_is_a_lead_unless_it_is_a_client)
{
	blame("/db", RELATION_WAKER, "/web", 950, 0);
	throttle("/web");
	EXPECT_EQ(ask("/db"), VERDICT_UNEXPLAINED);
	EXPECT_SAYS("until it was woken by web");
	blame("/web", RELATION_REPLY, "/db", 10, 10);
	EXPECT_EQ(ask("/db"), VERDICT_NONE);
}

/* Twenty parts of 250 ms. In the two that @bad has as bits, /job takes the CPU of /web. */
static void watch(struct scene *scene, unsigned int bad)
{
	scene->evidence.elapsed = 0;
	for (int i = 0; i < 20; i++) {
		const double lost = bad & 1U << i ? 125 : 0;
		struct diagnosis *all;
		struct scene part;
		size_t count;

		scene_open(&part);
		part.evidence.elapsed = 250 * NSEC_PER_MSEC;
		part.evidence.since = i * part.evidence.elapsed;
		part.evidence.until = (i + 1) * part.evidence.elapsed;
		scene_add(&part, "/web", FIGURE_TIME, 250 - lost);
		scene_add(&part, "/job", FIGURE_TIME, lost);
		scene_blame(&part, "/web", RELATION_NEIGHBOR, "/job", lost, 0);
		scene_blame(&part, "/job", RELATION_NEIGHBOR, "/web", lost, 0);
		evidence_finish(&part.evidence);
		all = diagnose_all(&part.evidence, &count);
		episodes_add_part(&scene->episodes, &part.evidence, all, count, count);
		evidence_add(&scene->evidence, &part.evidence, NULL);
		free(all);
		scene_close(&part);
	}
	episodes_sort(&scene->episodes, SIZE_MAX);
}

TEST_F(why, a_sleep_that_outlasts_its_hit_of_memory_high_is_the_same_episode)
{
	struct scene *scene = &self->scene;

	scene->evidence.is_past = true;
	for (int i = 0; i < 3; i++) {
		struct diagnosis d;
		struct scene part;

		scene_open(&part);
		part.evidence.since = i * NSEC_PER_SEC;
		part.evidence.until = (i + 1) * NSEC_PER_SEC;
		scene_set(&part, "/web", "memory.high 8388608\n");
		scene_add(&part, "/web", FIGURE_MEMORY_WAIT, 900);
		scene_add(&part, "/web", FIGURE_MEMORY_HIGH_HITS, !i);
		evidence_finish(&part.evidence);
		diagnose(&d, &part.evidence, scene_account(&part, "/web"));
		episodes_add_part(&scene->episodes, &part.evidence, &d, 1, 1);
		scene_close(&part);
	}
	episodes_sort(&scene->episodes, SIZE_MAX);
	EXPECT_EQ(scene->episodes.nr, 1);
	ASSERT_EQ(ask("/web"), VERDICT_MEMORY);
	EXPECT_STREQ(CULPRIT, "/web");
}

TEST_F(why, an_episode_is_not_averaged_away_and_its_intruder_is_no_victim)
{
	watch(&self->scene, 3 << 4);
	EXPECT_EQ(ask(NULL), VERDICT_NEIGHBOR);
	EXPECT_STREQ(CULPRIT, "/job");
	EXPECT_JSON(
		"\"episodes\": [{\"since\": 1.000, \"until\": 1.500, \"verdict\": \"neighbor\"");
	EXPECT_SAYS("lost 50%");
}

TEST_F(why, an_even_loss_has_no_episodes)
{
	watch(&self->scene, ~0U);
	EXPECT_EQ(ask("/web"), VERDICT_NEIGHBOR);
	EXPECT_JSON("\"episodes\": []");
}

TEST_F(why, a_server_on_the_same_cpu_is_a_neighbor_only_if_it_takes_much)
{
	add("/proxy", FIGURE_TIME, 130);
	add("/app", FIGURE_TIME, 200);
	blame("/proxy", RELATION_REPLY, "/app", 350, 25);
	blame("/proxy", RELATION_NEIGHBOR, "/app", 100, 0);
	blame("/app", RELATION_NEIGHBOR, "/proxy", 80, 0);
	EXPECT_EQ(ask("/proxy"), VERDICT_NONE);
	blame("/proxy", RELATION_NEIGHBOR, "/app", 300, 0);
	EXPECT_EQ(ask("/proxy"), VERDICT_NEIGHBOR);
}

/* Each part ends with the settings that were read after it. */
TEST_F(why, a_sum_has_the_settings_under_which_most_was_lost)
{
	static const struct {
		const char *settings;
		double lost;
	} parts[] = {
		{ "cpu.max max 100000\n", 50 }, { "cpu.max 10000 100000\n", 900 },
		{ "cpu.max 10000 100000\n", 900 }, { "cpu.max 80000 100000\n", 600 },
	};

	self->scene.evidence.elapsed = 0;
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		struct scene part;

		scene_open(&part);
		scene_add(&part, "/web", FIGURE_TIME, 100);
		scene_blame(&part, "/web", RELATION_QUOTA, "/web", parts[i].lost, 0);
		scene_set(&part, "/web", parts[i].settings);
		evidence_add(&self->scene.evidence, &part.evidence, NULL);
		scene_close(&part);
	}
	EXPECT_EQ(ask("/web"), VERDICT_QUOTA);
	EXPECT_SAYS("allows 10 ms in each 100 ms");
}

TEST_HARNESS_MAIN
