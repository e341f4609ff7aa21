/* SPDX-License-Identifier: GPL-2.0 */
/* The formats in which a profile can be printed. */
#ifndef CGPERF_REPORT_PRINT_H
#define CGPERF_REPORT_PRINT_H

#include <stdio.h>

#include "cli/json.h"
#include "report/input.h"
#include "report/rows.h"

extern const char *const key_titles[NR_KEYS];

void print_header(FILE *out, const struct profile *profile);
/* These two take ALL_EVENTS. */
void print_table(FILE *out, const struct rows *rows, size_t event);
void print_json(FILE *out, const struct rows *rows, size_t event);

/* The number of each stack is its samples, or @by_period their event count. */
void print_folded(FILE *out, const struct profile *profile, size_t event, bool by_period);
void print_pprof(FILE *out, const struct profile *profile, size_t event);
void print_flamegraph(FILE *out, const struct profile *profile, size_t event);

/* Members of a row's object. */
void put_sort_key(struct json *json, enum key key, const char *value);
void put_weight(struct json *json, const char *prefix, struct weight weight, struct weight total);

#endif
