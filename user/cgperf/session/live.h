/* SPDX-License-Identifier: GPL-2.0 */
/* The session of the running machine. */
#ifndef CGPERF_SESSION_LIVE_H
#define CGPERF_SESSION_LIVE_H

#include "session/session.h"

struct session *live_session_open(void);

#endif
