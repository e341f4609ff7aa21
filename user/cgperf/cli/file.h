/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_CLI_FILE_H
#define CGPERF_CLI_FILE_H

#include <stdbool.h>
#include <stddef.h>

/*
 * For a path that somebody else chose: opens it for reading, with @flags such as O_NOFOLLOW, only
 * if it is a regular file that is not empty. Otherwise -1.
 */
int file_open_regular(int flags, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* A small file of /proc or /sys, less its last newline. If there is none: false, and "". */
bool file_read_text(const char *path, char *text, size_t size);
/* Returns how much was written. If that is not all, errno says why. */
size_t file_write(int fd, const void *bytes, size_t size);

#endif
