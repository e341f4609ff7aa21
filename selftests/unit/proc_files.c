// SPDX-License-Identifier: GPL-2.0
#include <sys/prctl.h>

#include "kselftest_harness.h"
#include "target/kallsyms.h"
#include "target/proc.h"

TEST(a_name_cannot_pose_as_fields)
{
	const int fd = proc_stat_open(getpid());
	struct proc_stat before, after;
	char name[PROC_COMM_SIZE];

	ASSERT_TRUE(proc_stat_read(fd, &before));
	ASSERT_EQ(prctl(PR_SET_NAME, ") Z 1\nTgid:\t1\n"), 0);
	ASSERT_TRUE(proc_stat_read(fd, &after));
	EXPECT_EQ(after.state, 'R');
	EXPECT_EQ(after.threads, 1);
	EXPECT_EQ(after.start_ticks, before.start_ticks);
	EXPECT_EQ(proc_status(getpid(), "Tgid"), getpid());
	EXPECT_EQ(proc_status(getpid(), "Tg"), -1);
	ASSERT_TRUE(proc_comm(getpid(), getpid(), name));
	EXPECT_STREQ(name, ") Z 1\nTgid:\t1\n");
}

TEST(kallsyms_lines_are_split)
{
	char text[] = "ffffffff81000000 T _text\n\nffffffffc0001000 t probe\t[cgperf]\n";
	FILE *file = fmemopen(text, strlen(text), "r");
	struct kallsyms_line line;

	ASSERT_TRUE(kallsyms_next(file, &line));
	EXPECT_EQ(line.address, 0xffffffff81000000);
	EXPECT_STREQ(line.name, "_text");
	EXPECT_EQ(line.module, NULL);
	ASSERT_TRUE(kallsyms_next(file, &line));
	EXPECT_EQ(line.type, 't');
	EXPECT_STREQ(line.name, "probe");
	EXPECT_STREQ(line.module, "[cgperf]");
	EXPECT_FALSE(kallsyms_next(file, &line));
	fclose(file);
}

TEST_HARNESS_MAIN
