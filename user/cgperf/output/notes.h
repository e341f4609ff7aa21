/* SPDX-License-Identifier: GPL-2.0 */
/* What a person should know about the figures, each thing said once. */
#ifndef CGPERF_OUTPUT_NOTES_H
#define CGPERF_OUTPUT_NOTES_H

#include <stdio.h>

#include "output/results.h"

struct notes {
	FILE *out;		/* NULL keeps them to itself */
	const char *prefix;
	bool said_unsupported, said_hint, said_degraded, said_cut_off;
};

void notes_print(struct notes *notes, const struct results *results);

#endif
