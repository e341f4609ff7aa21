// SPDX-License-Identifier: GPL-2.0
/* Matches paths against the patterns of --for-each-cgroup. */
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "cli/message.h"
#include "stat/pattern.h"
#include "target/target.h"

struct expression {
	regex_t regex;
	bool rooted;	/* written for "/a/b"; perf's are matched against "a/b" */
};

bool pattern_is_meant(const char *list)
{
	return strpbrk(list, "{}[]()|*+?^$");
}

static int compile(struct pattern *pattern, const char *text, int flags)
{
	struct expression *expression = array_push(pattern->expressions, pattern->count);
	const int err = regcomp(&expression->regex, text, flags | REG_NOSUB);

	expression->rooted = text[*text == '^'] == '/';
	if (err)
		pattern->count--;
	return err;
}

/* perf takes basic expressions, and people write extended ones: either reading may match. */
void pattern_add(struct pattern *pattern, const char *list)
{
	for (char *text; (text = target_next_name(&list)); free(text)) {
		const char *source = *text ? text : "^/$";
		const int err = compile(pattern, source, 0);
		char reason[128];

		if (compile(pattern, source, REG_EXTENDED) && err) {
			regerror(err, NULL, reason, sizeof(reason));
			die("'%s' is not a regular expression: %s", text, reason);
		}
	}
}

static bool matches(const struct pattern *pattern, const char *path)
{
	for (size_t i = 0; i < pattern->count; i++) {
		const struct expression *e = &pattern->expressions[i];

		if (!regexec(&e->regex, path + (!e->rooted && path[1]), 0, NULL, 0))
			return true;
	}
	return false;
}

bool pattern_shows(const char *path, unsigned int depth, void *context)
{
	const struct pattern *pattern = context;
	char *above = xstrdup(path);
	bool shown = matches(pattern, path);

	while (pattern->subtrees && !shown && above[1]) {
		char *slash = strrchr(above, '/');

		slash[slash == above] = '\0';
		shown = matches(pattern, above);
	}
	free(above);
	return shown;
}

void pattern_free(struct pattern *pattern)
{
	for (size_t i = 0; i < pattern->count; i++)
		regfree(&pattern->expressions[i].regex);
	free(pattern->expressions);
}
