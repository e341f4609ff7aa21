/* SPDX-License-Identifier: GPL-2.0 */
/* A dump of stalls, decoded. Decoding aborts on a stall whose figures do not add up. */
#ifndef STALLS_H
#define STALLS_H

#include "reply.h"

struct stall {
	__u64 figure[CGPERF_A_STALL_MAX + 1];	/* the numbers, by attribute */
	bool is_ongoing;
	char comm[16], region[CGPERF_PATH_MAX + 1];
	size_t nr_stretches, nr_culprits, nr_slices, nr_sleeps;
	struct cgperf_stretch stretches[CGPERF_MAX_STRETCHES];
	struct cgperf_culprit culprits[CGPERF_MAX_CULPRITS];
	struct cgperf_call_sleep sleeps[CGPERF_MAX_SLEEPS];
	struct cgperf_slice longest_slice;
};

#define STALL(stall, name) ((stall)->figure[CGPERF_A_STALL_##name])

struct stalls {
	__u64 dropped, dropped_time;
	size_t nr;
	struct stall stall[CGPERF_MAX_STALLS + 1];
};

/* The result is good until the next call. */
const struct stalls *read_stalls(int sock);

#endif
