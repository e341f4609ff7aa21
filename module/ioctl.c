// SPDX-License-Identifier: GPL-2.0
/*
 * The short way into and out of a region: a netlink message alone costs several
 * times the work. The file is in procfs, which containers have too, and which
 * revokes open files on removal, so no program keeps the module loaded.
 */

#include <linux/cgperf.h>
#include <linux/proc_fs.h>
#include <linux/uaccess.h>

#include "ioctl.h"
#include "label.h"

static struct proc_dir_entry *entry;

static long region_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	char name[CGPERF_NAME_MAX + 1];
	long length;

	switch (cmd) {
	case CGPERF_IOC_REGION_BEGIN:
		length = strncpy_from_user(name, (const char __user *)arg, sizeof(name));
		if (length < 0)
			return length;
		return length < sizeof(name) ? cgperf_label_begin(name) : -EINVAL;
	case CGPERF_IOC_REGION_END:
		return cgperf_label_end();
	default:
		return -ENOTTY;
	}
}

static const struct proc_ops region_ops = {
	.proc_open = nonseekable_open,
	.proc_ioctl = region_ioctl,
#ifdef CONFIG_COMPAT
	.proc_compat_ioctl = region_ioctl,
#endif
};

int __init cgperf_ioctl_init(void)
{
	entry = proc_create(kbasename(CGPERF_REGION_FILE), 0444, NULL, &region_ops);
	return entry || !IS_ENABLED(CONFIG_PROC_FS) ? 0 : -ENOMEM;
}

void cgperf_ioctl_exit(void)
{
	proc_remove(entry);
}
