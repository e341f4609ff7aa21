/* SPDX-License-Identifier: GPL-2.0 */
/* Evidence as JSON, for the history and for tests. Documentation/history.rst has the format. */
#ifndef CGPERF_JUDGE_EVIDENCE_JSON_H
#define CGPERF_JUDGE_EVIDENCE_JSON_H

#include "judge/evidence.h"

/* Allocated. */
char *evidence_to_json(const struct evidence *evidence);
/* Into empty evidence, which is then finished. What it does not know is passed over. */
bool evidence_from_json(struct evidence *evidence, const char *text);

#endif
