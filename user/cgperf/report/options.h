/* SPDX-License-Identifier: GPL-2.0 */
/* What cgperf report was asked to show. */
#ifndef CGPERF_REPORT_OPTIONS_H
#define CGPERF_REPORT_OPTIONS_H

#include "report/profile.h"

enum weighting { BY_DEFAULT, BY_SAMPLES, BY_PERIOD };

struct report_options {
	const char *input, *flamegraph, *pprof;
	bool json, folded, header, header_only;
	enum weighting weighting;
	bool tree;	/* -g */
	enum { ORDER_DEFAULT, ORDER_CALLER, ORDER_CALLEE } order;
	regex_t parent;
	struct query query;
};

/* Whether it shows whole stacks, which must all be of one event. */
static inline bool report_needs_stacks(const struct report_options *options)
{
	return options->folded || options->flamegraph || options->pprof;
}

/* Exits unless the options make sense together. */
void report_options_parse(struct report_options *options, int argc, char **argv);
void report_options_free(struct report_options *options);

#endif
