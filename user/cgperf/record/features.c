// SPDX-License-Identifier: GPL-2.0
/* Encodes the feature sections of perf.data. */
#include <endian.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "cli/clock.h"
#include "perfdata/build_id.h"
#include "record/features.h"

#define UNPACKED_BYTES (512 << 10)	/* more than any compressed record of ours holds */
#define TRACEFS "/sys/kernel/tracing"
#define OLD_TRACEFS "/sys/kernel/debug/tracing"

static void put_u32(FILE *out, uint32_t value)
{
	fwrite(&value, sizeof(value), 1, out);
}

static void put_u64(FILE *out, uint64_t value)
{
	fwrite(&value, sizeof(value), 1, out);
}

static void put_padded(FILE *out, const char *text, size_t size)
{
	fputs(text, out);
	for (size_t i = strlen(text); i < size; i++)
		fputc(0, out);
}

static void put_name(FILE *out, const char *name)
{
	fwrite(name, strlen(name) + 1, 1, out);
}

static void put_string(FILE *out, const char *text)
{
	const size_t size = roundup(strlen(text) + 1, 8);

	put_u32(out, size);
	put_padded(out, text, size);
}

static void put_tracefs_file(FILE *out, const char *system, const char *event, const char *name)
{
	char *path = xasprintf("%s/events/%s/%s/%s",
			       access(TRACEFS "/events", F_OK) ? OLD_TRACEFS : TRACEFS,
			       system, event, name);
	FILE *file = fopen(path, "re");
	char *text = NULL;
	size_t room;
	const ssize_t size = file ? getdelim(&text, &room, '\0', file) : 0;

	put_u64(out, MAX(size, 0));
	if (size > 0)
		fputs(text, out);
	if (file)
		fclose(file);
	free(text);
	free(path);
}

static bool is_tracepoint(const struct sample_event *event)
{
	return event->attr.type == PERF_TYPE_TRACEPOINT && strchr(event->name, ':');
}

/* perf refuses a recording of tracepoints without their formats, laid out as trace-cmd's. */
static void put_tracing_data(FILE *out, const struct sample_events *events)
{
	unsigned int count = 0;

	for (unsigned int i = 0; i < events->nr; i++)
		count += is_tracepoint(&events->event[i]);
	if (!count)
		return;
	put_name(out, "\027\010Dtracing0.6");
	fputc(BYTE_ORDER == BIG_ENDIAN, out);
	fputc(sizeof(long), out);
	put_u32(out, getpagesize());
	put_name(out, "header_page");
	put_tracefs_file(out, ".", ".", "header_page");
	put_name(out, "header_event");
	put_tracefs_file(out, ".", ".", "header_event");
	put_u32(out, 0);	/* ftrace's own formats */
	put_u32(out, count);	/* systems, here of one event each */
	for (unsigned int i = 0; i < events->nr; i++) {
		char *name = xstrdup(events->event[i].name), *rest = name;
		const char *system = strsep(&rest, ":"), *event = strsep(&rest, ":/");

		if (is_tracepoint(&events->event[i])) {
			put_name(out, system);
			put_u32(out, 1);
			put_tracefs_file(out, system, event, "format");
		}
		free(name);
	}
	put_u32(out, 0);	/* kallsyms */
	put_u32(out, 0);	/* printk formats */
	put_u64(out, 0);	/* saved command names */
}

static void put_build_id(FILE *out, const char *name, uint16_t mode, struct build_id id)
{
	const size_t size = roundup(sizeof(struct build_id_record) + strlen(name) + 1, 8);
	struct build_id_record record = {
		.header = { RECORD_BUILD_ID, mode | RECORD_MISC_BUILD_ID_SIZE, size },
		.pid = -1,
		.build_id_size = id.size,
	};

	if (!id.size)
		return;
	memcpy(record.build_id, id.bytes, id.size);
	fwrite(&record, sizeof(record), 1, out);
	put_padded(out, name, size - sizeof(record));
}

