/* SPDX-License-Identifier: GPL-2.0 */
/* Where the counts go, and in which format. */
#ifndef CGPERF_STAT_LOG_H
#define CGPERF_STAT_LOG_H

#include "output/notes.h"
#include "output/table.h"
#include "stat/options.h"

struct log {
	const struct stat_options *options;
	FILE *out;
	const char *name;
	bool quiet;		/* standard error is for records only */
	bool begun;
	struct table table;
	struct notes notes;
};

/* Exits if it cannot be written. An existing file keeps its contents until log_begin(). */
void log_open(struct log *log, const struct stat_options *options);
void log_begin(struct log *log);
/* A line for a person, on standard error unless a program reads records from there. */
void log_notice(const struct log *log, const char *text);
/* These exit if writing fails. */
void log_print(struct log *log, const struct results *results);
void log_close(struct log *log);

#endif
