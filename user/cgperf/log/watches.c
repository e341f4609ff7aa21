// SPDX-License-Identifier: GPL-2.0
/* Reads stalls from the module: often enough that its buffer has room, but not one by one. */
#include <sys/param.h>

#include "cli/alloc.h"
#include "cli/clock.h"
#include "cli/message.h"
#include "log/watches.h"
#include "target/run.h"

#define KEPT_PER_SECOND	20
#define MAX_KEPT	1000
#define PAUSE_NS	(200 * NSEC_PER_MSEC)

static void give_up(struct watches *watches)
{
	if (!watches->failing)
		warning("%s; the history has no stalls until that works again", cgperf_reason());
	watches_close(watches);
	watches->failing = true;
}

void watches_open(struct watches *watches, uint64_t over, int64_t interval)
{
	const struct target machine = { .kind = TARGET_SYSTEM };

	if (watches->watch[0])
		return;
	stall_batch_init(&watches->batch, over,
			 MIN(KEPT_PER_SECOND * howmany(interval, NSEC_PER_SEC), MAX_KEPT));
	for (int i = 0; i < NR_WATCHES; i++) {
		watches->watch[i] = stall_watch_open(&(struct stall_watch_options){
			.target = &machine, .over = over, .region = i == WATCH_CALLS ? "" : NULL,
		});
		if (!watches->watch[i]) {
			give_up(watches);
			return;
		}
	}
}

void watches_close(struct watches *watches)
{
	for (int i = 0; i < NR_WATCHES; i++)
		stall_watch_close(watches->watch[i]);
	stall_batch_clear(&watches->batch);
	*watches = (struct watches){ .failing = watches->failing };
}

static void read_watch(struct watches *watches, int index)
{
	struct stalls_dropped dropped = {};

	watches->read_at = monotonic_ns();
	if (stall_watch_read(watches->watch[index], stall_batch_add, &watches->batch, &dropped))
		give_up(watches);
	else
		stall_batch_add_dropped(&watches->batch, &dropped, index == WATCH_CALLS);
}

struct stall_batch *watches_read(struct watches *watches)
{
	for (int i = 0; i < NR_WATCHES && watches->watch[i]; i++)
		read_watch(watches, i);
	if (!watches->watch[0])
		return NULL;
	if (watches->failing)
		warning("stalls are being kept again");
	watches->failing = false;
	return &watches->batch;
}

bool watches_wait(struct watches *watches, int64_t deadline)
{
	while (monotonic_ns() < deadline) {
		const int64_t resume = watches->read_at + PAUSE_NS;
		const int64_t overdue = watches->read_at + STALL_WATCH_READ_MS * NSEC_PER_MSEC;
		const bool listen = watches->watch[0] && monotonic_ns() >= resume;
		const int64_t next = !watches->watch[0] ? deadline : listen ? overdue : resume;
		struct pollfd fds[NR_WATCHES];

		for (int i = 0; listen && i < NR_WATCHES; i++)
			fds[i] = (struct pollfd){ stall_watch_fd(watches->watch[i]), POLLIN, 0 };
		if (run_wait(NULL, MIN(next, deadline), fds, listen ? NR_WATCHES : 0) == WAKE_OVER)
			return false;
		for (int i = 0; listen && i < NR_WATCHES && watches->watch[i]; i++)
			if (fds[i].revents || monotonic_ns() >= overdue)
				read_watch(watches, i);
	}
	return true;
}
