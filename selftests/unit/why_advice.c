// SPDX-License-Identifier: GPL-2.0
/* The advice of cgperf why, in the terms of whoever owns the setting. */
#include "answer/manager.h"
#include "support/why.h"
#include "target/container.h"

#define ID		"0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
#define BURSTABLE	"/kubepods.slice/kubepods-burstable.slice"
#define POD		BURSTABLE "/kubepods-burstable-pod1.slice"
#define APP		POD "/cri-containerd-" ID ".scope"
#define GUARANTEED	"/kubepods.slice/kubepods-pod2.slice/cri-containerd-" ID ".scope"
#define DOCKER		"/system.slice/docker-" ID ".scope"

static void name_container(struct container *container, const char *path, void *context)
{
	const bool in_pod = strstr(path, "-pod"), is_container = strstr(path, ID);

	*container = (struct container){
		.id = xstrdup(is_container ? ID : NULL),
		.name = xstrdup(is_container ? "app" : NULL),
		.pod = xstrdup(in_pod ? "db" : NULL),
		.namespace = xstrdup(in_pod ? "shop" : NULL),
		.label = xstrdup(is_container ? in_pod ? "shop/db/app" : "app" :
				 in_pod	      ? "shop/db" :
						NULL),
	};
}

static void __attribute__((constructor)) use_made_up_names(void)
{
	container_set_source(name_container, NULL);
}

TEST_F(why, a_quota_is_raised_through_its_manager)
{
	static const char *const cases[][2] = {
		{ "/system.slice/db.service", "systemctl set-property db.service CPUQuota=33%\n" },
		{ DOCKER, "docker update --cpus 0.33 app\n" },
		{ "/machine.slice/libpod-" ID ".scope", "podman update --cpus 0.33 app\n" },
		{ APP,
		  "kubectl -n shop patch pod db --subresource resize -p '{\"spec\":{\"containers\":[" },
		{ APP, "\"resources\": {\"limits\": {\"cpu\": \"330m\"}}}]}}'\n" },
		{ GUARANTEED,
		  "{\"requests\": {\"cpu\": \"330m\"}, \"limits\": {\"cpu\": \"330m\"}}" },
		{ "/plain", "echo '33000 100000' > " },
		{ "/it's\033", "/it'\\''s'\"$(printf '\\033')\"'/cpu.max'\n" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		throttle(cases[i][0]);
		account(cases[i][0])->demand =
			(struct demand){ 30 * NSEC_PER_MSEC, .was_throttled = true };
		EXPECT_EQ(ask(cases[i][0]), VERDICT_QUOTA);
		EXPECT_SAYS(cases[i][1]);
	}
}

TEST_F(why, the_quota_of_a_pod_is_raised_in_its_container)
{
	set(POD, "cpu.max 10000 100000\n");
	set(APP, "cpu.max 10000 100000\n");
	add(APP, FIGURE_TIME, 100);
	blame(APP, RELATION_QUOTA, POD, 900, 0);
	ask(APP);
	EXPECT_SAYS("Raise limits.cpu of shop/db/app to at least 1 (now 100m).");
}

TEST_F(why, a_quota_above_is_raised_too_but_never_above_the_cpus)
{
	throttle("/pod/web");
	set("/pod", "cpu.max 50000 100000\ncpuset.cpus.effective 0-1\n");
	account("/pod/web")->demand = (struct demand){ 330 * NSEC_PER_MSEC, .was_throttled = true };
	ask("/pod/web");
	EXPECT_SAYS(
		"pod/web to \"200000 100000\" (now \"10000 100000\"), and the cpu.max of pod to \"200000");
}

TEST_F(why, a_request_that_may_be_at_the_limit_is_not_raised_to_it)
{
	set(POD, "cpu.weight 1\n");
	set(APP, "cpu.max 2000 100000\n");
	add(APP, FIGURE_TIME, 10);
	blame(APP, RELATION_NEIGHBOR, GUARANTEED, 900, 0);
	ask(APP);
	EXPECT_SAYS("and its limits.cpu with it");
}

TEST_F(why, a_pod_behind_a_pod_gets_a_request)
{
	set(POD, "cpu.weight 4\n");
	add(APP, FIGURE_TIME, 100);
	blame(APP, RELATION_NEIGHBOR, GUARANTEED, 900, 0);
	ask(APP);
	EXPECT_SAYS("Raise requests.cpu of shop/db/app to 2000m (now 100m).");
	EXPECT_EQ(weight_to_millicores(39), 1000);
}

TEST_F(why, weights_are_changed_where_the_paths_part)
{
	set("/pod", "cpu.weight 100\n");
	set("/backup", "cpu.weight 10000\n");
	add("/pod/web", FIGURE_TIME, 10);
	add("/backup/job", FIGURE_TIME, 990);
	blame("/pod/web", RELATION_NEIGHBOR, "/backup/job", 990, 0);
	ask("/pod/web");
	EXPECT_SAYS(
		"cpu.weight of pod to 10000 (now 100), and lower the cpu.weight of backup to 2000");
	set("/pod", "cpu.weight 0\ncpu.idle 1\n");
	ask("/pod/web");
	EXPECT_SAYS("/pod/cpu.idle && echo 10000 > ");
}

TEST_F(why, no_weight_is_advised_against_a_real_time_process)
{
	add("/job", FIGURE_TIME, 1000);
	blame("/web", RELATION_NEIGHBOR, "/job", 1000, 0);
	ask("/web");
	EXPECT_SILENT_ON("weight");
	account_note_process(&self->scene.evidence, account("/web"), &(struct process_note){
		.cgroup = "/job", .name = "hog", .pid = 7, .count = 1, .real_time = true, .other_cpus = "0,2",
	});
	ask("/web");
	EXPECT_SAYS("taskset -a -cp 0,2 7\n");
}

TEST_F(why, one_slice_does_not_lower_the_weight_for_a_starved_cgroup)
{
	set("/web", "cpu.weight 1\n");
	set("/job", "cpu.weight 10000\n");
	add("/web", FIGURE_TIME, 4);
	blame("/web", RELATION_NEIGHBOR, "/job", 996, 0);
	ask("/web");
	EXPECT_SAYS("web to 10000 (now 1), and lower the cpu.weight of job to 2000");
}

TEST_F(why, a_reader_that_is_short_of_memory_is_not_just_sent_to_buy_storage)
{
	add("/db", FIGURE_DISK_WAIT, 900);
	blame("/db", RELATION_READS, "8:0", 30 << 20, 500);
	EXPECT_EQ(ask("/db"), VERDICT_IO);
	EXPECT_SILENT_ON("more memory");
	add("/db", FIGURE_MEMORY_STALL, 3);
	EXPECT_EQ(ask("/db"), VERDICT_IO);
	EXPECT_SAYS("If it did, give it more memory");
}

TEST_F(why, docker_gets_its_swap_raised_with_its_memory)
{
	set(DOCKER, "memory.max 67108864\nmemory.swap.max 67108864\n");
	add(DOCKER, FIGURE_OOMS, 1);
	add(DOCKER, FIGURE_OOM_KILLS, 1);
	ask(DOCKER);
	EXPECT_SAYS("docker update --memory 128m --memory-swap=192m app\n");
}

TEST_HARNESS_MAIN
