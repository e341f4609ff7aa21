/* SPDX-License-Identifier: GPL-2.0 */
/* What the commands share in parsing their options. */
#ifndef CGPERF_CLI_OPTIONS_H
#define CGPERF_CLI_OPTIONS_H

#include <argp.h>
#include <cgperf.h>
#include <regex.h>

/* As an argp's args_doc, this says that the first argument that is no option ends the options. */
#define OPTIONS_COMMAND_DOC "[--] [COMMAND [ARG...]]"

/*
 * Reads the options without reporting errors, and calls no parser but @keep, which may be NULL.
 * Returns the option that asks for help, or NULL.
 */
char *options_scan(const struct argp *argp, int argc, char **argv, argp_parser_t keep);

/*
 * argp_parse() in order, with errors of one line; exits on any. Parsers report their own with
 * die(). An argument that no parser takes is an error. --help wins over all other options.
 */
void options_parse(const struct argp *argp, int argc, char **argv, void *input);

/* What a duration without a unit means. */
enum bare_number { BARE_IS_REFUSED, BARE_IS_MSEC };

/* These exit with a line that names @option ("--timeout") and what it takes. */
long long option_number(const char *option, const char *arg, long long min, long long max);
/* A time such as 500ms, 5s or "1h 30min". @min, @max and the result are in nanoseconds. */
int64_t option_duration(const char *option, const char *arg, enum bare_number bare, int64_t min,
			int64_t max);
/* The same for an interval or a timeout: whole milliseconds, from @min up to a year. */
int64_t option_msec(const char *option, const char *arg, int min);
/* The index of @arg in @choices, which ends with NULL. */
int option_choice(const char *option, const char *arg, const char *const *choices);
/* Compiles an extended regular expression, for matching only. */
void option_regex(const char *option, const char *arg, regex_t *regex);

/* cgperf_events_new() and cgperf_events_add() that exit with the reason. */
struct cgperf_events *option_new_events(void);
void option_add_events(struct cgperf_events *events, const char *list);

#endif
