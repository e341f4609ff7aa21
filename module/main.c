// SPDX-License-Identifier: GPL-2.0
/*
 * cgperf: which cgroup ran on which CPU, for how long, what the counters did
 * meanwhile, and who kept it waiting. Start reading at slice.c.
 */

#include <linux/module.h>

#include "ioctl.h"
#include "label.h"
#include "lineage.h"
#include "memory.h"
#include "netlink.h"
#include "observer.h"
#include "slice.h"

static int __init cgperf_init(void)
{
	int err;

	err = cgperf_pools_init();
	if (err)
		return err;
	err = cgperf_marks_init();
	if (err)
		goto exit_pools;
	err = cgperf_slices_init();
	if (err)
		goto exit_marks;
	err = cgperf_observers_init();
	if (err)
		goto exit_slices;
	err = cgperf_lineage_init();
	if (err)
		goto exit_observers;
	cgperf_labels_init();
	err = cgperf_ioctl_init();
	if (err)
		goto exit_labels;
	err = cgperf_netlink_init();
	if (err)
		goto exit_ioctl;
	return 0;

exit_ioctl:
	cgperf_ioctl_exit();
exit_labels:
	cgperf_labels_exit();
	cgperf_lineage_exit();
exit_observers:
	cgperf_observers_exit();
exit_slices:
	cgperf_slices_exit();
exit_marks:
	cgperf_marks_exit();
	cgperf_regions_trim();
exit_pools:
	cgperf_pools_exit();
	return err;
}

static void __exit cgperf_exit(void)
{
	cgperf_netlink_exit();
	cgperf_ioctl_exit();
	cgperf_labels_exit();
	cgperf_lineage_exit();
	cgperf_observers_exit();
	cgperf_slices_exit();
	cgperf_marks_exit();
	cgperf_regions_trim();
	cgperf_pools_exit();
	WARN_ON(cgperf_bytes());
}

module_init(cgperf_init);
module_exit(cgperf_exit);
MODULE_DESCRIPTION("Time, counters and waits for each cgroup on each CPU");
MODULE_LICENSE("GPL");
MODULE_VERSION(CGPERF_VERSION);
