// SPDX-License-Identifier: GPL-2.0
/* Parses /proc/kallsyms and /proc/modules. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "target/kallsyms.h"

/* The start is among the first lines but for per-CPU variables, and all of them take long. */
#define START_LINES 10000

/* Lines are "ADDRESS TYPE NAME", and "\t[MODULE]". */
bool kallsyms_next(FILE *file, struct kallsyms_line *line)
{
	while (fgets(line->text, sizeof(line->text), file)) {
		char *rest;

		line->address = strtoull(line->text, &rest, 16);
		if (strnlen(rest, 4) < 4)
			continue;
		line->type = rest[1];
		rest += 3;
		rest[strcspn(rest, "\n")] = '\0';
		line->name = strsep(&rest, "\t");
		line->module = rest;
		return true;
	}
	return false;
}

uint64_t kallsyms_start(const char **symbol)
{
	FILE *file = fopen(KALLSYMS_PATH, "re");
	struct kallsyms_line line;
	uint64_t start = 0;

	if (!file)
		return 0;
	for (int i = 0; !start && i < START_LINES && kallsyms_next(file, &line); i++) {
		*symbol = strcmp(line.name, "_stext") ? "_text" : "_stext";
		if (!strcmp(line.name, *symbol))
			start = line.address;
	}
	fclose(file);
	return start;
}

struct kernel_module *kallsyms_modules(size_t *count)
{
	FILE *file = fopen("/proc/modules", "re");
	struct kernel_module module, *modules = NULL;
	char *line = NULL;
	size_t room = 0;

	*count = 0;
	if (!file)
		return NULL;
	while (getline(&line, &room, file) > 0)
		if (sscanf(line, "%63s %" SCNu64 " %*s %*s %*s %" SCNx64, module.name, &module.size,
			   &module.start) == 3 && module.start)
			*array_push(modules, *count) = module;
	free(line);
	fclose(file);
	return modules;
}
