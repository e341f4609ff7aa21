// SPDX-License-Identifier: GPL-2.0
#include "cli/alloc.h"
#include "cli/text.h"
#include "kselftest_harness.h"
#include "output/label.h"
#include "target/container.h"
#include "top/frame.h"

#define CPU_TOTAL 512
#define SECOND 1000000000ULL

static const char *const paths[] = { "/", "/a\033[2J", "/a\033[2J/日本語のとても長い名前のサービス" };

/* Three cgroups in a chain, which fill the first CPU and half of the last. */
FIXTURE(frame) {
	struct cgperf_cpus *all_cpus;
	struct cpu_counts cpus[2];
	struct owner owners[ARRAY_SIZE(paths)];
	const struct owner *owner_list[ARRAY_SIZE(paths)];
	struct waits waits;
	struct reading reading;
	struct target target;
	struct view view;
};

FIXTURE_SETUP(frame)
{
	self->all_cpus = cgperf_cpus_parse("0-511");
	for (int i = 0; i < 2; i++) {
		self->cpus[i] = (struct cpu_counts){ i * (CPU_TOTAL - 1), counts_new(0) };
		self->cpus[i].counts->figure[FIGURE_TIME] = SECOND >> i;
	}
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		self->owners[i] = (struct owner){
			.kind = OWNER_CGROUP, .id = i + 1, .name = (char *)paths[i],
			.parent = i ? &self->owners[i - 1] : NULL,
			.total[SPAN_INTERVAL] = {
				.sum = self->cpus[0].counts, .nr_cpus = 2, .cpus = self->cpus,
				.waits = &self->waits,
			},
		};
		self->owners[i].own[SPAN_INTERVAL] = self->owners[i].total[SPAN_INTERVAL];
		self->owner_list[i] = &self->owners[i];
	}
	self->reading = (struct reading){
		.elapsed[SPAN_INTERVAL] = SECOND, .cpus = *self->all_cpus,
		.counted = { [FIGURE_TIME ... FIGURE_SWITCHES] = true },
		.nr_owners = ARRAY_SIZE(paths), .owners = self->owner_list,
	};
	self->view.target = &self->target;
	view_update(&self->view, &self->reading);
}

FIXTURE_TEARDOWN(frame)
{
	view_free(&self->view);
	cgperf_cpus_free(self->all_cpus);
	free(self->cpus[0].counts);
	free(self->cpus[1].counts);
}

static char *draw_unstyled(struct view *view, int width, int height)
{
	char *frame = frame_draw(view, width, height), *to = frame;

	for (const char *from = frame; *from; from++)
		if ((unsigned char)*from >= ' ' || *from == '\n' || *from == '\033')
			*to++ = *from;
	*to = '\0';
	return frame;
}

TEST_F(frame, every_line_fills_any_width)
{
	static const enum page pages[] = { PAGE_TREE, PAGE_CPUS, PAGE_WHY };

	self->view.answer = xstrdup("a was held back.\n  日本語のとても長い名前のサービス ran for long.\n");
	for (int size = 0; size < 3 * 140 * 12; size++) {
		const int width = 1 + size / 3 % 140;
		char *frame, *rest;

		self->view.page = pages[size % 3];
		frame = draw_unstyled(&self->view, width, 1 + size / 3 / 140);
		ASSERT_EQ(strchr(frame, '\033'), NULL);
		for (rest = frame; *rest;)
			ASSERT_EQ(text_width(strsep(&rest, "\n")), width);
		free(frame);
	}
}

TEST_F(frame, the_heat_map_fits_512_cpus_in_80_columns)
{
	char *frame;

	view_key(&self->view, 'c');
	frame = draw_unstyled(&self->view, 80, 24);
	EXPECT_NE(strstr(frame, " 0       104     208     312     416 "), NULL);
	EXPECT_NE(strstr(frame, " #......................................5 "), NULL);
	free(frame);
}

TEST_F(frame, what_was_not_counted_is_not_zero)
{
	char *frame;

	self->view.batch = true;
	view_update(&self->view, &self->reading);
	self->reading.counted[FIGURE_TIME] = false;
	self->reading.counted[FIGURE_THROTTLED] = false;
	self->reading.counted[FIGURE_SWITCHES] = false;
	frame = frame_draw(&self->view, 0, 0);
	EXPECT_NE(strstr(frame, "\n      -    0.0      -      -        -      -  "), NULL);
	free(frame);
}

