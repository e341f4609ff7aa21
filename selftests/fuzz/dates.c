// SPDX-License-Identifier: GPL-2.0
/* Whatever --since accepts is a time that can be printed, and then typed again. */
#include <stdlib.h>

#include "cli/alloc.h"
#include "cli/date.h"

#define NOW (1798286400 * NSEC_PER_SEC)

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = xstrndup((const char *)data, size);
	int64_t time, again;

	setenv("TZ", "Europe/Berlin", 1);
	if (!date_parse(text, NOW, size % 2 ? NOW : -1, &time) &&
	    (date_parse(date_precise(time).text, NOW, -1, &again) ||
	     again / NSEC_PER_MSEC != time / NSEC_PER_MSEC))
		abort();
	free(text);
	return 0;
}
