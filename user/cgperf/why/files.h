/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the settings and counters of cgroups from their files. */
#ifndef CGPERF_WHY_FILES_H
#define CGPERF_WHY_FILES_H

#include "target/target.h"
#include "why/evidence.h"

/* Of cgroups that are not above or below one of @target's, it reads only weight and disk use. */
void files_read(struct evidence *evidence, const struct target *target);
/* Turns the counters of @now into what is new since @start. */
void files_subtract(struct evidence *now, const struct evidence *start);

#endif
