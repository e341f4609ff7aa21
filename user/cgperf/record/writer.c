// SPDX-License-Identifier: GPL-2.0
/* Lays out perf.data, as a file or as a pipe. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "cli/alloc.h"
#include "cli/file.h"
#include "cli/message.h"
#include "record/features.h"
#include "record/writer.h"

#define BUFFER_BYTES (1 << 20)
#define PIECE_BYTES (60 << 10)	/* fits one record even if it does not compress */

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

static void write_records(struct writer *writer, const void *records, size_t size)
{
	const size_t written = write_out(writer, records, size);
	size_t whole = written == size ? written : 0;

	while (whole < written) {
		const struct perf_event_header *record = (void *)((const char *)records + whole);

		if (whole + record->size > written)
			break;
		whole += record->size;
	}
	writer->bytes += whole;
	writer->header.data.size += whole;
	if (!writer->pipe && whole)
		update_header(writer);
}

/* The records form one zstd stream, so a record may go on in the next piece. */
static void write_compressed(struct writer *writer, const char *piece, size_t size)
{
	struct {
		struct perf_event_header header;
		char bytes[UINT16_MAX - sizeof(struct perf_event_header)];
	} record;
	ZSTD_outBuffer out = { record.bytes, sizeof(record.bytes), 0 };
	ZSTD_inBuffer in = { piece, size, 0 };

	if (ZSTD_compressStream2(writer->zstd, &out, &in, ZSTD_e_flush) && !writer->error)
		writer->error = ENOMEM;
	record.header = (struct perf_event_header){
		RECORD_COMPRESSED, 0, sizeof(record.header) + out.pos
	};
	write_records(writer, &record, record.header.size);
}

static void flush(struct writer *writer)
{
	for (size_t at = 0; writer->zstd && at < writer->used; at += PIECE_BYTES)
		write_compressed(writer, writer->buffer + at, MIN(PIECE_BYTES, writer->used - at));
	if (!writer->zstd)
		write_records(writer, writer->buffer, writer->used);
	writer->used = 0;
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
	struct feature_data *features = features_collect(writer->events, writer->argv,
							 writer->compression, &nr);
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
	struct feature_data *features = features_collect(writer->events, writer->argv,
							 writer->compression, &nr);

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

/* A file's names are at its end. Without its name, this event would pass for a count. */
static void name_off_cpu_event(struct writer *writer)
{
	const struct {
		struct perf_event_header header;
		uint64_t type, id;
		char name[16];
	} record = {
		{ RECORD_EVENT_UPDATE, 0, sizeof(record) }, EVENT_UPDATE_NAME,
		sample_event_id(writer->events->nr - 1), OFF_CPU_EVENT
	};

	writer_put(writer, &record.header);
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
	file_make_private(fd, path);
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

void writer_open(struct writer *writer, const char *path, int fd)
{
	struct stat status;

	writer->fd = path ? create(path) : fd;
	writer->header.magic = PERFDATA_MAGIC;
	writer->buffer = xcalloc(1, BUFFER_BYTES);
	if (writer->compression) {
		writer->zstd = ZSTD_createCCtx();
		if (!writer->zstd)
			die("out of memory");
		ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_compressionLevel, writer->compression);
	}
	writer->pipe = !path || fstat(writer->fd, &status) || !S_ISREG(status.st_mode);
	if (writer->pipe)
		begin_pipe(writer);
	else
		begin_file(writer);
	if (!writer->pipe && writer->events->asked.off_cpu)
		name_off_cpu_event(writer);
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
	ZSTD_freeCCtx(writer->zstd);
	free(writer->buffer);
}
