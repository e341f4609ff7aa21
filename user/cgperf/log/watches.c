// SPDX-License-Identifier: GPL-2.0
/* Reads stalls from the module: often enough that its buffer has room, but not one by one. */
#include <poll.h>
#include <sys/param.h>

#include "cli/alloc.h"
#include "cli/clock.h"
#include "cli/message.h"
#include "log/watches.h"
#include "target/target.h"

#define KEPT_PER_SECOND	20
#define MAX_KEPT	1000
#define PAUSE_NS	(200 * NSEC_PER_MSEC)

static void give_up(struct watches *watches)
{
	warning("%s; the history will have no stalls", cgperf_reason());
	watches_close(watches);
}

void watches_open(struct watches *watches, uint64_t over, int64_t interval)
{
	const struct target machine = { .kind = TARGET_SYSTEM };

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
	*watches = (struct watches){};
}

static void read_watch(struct watches *watches, int index)
{
	struct stalls_dropped dropped;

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
	return watches->watch[0] ? &watches->batch : NULL;
}

void watches_wait(struct watches *watches, int fd, int64_t most)
{
	const int64_t pause = watches->read_at + PAUSE_NS - monotonic_ns();
	const bool listen = watches->watch[0] && pause <= 0;
	struct pollfd fds[NR_WATCHES + 1] = { [NR_WATCHES] = { fd, POLLIN, 0 } };
	int ready;

	for (int i = 0; i < NR_WATCHES; i++)
		fds[i] = (struct pollfd){ listen ? stall_watch_fd(watches->watch[i]) : -1, POLLIN, 0 };
	if (watches->watch[0])
		most = MIN(most, listen ? STALL_WATCH_READ_MS * NSEC_PER_MSEC : pause);
	ready = ppoll(fds, ARRAY_SIZE(fds),
		      &(struct timespec){ most / NSEC_PER_SEC, most % NSEC_PER_SEC }, NULL);
	for (int i = 0; listen && i < NR_WATCHES && watches->watch[i]; i++)
		if (fds[i].revents || (!ready && most == STALL_WATCH_READ_MS * NSEC_PER_MSEC))
			read_watch(watches, i);
}
