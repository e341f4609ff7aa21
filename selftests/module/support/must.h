/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MUST_H
#define MUST_H

#include <errno.h>
#include <linux/types.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define MS		1000000ULL
#define SECOND		(1000 * MS)
#define PATIENCE	(120 * SECOND * setting("PATIENCE", 1))

/* An assertion for any process or thread, where the harness's own cannot be used. */
#define must(condition) do {								\
	if (!(condition)) {								\
		dprintf(2, "# %s:%d: untrue: %s (%m)\n", __FILE__, __LINE__, #condition); \
		abort();								\
	}										\
} while (0)

#define wait_for(condition) do {		\
	const __u64 limit = now() + PATIENCE;	\
						\
	while (!(condition)) {			\
		must(now() < limit || (condition)); \
		usleep(5000);			\
	}					\
} while (0)

/* A number from the environment. */
static inline unsigned long setting(const char *name, unsigned long otherwise)
{
	const char *value = getenv(name);

	return value ? strtoul(value, NULL, 0) : otherwise;
}

static inline __u64 read_clock(clockid_t clock)
{
	struct timespec time;

	must(!clock_gettime(clock, &time));
	return time.tv_sec * SECOND + time.tv_nsec;
}

static inline __u64 now(void)
{
	return read_clock(CLOCK_MONOTONIC);
}

#endif
