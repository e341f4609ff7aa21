/* SPDX-License-Identifier: GPL-2.0 */
/* The command line of cgperf stalls. */
#ifndef CGPERF_STALLS_OPTIONS_H
#define CGPERF_STALLS_OPTIONS_H

#include "session/session.h"

struct stalls_options {
	struct target target;
	struct session *session;
	int64_t over;		/* nanoseconds, or -1 for the default */
	const char *region;	/* NULL for waits, "" for the calls of all regions */
	int64_t timeout_ms;	/* or 0 */
	const char *output, *timeline;	/* files, or NULL */
	bool json;
	bool ongoing;		/* JSON has objects for waits that go on */
	bool only_summary;
};

/* Exits on any error. */
void stalls_options_parse(struct stalls_options *options, int argc, char **argv);

#endif
