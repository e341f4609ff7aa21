/* SPDX-License-Identifier: GPL-2.0 */
/* A length of time for people. */
#ifndef CGPERF_OUTPUT_DURATION_H
#define CGPERF_OUTPUT_DURATION_H

struct duration_text {
	char text[32];
};

/* With three digits or more, in the unit that suits it: "850 ns", "16.8 us", "1.25 s", "0". */
struct duration_text duration_text(double ns);

#endif
