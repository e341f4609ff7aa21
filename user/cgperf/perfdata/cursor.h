/* SPDX-License-Identifier: GPL-2.0 */
/* Reads untrusted bytes. Past the end it yields zeros and remembers the overrun. */
#ifndef CGPERF_PERFDATA_CURSOR_H
#define CGPERF_PERFDATA_CURSOR_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct cursor {
	const char *at;
	uint64_t left;
	bool overrun;
};

static inline const void *cursor_take(struct cursor *cursor, uint64_t count, uint64_t size)
{
	const char *taken = cursor->at;
	uint64_t bytes;

	if (__builtin_mul_overflow(count, size, &bytes) || bytes > cursor->left) {
		cursor->overrun = true;
		cursor->left = 0;
		return NULL;
	}
	cursor->at += bytes;
	cursor->left -= bytes;
	return taken;
}

static inline void cursor_copy(struct cursor *cursor, void *to, size_t size)
{
	const void *from = cursor_take(cursor, 1, size);

	if (from)
		memcpy(to, from, size);
	else
		memset(to, 0, size);
}

static inline uint32_t cursor_u32(struct cursor *cursor)
{
	uint32_t value;

	cursor_copy(cursor, &value, sizeof(value));
	return value;
}

static inline uint64_t cursor_u64(struct cursor *cursor)
{
	uint64_t value;

	cursor_copy(cursor, &value, sizeof(value));
	return value;
}

#endif
