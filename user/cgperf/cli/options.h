/* SPDX-License-Identifier: GPL-2.0 */
/* What the commands share in parsing their options. */
#ifndef CGPERF_CLI_OPTIONS_H
#define CGPERF_CLI_OPTIONS_H

#include <argp.h>
#include <cgperf.h>
#include <regex.h>

/*
 * argp_parse() in order, with errors of one line; exits on any. Parsers report their own with
 * die(). An argument that no parser takes is an error.
 */
void options_parse(const struct argp *argp, int argc, char **argv, void *input);

/* These exit with a line that names @option ("--timeout") and what it takes. */
long long option_number(const char *option, const char *arg, long long min, long long max);
/* Milliseconds, or a time with its unit, of up to an hour. In nanoseconds. */
uint64_t option_time(const char *option, const char *arg);
/* The index of @arg in @choices, which ends with NULL. */
int option_choice(const char *option, const char *arg, const char *const *choices);
/* Compiles an extended regular expression, for matching only. */
void option_regex(const char *option, const char *arg, regex_t *regex);

/* cgperf_events_new() and cgperf_events_add() that exit with the reason. */
struct cgperf_events *option_new_events(void);
void option_add_events(struct cgperf_events *events, const char *list);

#endif
