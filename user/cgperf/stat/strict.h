/* SPDX-License-Identifier: GPL-2.0 */
/* What stat --strict objects to. */
#ifndef CGPERF_STAT_STRICT_H
#define CGPERF_STAT_STRICT_H

#include "output/results.h"

/* These give the first flaw, allocated, or NULL. The second also looks at the single counts. */
char *strict_find_flaw(const struct reading *reading);
char *strict_find_flaw_in_results(const struct results *results);

#endif
