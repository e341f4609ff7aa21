/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An interval's average hides the bursts that a CPU limit must fit. Sampling them is too dear to do
 * for all cgroups all the time, so they take turns, and one that is throttled comes first.
 */
#ifndef CGPERF_LOG_SURVEY_H
#define CGPERF_LOG_SURVEY_H

#include "judge/judge.h"

struct survey;

struct survey *survey_open(void);
/* Notes the demands so far in @reading's peaks and in @part, and chooses whose turn is next. */
void survey_update(struct survey *survey, const struct reading *reading, struct evidence *part,
		   const struct diagnosis *diagnoses, size_t count);
void survey_close(struct survey *survey);

#endif
