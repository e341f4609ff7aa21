// SPDX-License-Identifier: LGPL-2.1
/* Tracepoints as events, by their names and ids in tracefs. */
#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "entry.h"
#include "internal/names.h"
#include "internal/sysfs.h"

static const char *const roots[] = { "kernel/tracing/events", "kernel/debug/tracing/events", NULL };

int cgperf_tracepoint_encode(struct event_entry *entry, const char *name)
{
	const char *colon = strchr(name, ':');
	char *id = NULL;

	for (const char *const *root = roots; colon && *name != '.' && *root && !id; root++)
		id = cgperf_sysfs_read("%s/%.*s/%s/id", *root, (int)(colon - name), name,
				       colon + 1);
	if (!id)
		return -ENOENT;
	entry->attr.type = PERF_TYPE_TRACEPOINT;
	entry->attr.config = strtoull(id, NULL, 10);
	free(id);
	return 0;
}

static int walk_system(const char *root, const char *system, const char *pattern,
		       cgperf_name_fn *visit, void *context)
{
	char **events = cgperf_sysfs_list("%s/%s", root, system), name[2 * NAME_MAX + 2];
	int stop = 0;

	for (char **event = events; !stop && event && *event; event++) {
		snprintf(name, sizeof(name), "%s:%s", system, *event);
		if (strcmp(*event, "enable") && strcmp(*event, "filter") &&
		    strcmp(system, "ftrace") && !fnmatch(pattern, name, 0))
			stop = visit(name, "tracepoint", "", context);
	}
	free(events);
	return stop;
}

int cgperf_tracepoint_walk(const char *pattern, cgperf_name_fn *visit, void *context)
{
	const char *const *root = roots;
	char **systems = cgperf_sysfs_list("%s", *root) ?: cgperf_sysfs_list("%s", *++root);
	int stop = 0;

	for (char **system = systems; !stop && system && *system; system++)
		stop = walk_system(*root, *system, pattern, visit, context);
	free(systems);
	return stop;
}
