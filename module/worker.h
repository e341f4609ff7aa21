/* SPDX-License-Identifier: GPL-2.0 */
/* The module's two workqueues. */
#ifndef _CGPERF_WORKER_H
#define _CGPERF_WORKER_H

#include <linux/workqueue.h>

/* "The worker": it runs one item at a time, which is all the locking that totals have. */
extern struct workqueue_struct *cgperf_worker;
/* For what must neither wait for the worker nor keep it waiting. */
extern struct workqueue_struct *cgperf_background;

int cgperf_call(struct workqueue_struct *queue, int (*function)(void *), void *argument);
int cgperf_workers_init(void);
void cgperf_workers_exit(void);

#endif
