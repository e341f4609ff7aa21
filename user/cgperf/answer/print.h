/* SPDX-License-Identifier: GPL-2.0 */
/* Answers for people, and as JSON. */
#ifndef CGPERF_ANSWER_PRINT_H
#define CGPERF_ANSWER_PRINT_H

#include "answer/answer.h"

void answers_print_text(FILE *out, const struct answers *answers);
/* One object to a line. */
void answers_print_json(FILE *out, const struct answers *answers);
/* A line, after @prefix, for each thing that could not be counted. */
void evidence_print_gaps(FILE *out, const char *prefix, const struct evidence *evidence);

#endif
