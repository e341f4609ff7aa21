// SPDX-License-Identifier: LGPL-2.1
/* The text of each thread's last error. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "cgperf.h"
#include "internal/reason.h"

static __thread char reason[REASON_SIZE];

const char *cgperf_reason(void)
{
	return reason;
}

int cgperf_fail(int code, const char *format, ...)
{
	char text[sizeof(reason)];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	for (char *c = text; *c; c++)
		if ((unsigned char)*c < ' ' || *c == 0x7f)
			*c = '?';
	memcpy(reason, text, sizeof(reason));
	errno = code;
	return -code;
}

int cgperf_no_memory(void)
{
	return cgperf_fail(ENOMEM, "out of memory");
}
