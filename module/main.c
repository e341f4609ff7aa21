// SPDX-License-Identifier: GPL-2.0
/*
 * cgperf: which cgroup ran on which CPU, for how long, what the counters did
 * meanwhile, and who kept it waiting. Start reading at switch.c.
 */

#include <linux/module.h>

#include "drain.h"
#include "label.h"
#include "memory.h"
#include "netlink.h"
#include "observer.h"
#include "socket.h"
#include "switch.h"
#include "throttle.h"
#include "worker.h"

static bool use_kprobes __read_mostly = true;
module_param_named(prctl, use_kprobes, bool, 0444);
MODULE_PARM_DESC(prctl,
		 "Use kprobes, to follow the prctl, throttles and Unix sockets (default on)");

static int __init cgperf_init(void)
{
	int err;

	cgperf_memory_init();
	err = cgperf_workers_init();
	if (err)
		return err;
	err = cgperf_tags_init();
	if (err)
		goto exit_memory;
	err = cgperf_switch_init();
	if (err)
		goto exit_tags;
	err = cgperf_drain_init();
	if (err)
		goto exit_switch;
	err = cgperf_inherit_init();
	if (err)
		goto exit_drain;
	err = cgperf_labels_init(use_kprobes);
	if (err)
		goto exit_inherit;
	cgperf_throttles_init(use_kprobes);
	cgperf_sockets_init(use_kprobes);
	use_kprobes = cgperf_sees_prctl;
	err = cgperf_observers_init();
	if (err)
		goto exit_kprobes;
	err = cgperf_netlink_init();
	if (err)
		goto exit_observers;
	return 0;

exit_observers:
	cgperf_observers_exit();
exit_kprobes:
	cgperf_sockets_exit();
	cgperf_throttles_exit();
	cgperf_labels_exit();
exit_inherit:
	cgperf_inherit_exit();
exit_drain:
	cgperf_drain_exit();
exit_switch:
	cgperf_switch_exit();
exit_tags:
	cgperf_tags_exit();
	cgperf_regions_trim();
exit_memory:
	cgperf_pools_exit();
	cgperf_buffers_exit();
	cgperf_workers_exit();
	return err;
}

static void __exit cgperf_exit(void)
{
	cgperf_netlink_exit();
	cgperf_observers_exit();
	cgperf_sockets_exit();
	cgperf_throttles_exit();
	cgperf_labels_exit();
	cgperf_inherit_exit();
	cgperf_drain_exit();
	cgperf_switch_exit();
	cgperf_tags_exit();
	cgperf_regions_trim();
	cgperf_pools_exit();
	cgperf_buffers_exit();
	cgperf_workers_exit();
	WARN_ON(cgperf_bytes());
}

module_init(cgperf_init);
module_exit(cgperf_exit);
MODULE_DESCRIPTION("Time, counters and waits for each cgroup on each CPU");
MODULE_LICENSE("GPL");
MODULE_VERSION(CGPERF_VERSION);
