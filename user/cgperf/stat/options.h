/* SPDX-License-Identifier: GPL-2.0 */
/* What stat was asked to do. */
#ifndef CGPERF_STAT_OPTIONS_H
#define CGPERF_STAT_OPTIONS_H

#include "output/results.h"
#include "session/session.h"
#include "stat/pattern.h"
#include "target/target.h"

struct stat_options {
	struct target target;
	struct session *session;
	struct cgperf_events *events;
	struct print_options view;
	struct pattern pattern;
	int *pairs;
	size_t nr_pairs;
	size_t pair_all;	/* events that go with the first cgroup unless paired later */
	unsigned int detail;
	bool no_defaults;
	int cache_level;

	int interval_count;
	int64_t interval_ms, timeout_ms;
	int64_t delay_ms;	/* -1: until told */
	int repeat;		/* 0: for ever */
	bool summary, strict;
	const char *control;

	const char *separator;
	bool json, plain_numbers;
	const char *output;
	int log_fd;
	bool append;
};

/* Exits on anything that is wrong with them. */
void stat_options_parse(struct stat_options *options, int argc, char **argv);
void stat_options_free(struct stat_options *options);

#endif
