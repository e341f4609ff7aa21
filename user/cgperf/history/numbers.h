/* SPDX-License-Identifier: GPL-2.0 */
/* The numbers of variable length that a history's rows are made of. Times are in ns here. */
#ifndef CGPERF_HISTORY_NUMBERS_H
#define CGPERF_HISTORY_NUMBERS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#define NSEC_PER_USEC	1000
#define MAX_TEXT	255

struct bytes {
	const unsigned char *at, *end;
	bool failed;
};

static inline uint64_t rounded(uint64_t number, uint64_t unit)
{
	return MIN(number, UINT64_MAX - unit) / unit + (number % unit * 2 >= unit);
}

/* Seven bits to a byte, the lowest first; the top bit says that more follow. */
static inline void put(FILE *out, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		putc_unlocked(number | 0x80, out);
	putc_unlocked(number, out);
}

static inline void put_time(FILE *out, uint64_t time)
{
	put(out, rounded(time, NSEC_PER_USEC));
}

static inline void put_text(FILE *out, const char *text)
{
	const size_t length = MIN(strlen(text), MAX_TEXT);

	put(out, length);
	fwrite(text, 1, length, out);
}

/* Gives 0 once anything has failed, as a number above @most does. */
static inline uint64_t take(struct bytes *bytes, uint64_t most)
{
	uint64_t number = 0;

	for (int shift = 0; shift < 64 && bytes->at < bytes->end; shift += 7) {
		const unsigned char byte = *bytes->at++;

		number |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80 && number <= most)
			return number;
		if (byte < 0x80)
			break;
	}
	bytes->failed = true;
	bytes->at = bytes->end;
	return 0;
}

static inline uint64_t take_time(struct bytes *bytes, uint64_t most)
{
	return take(bytes, most / NSEC_PER_USEC) * NSEC_PER_USEC;
}

static inline void take_text(struct bytes *bytes, char *text, size_t size)
{
	size_t length = take(bytes, size - 1);

	bytes->failed |= length > (size_t)(bytes->end - bytes->at);
	length = bytes->failed ? 0 : length;
	*(char *)mempcpy(text, bytes->at, length) = '\0';
	bytes->at += length;
}

#endif
