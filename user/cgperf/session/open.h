/* SPDX-License-Identifier: GPL-2.0 */
/* The options that choose between the running machine and a history. */
#ifndef CGPERF_SESSION_OPEN_H
#define CGPERF_SESSION_OPEN_H

#include "session/session.h"

/* Children for argp, with --since, --until and --history, and with --against. They take no input. */
extern const struct argp session_argp, session_against_argp;
#define SESSION_HEADER "The past, as 'cgperf log' has kept it:"

/* Call it before parsing the options, since it decides what the names of cgroups and events mean. */
struct session *session_open(const struct argp *argp, int argc, char **argv, struct target *target);
/* Always a history. Without --since, the range is the @length before its end. */
struct session *session_open_past(const struct argp *argp, int argc, char **argv,
				  struct target *target, int64_t length);

#endif
