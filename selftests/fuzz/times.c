// SPDX-License-Identifier: GPL-2.0
/* Whatever --time accepts is a list of stretches that run forwards. */
#include <stdlib.h>

#include "cli/alloc.h"
#include "report/times.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = xstrndup((const char *)data, size);
	struct times times = {};

	if (times_parse(&times, text)) {
		if (times.shares)
			times_set_span(&times, 1000, 2000);
		else if (!times_hold(&times, times.stretches->from))
			abort();
	}
	free(times.stretches);
	free(text);
	return 0;
}
