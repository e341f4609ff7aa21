/* SPDX-License-Identifier: GPL-2.0 */
/* Refuses the options of perf's that cgperf lacks: by name, and with what to use instead. */
#ifndef CGPERF_CLI_REFUSE_H
#define CGPERF_CLI_REFUSE_H

#include <argp.h>

struct refusal {
	const char *options;	/* as in "b:branch-any kcore": long names, some with a letter */
	const char *cure;
};

/* options_parse(), which also knows the options of @refusals. That ends with an empty entry. */
void options_parse_refusing(const struct argp *argp, const struct refusal *refusals, int argc,
			    char **argv, void *input);

#endif
