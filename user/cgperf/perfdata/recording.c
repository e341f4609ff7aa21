// SPDX-License-Identifier: GPL-2.0
/* Notes what is wrong with a recording, and frees one. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/alloc.h"
#include "perfdata/recording.h"

bool recording_fail(struct recording *recording, const char *format, ...)
{
	char text[256];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	if (!recording->error)
		recording->error = xstrdup(text);
	return false;
}

bool recording_damaged(struct recording *recording, uint64_t offset, const char *what)
{
	return recording_fail(recording, "damaged at offset %" PRIu64 " (%#" PRIx64 "): %s",
			      offset, offset, what);
}

void recording_free(struct recording *recording)
{
	for (size_t i = 0; i < recording->nr_events; i++) {
		free(recording->events[i]->name);
		free(recording->events[i]);
	}
	free(recording->events);
	free(recording->hostname);
	free(recording->arch);
	free(recording->release);
	free(recording->version);
	free(recording->cpu_model);
	free(recording->command_line);
	free(recording->error);
	hash_free(&recording->events_by_id);
}
