/* SPDX-License-Identifier: GPL-2.0 */
/* A diagnosis as one line of JSON. */
#ifndef CGPERF_WHY_JSON_H
#define CGPERF_WHY_JSON_H

#include "why/diagnosis.h"

void diagnosis_print_json(FILE *out, const struct diagnosis *diagnosis);

#endif
