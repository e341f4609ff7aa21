// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "answer/print.h"
#include "cli/clock.h"
#include "scene.h"

void scene_open(struct scene *scene)
{
	*scene = (struct scene){
		.evidence = { .until = NSEC_PER_SEC,
			      .elapsed = NSEC_PER_SEC,
			      .nr_cpus = 4,
			      .source = "module" },
	};
	for (enum figure f = 0; f < NR_FIGURES; f++)
		scene->evidence.counted |= figures[f].source == FROM_PROC ? 0 : FIGURE_BIT(f);
	scene_account(scene, "/");
}

void scene_without_module(struct scene *scene)
{
	scene->evidence.counted = 0;
	for (enum figure f = 0; f < NR_FIGURES; f++)
		scene->evidence.counted |=
			figures[f].file || figures[f].source > FROM_FILES ? FIGURE_BIT(f) : 0;
}

static void forget_answer(struct scene *scene)
{
	answers_free(&scene->answers);
	free(scene->text);
	free(scene->json);
}

void scene_close(struct scene *scene)
{
	forget_answer(scene);
	episodes_free(&scene->episodes);
	evidence_free(&scene->evidence);
}

static struct account *parent_of(struct scene *scene, const char *path)
{
	char *above = xstrndup(path, strrchr(path, '/') - path ?: 1);
	struct account *parent = path[1] ? scene_account(scene, above) : NULL;

	free(above);
	return parent;
}

struct account *scene_account(struct scene *scene, const char *path)
{
	struct account *parent = parent_of(scene, path);

	if (parent)
		parent->has_children = true;
	return evidence_get(&scene->evidence, path);
}

static uint64_t amount_of(enum figure figure, double amount)
{
	return figures[figure].is_time ? amount * NSEC_PER_MSEC : amount;
}

void scene_add(struct scene *scene, const char *path, enum figure figure, double amount)
{
	struct account *account = scene_account(scene, path);

	account->own[figure] += amount_of(figure, amount);
	for (; account; account = parent_of(scene, account->path))
		account->total[figure] += amount_of(figure, amount);
}

void scene_blame(struct scene *scene, const char *path, enum relation relation, const char *other,
		 double amount, uint64_t count)
{
	const enum figure figure = relations[relation].part_of;

	scene_add(scene, path, figure, amount);
	if (relation == RELATION_QUOTA)
		scene_add(scene, path, FIGURE_THROTTLED, amount);
	for (struct account *a = scene_account(scene, path); a; a = parent_of(scene, a->path))
		parties_add(&a->parties[relation], evidence_text(&scene->evidence, other),
			    amount_of(figure, amount), count);
}

void scene_set(struct scene *scene, const char *path, const char *settings)
{
	scene_account(scene, path)->settings = settings;
}

void scene_throttle(struct scene *scene, const char *path)
{
	scene_set(scene, path, "cpu.weight 100\ncpu.max 10000 100000\n");
	scene_add(scene, path, FIGURE_TIME, 100);
	scene_blame(scene, path, RELATION_QUOTA, path, 900, 0);
}

static char *print(const struct scene *scene, void (*printer)(FILE *, const struct answers *))
{
	char *text;
	size_t size;
	FILE *out = xopen_memstream(&text, &size);

	printer(out, &scene->answers);
	xclose_memstream(out);
	return text;
}

enum verdict scene_ask(struct scene *scene, const char *path)
{
	forget_answer(scene);
	evidence_finish(&scene->evidence);
	answers_find(&scene->answers, &scene->evidence, &scene->episodes, &path, !!path);
	scene->text = print(scene, answers_print_text);
	scene->json = print(scene, answers_print_json);
	scene->d = scene->answers.nr ? &scene->answers.answer->judged : NULL;
	return scene->d ? diagnosis_verdict(scene->d) : VERDICT_NONE;
}
