// SPDX-License-Identifier: GPL-2.0
#include <glob.h>
#include <limits.h>
#include <sched.h>
#include <stdarg.h>

#include "account.h"
#include "cgroup.h"

void timed_dump(struct timed_dump *dump, int sock)
{
	dump->before = now();
	dump(&dump->reply, sock);
	dump->after = now();
}

bool shell(const char *command, ...)
{
	va_list arguments;
	char line[1024];

	need_guest();
	va_start(arguments, command);
	vsnprintf(line, sizeof(line), command, arguments);
	va_end(arguments);
	return !system(line);
}

void driver_load(const char *path)
{
	char name[PATH_MAX];
	glob_t files;

	snprintf(name, sizeof(name), "/sys/module%s", strrchr(path, '/'));
	if (!access(name, F_OK))
		return;
	snprintf(name, sizeof(name), "%s/kernel/%s.ko*", getenv("KERNEL_MODULES") ?: "", path);
	if (!glob(name, 0, NULL, &files))
		must(shell("/run/busybox insmod '%s'", files.gl_pathv[0]));
	globfree(&files);
}

int cgroup_freeze(const char *name, bool frozen)
{
	return file_write(frozen ? "1" : "0", CGROUPS "%s/cgroup.freeze", name);
}

struct worker *prompt_worker_start(const char *cgroup, int cpu)
{
	struct worker *worker = worker_start(cgroup, cpu);

	must(!sched_setscheduler(worker->tid, SCHED_FIFO, &(struct sched_param){ 1 }));
	return worker;
}
