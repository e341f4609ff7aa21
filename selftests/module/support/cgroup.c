// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "cgroup.h"
#include "guest.h"

static const char *path_of(const char *name)
{
	static char path[PATH_MAX];

	snprintf(path, sizeof(path), CGROUPS "%s", name);
	return path;
}

int cgroup_mkdir(const char *name)
{
	return mkdir(path_of(name), 0755);
}

int cgroup_rmdir(const char *name)
{
	return rmdir(path_of(name));
}

int cgroup_open(const char *name)
{
	return open(path_of(name), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

__u64 cgroup_id(const char *name)
{
	struct stat status;

	return stat(path_of(name), &status) ? 0 : status.st_ino;
}

__u64 cgroup_make(const char *name)
{
	const char *slash = strrchr(name, '/');

	if (slash)
		cgroup_make(strndupa(name, slash - name));
	must(!cgroup_mkdir(name) || errno == EEXIST);
	return cgroup_id(name);
}

int cgroup_move(const char *name, pid_t pid)
{
	char text[16];

	snprintf(text, sizeof(text), "%d", pid);
	return file_write(text, CGROUPS "%s/cgroup.procs", name);
}

void cgroup_remove(const char *name)
{
	wait_for(!cgroup_rmdir(name));
}

static int remove_one(const char *path, const struct stat *status, int type, struct FTW *place)
{
	if (type == FTW_DP && place->level)
		wait_for(!rmdir(path));
	return 0;
}

void cgroup_remove_all(void)
{
	if (number_after(file_read(CGROUPS "cgroup.stat"), "nr_descendants", 0))
		must(!nftw(CGROUPS, remove_one, 16, FTW_DEPTH | FTW_PHYS));
	must(!file_write("-cpu", CGROUPS "cgroup.subtree_control"));
}

__u64 cgroup_usage(const char *name)
{
	return number_after(file_read(CGROUPS "%s/cpu.stat", name), "usage_usec", 0) * 1000;
}

__u64 cgroups_dying(void)
{
	return number_after(file_read(CGROUPS "cgroup.stat"), "nr_dying_descendants", 0);
}

__u64 cgroup_throttled(const char *name)
{
	return number_after(file_read(CGROUPS "%s/cpu.stat", name), "throttled_usec", 0) * 1000;
}
