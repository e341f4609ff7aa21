/* SPDX-License-Identifier: GPL-2.0 */
/* why about the past. */
#ifndef CGPERF_WHY_PAST_H
#define CGPERF_WHY_PAST_H

#include "history/past.h"

void answer_past(struct past *past, const struct target *target, bool json);

#endif
