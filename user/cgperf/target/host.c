// SPDX-License-Identifier: GPL-2.0
/* Opens the host's files, and reads single settings from them. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "cli/file.h"
#include "target/host.h"

#define MAX_FILE_BYTES	(8 << 20)
#define BLANKS		" \t"

const char *host_root(void)
{
	return secure_getenv(HOST_ROOT_VARIABLE) ?: "";
}

FILE *host_open(const char *folder, const char *name)
{
	const int fd = file_open_regular(0, "%s%s/%s", host_root(), folder, name);
	struct stat status;
	FILE *file;

	if (fd < 0)
		return NULL;
	file = fstat(fd, &status) || status.st_size > MAX_FILE_BYTES ? NULL : fdopen(fd, "r");
	if (!file)
		close(fd);
	return file;
}

static char *value_of(const char *line, const char *key)
{
	line += strspn(line, BLANKS);
	if (strncmp(line, key, strlen(key)))
		return NULL;
	line += strlen(key);
	line += strspn(line, BLANKS);
	if (*line++ != '=')
		return NULL;
	line += strspn(line, BLANKS);
	if (*line == '"' || *line == '\'')
		return xstrndup(line + 1, strchrnul(line + 1, *line) - (line + 1));
	return xstrndup(line, strcspn(line, BLANKS "#\r\n"));
}

char *host_setting(const char *folder, const char *name, const char *key)
{
	FILE *file = host_open(folder, name);
	char *line = NULL, *last = NULL;
	size_t room = 0;

	if (!file)
		return NULL;
	while (getline(&line, &room, file) > 0) {
		char *value = value_of(line, key);

		if (value) {
			free(last);
			last = value;
		}
	}
	free(line);
	fclose(file);
	return last;
}
