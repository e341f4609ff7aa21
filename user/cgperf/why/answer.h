/* SPDX-License-Identifier: GPL-2.0 */
/* From a reading to the printed answer, whether that is of the present or of the past. */
#ifndef CGPERF_WHY_ANSWER_H
#define CGPERF_WHY_ANSWER_H

#include "target/target.h"
#include "why/diagnosis.h"

/*
 * @reading has the tree under the topmost cgroup, with all figures and with waits. These are the
 * diagnoses of @target's cgroups or, if it has none, of all that were held back. Allocated.
 */
struct diagnosis *answer_find(const struct target *target, const struct reading *reading,
			      const struct evidence *evidence, size_t *count);
void answer_print(FILE *out, const struct target *target, const struct reading *reading,
		  const struct evidence *evidence, bool json);

#endif
