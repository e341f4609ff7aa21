/* SPDX-License-Identifier: GPL-2.0 */
/* The fixture of the tests of cgperf why. */
#ifndef SELFTESTS_UNIT_WHY_H
#define SELFTESTS_UNIT_WHY_H

#include "cli/clock.h"
#include "scene.h"

#include "kselftest_harness.h"

FIXTURE(why) {
	struct scene scene;
};

FIXTURE_SETUP(why)
{
	scene_open(&self->scene);
}

FIXTURE_TEARDOWN(why)
{
	scene_close(&self->scene);
}

#define add(...)	scene_add(&self->scene, __VA_ARGS__)
#define blame(...)	scene_blame(&self->scene, __VA_ARGS__)
#define set(...)	scene_set(&self->scene, __VA_ARGS__)
#define throttle(path)	scene_throttle(&self->scene, path)
#define account(path)	scene_account(&self->scene, path)
#define ask(path)	scene_ask(&self->scene, path)
#define CULPRIT		(self->scene.d->findings[0].culprit ?: "null")

#endif
