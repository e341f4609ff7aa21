// SPDX-License-Identifier: GPL-2.0
/* Lays files out in the cache as perf does. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "cli/message.h"
#include "record/cache.h"

static int error;

bool cache_has(const struct build_id *id, const char *file)
{
	char *path = build_id_cache_path(id, file);
	const bool found = !access(path, F_OK);

	free(path);
	return found;
}

static void make_parents(char *path)
{
	for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(path, 0700);
	}
}

/* From @fd, or else from memory. It appears under its name whole or not at all. */
static bool copy(const char *path, int fd, const void *bytes, size_t size)
{
	char *draft, block[1 << 16];
	const int out = draft_open(&draft, path);
	bool good = out >= 0 && file_write(out, bytes, size) == size;
	ssize_t count;

	for (off_t at = 0; good && fd >= 0 && (count = pread(fd, block, sizeof(block), at));
	     at += count)
		good = count > 0 && file_write(out, block, count) == (size_t)count;
	return draft_finish(&draft, out >= 0 && !close(out) && good ? path : NULL);
}

/* perf expects CACHE/.build-id/xx/yyyy to be a link to CACHE/NAME/xxyyyy, which holds the file. */
void cache_store(const struct build_id *id, const char *name, const char *file, int fd,
		 const void *bytes, size_t size)
{
	char text[BUILD_ID_TEXT_SIZE];
	char *relative = xasprintf("../../%s/%s", name, build_id_text(id, text));
	char *directory = xasprintf("%s/%s/%s/", build_id_cache(), name, text);
	char *link = build_id_cache_path(id, NULL);
	char *path = build_id_cache_path(id, file);

	make_parents(directory);
	make_parents(link);
	if ((symlink(relative, link) && errno != EEXIST) || !copy(path, fd, bytes, size))
		error = errno;
	free(path);
	free(link);
	free(directory);
	free(relative);
}

void cache_warn(void)
{
	errno = error;
	if (errno)
		warning("cannot keep the sampled programs in %s: %m; set PERF_BUILDID_DIR",
			build_id_cache());
}
