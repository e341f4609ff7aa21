// SPDX-License-Identifier: LGPL-2.1
/* Raises the limit on open descriptors when counters need more. */
#include <dirent.h>
#include <errno.h>
#include <sys/resource.h>

#include "internal/fds.h"
#include "internal/reason.h"

#define SPARE_FDS 16

uint64_t cgperf_fds_allow(uint64_t total)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return UINT64_MAX;
	if (limit.rlim_cur < total &&
	    !setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max }))
		return limit.rlim_max;
	return limit.rlim_cur;
}

static uint64_t nr_open(void)
{
	DIR *dir = opendir("/proc/self/fd");
	uint64_t nr = 0;

	if (!dir)
		return 0;
	while (readdir(dir))
		nr++;
	closedir(dir);
	return nr;
}

int cgperf_fds_reserve(uint64_t nr)
{
	const unsigned long long needed = nr + nr_open() + SPARE_FDS;
	const unsigned long long limit = cgperf_fds_allow(needed);

	if (needed <= limit)
		return 0;
	return cgperf_fail(EMFILE, "%llu descriptors are needed and the limit is %llu: %s", needed,
			   limit, "raise it with 'ulimit -n'");
}
