// SPDX-License-Identifier: LGPL-2.1
/* Reads small files and directories of sysfs. */
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "internal/sysfs.h"

static int make_path(char path[PATH_MAX], const char *format, va_list args)
{
	const int root = snprintf(path, PATH_MAX, "%s/", secure_getenv("SYSFS_PATH") ?: "/sys");

	if (root < PATH_MAX &&
	    vsnprintf(path + root, PATH_MAX - root, format, args) < PATH_MAX - root)
		return 0;
	errno = ENAMETOOLONG;
	return -1;
}

char *cgperf_sysfs_read(const char *format, ...)
{
	char path[PATH_MAX], *text = NULL;
	size_t size = 0;
	va_list args;
	FILE *file;
	int err;

	va_start(args, format);
	err = make_path(path, format, args);
	va_end(args);
	file = err ? NULL : fopen(path, "re");
	if (!file)
		return NULL;
	if (getline(&text, &size, file) < 0) {
		err = ferror(file) ? errno : ENODATA;
		free(text);
		text = NULL;
	} else {
		text[strcspn(text, "\n")] = '\0';
	}
	fclose(file);
	errno = err;
	return text;
}

static int is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

char **cgperf_sysfs_list(const char *format, ...)
{
	char path[PATH_MAX], **names;
	struct dirent **entries;
	size_t size = 0;
	va_list args;
	int nr;

	va_start(args, format);
	nr = make_path(path, format, args) ?: scandir(path, &entries, is_visible, versionsort);
	va_end(args);
	if (nr < 0)
		return NULL;
	for (int i = 0; i < nr; i++)
		size += strlen(entries[i]->d_name) + 1;
	names = calloc(1, (nr + 1) * sizeof(*names) + size);
	for (int i = 0; i < nr; i++) {
		if (names) {
			names[i] = i ? strchr(names[i - 1], '\0') + 1 : (char *)(names + nr + 1);
			stpcpy(names[i], entries[i]->d_name);
		}
		free(entries[i]);
	}
	free(entries);
	return names;
}
