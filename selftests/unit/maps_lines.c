// SPDX-License-Identifier: GPL-2.0
#include <sys/mman.h>

#include "kselftest_harness.h"
#include "sample/mapping.h"

TEST(every_field_is_read)
{
	char line[] = "55d0c8a00000-55d0c8a21000 r-xp 00002000 103:1f 1234     /a b (deleted)\n";
	struct mapping mapping;

	ASSERT_TRUE(mapping_parse(&mapping, line));
	EXPECT_EQ(mapping.start, 0x55d0c8a00000);
	EXPECT_EQ(mapping.end, 0x55d0c8a21000);
	EXPECT_EQ(mapping.offset, 0x2000);
	EXPECT_EQ(mapping.prot, PROT_READ | PROT_EXEC);
	EXPECT_EQ(mapping.flags, MAP_PRIVATE);
	EXPECT_EQ(mapping.major, 0x103);
	EXPECT_EQ(mapping.minor, 0x1f);
	EXPECT_EQ(mapping.inode, 1234);
	EXPECT_STREQ(mapping.name, "/a b (deleted)");
}

TEST(names_are_those_of_the_kernels_records)
{
	char anonymous[] = "1000-2000 rwxp 00000000 00:00 0 ";
	char named[] = "1000-2000 rwxp 00000000 00:00 0   [anon:jit]\n";
	char newline[] = "1000-2000 r-xs 00000000 00:01 7   /a\\012b\n";
	struct mapping mapping;

	ASSERT_TRUE(mapping_parse(&mapping, anonymous));
	EXPECT_STREQ(mapping.name, "//anon");
	ASSERT_TRUE(mapping_parse(&mapping, named));
	EXPECT_STREQ(mapping.name, "//anon");
	ASSERT_TRUE(mapping_parse(&mapping, newline));
	EXPECT_STREQ(mapping.name, "/a\nb");
}

TEST(broken_lines_are_refused)
{
	char cut[] = "1000-2000 r-xp 0000", backwards[] = "2000-1000 r-xp 0 00:00 0", empty[] = "";
	struct mapping mapping;

	EXPECT_FALSE(mapping_parse(&mapping, cut));
	EXPECT_FALSE(mapping_parse(&mapping, backwards));
	EXPECT_FALSE(mapping_parse(&mapping, empty));
}

TEST_HARNESS_MAIN
