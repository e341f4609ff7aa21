/* SPDX-License-Identifier: GPL-2.0 */
/* Which samples count. An empty list admits all. */
#ifndef CGPERF_REPORT_FILTER_H
#define CGPERF_REPORT_FILTER_H

#include <stdbool.h>
#include <stdint.h>

#include "cli/hash.h"

struct filter {
	char **cgroups;
	size_t nr_cgroups;
	struct hash pids, tids;
	struct hash verdicts; /* interned cgroup path -> bool */
};

void filter_add_cgroups(struct filter *filter, const char *list);
void filter_add_ids(struct hash *ids, const char *option, const char *list);
/* @cgroup is interned, or NULL if unknown. */
bool filter_admits(struct filter *filter, const char *cgroup, int32_t pid, int32_t tid);
void filter_free(struct filter *filter);

#endif
