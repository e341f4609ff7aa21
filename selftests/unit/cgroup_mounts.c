// SPDX-License-Identifier: GPL-2.0
#include <sys/mman.h>

#include "cli/alloc.h"
#include "kselftest_harness.h"
#include "target/mount.h"

#define V2(root, directory) "30 1 0:26 " root " " directory " rw shared:4 - cgroup2 none rw\n"
#define V1 "31 1 0:27 / /cg/cpu rw - cgroup none rw,cpu\n"

TEST(the_mount_that_shows_most_is_chosen)
{
	static const char *const cases[][3] = {
		{ V1, "", "" },
		{ V1 V2("/", "/cg/unified"), "/cg/unified", "/" },
		{ V2("/a\\040b", "/c\\134d\\011"), "/c\\d\t", "/a b" },
		{ V2("/part", "/one") V2("/", "/two") V2("/part", "/three"), "/two", "/" },
		{ V2("/", "/cg") V2("/on/top", "/cg"), "/cg", "/on/top" },
		{ V2("/../..", "/outer") V2("/", "/inner"), "/inner", "/" },
		{ V2("/../sibling", "/cg"), "", "" },
		{ V2("/..x", "/cg"), "/cg", "/..x" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const int fd = memfd_create("mountinfo", 0);
		char *path = xasprintf("/proc/self/fd/%d", fd);
		struct cgroup_mount mount;

		dprintf(fd, "%s", cases[i][0]);
		cgroup_mount_parse(&mount, path);
		EXPECT_STREQ(mount.directory ?: "", cases[i][1]);
		EXPECT_STREQ(mount.root ?: "", cases[i][2]);
		EXPECT_EQ(mount.has_v1, i < 2);
		free(mount.directory);
		free(mount.root);
		free(path);
		close(fd);
	}
}

TEST_HARNESS_MAIN
