// SPDX-License-Identifier: GPL-2.0
/* Chooses the cgroup2 mount that shows most of our cgroup namespace. */
#include <dirent.h>
#include <libmount/libmount.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "cli/message.h"
#include "target/host.h"
#include "target/mount.h"

/* How far below the host's root our own cgroup namespace is looked for. */
#define MAX_NAMESPACE_DEPTH 12

/* A mount made outside our cgroup namespace has a root such as "/../..". */
static int levels_above(const char **root)
{
	int levels = 0;

	for (; !strncmp(*root, "/..", 3) && strchr("/", (*root)[3]); *root += 3)
		levels++;
	return levels;
}

/* How much of our namespace a mount shows: all, all after a search, a part, or nothing. */
static int rank(const char *root)
{
	if (!root)
		return 0;
	if (levels_above(&root))
		return *root ? 0 : 2;
	return strcmp(root, "/") ? 1 : 3;
}

static void set(struct cgroup_mount *mount, const char *directory, const char *root)
{
	free(mount->directory);
	free(mount->root);
	mount->directory = rank(root) ? xstrdup(directory) : NULL;
	mount->root = rank(root) ? xstrdup(root) : NULL;
}

void cgroup_mount_parse(struct cgroup_mount *mount, const char *mountinfo)
{
	struct libmnt_table *table = mnt_new_table_from_file(mountinfo);
	struct libmnt_iter *iter = mnt_new_iter(MNT_ITER_FORWARD);
	struct libmnt_fs *fs;

	if (!table || !iter)
		die("cannot read %s: %m; mount /proc", mountinfo);
	*mount = (struct cgroup_mount){};
	while (!mnt_table_next_fs(table, iter, &fs)) {
		const char *root = mnt_fs_get_root(fs), *directory = mnt_fs_get_target(fs);

		mount->has_v1 |= mnt_fs_match_fstype(fs, "cgroup");
		if (mnt_fs_match_fstype(fs, "cgroup2") &&
		    (rank(root) > rank(mount->root) || !strcmp(directory, mount->directory ?: "")))
			set(mount, directory, root);
	}
	mnt_free_iter(iter);
	mnt_unref_table(table);
}

static char *own_cgroup(void)
{
	FILE *file = fopen("/proc/self/cgroup", "re");
	char *line = NULL, *path = NULL;
	size_t size = 0;

	while (file && !path && getline(&line, &size, file) > 0)
		if (!strncmp(line, "0::", 3))
			path = xstrndup(line + 3, strcspn(line + 3, "\n"));
	free(line);
	if (file)
		fclose(file);
	return path;
}

static bool holds_us(const char *directory, const char *own)
{
	char *path = xasprintf("%s%s/cgroup.threads", directory, own);
	FILE *file = fopen(path, "re");
	int pid = 0;

	free(path);
	if (!file)
		return false;
	while (pid != getpid() && fscanf(file, "%d", &pid) == 1)
		;
	fclose(file);
	return pid == getpid();
}

/* The directory, @levels down, from which our own path leads to the cgroup that holds us. */
static char *find_namespace_root(const char *directory, int levels, const char *own)
{
	const struct dirent *entry;
	char *found = NULL;
	DIR *dir;

	if (!levels)
		return holds_us(directory, own) ? xstrdup(directory) : NULL;
	dir = opendir(directory);
	if (!dir)
		return NULL;
	while (!found && (entry = readdir(dir))) {
		char *child;

		if (entry->d_type != DT_DIR || !strcmp(entry->d_name, ".") ||
		    !strcmp(entry->d_name, ".."))
			continue;
		child = xasprintf("%s/%s", directory, entry->d_name);
		found = find_namespace_root(child, levels - 1, own);
		free(child);
	}
	closedir(dir);
	return found;
}

static void descend_to_namespace(struct cgroup_mount *mount)
{
	const char *root = mount->root;
	const int levels = levels_above(&root);
	char *own, *directory;

	if (!levels)
		return;
	own = own_cgroup();
	directory = own ? find_namespace_root(mount->directory, levels, own) : NULL;
	set(mount, directory, directory ? "/" : NULL);
	free(directory);
	free(own);
}

static bool is_cgroup2(const char *directory)
{
	struct statfs fs;

	return !statfs(directory, &fs) && fs.f_type == CGROUP2_SUPER_MAGIC;
}

/* Paths start at the top of the host's mount, whatever our own cgroup namespace is. */
static void find_host_mount(struct cgroup_mount *mount)
{
	char *spelled = xasprintf("%s/sys/fs/cgroup", host_root());
	char *directory = realpath(spelled, NULL);

	if (directory && is_cgroup2(directory))
		set(mount, directory, "/");
	free(directory);
	free(spelled);
}

const struct cgroup_mount *cgroup_mount_find(void)
{
	static struct cgroup_mount mount;

	if (!mount.directory && *host_root())
		find_host_mount(&mount);
	if (mount.directory || *host_root())
		return &mount;
	cgroup_mount_parse(&mount, "/proc/self/mountinfo");
	if (mount.directory && !is_cgroup2(mount.directory))
		set(&mount, NULL, NULL);
	if (mount.directory)
		descend_to_namespace(&mount);
	return &mount;
}

const struct cgroup_mount *cgroup_mount(void)
{
	const struct cgroup_mount *mount = cgroup_mount_find();

	if (!mount->directory && *host_root())
		die("%s is set, but %s/sys/fs/cgroup is not cgroup v2; mount the host's there",
		    HOST_ROOT_VARIABLE, host_root());
	if (!mount->directory && mount->has_v1)
		die("only cgroup v1 is mounted, and cgperf needs v2; boot with %s",
		    "systemd.unified_cgroup_hierarchy=1");
	if (!mount->directory)
		die("cgroup v2 is not mounted here; run 'mount -t cgroup2 none /sys/fs/cgroup'");
	return mount;
}

/* Where our cgroup namespace begins in the host's mount: "" for its top, NULL if not found. */
static const char *namespace_in_host(void)
{
	static bool searched;
	static char *found;
	const char *top = cgroup_mount()->directory;
	char *own = searched ? NULL : own_cgroup();

	searched = true;
	for (int levels = 0; own && !found && levels <= MAX_NAMESPACE_DEPTH; levels++)
		found = find_namespace_root(top, levels, own);
	free(own);
	return found ? found + strlen(top) : NULL;
}

/* /proc gives paths from the top of the reader's cgroup namespace, such as "/../../web". */
char *cgroup_path_from_proc(const char *spelled)
{
	const char *start, *end;

	if (!*host_root())
		return xstrdup(spelled);
	start = namespace_in_host();
	if (!start)
		return NULL;
	end = strchr(start, '\0');
	for (int levels = levels_above(&spelled); levels && end > start; levels--)
		end = memrchr(start, '/', end - start);
	if (!*spelled || !strcmp(spelled, "/"))
		spelled = end > start ? "" : "/";
	return xasprintf("%.*s%s", (int)(end - start), start, spelled);
}
