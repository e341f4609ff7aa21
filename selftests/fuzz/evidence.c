// SPDX-License-Identifier: GPL-2.0
/* A history may come from anywhere: any text is tried as an incident's evidence, and answered. */
#include <stdlib.h>

#include "answer/print.h"
#include "judge/evidence_json.h"
#include "target/container.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void name_nothing(struct container *container, const char *path, void *context)
{
}

/* The evidence stands for the whole range, and also for an episode of its last cgroup. */
static void answer(struct evidence *evidence, struct evidence *copy, bool is_named)
{
	const char *path = copy->accounts[copy->nr_accounts - 1]->path;
	struct episode episode = { .cgroup = (char *)path, .badness = 1, .evidence = copy };
	const struct episodes episodes = { .episode = &episode, .nr = 1 };
	struct answers answers;
	char *text;
	size_t size;
	FILE *out = xopen_memstream(&text, &size);

	answers_find(&answers, evidence, &episodes, &path, is_named);
	answers_print_text(out, &answers);
	answers_print_json(out, &answers);
	answers_free(&answers);
	xclose_memstream(out);
	free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct evidence evidence = { .is_past = true }, copy = { .is_past = true };
	char *text = xstrndup((const char *)data, size);

	container_set_source(name_nothing, NULL);
	evidence_from_json(&copy, text);
	if (evidence_from_json(&evidence, text) && copy.nr_accounts) {
		answer(&evidence, &copy, false);
		answer(&evidence, &copy, true);
	}
	evidence_free(&evidence);
	evidence_free(&copy);
	free(text);
	return 0;
}
