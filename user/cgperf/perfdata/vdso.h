/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_PERFDATA_VDSO_H
#define CGPERF_PERFDATA_VDSO_H

#include "perfdata/build_id.h"

struct vdso {
	const void *image;
	size_t size;
	struct build_id id;
};

/* This process's, which is that of all others of its word size. Zeroed if there is none. */
struct vdso vdso_own(void);

#endif
