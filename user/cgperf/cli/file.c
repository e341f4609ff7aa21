// SPDX-License-Identifier: GPL-2.0
/* Opens, reads and replaces files. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "cli/file.h"
#include "cli/message.h"

#define READ_FLAGS (O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)

/* Merely opening a device or a FIFO has effects, and some empty files of /proc never end. */
int file_open_regular(int flags, const char *format, ...)
{
	char path[PATH_MAX], checked[32];
	int length, handle, fd = -1;
	struct stat status;
	va_list args;

	va_start(args, format);
	length = vsnprintf(path, sizeof(path), format, args);
	va_end(args);
	handle = length < PATH_MAX ? open(path, flags | O_PATH | O_CLOEXEC) : -1;
	if (handle < 0)
		return -1;
	if (!fstat(handle, &status) && S_ISREG(status.st_mode) && status.st_size) {
		/* The path may lead elsewhere by now, so it serves only where /proc is missing. */
		snprintf(checked, sizeof(checked), "/proc/self/fd/%d", handle);
		fd = open(checked, READ_FLAGS);
		if (fd < 0 && errno == ENOENT)
			fd = open(path, flags | READ_FLAGS);
	}
	close(handle);
	return fd;
}

bool file_has_inode(int fd, const struct inode_id *inode)
{
	long generation = 0;
	struct statfs system;
	struct stat status;

	if (fstat(fd, &status) || fstatfs(fd, &system) ||
	    (inode->generation && !ioctl(fd, FS_IOC_GETVERSION, &generation) &&
	     (uint32_t)generation != (uint32_t)inode->generation))
		return false;
	/* On these two, stat() gives another device, and may put a layer in the high bits. */
	if (system.f_type == OVERLAYFS_SUPER_MAGIC || system.f_type == BTRFS_SUPER_MAGIC)
		return (uint32_t)status.st_ino == (uint32_t)inode->number;
	return status.st_ino == inode->number && status.st_dev == inode->device;
}

bool file_read_text(const char *path, char *text, size_t size)
{
	const int fd = open(path, O_RDONLY | O_CLOEXEC);
	const ssize_t length = fd < 0 ? 0 : read(fd, text, size - 1);

	if (fd >= 0)
		close(fd);
	text[MAX(length, 0)] = '\0';
	if (length > 0 && text[length - 1] == '\n')
		text[length - 1] = '\0';
	return length > 0;
}

size_t file_write(int fd, const void *bytes, size_t size)
{
	size_t done = 0;

	while (done < size) {
		const ssize_t count = write(fd, (const char *)bytes + done, size - done);

		if (count >= 0)
			done += count;
		else if (errno != EINTR)
			break;
	}
	return done;
}

bool file_is_same(int a, int b)
{
	struct stat x, y;

	return !fstat(a, &x) && !fstat(b, &y) && x.st_dev == y.st_dev && x.st_ino == y.st_ino;
}

void file_make_private(int fd, const char *path)
{
	struct stat status;

	if (fstat(fd, &status) || !S_ISREG(status.st_mode) || !(status.st_mode & 077) ||
	    file_is_same(fd, STDOUT_FILENO) || file_is_same(fd, STDERR_FILENO))
		return;
	if (fchmod(fd, 0600))
		warning("others may read %s, whose mode cannot be changed: %m", path);
}

FILE *file_create_private(const char *path)
{
	const int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);

	if (fd < 0)
		return NULL;
	file_make_private(fd, path);
	return fdopen(fd, "w");
}

int draft_open(char **draft, const char *path)
{
	*draft = xasprintf("%s.XXXXXX", path);
	return mkostemp(*draft, O_CLOEXEC);
}

bool draft_finish(char **draft, const char *path)
{
	const bool done = path && !rename(*draft, path);
	const int cause = errno;

	if (!done && *draft)
		unlink(*draft);
	free(*draft);
	*draft = NULL;
	errno = cause;
	return done;
}
