/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A counting session. It uses the module where it can and stock perf events where it cannot;
 * both give the same reading. Failures leave their text in cgperf_reason().
 */
#ifndef CGPERF_COUNT_SESSION_H
#define CGPERF_COUNT_SESSION_H

#include "count/options.h"
#include "count/reading.h"

struct count_session;

/* Counting has begun on return; for a command that is itself the target, it begins at its exec. */
struct count_session *count_open(const struct count_options *options);
/* One line to be said once, on a terminal: what a fallback lacks and the cure. Or NULL. */
const char *count_notice(const struct count_session *session);
/* Stops or resumes counting, for --control and -D. */
int count_enable(struct count_session *session, bool enable);
/* Ends an interval. The reading is the session's, and good until the next call. */
const struct reading *count_read(struct count_session *session);
/* After count_read() has failed: the run as far as it was counted. Only closing may follow. */
const struct reading *count_salvage(struct count_session *session);
void count_close(struct count_session *session);

#endif
