// SPDX-License-Identifier: GPL-2.0
/* Reads the settings of a cgroup, and looks one up. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "cli/clock.h"
#include "target/cgroup.h"
#include "target/settings.h"

const char *const setting_names[] = {
	"cpu.weight", "cpu.max", "memory.high", "memory.max", "io.max", "cpu.idle", "cpuset.cpus",
	"cpuset.cpus.effective", "memory.swap.max", "pids.max", "cgroup.freeze", NULL
};

static char *read_all(int fd)
{
	char text[4096], *settings;
	size_t size;
	FILE *out = xopen_memstream(&settings, &size);

	for (const char *const *name = setting_names; *name; name++) {
		cgroup_read(fd, *name, text, sizeof(text));
		for (char *rest = text, *line; (line = strsep(&rest, "\n")) && rest;)
			fprintf(out, "%s %s\n", *name, line);
	}
	xclose_memstream(out);
	return settings;
}

void settings_read(struct cgroup_node *cgroup)
{
	const int fd = cgroup_open_directory(cgroup->path);
	char *settings;

	cgroup->settings_read_ms = monotonic_ms();
	if (fd < 0)
		return;
	settings = read_all(fd);
	if (cgroup_is_removed(fd) || (cgroup->settings && !strcmp(cgroup->settings, settings))) {
		free(settings);
	} else {
		free(cgroup->first_settings);
		cgroup->first_settings = cgroup->settings;
		cgroup->settings = settings;
		cgroup->settings_changed_ms = cgroup->settings_read_ms;
	}
	close(fd);
}

char *settings_find(const char *settings, const char *name, const char **rest)
{
	const size_t length = strlen(name);

	for (const char *line = settings, *end; line && (end = strchr(line, '\n'));
	     line = end + 1) {
		if (strncmp(line, name, length) || line[length] != ' ')
			continue;
		if (rest)
			*rest = end + 1;
		return xstrndup(line + length + 1, end - line - length - 1);
	}
	return NULL;
}

uint64_t settings_number(const char *settings, const char *name, const char *field)
{
	char *value = settings_find(settings, name, NULL);
	uint64_t number;

	cgroup_field(value ?: "", field, &number);
	free(value);
	return number;
}

static uint64_t cpu_max_part(const char *settings, const char *field)
{
	const uint64_t usec = settings_number(settings, "cpu.max", field);

	return usec <= UINT32_MAX ? usec * 1000 : 0;
}

uint64_t settings_quota(const char *settings)
{
	return settings_period(settings) ? cpu_max_part(settings, "") : 0;
}

uint64_t settings_period(const char *settings)
{
	return cpu_max_part(settings, " ");
}
