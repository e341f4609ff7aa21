// SPDX-License-Identifier: GPL-2.0
/* observing waits|account|dependencies COMMAND...: runs it while the module counts that much. */
#include <cgperf.h>
#include <err.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	uint32_t flags = CGPERF_F_SUM_CPUS | CGPERF_F_WAITS | CGPERF_F_BLAME;
	struct cgperf *cgperf;
	pid_t child;
	int status;

	if (argc < 3)
		errx(2, "usage: observing waits|account|dependencies COMMAND...");
	if (!strcmp(argv[1], "dependencies"))
		flags |= CGPERF_F_ACCOUNT | CGPERF_F_DEPENDENCIES;
	else if (!strcmp(argv[1], "account"))
		flags |= CGPERF_F_ACCOUNT;
	else if (strcmp(argv[1], "waits"))
		errx(2, "no such level: %s", argv[1]);
	cgperf = cgperf_open();
	if (!cgperf || cgperf_observe(cgperf, CGPERF_OWNER_CGROUP, flags, NULL, NULL))
		errx(1, "%s", cgperf_reason());
	if (posix_spawnp(&child, argv[2], NULL, NULL, argv + 2, environ) ||
	    waitpid(child, &status, 0) < 0)
		errx(1, "cannot run %s", argv[2]);
	cgperf_close(cgperf);
	return !!status;
}
