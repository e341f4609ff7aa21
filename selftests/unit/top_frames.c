// SPDX-License-Identifier: GPL-2.0
#include "cli/alloc.h"
#include "cli/text.h"
#include "kselftest_harness.h"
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
				.sum = self->cpus[0].counts, .nr_cpus = 2, .cpus = self->cpus
			},
		};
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
	for (int size = 0; size < 2 * 140 * 12; size++) {
		const int width = 1 + size / 2 % 140;
		char *frame, *rest;

		self->view.page = size % 2 ? PAGE_CPUS : PAGE_TREE;
		frame = draw_unstyled(&self->view, width, 1 + size / 2 / 140);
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

	self->reading.counted[FIGURE_TIME] = false;
	self->reading.counted[FIGURE_THROTTLED] = false;
	self->reading.counted[FIGURE_SWITCHES] = false;
	frame = frame_draw(&self->view, 0, 0);
	EXPECT_NE(strstr(frame, "\n      -    0.0      -      -        -  /\n"), NULL);
	free(frame);
}

TEST_HARNESS_MAIN
