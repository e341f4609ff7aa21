/* SPDX-License-Identifier: GPL-2.0 */
/* stat's output for programs. */
#ifndef CGPERF_OUTPUT_RECORDS_H
#define CGPERF_OUTPUT_RECORDS_H

#include <stdio.h>

#include "cli/json.h"
#include "output/results.h"

/* A line of CSV or JSON that is being written. The two have their fields in the same order. */
struct fields {
	struct json json;
	const char *separator;	/* NULL for JSON */
	bool begun;
};

struct fields fields_new(FILE *out, const char *separator);
/* Without a @text, CSV has an empty field and JSON no key. */
void fields_put_text(struct fields *fields, const char *key, const char *text);
/* Likewise without a @format. */
void fields_put(struct fields *fields, const char *key, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
/* As in perf, a count is a string in JSON. A @placeholder that is not NULL stands for it. */
void fields_put_count(struct fields *fields, const char *key, double value, int decimals,
		      const char *placeholder);
void fields_end(struct fields *fields);

/* One line for each record, in perf's order: CSV with @separator, or JSON if that is NULL. */
void records_print(FILE *out, const struct results *results, const char *separator);

#endif
