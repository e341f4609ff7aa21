/* SPDX-License-Identifier: GPL-2.0 */
/* The session of a history. */
#ifndef CGPERF_SESSION_STORED_H
#define CGPERF_SESSION_STORED_H

#include "history/past.h"
#include "session/session.h"

struct session *stored_session_open(const struct past_options *options, struct target *target);

#endif
