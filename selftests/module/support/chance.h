/* SPDX-License-Identifier: GPL-2.0 */
/* Random choices for the fuzzer and the tortures, which seed random() themselves. */
#ifndef CHANCE_H
#define CHANCE_H

#include <stdlib.h>
#include <unistd.h>

static inline long below(long limit)
{
	return random() % limit;
}

static inline void rest(int most_ms)
{
	usleep(below(most_ms * 1000));
}

#endif
