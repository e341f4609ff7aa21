/* SPDX-License-Identifier: GPL-2.0 */
/* Which samples count. An empty list admits all. */
#ifndef CGPERF_REPORT_FILTER_H
#define CGPERF_REPORT_FILTER_H

#include <stdbool.h>
#include <stdint.h>

#include "cli/hash.h"
#include "perfdata/decode.h"
#include "report/times.h"
#include "symbol/symbol.h"

struct filter {
	char **cgroups;
	size_t nr_cgroups;
	struct hash pids, tids, cpus;
	struct times times;
	struct hash comms, dsos, symbols;
	struct hash verdicts; /* interned cgroup path -> bool */
};

void filter_add_cgroups(struct filter *filter, const char *list);
void filter_add_ids(struct hash *ids, const char *option, const char *list);
void filter_add_cpus(struct filter *filter, const char *list);
void filter_add_names(struct hash *names, const char *list);
/* @cgroup is interned, or NULL if unknown. */
bool filter_admits(struct filter *filter, const char *cgroup, const struct sample *sample);
/* As in perf, what these two hide still counts towards the whole of a percentage. */
bool filter_shows_comm(const struct filter *filter, const char *comm);
bool filter_shows_symbol(const struct filter *filter, const struct symbol *symbol);
void filter_free(struct filter *filter);

#endif
