/* SPDX-License-Identifier: GPL-2.0 */
/* Files: opening one that cannot be trusted, and replacing one in a single step. */
#ifndef CGPERF_CLI_FILE_H
#define CGPERF_CLI_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* A file, as the kernel names it in a mapping. The generation is 0 if it is not known. */
struct inode_id {
	uint64_t device, number, generation;
};

/*
 * For a path that somebody else chose: opens it for reading, with @flags such as O_NOFOLLOW, only
 * if it is a regular file that is not empty. Otherwise -1.
 */
int file_open_regular(int flags, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool file_has_inode(int fd, const struct inode_id *inode);
/* Whether two descriptors are of one file. */
bool file_is_same(int a, int b);
/* A small file of /proc or /sys, less its last newline. If there is none: false, and "". */
bool file_read_text(const char *path, char *text, size_t size);
/* Returns how much was written. If that is not all, errno says why. */
size_t file_write(int fd, const void *bytes, size_t size);

/* Gives a regular file mode 0600, unless the shell has made it for our standard output or error. */
void file_make_private(int fd, const char *path);
/* As fopen() for writing, for what only its owner may read, such as other users' stacks. */
FILE *file_create_private(const char *path);

/* A draft is written beside @path and then renamed, so that @path is never seen half written. */
int draft_open(char **draft, const char *path);
/* Renames it to @path. If that is NULL or it fails: removes it, and returns false with errno. */
bool draft_finish(char **draft, const char *path);

#endif
