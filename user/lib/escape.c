// SPDX-License-Identifier: LGPL-2.1
/* Region names out of any text. */
#include <stdio.h>
#include <string.h>

#include "cgperf.h"

/* A name that is cut ends in '~' and eight digits. */
#define CUT_LENGTH (CGPERF_NAME_MAX - 9)

/* FNV-1a. Names are kept in recordings, so it never changes. */
static uint32_t hash_of(const char *text)
{
	uint32_t hash = 2166136261;

	while (*text)
		hash = (hash ^ (unsigned char)*text++) * 16777619;
	return hash;
}

char *cgperf_region_escape(char name[CGPERF_NAME_MAX + 1], const char *text)
{
	size_t length = 0, cut = 0;

	for (const char *at = text; *at; at++) {
		const char *escaped = *at == '/' ? "%2F" : *at == '%' ? "%25" : NULL;
		const size_t size = escaped ? 3 : 1;

		/* Cut neither an escape nor a UTF-8 character in two. */
		if (length <= CUT_LENGTH && (*at & 0xc0) != 0x80)
			cut = length;
		if (length + size > CGPERF_NAME_MAX) {
			sprintf(name + cut, "~%08x", hash_of(text));
			return name;
		}
		memcpy(name + length, escaped ?: at, size);
		length += size;
	}
	name[length] = '\0';
	return name;
}
