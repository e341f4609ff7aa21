/* SPDX-License-Identifier: GPL-2.0 */
/* /proc/cgperf, for regions. */
#ifndef _CGPERF_IOCTL_H
#define _CGPERF_IOCTL_H

int cgperf_ioctl_init(void);
void cgperf_ioctl_exit(void);

#endif
