// SPDX-License-Identifier: GPL-2.0
/* A counting session of its own, beside that of the tree. */
#include <stdlib.h>
#include <string.h>

#include "internal/reason.h"
#include "top/processes.h"

struct processes *processes_open(const char *path, const char *cpu_list,
				 const struct cgperf_events *events)
{
	struct processes *processes = xcalloc(1, sizeof(*processes));
	const int err = cgroup_open_path(&processes->cgroup, path);

	if (err) {
		cgperf_fail(-err, "cannot open %s: %s", path, strerror(-err));
		free(processes);
		return NULL;
	}
	processes->target = (struct target){
		.kind = TARGET_CGROUPS, .cgroups = &processes->cgroup, .nr_cgroups = 1,
		.cpu_list = cpu_list,
	};
	processes->session = count_open(&(struct count_options){
		.target = &processes->target, .events = events, .per_process = true, .waits = true,
		.all_figures = true, .blame_on_request = true, .forget_removed = true,
	});
	if (processes->session)
		return processes;
	processes_close(processes);
	return NULL;
}

void processes_close(struct processes *processes)
{
	if (!processes)
		return;
	count_close(processes->session);
	cgroup_close(&processes->cgroup);
	free(processes);
}
