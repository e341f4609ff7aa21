// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "cli/file.h"
#include "sample/mapping.h"

#define NEWLINE "\\012"

static void unescape(char *name)
{
	char *to = name;

	for (const char *from = name; *from && *from != '\n';) {
		const bool escaped = !strncmp(from, NEWLINE, strlen(NEWLINE));

		*to++ = escaped ? '\n' : *from;
		from += escaped ? strlen(NEWLINE) : 1;
	}
	*to = '\0';
}

bool mapping_parse(struct mapping *mapping, char *line)
{
	char mode[5], *name;
	int used = 0;

	if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %x:%x %" SCNu64 "%n",
		   &mapping->start, &mapping->end, mode, &mapping->offset, &mapping->major,
		   &mapping->minor, &mapping->inode, &used) != 7 ||
	    strlen(mode) != 4 || mapping->end <= mapping->start)
		return false;
	mapping->prot = (mode[0] == 'r' ? PROT_READ : 0) | (mode[1] == 'w' ? PROT_WRITE : 0) |
			(mode[2] == 'x' ? PROT_EXEC : 0);
	mapping->flags = mode[3] == 's' ? MAP_SHARED : MAP_PRIVATE;
	name = line + used + strspn(line + used, " ");
	unescape(name);
	if (!*name || !strncmp(name, "[anon:", strlen("[anon:")))
		mapping->name = "//anon";
	else
		mapping->name = strlen(name) < PATH_MAX ? name : "//toolong";
	return true;
}

int mapping_open(const struct mapping *mapping, pid_t tid)
{
	int fd = file_open_regular(0, "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, tid,
				   mapping->start, mapping->end);

	if (fd < 0)
		fd = file_open_regular(0, "/proc/%d/root%s", tid, mapping->name);
	return fd >= 0 ? fd : file_open_regular(0, "%s", mapping->name);
}
