/* SPDX-License-Identifier: GPL-2.0 */
/* What the perf events of older kernels lack. Distributions backport, so the kernel is asked. */
#ifndef CGPERF_TARGET_OLD_KERNEL_H
#define CGPERF_TARGET_OLD_KERNEL_H

#include <stdbool.h>

/* attr.inherit_thread, which came with Linux 5.13 */
bool kernel_lacks_inherit_thread(void);
/* PERF_FORMAT_LOST, which came with Linux 6.0 */
bool kernel_lacks_format_lost(void);
/* Linux 6.16 to 6.17.9: cpu-clock forgets what it has counted whenever it leaves its CPU. */
bool kernel_lacks_clock_update(void);

#endif
