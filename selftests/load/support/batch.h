/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOAD_BATCH_H
#define LOAD_BATCH_H

#include <time.h>

/* Only one lap in eight of a ring of 1,000 holds a single tick, and some ticks do more work. */
#define BATCHES 25

/* Nanoseconds for one call of @step, in the fastest batch of @rounds calls. */
static inline double best_batch(void (*step)(void), int rounds)
{
	double best = 0;

	for (int batch = 0; batch < BATCHES; batch++) {
		struct timespec start, end;
		double took;

		clock_gettime(CLOCK_MONOTONIC, &start);
		for (int i = 0; i < rounds; i++)
			step();
		clock_gettime(CLOCK_MONOTONIC, &end);
		took = (end.tv_sec - start.tv_sec) * 1e9 + (end.tv_nsec - start.tv_nsec);
		if (!batch || took < best)
			best = took;
	}
	return best / rounds;
}

#endif
