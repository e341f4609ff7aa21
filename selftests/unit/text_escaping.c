// SPDX-License-Identifier: GPL-2.0
#include <jansson.h>

#include "cli/alloc.h"
#include "cli/text.h"
#include "kselftest_harness.h"

TEST(only_printable_utf8_gets_through)
{
	static const char *const cases[][2] = {
		{ "a\\x2db é 日本", "a\\x2db é 日本" },
		{ "\033[2J\n\177", "\\x1b[2J\\x0a\\x7f" },
		{ "\xc2\x9b", "\\xc2\\x9b" },			/* CSI */
		{ "\xe2\x80\xae", "\\xe2\\x80\\xae" },		/* right-to-left override */
		{ "\xc0\xaf", "\\xc0\\xaf" },			/* overlong */
		{ "\xed\xa0\x80", "\\xed\\xa0\\x80" },		/* surrogate */
		{ "\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80" },	/* past the last code */
		{ "\xe6\x97", "\\xe6\\x97" },			/* cut short */
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char *printable = text_printable(cases[i][0]);

		EXPECT_STREQ(printable, cases[i][1]);
		free(printable);
	}
}

TEST(any_two_bytes_make_valid_json)
{
	for (int n = 0x101; n <= 0xffff; n++) {
		const char text[] = { n >> 8, n, '\0' };
		char line[32] = "";
		FILE *out = fmemopen(line, sizeof(line), "w");
		json_t *parsed, *valid = json_string(text);

		text_put_json(out, text);
		fclose(out);
		parsed = json_loads(line, JSON_DECODE_ANY, NULL);
		ASSERT_NE(parsed, NULL);
		ASSERT_TRUE(!valid || json_equal(parsed, valid));
		json_decref(parsed);
		json_decref(valid);
	}
}

TEST(no_csv_field_is_a_formula)
{
	static const char *const cases[][2] = {
		{ "=1+1", "'=1+1" }, { "@SUM(1)", "'@SUM(1)" }, { "+1", "'+1" }, { "-1-2", "'-1-2" },
		{ " =1", "' =1" }, { "'=1", "''=1" }, { "\t=1", "\\x09=1" }, { "＝1", "'＝1" },
		{ "=A(1,2)", "\"'=A(1,2)\"" }, { "a;=1", "\"a;=1\"" }, { "\"=1", "\"'\"\"=1\"" },
		{ "a-b=c;d", "a-b=c;d" }, { "'a", "'a" }, { "", "" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char field[32] = "";
		FILE *out = fmemopen(field, sizeof(field), "w");

		text_put_csv(out, cases[i][0], ",");
		fclose(out);
		EXPECT_STREQ(cases[i][1], field);
	}
}

TEST(a_fitted_name_is_never_too_wide)
{
	for (int columns = 0; columns < 20; columns++) {
		char *fitted = text_fit("日本語/é\033/leaf", columns);

		EXPECT_LE(text_width(fitted), columns);
		EXPECT_TRUE(columns < 8 || strstr(fitted, "leaf"));
		free(fitted);
	}
	EXPECT_EQ(text_width("日本é"), 5);
}

TEST_HARNESS_MAIN
