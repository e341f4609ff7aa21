// SPDX-License-Identifier: GPL-2.0
/* Prints how much memory the module holds. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>

#include <cgperf.h>

int main(void)
{
	struct cgperf *cgperf = cgperf_open();
	const struct cgperf_info *info = cgperf ? cgperf_info(cgperf) : NULL;

	if (!info)
		errx(1, "%s", cgperf_reason());
	printf("%" PRIu64 "\n", info->bytes);
	cgperf_close(cgperf);
	return 0;
}
