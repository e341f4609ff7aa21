// SPDX-License-Identifier: GPL-2.0
/*
 * Judges the recorded evidence of each incident in the catalogue. "scripts/bench RECORD=DIR
 * incidents" makes NAME.json and NAME.expect, which go into selftests/incidents/recorded.
 */
#include <glob.h>

#include "cli/file.h"
#include "judge/evidence_json.h"
#include "support/why.h"

#define FOLDER "selftests/incidents/"

static char text[1 << 20];

/* Whether the line of @expected that begins with @key has @word among its words. */
static bool is_expected(const char *expected, const char *key, const char *word)
{
	const char *line = strstr(expected, key) + strlen(key);
	char *words = xasprintf(" %.*s ", (int)strcspn(line, "\n"), line),
	     *wanted = xasprintf(" %s ", word);
	const bool found = strstr(words, wanted);

	free(wanted);
	free(words);
	return found;
}

static void judge(struct __test_metadata *_metadata, struct scene *scene, const char *script)
{
	const char *name = strrchr(script, '/') + 1;
	char *path = xasprintf(FOLDER "recorded/%.*s.expect", (int)strlen(name) - 3, name);
	char expected[1024], victim[512];
	const struct diagnosis *d;

	ASSERT_TRUE(file_read_text(path, expected, sizeof(expected))) TH_LOG("%s is missing", path);
	ASSERT_EQ(sscanf(expected, "victim %511s", victim), 1);
	strcpy(strrchr(path, '.'), ".json");
	ASSERT_TRUE(file_read_text(path, text, sizeof(text)));
	ASSERT_TRUE(evidence_from_json(&scene->evidence, text));
	scene_ask(scene, victim);
	d = scene->d;
	EXPECT_TRUE(
		is_expected(expected, "\nverdict ", verdict_name(diagnosis_verdict(d))) ?
			is_expected(expected, "\nculprit ",
				    d->nr_findings ? d->findings[0].culprit ?: "null" : "null") :
			diagnosis_verdict(d) == VERDICT_UNEXPLAINED && d->lead.name &&
				is_expected(expected, "\nculprit ", d->lead.name))
	TH_LOG("%s:\n%s\n%s", name, expected, scene->text);
	free(path);
}

TEST_F(why, each_incident_gets_its_verdict_and_culprit)
{
	glob_t scripts;

	ASSERT_EQ(glob(FOLDER "*.sh", 0, NULL, &scripts), 0);
	for (size_t i = 0; i < scripts.gl_pathc; i++) {
		scene_close(&self->scene);
		self->scene = (struct scene){};
		judge(_metadata, &self->scene, scripts.gl_pathv[i]);
	}
	globfree(&scripts);
}

TEST_HARNESS_MAIN
