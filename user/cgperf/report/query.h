/* SPDX-License-Identifier: GPL-2.0 */
/* The options with which report and diff choose samples and group them into rows. */
#ifndef CGPERF_REPORT_QUERY_H
#define CGPERF_REPORT_QUERY_H

#include <argp.h>

#include "report/profile.h"

/* A child for argp, whose input is the struct query. It takes the keys d, e, f, q, s and S. */
extern const struct argp query_argp;

void query_add_keys(struct query *query, const char *list);
double query_parse_percent(const char *option, const char *arg);

#endif
