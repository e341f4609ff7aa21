/* SPDX-License-Identifier: GPL-2.0 */
/* What cgperf record was asked to do. */
#ifndef CGPERF_RECORD_OPTIONS_H
#define CGPERF_RECORD_OPTIONS_H

#include "sample/event.h"
#include "target/target.h"

struct record_options {
	struct target target;
	struct cgperf_events *events;
	struct sampling sampling;
	const char *region;
	const char *path;	/* NULL for standard output */
	int64_t delay_ms;
	int compression;	/* zstd's level, or 0 */
	bool quiet, no_cache;

	unsigned int last_events;	/* the first of those that the last -e added */
	bool cgroups_by_event;		/* -G */
};

/* Exits unless the options make sense together. */
void record_options_parse(struct record_options *options, int argc, char **argv);
void record_options_free(struct record_options *options);

#endif
