// SPDX-License-Identifier: GPL-2.0
/* Escapes, quotes and measures text that cannot be trusted. */
#include <locale.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "cli/alloc.h"
#include "cli/text.h"

/* The length of the UTF-8 sequence at @text, or 0 if it is not a valid one. */
static int decode(const char *text, unsigned int *code)
{
	static const unsigned int least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const unsigned char *s = (const unsigned char *)text;
	const int length = s[0] >= 0xf0 ? 4 : s[0] >= 0xe0 ? 3 : 2;

	*code = s[0];
	if (s[0] < 0x80)
		return 1;
	if (s[0] < 0xc0 || s[0] > 0xf4)
		return 0;
	*code &= 0x7f >> length;
	for (int i = 1; i < length; i++) {
		if ((s[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (s[i] & 0x3f);
	}
	if (*code < least[length] || *code > 0x10ffff || (*code >= 0xd800 && *code < 0xe000))
		return 0;
	return length;
}

/* C0, DEL and C1, and the characters that break a line or reverse its direction. */
static bool is_control(unsigned int code)
{
	return code < 0x20 || (code >= 0x7f && code < 0xa0) ||
	       (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

static bool follows_locale;

void text_follow_locale(void)
{
	follows_locale = true;
}

static bool is_printable(unsigned int code)
{
	return !is_control(code) && (!follows_locale || wcwidth(code) >= 0);
}

void text_escape(char *to, const char *text)
{
	while (*text) {
		unsigned int code;
		const int length = decode(text, &code);

		if (length == 1 && code >= ' ' && code <= '~') {
			*to++ = *text++;
		} else if (length && is_printable(code)) {
			to = mempcpy(to, text, length);
			text += length;
		} else {
			to += sprintf(to, "\\x%02x", (unsigned char)*text++);
		}
	}
	*to = '\0';
}

char *text_printable(const char *text)
{
	char *printable = xcalloc(TEXT_ESCAPED_SIZE(strlen(text)), 1);

	text_escape(printable, text);
	return printable;
}

void text_put(FILE *out, const char *text)
{
	char *printable = text_printable(text);

	fputs(printable, out);
	free(printable);
}

/* Whether a spreadsheet would compute a cell that begins like this. Some know full-width signs. */
static bool starts_formula(const char *text)
{
	unsigned int code;

	decode(text + strspn(text, " '\""), &code);
	return code && wcschr(L"=+-@\uff1d\uff0b\uff0d\uff20", code);
}

/* A spreadsheet may split a line at commas and semicolons, whatever the separator is. */
static bool holds_formula(const char *text)
{
	while ((text = strpbrk(text, ",;")))
		if (starts_formula(++text))
			return true;
	return false;
}

static void put_csv_field(FILE *out, const char *field, const char *separator)
{
	if (!strchr(field, '"') && !strstr(field, separator) && !holds_formula(field)) {
		fputs(field, out);
		return;
	}
	putc('"', out);
	for (const char *c = field; *c; c++) {
		if (*c == '"')
			putc('"', out);
		putc(*c, out);
	}
	putc('"', out);
}

void text_put_csv(FILE *out, const char *text, const char *separator)
{
	char *field = xcalloc(TEXT_ESCAPED_SIZE(strlen(text)) + 1, 1);

	*field = '\'';
	text_escape(field + 1, text);
	put_csv_field(out, field + !starts_formula(field + 1), separator);
	free(field);
}

void text_put_json(FILE *out, const char *text)
{
	putc('"', out);
	while (*text) {
		unsigned int code;
		const int length = decode(text, &code);

		if (!length)
			fprintf(out, "\\\\x%02x", (unsigned char)*text);
		else if (is_control(code))
			fprintf(out, "\\u%04x", code);
		else if (code == '"' || code == '\\')
			fprintf(out, "\\%c", code);
		else if (length == 1)
			putc(code, out);
		else
			fwrite(text, 1, length, out);
		text += length ?: 1;
	}
	putc('"', out);
}

static int code_width(unsigned int code)
{
	static locale_t utf8;
	locale_t previous;
	int width;

	if (code < 0x300)
		return 1;
	if (!utf8)
		utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	previous = uselocale(utf8);
	width = wcwidth(code);
	uselocale(previous);
	return width < 0 ? 1 : width;
}

/* Moves past one character and returns its width. */
static int advance(const char **text)
{
	unsigned int code;

	*text += decode(*text, &code) ?: 1;
	return code_width(code);
}

int text_width(const char *printable)
{
	int width = 0;

	while (*printable)
		width += advance(&printable);
	return width;
}

char *text_fit(const char *text, int columns)
{
	char *printable = text_printable(text), *fitted;
	const char *head = printable, *tail = printable;
	const int room = columns > 2 ? columns - 2 : 0;
	int width = text_width(printable), used = 0;

	if (width <= columns)
		return printable;
	for (const char *next = head; *next; head = next) {
		const int step = advance(&next);

		if (used + step > room / 3)
			break;
		used += step;
	}
	while (*tail && width > room - used)
		width -= advance(&tail);
	fitted = xasprintf("%.*s%.*s%s", (int)(head - printable), printable,
			   columns > 0 ? columns - room : 0, "..", tail);
	free(printable);
	return fitted;
}
