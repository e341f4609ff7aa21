// SPDX-License-Identifier: GPL-2.0
/* The one writer of JSON. */
#include <stdarg.h>

#include "cli/json.h"
#include "cli/text.h"

void json_put_key(struct json *json, const char *key)
{
	if (json->needs_comma)
		fputs(", ", json->out);
	if (key)
		fprintf(json->out, json->like_perf ? "\"%s\" : " : "\"%s\": ", key);
	json->needs_comma = true;
}

void json_begin(struct json *json, const char *key, char bracket)
{
	json_put_key(json, key);
	putc(bracket, json->out);
	json->needs_comma = false;
}

void json_end(struct json *json, char bracket)
{
	putc(bracket, json->out);
	json->needs_comma = true;
}

void json_end_line(struct json *json)
{
	fputs("}\n", json->out);
	json->needs_comma = false;
}

void json_put_text(struct json *json, const char *key, const char *text)
{
	json_put_key(json, key);
	if (text)
		text_put_json(json->out, text);
	else
		fputs("null", json->out);
}

void json_put(struct json *json, const char *key, const char *format, ...)
{
	va_list args;

	json_put_key(json, key);
	va_start(args, format);
	vfprintf(json->out, format ?: "null", args);
	va_end(args);
}

void json_put_bool(struct json *json, const char *key, bool value)
{
	json_put(json, key, value ? "true" : "false");
}
