/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes JSON as it goes, and puts in the commas. Start with { .out = ... }. Every function takes
 * the member's key, which is NULL in an array and at the top.
 */
#ifndef CGPERF_CLI_JSON_H
#define CGPERF_CLI_JSON_H

#include <stdbool.h>
#include <stdio.h>

struct json {
	FILE *out;
	bool like_perf;		/* with a space before each colon */
	bool needs_comma;
};

/* @bracket is '{' or '[' to begin, and '}' or ']' to end. */
void json_begin(struct json *json, const char *key, char bracket);
void json_end(struct json *json, char bracket);
/* Ends the topmost object, and its line. */
void json_end_line(struct json *json);

/* A string, or null if @text is NULL. */
void json_put_text(struct json *json, const char *key, const char *text);
/* A number, or null if @format is NULL. */
void json_put(struct json *json, const char *key, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
void json_put_bool(struct json *json, const char *key, bool value);
/* Only the key, for a caller that writes the value itself. */
void json_put_key(struct json *json, const char *key);

#endif
