// SPDX-License-Identifier: GPL-2.0
/*
 * A program names its phases. Without the module, the calls do nothing.
 *
 *	cc regions.c $(pkg-config --cflags --libs libcgperf) && cgperf stat --per-region ./a.out
 */
#include <cgperf.h>
#include <time.h>

/* Spins for this much CPU time. */
static void work(int ms)
{
	const clock_t end = clock() + ms * (CLOCKS_PER_SEC / 1000);

	while (clock() < end)
		;
}

static void serve_request(void)
{
	cgperf_region_begin("parse");
	work(2);
	cgperf_region_end();

	cgperf_region_begin("answer");
	work(4);
	cgperf_region_begin("compress");	/* its path is answer/compress */
	work(6);
	cgperf_region_end();
	cgperf_region_end();
}

int main(void)
{
	for (int i = 0; i < 20; i++)
		serve_request();
	return 0;
}
