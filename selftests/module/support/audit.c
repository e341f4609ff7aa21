// SPDX-License-Identifier: GPL-2.0
#include "audit.h"
#include "cgroup.h"

#define SLOTS 3

/* How far the module's clock and CLOCK_MONOTONIC may be apart. */
#define DRIFT(time) (2 * MS + (time) / 1000)

#define at_most(less, more) do {							\
	const __u64 left = (less), right = (more);					\
											\
	if (left > right)								\
		dprintf(2, "# broken: %s (%llu) > %s (%llu)\n", #less, left, #more, right); \
	must(left <= right);								\
} while (0)

static int lend_group(const struct audit *audit, int cpu, int units)
{
	const int faults = software_counter(PERF_COUNT_SW_PAGE_FAULTS, cpu, -1);
	const int clock = software_counter(PERF_COUNT_SW_CPU_CLOCK, cpu, faults);
	const int error = lend(audit->sock, cpu, (int[]){ units, faults, clock }, SLOTS);

	close(faults);
	close(clock);
	return error;
}

void audit_lend(struct audit *audit, int cpu)
{
	lend_group(audit, cpu, -1);
}

bool audit_start(struct audit *audit, enum cgperf_owner_kind kind, __u32 flags, __u32 cpus)
{
	*audit = (struct audit){
		.sock = client_try_open(),
		.of_cgroups = kind == CGPERF_OWNER_CGROUP,
		.cpus = cpus,
		.start = now(),
	};
	if (audit->sock < 0)
		return false;
	if (request(audit->sock, OBSERVE, U32(OWNER_KIND, kind), U32(FLAGS, flags),
		    U32(CPUS, cpus), U32(NR_COUNTERS, SLOTS))) {
		close(audit->sock);
		return false;
	}
	audit->started = now();
	audit->units = unit_counter(0);
	audit->units_before = counter_value(audit->units);
	must(!lend_group(audit, 0, audit->units));
	audit->units_after = counter_value(audit->units);
	return true;
}

static void check_growth(struct total before, struct total after)
{
	at_most(before.time, after.time);
	at_most(before.switches, after.switches);
	at_most(after.voluntary, after.switches);
	at_most(before.calls, after.calls);
	at_most(before.wait, after.wait);
	at_most(after.throttled, after.wait);
	for (int slot = 0; slot < SLOTS; slot++)
		at_most(before.counts[slot], after.counts[slot]);
}

static void check_blame(const struct reply *reply, __u64 id)
{
	const struct total own = sum(reply, id, OWN), folded = sum(reply, id, FOLDED);

	at_most(share_of(reply, id, 0), own.wait - own.throttled + folded.wait - folded.throttled);
	at_most(quota_of(reply, id, 0), own.throttled + folded.throttled);
}

static void check_owners(const struct audit *audit, const struct reply *reply)
{
	const struct owner *some = reply->nr_owners ? &reply->owners[random() % reply->nr_owners] :
						      NULL;
	struct reply parent = {};

	check_growth(sum(&audit->last), sum(reply));
	for (size_t i = 0; i < reply->nr_owners; i++) {
		const __u64 id = reply->owners[i].id;

		must(!i || reply->owners[i].parent);
		check_growth(sum(&audit->last, id), sum(reply, id));
		check_blame(reply, id);
	}
	/* The module's own sum for a parent, against the rows that were dumped below it. */
	if (audit->of_cgroups && some && !ask(&parent, audit->sock, READ, U64(CGROUP_ID, some->id)))
		check_growth(sum(reply, some->id), sum(&parent));
	reply_free(&parent);
}

void audit_check(struct audit *audit)
{
	const __u64 least_units = counter_value(audit->units) - audit->units_after;
	const __u64 least_time = now() - audit->started;
	struct reply reply = {};
	struct total busy;
	__u64 wall;

	if (audit->of_cgroups)
		dump(&reply, audit->sock, U64(CGROUP_ID, cgroup_id("")));
	else
		dump(&reply, audit->sock);
	wall = now() - audit->start;
	for (int cpu = 0; cpu < GUEST_CPUS; cpu++)
		at_most(sum(&reply, .cpus = BIT(cpu)).time,
			audit->cpus & BIT(cpu) ? wall + DRIFT(wall) : 0);
	busy = sum(&reply, .cpus = BIT(0));
	at_most(busy.units, counter_value(audit->units) - audit->units_before);
	if (audit->of_cgroups) {
		at_most(least_units, busy.units);
		at_most(least_time, busy.time + DRIFT(wall));
	}
	check_owners(audit, &reply);
	reply_free(&audit->last);
	audit->last = reply;
}

void audit_end(struct audit *audit)
{
	close(audit->sock);
	close(audit->units);
	reply_free(&audit->last);
}