static void put_events(FILE *out, const struct sample_events *events)
{
	put_u32(out, events->nr);
	put_u32(out, sizeof(struct perf_event_attr));
	for (unsigned int i = 0; i < events->nr; i++) {
		fwrite(&events->event[i].attr, sizeof(struct perf_event_attr), 1, out);
		put_u32(out, 1);
		put_string(out, events->event[i].name);
		put_u64(out, sample_event_id(i));
	}
}

static void put_command_line(FILE *out, char *const *argv)
{
	size_t count = 0;

	while (argv[count])
		count++;
	put_u32(out, count + 1);
	put_string(out, "cgperf");
	for (size_t i = 0; i < count; i++)
		put_string(out, argv[i]);
}

static uint64_t read_clock(int (*get)(clockid_t clock, struct timespec *time), clockid_t clock)
{
	struct timespec time = {};

	get(clock, &time);
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

static void put_clock(FILE *out, enum feature id, clockid_t clock)
{
	if (id == FEATURE_CLOCKID) {
		put_u64(out, read_clock(clock_getres, clock));
		return;
	}
	put_u32(out, 1);
	put_u32(out, clock);
	put_u64(out, read_clock(clock_gettime, CLOCK_REALTIME));
	put_u64(out, read_clock(clock_gettime, clock));
}

static void put_feature(FILE *out, enum feature id, const struct sample_events *events,
			char *const *argv, int compression)
{
	const uint32_t packing[] = { 0, 1, compression, 0, UNPACKED_BYTES };
	struct utsname system;

	uname(&system);
	switch (id) {
	case FEATURE_TRACING_DATA:
		put_tracing_data(out, events);
		break;
	case FEATURE_BUILD_ID:
		/* Other mappings carry their own. */
		put_build_id(out, KERNEL_NAME, PERF_RECORD_MISC_KERNEL, build_id_of_kernel(NULL));
		put_build_id(out, VDSO_NAME, PERF_RECORD_MISC_USER, vdso_own().id);
		break;
	case FEATURE_HOSTNAME:
		put_string(out, system.nodename);
		break;
	case FEATURE_OSRELEASE:
		put_string(out, system.release);
		break;
	case FEATURE_ARCH:
		put_string(out, system.machine);
		break;
	case FEATURE_NRCPUS:
		put_u32(out, sysconf(_SC_NPROCESSORS_CONF));
		put_u32(out, sysconf(_SC_NPROCESSORS_ONLN));
		break;
	case FEATURE_CMDLINE:
		put_command_line(out, argv);
		break;
	case FEATURE_EVENT_DESC:
		put_events(out, events);
		break;
	case FEATURE_CLOCKID:
	case FEATURE_CLOCK_DATA:
		if (events->asked.has_clock)
			put_clock(out, id, events->asked.clock);
		break;
	case FEATURE_COMPRESSED:
		if (compression)
			fwrite(packing, sizeof(packing), 1, out);
		break;
	default:
		break;
	}
}

struct feature_data *features_collect(const struct sample_events *events, char *const *argv,
				      int compression, size_t *count)
{
	struct feature_data *features = NULL;

	*count = 0;
	for (enum feature id = FEATURE_TRACING_DATA; id <= FEATURE_CLOCK_DATA; id++) {
		struct feature_data feature = { .id = id };
		FILE *out = xopen_memstream(&feature.bytes, &feature.size);

		put_feature(out, id, events, argv, compression);
		put_padded(out, "", -ftell(out) & 7);
		xclose_memstream(out);
		if (feature.size)
			*array_push(features, *count) = feature;
		else
			free(feature.bytes);
	}
	return features;
}

void features_free(struct feature_data *features, size_t count)
{
	for (size_t i = 0; i < count; i++)
		free(features[i].bytes);
	free(features);
}
