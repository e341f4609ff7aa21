// SPDX-License-Identifier: GPL-2.0
/* They are counted by themselves, beside the tree. */
#include <stdlib.h>
#include <string.h>

#include "cli/clock.h"
#include "top/processes.h"

static void *start_counting(void *context)
{
	struct processes *processes = context;
	const int err = cgroup_open_path(&processes->cgroup, processes->path);

	if (err) {
		processes->failure = xasprintf("cannot open %s: %s", processes->path, strerror(-err));
		return NULL;
	}
	processes->counting = count_open(&(struct count_options){
		.target = &processes->target, .events = processes->events, .per_process = true,
		.detail = FROM_MODULE_WAITS, .all_figures = true,
		.without_blame = true, .forget_removed = true,
	});
	if (!processes->counting)
		processes->failure = xstrdup(cgperf_reason());
	processes->opened_ms = monotonic_ms();
	return NULL;
}

struct processes *processes_open(const char *path, const char *cpu_list,
				 const struct cgperf_events *events)
{
	struct processes *processes = xcalloc(1, sizeof(*processes));

	processes->path = xstrdup(path);
	processes->events = events;
	processes->target = (struct target){
		.kind = TARGET_CGROUPS, .cgroups = &processes->cgroup, .nr_cgroups = 1,
		.cpu_list = cpu_list,
	};
	job_start(&processes->opening, start_counting, processes);
	return processes;
}

void processes_close(struct processes *processes)
{
	if (!processes)
		return;
	job_wait(&processes->opening);
	count_close(processes->counting);
	if (processes->cgroup.path)
		cgroup_close(&processes->cgroup);
	free(processes->failure);
	free(processes->path);
	free(processes);
}
