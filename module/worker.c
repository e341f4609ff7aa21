// SPDX-License-Identifier: GPL-2.0
/*
 * The module's workqueues. A request that touches shared state is carried out on
 * one of them while its sender waits, holding nothing. So a sender that is stopped,
 * throttled or starved holds up nobody else. Both queues are unbound, which spares
 * isolated CPUs and those that a real-time task holds.
 */

#include <linux/completion.h>

#include "worker.h"

struct call {
	struct work_struct work;
	int (*function)(void *argument);
	void *argument;
	int result;
	struct completion done;
};

struct workqueue_struct *cgperf_worker __read_mostly, *cgperf_background __read_mostly;

static void run_call(struct work_struct *work)
{
	struct call *call = container_of(work, struct call, work);

	call->result = call->function(call->argument);
	complete(&call->done);
}

/* Runs @function on @queue, and returns its result. */
int cgperf_call(struct workqueue_struct *queue, int (*function)(void *), void *argument)
{
	struct call call = { .function = function, .argument = argument };

	INIT_WORK_ONSTACK(&call.work, run_call);
	init_completion(&call.done);
	queue_work(queue, &call.work);
	wait_for_completion(&call.done);
	destroy_work_on_stack(&call.work);
	return call.result;
}

int __init cgperf_workers_init(void)
{
	cgperf_worker = alloc_ordered_workqueue("cgperf", WQ_HIGHPRI);
	if (!cgperf_worker)
		return -ENOMEM;
	cgperf_background = alloc_workqueue("cgperf_background", WQ_UNBOUND | WQ_HIGHPRI, 0);
	if (!cgperf_background) {
		destroy_workqueue(cgperf_worker);
		return -ENOMEM;
	}
	return 0;
}

void cgperf_workers_exit(void)
{
	destroy_workqueue(cgperf_background);
	destroy_workqueue(cgperf_worker);
}
