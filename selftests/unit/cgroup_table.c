// SPDX-License-Identifier: GPL-2.0
/* The table of cgroups, and the text of their settings. */
#include "kselftest_harness.h"
#include "target/settings.h"

FIXTURE(table) {
	struct cgroup_table table;
	struct cgroup_node *root;
};

FIXTURE_SETUP(table)
{
	cgroup_table_init(&self->table, sizeof(struct cgroup_node));
	self->root = cgroup_table_add(&self->table, 1, "/");
}

FIXTURE_TEARDOWN(table)
{
	cgroup_table_free(&self->table);
}

TEST_F(table, a_path_that_is_made_again_keeps_its_node)
{
	struct cgroup_node *app = cgroup_table_add_child(&self->table, self->root, 10, "app");

	cgroup_table_end(&self->table, 10);
	EXPECT_TRUE(app->removed);
	EXPECT_EQ(app, cgroup_table_add_child(&self->table, self->root, 12, "app"));
	/* A dump may still have one that came and went in between. */
	EXPECT_EQ(app, cgroup_table_add_child(&self->table, self->root, 11, "app"));
	cgroup_table_end(&self->table, 11);
	cgroup_table_prune(&self->table, 0);
	EXPECT_TRUE(!app->removed && app->id == 10 && app->inode == 12);
	EXPECT_EQ(NULL, cgroup_table_find(&self->table, 10));
}

TEST_F(table, removed_cgroups_stay_within_a_bound)
{
	char name[16];

	for (uint64_t id = 10; id < 1010; id++) {
		sprintf(name, "%d", (int)id);
		cgroup_table_add_child(&self->table, self->root, id, name);
		cgroup_table_end(&self->table, id);
		cgroup_table_prune(&self->table, 100);
	}
	EXPECT_EQ(self->table.nr_nodes, 101);
	EXPECT_STREQ("/910", cgroup_table_find(&self->table, 910)->path);
	EXPECT_EQ(NULL, cgroup_table_find(&self->table, 909));
}

TEST_F(table, a_cgroup_past_the_limits_has_no_node)
{
	struct cgroup_node *node = self->root;
	char name[256] = {};

	for (int depth = 1; depth <= CGROUP_MAX_DEPTH; depth++)
		node = cgroup_table_add_child(&self->table, node, depth + 1, "a");
	EXPECT_EQ(node->depth, CGROUP_MAX_DEPTH);
	EXPECT_EQ(NULL, cgroup_table_add_child(&self->table, node, 100, "a"));
	memset(name, 'n', sizeof(name) - 1);
	node = self->root;
	for (int depth = 1; depth <= CGROUP_MAX_PATH / sizeof(name); depth++)
		node = cgroup_table_add_child(&self->table, node, 100 + depth, name);
	EXPECT_EQ(strlen(node->path), CGROUP_MAX_PATH);
	EXPECT_EQ(NULL, cgroup_table_add_child(&self->table, node, 200, "a"));
}

TEST(a_setting_is_found_by_its_whole_name)
{
	const char *rest =
		"io.max.x 1\nio.max 8:0 rbps=1\ncpu.max max 100\nio.max 8:16 rbps=2\nio.max";
	char *first = settings_find(rest, "io.max", &rest);
	char *second = settings_find(rest, "io.max", &rest);

	EXPECT_STREQ("8:0 rbps=1", first);
	EXPECT_STREQ("8:16 rbps=2", second);
	EXPECT_EQ(NULL, settings_find(rest, "io.max", NULL));
	free(first);
	free(second);
}

TEST_HARNESS_MAIN
