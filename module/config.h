/* SPDX-License-Identifier: GPL-2.0 */
/* What an observer asked for. It never changes. */
#ifndef _CGPERF_CONFIG_H
#define _CGPERF_CONFIG_H

#include <linux/cgperf.h>

#define CGPERF_MAX_OBSERVERS 64		/* a set of observers is a u64 */

struct cgperf_config {
	enum cgperf_owner_kind kind;
	u32 flags;			/* CGPERF_F_* */
	unsigned int nr_counters;
	u64 bit;			/* stands for the observer in a set */
};

#endif
