/* SPDX-License-Identifier: GPL-2.0 */
/* Carries counters over from one counting session to the next, so that none ever falls. */
#ifndef CGPERF_EXPORT_CARRY_H
#define CGPERF_EXPORT_CARRY_H

#include <stdio.h>

#include "cli/hash.h"

/* Starts zeroed. */
struct carry {
	struct hash series;	/* by name and labels: what earlier sessions have counted */
};

/* Remembers the last @page of a session that ends, as metrics_write() made it. */
void carry_take(struct carry *carry, const char *page);
/* Writes a later session's @page, with what was remembered added to its counters. */
void carry_write(struct carry *carry, FILE *out, const char *page);

#endif
