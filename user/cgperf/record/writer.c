// SPDX-License-Identifier: GPL-2.0
/* Lays out perf.data, as a file or as a pipe. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "cli/file.h"
#include "cli/message.h"
#include "record/features.h"
#include "record/writer.h"

#define BUFFER_BYTES (1 << 20)

/* The name of a file that is not published yet. */
static char *draft;

/* Returns how much of it was written. */
static size_t write_out(struct writer *writer, const void *bytes, size_t size)
{
	const size_t done = writer->error ? 0 : file_write(writer->fd, bytes, size);

	if (done < size && !writer->error)
		writer->error = errno;
	return done;
}

static void put_raw(struct writer *writer, const void *bytes, size_t size)
{
	writer->bytes += write_out(writer, bytes, size);
}

static void update_header(struct writer *writer)
{
	if (pwrite(writer->fd, &writer->header, sizeof(writer->header), 0) < 0 && !writer->error)
		writer->error = errno;
}

static void flush(struct writer *writer)
{
	const size_t written = write_out(writer, writer->buffer, writer->used);
	size_t whole = written == writer->used ? written : 0;

	while (whole < written) {
		const struct perf_event_header *record = (void *)(writer->buffer + whole);

		if (whole + record->size > written)
			break;
		whole += record->size;
	}
	writer->used = 0;
	writer->bytes += whole;
	writer->header.data.size += whole;
	if (!writer->pipe && whole)
		update_header(writer);
}

void writer_put(struct writer *writer, const struct perf_event_header *record)
{
	if (writer->used + record->size > BUFFER_BYTES)
		flush(writer);
	memcpy(writer->buffer + writer->used, record, record->size);
	writer->used += record->size;
}

void writer_end_round(struct writer *writer)
{
	const struct perf_event_header round = { RECORD_FINISHED_ROUND, 0, sizeof(round) };

	writer_put(writer, &round);
	flush(writer);
}

/* One id for each event, then the attributes that point to them. */
static void begin_file(struct writer *writer)
{
	const unsigned int nr = writer->events->nr;
	struct file_header *header = &writer->header;

	header->size = sizeof(*header);
	header->attr_size = sizeof(struct perf_event_attr) + sizeof(struct file_section);
	header->attrs.offset = sizeof(*header) + nr * sizeof(uint64_t);
	header->attrs.size = nr * header->attr_size;
	header->data.offset = header->attrs.offset + header->attrs.size;
	put_raw(writer, header, sizeof(*header));
	for (unsigned int i = 0; i < nr; i++)
		put_raw(writer, &(uint64_t){ sample_event_id(i) }, sizeof(uint64_t));
	for (unsigned int i = 0; i < nr; i++) {
		const struct file_section ids = {
			sizeof(*header) + i * sizeof(uint64_t), sizeof(uint64_t)
		};

		put_raw(writer, &writer->events->event[i].attr, sizeof(struct perf_event_attr));
		put_raw(writer, &ids, sizeof(ids));
	}
}

static void end_file(struct writer *writer)
{
	size_t nr;
	struct feature_data *features = features_collect(writer->events, writer->argv, &nr);
	struct file_section section = { writer->bytes + nr * sizeof(section), 0 };

	for (size_t i = 0; i < nr; i++) {
		section.offset += section.size;
		section.size = features[i].size;
		put_raw(writer, &section, sizeof(section));
		writer->header.features[0] |= 1ULL << features[i].id;
	}
	for (size_t i = 0; i < nr; i++)
		put_raw(writer, features[i].bytes, features[i].size);
	features_free(features, nr);
	if (!writer->error)
		update_header(writer);
}

static void pipe_feature(struct writer *writer, const struct feature_data *feature)
{
	struct {
		struct perf_event_header header;
		uint64_t id;
	} record = { { RECORD_FEATURE, 0, sizeof(record) + feature->size }, feature->id };
	const struct {
		struct perf_event_header header;
		uint32_t size, reserved;
	} tracing = { { RECORD_TRACING_DATA, 0, sizeof(tracing) }, feature->size, 0 };

	/* Build ids are records as they stand, and tracing data follows its record. */
	if (feature->id == FEATURE_TRACING_DATA)
		put_raw(writer, &tracing, sizeof(tracing));
	else if (sizeof(record) + feature->size > UINT16_MAX)
		return;
	else if (feature->id != FEATURE_BUILD_ID)
		put_raw(writer, &record, sizeof(record));
	put_raw(writer, feature->bytes, feature->size);
}

static void begin_pipe(struct writer *writer)
{
	size_t nr;
	struct feature_data *features = features_collect(writer->events, writer->argv, &nr);

	writer->header.size = offsetof(struct file_header, attr_size);
	put_raw(writer, &writer->header, writer->header.size);
	for (unsigned int i = 0; i < writer->events->nr; i++) {
		const struct {
			struct perf_event_header header;
			struct perf_event_attr attr;
			uint64_t id;
		} record = {
			{ RECORD_ATTR, 0, sizeof(record) }, writer->events->event[i].attr,
			sample_event_id(i)
		};

		put_raw(writer, &record, sizeof(record));
	}
	for (size_t i = 0; i < nr; i++)
		pipe_feature(writer, &features[i]);
	features_free(features, nr);
}

static void remove_draft(void)
{
	draft_finish(&draft, NULL);
}

static int create(const char *path)
{
	struct stat status;
	int fd;

	/* A device, a pipe, or an empty file behind /dev/stdout must stay where it is. */
	if (!stat(path, &status) && (!S_ISREG(status.st_mode) || !status.st_size)) {
		fd = open(path, O_WRONLY | O_CLOEXEC);
	} else {
		fd = draft_open(&draft, path);
		atexit(remove_draft);
	}
	if (fd < 0)
		die("cannot write %s: %m; choose another file with -o", path);
	return fd;
}

void writer_publish(const char *path)
{
	char *old;

	if (!draft)
		return;
	old = xasprintf("%s.old", path);
	if (rename(path, old) && errno != ENOENT)
		die("cannot keep %s as %s: %m; choose another file with -o", path, old);
	if (!draft_finish(&draft, path))
		die("cannot write %s: %m; choose another file with -o", path);
	free(old);
}

void writer_open(struct writer *writer, const char *path, int fd,
		 const struct sample_events *events, char *const *argv)
{
	struct stat status;

	*writer = (struct writer){
		.events = events,
		.argv = argv,
		.fd = path ? create(path) : fd,
		.header.magic = PERFDATA_MAGIC,
		.buffer = xcalloc(1, BUFFER_BYTES),
	};
	writer->pipe = !path || fstat(writer->fd, &status) || !S_ISREG(status.st_mode);
	if (writer->pipe)
		begin_pipe(writer);
	else
		begin_file(writer);
	errno = writer->error;
	if (errno)
		die("cannot write %s: %m", path ?: "the recording");
}

void writer_close(struct writer *writer)
{
	writer_end_round(writer);
	if (!writer->pipe)
		end_file(writer);
	if (close(writer->fd) && !writer->error)
		writer->error = errno;
	free(writer->buffer);
}
