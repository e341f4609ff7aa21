/* SPDX-License-Identifier: GPL-2.0 */
/* What the tests of the account and of dependencies share. */
#ifndef ACCOUNT_H
#define ACCOUNT_H

#include "reply.h"
#include "worker.h"

#define ACCOUNT		(CGPERF_F_WAITS | CGPERF_F_ACCOUNT)
#define DEPENDENCIES	(ACCOUNT | CGPERF_F_DEPENDENCIES)

#define ITEM(reply, cgroup, name) (sum(reply, cgroup_id(cgroup)).items[CGPERF_ITEM_##name])
#define PEER(reply, cgroup, name, peer) \
	peer_of(reply, cgroup_id(cgroup), CGPERF_ITEM_##name, cgroup_id(peer))

/* Also logs both figures. */
#define EXPECT_AGREES(what, value, wanted, percent) do {			\
	const __u64 ours = (value), theirs = (wanted);				\
										\
	TH_LOG("%s: %.1f ms, and %.1f by the witness", what, ours / 1e6, theirs / 1e6); \
	EXPECT_GT(theirs, 0);							\
	EXPECT_NEAR(ours, theirs, percent, 0);					\
} while (0)

/* A dump, which shows the machine at some moment between the two times. */
struct timed_dump {
	struct reply reply;
	__u64 before, after;
};

void timed_dump(struct timed_dump *dump, int sock);

/* Between the two dumps, the item has grown by the wall time. The clocks may drift a little. */
#define EXPECT_ALL_THE_TIME(first, second, cgroup, name)                                           \
	EXPECT_BETWEEN(ITEM(&(second)->reply, cgroup, name) - ITEM(&(first)->reply, cgroup, name), \
		       (second)->before - (first)->after - MS,                                     \
		       (second)->after - (first)->before + MS)

/* Returns whether the command succeeded. */
bool shell(const char *command, ...) takes_format(1);
/* Loads a module of the guest's kernel, such as "fs/ext4/ext4", if it has that. */
void driver_load(const char *path);
/* Returns 0 or -errno, and does not wait. */
int cgroup_freeze(const char *name, bool frozen);
/* It then runs as soon as it is woken, so that its own clock shows only its sleep. */
struct worker *prompt_worker_start(const char *cgroup, int cpu);

#endif
