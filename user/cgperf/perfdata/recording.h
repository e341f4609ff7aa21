/* SPDX-License-Identifier: GPL-2.0 */
/* What is known of a perf.data file or pipe, and where its records go. */
#ifndef CGPERF_PERFDATA_RECORDING_H
#define CGPERF_PERFDATA_RECORDING_H

#include <time.h>

#include "cli/hash.h"
#include "perfdata/decode.h"

struct recorded_event {
	struct perf_event_attr attr;
	size_t index;
	char *name; /* NULL if the recording does not say */
};

struct recording {
	/* Called for each of the kernel's records, in time order, and for each build id. */
	void (*deliver)(void *context, const struct recorded_event *event,
			const struct perf_event_header *record, const struct sample *sample);
	/* Called now and then, if not NULL. The total is 0 for a pipe. */
	void (*progress)(uint64_t done, uint64_t total);
	void *context;

	struct recorded_event **events;
	size_t nr_events;
	char *hostname, *arch, *release, *version, *cpu_model, *command_line; /* or NULL */
	uint32_t cpus_online; /* or 0 */
	time_t ended; /* 0 for a pipe */
	uint64_t unknown_records;
	uint32_t unknown_type; /* of the first */
	unsigned int skipped_parts; /* optional ones that could not be read */
	const char *skipped_part; /* the first of them */
	bool unknown_fields; /* in samples */
	bool has_trace; /* from hardware, such as Intel PT, which is not decoded */
	uint64_t cut_at; /* the offset where it was cut short, or 0 */
	char *error;

	int fd;
	uint64_t size; /* 0 for a pipe */
	struct hash events_by_id;
};

/* These set the recording's error and return false. */
bool recording_fail(struct recording *recording, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
bool recording_damaged(struct recording *recording, uint64_t offset, const char *what);

void recording_free(struct recording *recording);

#endif
