// SPDX-License-Identifier: GPL-2.0
/* Replaces the file of metrics. node_exporter reads only *.prom, so it never sees the draft. */
#include <sys/stat.h>
#include <unistd.h>

#include "cli/file.h"
#include "cli/message.h"
#include "export/textfile.h"

bool textfile_replace(const char *path, void (*write)(FILE *out, void *context), void *context)
{
	struct stat status;
	char *draft;
	FILE *out;
	int fd;

	if (!stat(path, &status) && !S_ISREG(status.st_mode)) {
		warning("cannot replace %s: it is not a regular file", path);
		return false;
	}
	fd = draft_open(&draft, path);
	out = fd < 0 || fchmod(fd, 0644) ? NULL : fdopen(fd, "w");
	if (out)
		write(out, context);
	else if (fd >= 0)
		close(fd);
	if (draft_finish(&draft, out && !(ferror(out) | fclose(out)) ? path : NULL))
		return true;
	warning("cannot write %s: %m", path);
	return false;
}
