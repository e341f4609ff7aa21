/* SPDX-License-Identifier: GPL-2.0 */
/* The regular expressions of --for-each-cgroup. */
#ifndef CGPERF_STAT_PATTERN_H
#define CGPERF_STAT_PATTERN_H

#include <regex.h>
#include <stdbool.h>

/* Starts zeroed. */
struct pattern {
	struct expression *expressions;
	size_t count;
	bool subtrees;		/* what lies under a match is a match too */
};

/* Whether @list holds expressions rather than names, by perf's rule. */
bool pattern_is_meant(const char *list);
void pattern_add(struct pattern *pattern, const char *list);
/* For count_options.shows; @pattern is the struct. */
bool pattern_shows(const char *path, unsigned int depth, void *pattern);
void pattern_free(struct pattern *pattern);

#endif
