// SPDX-License-Identifier: GPL-2.0
/*
 * cgperf: which cgroup ran on which CPU, for how long, what the counters did
 * meanwhile, and who kept it waiting. Start reading at switch.c.
 */

#include <linux/module.h>

#include "drain.h"
#include "inherit.h"
#include "ioctl.h"
#include "label.h"
#include "memory.h"
#include "netlink.h"
#include "observer.h"
#include "switch.h"
#include "throttle.h"
#include "worker.h"

static bool use_kprobes __read_mostly = true;
module_param_named(prctl, use_kprobes, bool, 0444);
MODULE_PARM_DESC(prctl, "Use kprobes, to follow the prctl and the ends of throttles (default on)");

static int __init cgperf_init(void)
{
	int err;

	cgperf_memory_init();
	err = cgperf_workers_init();
	if (err)
		return err;
	err = cgperf_tags_init();
	if (err)
		goto exit_workers;
	err = cgperf_switch_init();
	if (err)
		goto exit_tags;
	cgperf_drain_init();
	err = cgperf_inherit_init();
	if (err)
		goto exit_drain;
	cgperf_throttles_init(use_kprobes);
	use_kprobes = cgperf_labels_init(use_kprobes);
	err = cgperf_observers_init();
	if (err)
		goto exit_kprobes;
	err = cgperf_ioctl_init();
	if (err)
		goto exit_observers;
	err = cgperf_netlink_init();
	if (err)
		goto exit_ioctl;
	return 0;

exit_ioctl:
	cgperf_ioctl_exit();
exit_observers:
	cgperf_observers_exit();
exit_kprobes:
	cgperf_labels_exit();
	cgperf_throttles_exit();
	cgperf_inherit_exit();
exit_drain:
	cgperf_drain_exit();
	cgperf_switch_exit();
exit_tags:
	cgperf_tags_exit();
	cgperf_regions_trim();
exit_workers:
	cgperf_workers_exit();
	return err;
}

static void __exit cgperf_exit(void)
{
	cgperf_netlink_exit();
	cgperf_ioctl_exit();
	cgperf_observers_exit();
	cgperf_labels_exit();
	cgperf_throttles_exit();
	cgperf_inherit_exit();
	cgperf_drain_exit();
	cgperf_switch_exit();
	cgperf_tags_exit();
	cgperf_regions_trim();
	cgperf_workers_exit();
	WARN_ON(cgperf_bytes());
}

module_init(cgperf_init);
module_exit(cgperf_exit);
MODULE_DESCRIPTION("Time, counters and waits for each cgroup on each CPU");
MODULE_LICENSE("GPL");
MODULE_VERSION(CGPERF_VERSION);