static bool shows(struct view *view, int width, int height, const char *text)
{
	char *frame = draw_unstyled(view, width, height);
	const bool found = strstr(frame, text);

	free(frame);
	return found;
}

TEST_F(frame, verdict_and_memory_fit_in_80_columns)
{
	self->cpus[0].counts->figure[FIGURE_WAIT] = SECOND;
	self->cpus[0].counts->figure[FIGURE_THROTTLED] = SECOND;
	self->owners[2].total[SPAN_INTERVAL].peak[PEAK_MEMORY] = 3 << 20;
	memset(self->reading.counted, true, sizeof(self->reading.counted));
	self->reading.counted[FIGURE_CPU_STALL] = false;
	view_update(&self->view, &self->reading);
	EXPECT_TRUE(shows(&self->view, 80, 24, " THROT% MEMORY     VERDICT"));
	EXPECT_TRUE(shows(&self->view, 80, 24, "   3.0M       quota"));
}

static void name_pod(struct container *container, const char *path, void *context)
{
	if (strstr(path, "/app"))
		container->label = xstrdup("shop/recommender-7d9f8b6c5d-x2x4q/app");
}

TEST_F(frame, a_pod_can_be_recognised_in_80_columns)
{
	self->cpus[0].counts->figure[FIGURE_WAIT] = SECOND;
	self->cpus[0].counts->figure[FIGURE_THROTTLED] = SECOND;
	self->owners[2].total[SPAN_INTERVAL].peak[PEAK_MEMORY] = 3 << 20;
	memset(self->reading.counted, true, sizeof(self->reading.counted));
	self->reading.counted[FIGURE_CPU_STALL] = false;
	self->owners[1].name = "/kubepods";
	self->owners[2].name = "/kubepods/app";
	container_set_source(name_pod, NULL);
	view_update(&self->view, &self->reading);
	EXPECT_TRUE(shows(&self->view, 80, 24, "recommender..x2x4q/app "));
	EXPECT_TRUE(shows(&self->view, 80, 24, " THROT% MEMORY     VERDICT"));
}

TEST(a_label_loses_its_least_telling_parts_first)
{
	static const char checkout[] = "shop/checkout-7d9f8b6c5d-x2x4q/application";
	static const struct { const char *text; int columns; const char *fitted; } cases[] = {
		{ checkout, 42, checkout },
		{ checkout, 41, "shop/checkout..x2x4q/application" },
		{ checkout, 31, "checkout..x2x4q/application" },
		{ checkout, 23, "checkout..x2x4q/appli.." },
		{ checkout, 20, "checkout..4q/appli.." },
		{ "shop/postgres-primary-12/db", 22, "postgres-primary-12/db" },
		{ "mon/kube-prometheus-stack-grafana-x2x4q", 24, "kube-..ack-grafana-x2x4q" },
		{ "kube-system/kube-apiserver-node1", 24, "kube-apiserver-node1" },
		{ "  shop/cart-7d9f8b6c5d-x2x4q (gone)", 20, "  cart..x2x4q (gone)" },
		{ " 45% shop/cart-7d9f8b6c5d-x2x4q/app", 25, " 45% shop/cart..x2x4q/app" },
		{ "tenants/somebody/nginx.service", 20, "tenant..ginx.service" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char *fitted = label_fit(cases[i].text, cases[i].columns);

		EXPECT_STREQ(fitted, cases[i].fitted);
		free(fitted);
	}
}

TEST_F(frame, a_column_of_zeros_stays_off_a_terminal)
{
	self->reading.counted[FIGURE_DISK_WAIT] = true;
	view_update(&self->view, &self->reading);
	EXPECT_FALSE(shows(&self->view, 200, 24, "DISK%"));
	EXPECT_TRUE(shows(&self->view, 0, 0, "DISK%"));
	for (int busy = 1; busy >= 0; busy--) {
		self->cpus[0].counts->figure[FIGURE_DISK_WAIT] = busy * SECOND;
		view_update(&self->view, &self->reading);
		EXPECT_TRUE(shows(&self->view, 200, 24, "DISK%"));
	}
}

TEST_HARNESS_MAIN
