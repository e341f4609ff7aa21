// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/stat.h>

#include "cli/alloc.h"
#include "cli/file.h"
#include "kselftest_harness.h"

TEST(only_a_regular_file_with_contents_is_opened)
{
	static const char *const names[] = { "full", "empty", "fifo", "link" };
	char folder[] = "/tmp/paths.XXXXXX", text[8];

	ASSERT_NE(mkdtemp(folder), NULL);
	ASSERT_EQ(chdir(folder), 0);
	dprintf(creat("full", 0600), "a\nb\n");
	creat("empty", 0600);
	mkfifo("fifo", 0600);
	ASSERT_EQ(symlink("full", "link"), 0);

	EXPECT_EQ(read(file_open_regular(O_NOFOLLOW, "%s/full", folder), text, sizeof(text)), 4);
	EXPECT_GE(file_open_regular(0, "link"), 0);
	EXPECT_EQ(file_open_regular(O_NOFOLLOW, "link"), -1);
	EXPECT_EQ(file_open_regular(0, "empty"), -1);
	EXPECT_EQ(file_open_regular(0, "fifo"), -1);
	EXPECT_EQ(file_open_regular(0, "."), -1);

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		unlink(names[i]);
	rmdir(folder);
}

TEST_HARNESS_MAIN
