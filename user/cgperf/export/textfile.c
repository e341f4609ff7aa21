// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "cli/message.h"
#include "export/textfile.h"

static bool fill(int fd, void (*write)(FILE *out, void *context), void *context)
{
	FILE *out = fchmod(fd, 0644) ? NULL : fdopen(fd, "w");

	if (!out) {
		close(fd);
		return false;
	}
	write(out, context);
	return !(ferror(out) | fclose(out));
}

bool textfile_replace(const char *path, void (*write)(FILE *out, void *context), void *context)
{
	struct stat status;
	char *draft;
	bool done;
	int fd;

	if (!stat(path, &status) && !S_ISREG(status.st_mode)) {
		warning("cannot replace %s: it is not a regular file", path);
		return false;
	}
	/* node_exporter reads only names that end in ".prom". */
	draft = xasprintf("%s.XXXXXX", path);
	fd = mkostemp(draft, O_CLOEXEC);
	done = fd >= 0 && fill(fd, write, context) && !rename(draft, path);
	if (!done)
		warning("cannot write %s: %m", path);
	if (!done && fd >= 0)
		unlink(draft);
	free(draft);
	return done;
}
