// SPDX-License-Identifier: GPL-2.0
/* Rows that are sums over CPUs. */
#include "support/fixture.h"

static __u64 time_on(const struct reply *reply, __u64 id, int cpu)
{
	const struct owner *owner = find_owner(reply, id);
	struct cgperf_cpu_time element;
	__u64 time = 0;

	for (size_t i = 0; owner && i < owner->nr_rows; i++) {
		const struct nlattr *times = reply->rows[owner->first_row + i].cpu_times;

		for (size_t at = 0; at < payload_size(times); at += sizeof(element)) {
			memcpy(&element, payload(times) + at, sizeof(element));
			time += (int)element.cpu == cpu ? element.time : 0;
		}
	}
	return time;
}

TEST_F(module, sums_agree_with_rows_by_cpu_and_survive_a_fold)
{
	const int by_cpu = observe_units(CGPERF_OWNER_CGROUP, CGPERF_F_WAITS);
	const int plain = observe(U32(FLAGS, CGPERF_F_SUM_CPUS));
	const int sums = observe_units(CGPERF_OWNER_CGROUP,
				       CGPERF_F_WAITS | CGPERF_F_SUM_CPUS | CGPERF_F_CPU_TIMES);
	const __u64 a = cgroup_make("a");
	struct reply witness = {};

	for (int round = 1; round <= 2; round++) {
		struct worker *worker = worker_start("a/b", 3);
		const __u64 b = cgroup_id("a/b");

		for (int cpu = 3; cpu >= 1; cpu--) {
			ASSERT_EQ(pin(worker->tid, cpu), 0);
			run(worker, work, cpu);
		}
		worker_settle(worker);
		dump(&witness, by_cpu);
		dump(&self->reply, sums);
		EXPECT_EQ(find_owner(&self->reply, b)->nr_rows, 1);
		EXPECT_EQ(sum(&self->reply, b).units, 6);
		EXPECT_EQ(sum(&self->reply, b).time, sum(&witness, b).time);
		EXPECT_EQ(sum(&self->reply, b).wait, sum(&witness, b).wait);
		for (int cpu = 0; cpu < GUEST_CPUS; cpu++)
			EXPECT_EQ(time_on(&self->reply, b, cpu),
				  sum(&witness, b, .cpus = BIT(cpu)).time);
		dump(&self->reply, plain);
		EXPECT_EQ(sum(&self->reply, b).time, sum(&witness, b).time);
		EXPECT_EQ(time_on(&self->reply, b, 1), 0);

		worker_kill(worker);
		cgroup_remove("a/b");
		wait_for(!try_dump(&self->reply, sums) && !find_owner(&self->reply, b));
		dump(&witness, by_cpu);
		EXPECT_EQ(sum(&self->reply, a, FOLDED).units, 6 * round);
		EXPECT_EQ(time_on(&self->reply, a, 2), sum(&witness, a, .cpus = BIT(2)).time);
	}
	EXPECT_REFUSED(request(sums, READ, U32(CPU, 1)), EINVAL, "sums");
}

TEST_HARNESS_MAIN
