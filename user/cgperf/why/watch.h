/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Gathers what cgperf why judges by: the evidence of the whole time, and the episodes in it. On the
 * running machine it looks several times a second, and from then on follows the processes and
 * quotas of the suspects. A history mostly has its episodes ready. Failures end the program.
 */
#ifndef CGPERF_WHY_WATCH_H
#define CGPERF_WHY_WATCH_H

#include "answer/answer.h"
#include "session/session.h"

struct watch;

/* For the cgroups of the session's target or, if it has none, for all. Start the session next. */
struct watch *watch_open(struct session *session);
/* Watches for @length nanoseconds. The reading has all of that time in its SPAN_RUN. */
const struct reading *watch_run(struct watch *watch, int64_t length);
/*
 * Then answers for the @nr cgroups at @paths, or for all. They are good until the watch is closed.
 */
const struct answers *watch_answer(struct watch *watch, const char *const *paths, size_t nr);
/* After the session has been closed. */
void watch_close(struct watch *watch);

#endif
