// SPDX-License-Identifier: GPL-2.0
/* Connects to the module, if it is of the tool's release. */
#include <errno.h>
#include <string.h>

#include "internal/reason.h"
#include "target/connect.h"

bool module_matches(const struct cgperf_info *info)
{
	return !strcmp(info->version, CGPERF_VERSION);
}

bool module_is_of_other_release(void)
{
	struct cgperf *cgperf = cgperf_open();
	const struct cgperf_info *info = cgperf ? cgperf_info(cgperf) : NULL;
	const bool other = info && !module_matches(info);

	cgperf_close(cgperf);
	return other;
}

struct cgperf *module_connect(void)
{
	struct cgperf *cgperf = cgperf_open();
	const struct cgperf_info *info = cgperf ? cgperf_info(cgperf) : NULL;
	int err;

	if (!info)
		err = -errno;
	else if (!module_matches(info))
		err = cgperf_fail(ENOENT, "the loaded cgperf module is %s but the tool is %s (%s)",
				  info->version, CGPERF_VERSION, MODULE_MISMATCH_CURE);
	else
		return cgperf;
	cgperf_close(cgperf);
	errno = -err;
	return NULL;
}

int module_watch_target(struct cgperf *cgperf, const struct target *target, pid_t command)
{
	const bool alone = target->kind == TARGET_COMMAND ? target->no_inherit :
							    target->kind == TARGET_THREADS;
	const enum cgperf_subject subject = alone ? CGPERF_THREAD : CGPERF_PROCESS;

	if (target->kind == TARGET_COMMAND)
		return cgperf_watch(cgperf, subject, command, true);
	for (size_t i = 0; i < target->nr_pids; i++) {
		const int err = cgperf_watch(cgperf, subject, target->pids[i], false);

		if (err && err != -ESRCH)
			return cgperf_fail(-err, "cannot watch %d: %s", target->pids[i],
					   cgperf_reason());
	}
	for (size_t i = 0; i < target->nr_cgroups; i++)
		if (cgperf_watch(cgperf, CGPERF_CGROUP_FD, target->cgroups[i].fd, false))
			return cgperf_fail(errno, "cannot watch %s: %s", target->cgroups[i].path,
					   cgperf_reason());
	return 0;
}
