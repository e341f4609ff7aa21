// SPDX-License-Identifier: GPL-2.0
/* Opens a cgroup by its path. */
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "cli/message.h"
#include "target/cgroup.h"
#include "target/mount.h"

const char *path_below(const char *path, const char *top)
{
	const size_t length = strcmp(top, "/") ? strlen(top) : 0;

	return !strncmp(path, top, length) && strchr("/", path[length]) ? path + length : NULL;
}

static char *directory_of(const char *path)
{
	const struct cgroup_mount *mount = cgroup_mount();
	char *rooted = xasprintf("/%s", path + strspn(path, "/")), *directory;
	const char *rest = path_below(path, mount->directory) ?: path_below(rooted, mount->root);

	directory = xasprintf("%s%s", mount->directory, rest ?: rooted);
	free(rooted);
	return directory;
}

/* A cgroup's id is its file handle; the inode number holds only half of it on 32 bits. */
uint64_t cgroup_id_at(int fd, const char *name)
{
	union {
		struct file_handle handle;
		char room[sizeof(struct file_handle) + sizeof(uint64_t)];
	} u = { .handle.handle_bytes = sizeof(uint64_t) };
	struct stat status;
	uint64_t id;
	int mount_id;

	if (name_to_handle_at(fd, name, &u.handle, &mount_id, AT_EMPTY_PATH))
		return fstatat(fd, name, &status, AT_EMPTY_PATH) ? 0 : status.st_ino;
	memcpy(&id, u.handle.f_handle, sizeof(id));
	return id;
}

/* A removed directory can still be looked at through its descriptor, but is empty. */
bool cgroup_is_removed(int fd)
{
	return faccessat(fd, "cgroup.procs", F_OK, 0);
}

bool cgroup_read(int fd, const char *file, char *text, size_t size)
{
	ssize_t length = -1;

	fd = openat(fd, file, O_RDONLY | O_CLOEXEC);
	if (fd >= 0) {
		length = read(fd, text, size - 1);
		close(fd);
	}
	text[length < 0 ? 0 : length] = '\0';
	return length >= 0;
}

bool cgroup_field(const char *text, const char *field, uint64_t *value)
{
	const char *at = strstr(text, field);

	*value = at ? strtoull(at + strlen(field), NULL, 10) : 0;
	return at;
}

int cgroup_open_directory(const char *path)
{
	const struct cgroup_mount *mount = cgroup_mount();
	const char *below = path_below(path, mount->root);
	char *directory = xasprintf("%s%s", mount->directory, below ?: "");
	const int fd = below ? open(directory, O_PATH | O_CLOEXEC) : -1;

	free(directory);
	return fd;
}

static int open_directory(struct cgroup *cgroup, const char *directory)
{
	const struct cgroup_mount *mount = cgroup_mount();
	const char *rest = path_below(directory, mount->directory);
	struct statfs fs;

	if (!rest)
		return -ENOTDIR;
	cgroup->fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (cgroup->fd < 0)
		return -errno;
	if (fstatfs(cgroup->fd, &fs) || fs.f_type != CGROUP2_SUPER_MAGIC) {
		close(cgroup->fd);
		return -ENOTDIR;
	}
	cgroup->id = cgroup_id_at(cgroup->fd, "");
	cgroup->path = xasprintf("%s%s", *rest && !mount->root[1] ? "" : mount->root, rest);
	return 0;
}

int cgroup_open_path(struct cgroup *cgroup, const char *path)
{
	char *spelled = directory_of(path), *directory = realpath(spelled, NULL);
	const int err = directory ? open_directory(cgroup, directory) : -errno;

	cgroup->name = err ? NULL : xstrdup(path);
	cgroup->is_alias = false;
	cgroup->is_replica = false;
	free(directory);
	free(spelled);
	return err;
}

void cgroup_open_root(struct cgroup *cgroup)
{
	errno = -cgroup_open_path(cgroup, cgroup_mount()->root);
	if (errno)
		die("cannot open %s: %m", cgroup_mount()->directory);
}

void cgroup_close(struct cgroup *cgroup)
{
	close(cgroup->fd);
	free(cgroup->path);
	free(cgroup->name);
}

pid_t *cgroup_tasks(const char *path, const char *file, size_t *count)
{
	const int directory = cgroup_open_directory(path);
	const int fd = directory < 0 ? -1 : openat(directory, file, O_RDONLY | O_CLOEXEC);
	FILE *in = fd < 0 ? NULL : fdopen(fd, "r");
	pid_t *ids = NULL, id;

	*count = 0;
	while (in && fscanf(in, "%d", &id) == 1)
		if (id)
			*array_push(ids, *count) = id;
	if (in)
		fclose(in);
	if (directory >= 0)
		close(directory);
	return ids;
}
