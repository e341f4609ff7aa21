/* SPDX-License-Identifier: GPL-2.0 */
/* Made-up evidence of one second, and what cgperf why says of it. Times are in milliseconds. */
#ifndef SELFTESTS_UNIT_SCENE_H
#define SELFTESTS_UNIT_SCENE_H

#include "answer/answer.h"

struct scene {
	struct evidence evidence;
	struct episodes episodes;
	struct answers answers;
	const struct diagnosis *d;	/* the first answer's */
	char *text, *json;
};

void scene_open(struct scene *scene);
void scene_close(struct scene *scene);
/* Leaves only the figures that the kernel's files have. */
void scene_without_module(struct scene *scene);

/* Makes its ancestors too. */
struct account *scene_account(struct scene *scene, const char *path);
/* To the cgroup and its ancestors. A figure that is no time is taken as it is. */
void scene_add(struct scene *scene, const char *path, enum figure figure, double amount);
/* Likewise, and to the figure that the relation divides. */
void scene_blame(struct scene *scene, const char *path, enum relation relation, const char *other,
		 double amount, uint64_t count);
void scene_set(struct scene *scene, const char *path, const char *settings);
/* It runs for 100 ms, and is throttled by its own cpu.max for the rest. */
void scene_throttle(struct scene *scene, const char *path);

/* About @path or, with NULL, about all. */
enum verdict scene_ask(struct scene *scene, const char *path);

#define EXPECT_HAS(output, words, wanted) do {				\
	const char *said = self->scene.output;				\
									\
	EXPECT_EQ(!!strstr(said, words), wanted) TH_LOG("%s", said);	\
} while (0)

#define EXPECT_SAYS(words)	EXPECT_HAS(text, words, 1)
#define EXPECT_SILENT_ON(words)	EXPECT_HAS(text, words, 0)
#define EXPECT_JSON(words)	EXPECT_HAS(json, words, 1)

#endif
