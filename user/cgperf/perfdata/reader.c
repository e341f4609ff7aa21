// SPDX-License-Identifier: GPL-2.0
/* Cuts the input into records, unpacks them and hands them on. */
#include <byteswap.h>
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "cli/alloc.h"
#include "perfdata/cursor.h"
#include "perfdata/header.h"
#include "perfdata/queue.h"
#include "perfdata/reader.h"

#define PIPE_HEADER_SIZE offsetof(struct file_header, attr_size)
#define RECORD_TYPE_MAX 255

/* Bytes on their way to becoming records: of the file, or out of its compressed records. */
struct stream {
	char bytes[256 << 10];
	size_t start, end;
	uint64_t skip; /* of the data that follows some records, outside their size */
	uint64_t aligned[(UINT16_MAX + 1) / 8];
};

struct reader {
	struct recording *recording;
	struct queue queue;
	struct stream file, unpacked;
	ZSTD_DStream *zstd;
};

/* Returns NULL until there is a whole record. One that claims to be too small is returned. */
static const struct perf_event_header *stream_next(struct stream *stream)
{
	const size_t skipped = MIN(stream->skip, stream->end - stream->start);
	const char *at = stream->bytes + stream->start + skipped;
	struct perf_event_header header;
	size_t left;

	stream->skip -= skipped;
	stream->start += skipped;
	left = stream->end - stream->start;
	if (left >= sizeof(header)) {
		memcpy(&header, at, sizeof(header));
		if (left >= header.size) {
			stream->start += header.size;
			if ((uintptr_t)at % 8 == 0)
				return (const void *)at;
			return memcpy(stream->aligned, at, MAX(header.size, sizeof(header)));
		}
	}
	memmove(stream->bytes, at, left);
	stream->start = 0;
	stream->end = left;
	return NULL;
}

static void skip_unknown(struct recording *recording, const struct perf_event_header *record)
{
	if (!recording->unknown_records++)
		recording->unknown_type = record->type;
}

/* The take_ functions return what is wrong with a record, or NULL. */
static const char *take_kernel_record(struct reader *reader, const struct perf_event_header *record)
{
	struct recording *recording = reader->recording;
	const struct recorded_event *event;
	struct sample sample;

	if (!recording->nr_events)
		return "a record comes before any event";
	event = recording->events[0];
	if (recording->nr_events > 1) {
		const uint64_t id = record_event_id(&event->attr, record);
		struct recorded_event **slot = hash_find(&recording->events_by_id, &id, 8);

		if (slot)
			event = *slot;
		else if (id && record->type == PERF_RECORD_SAMPLE)
			return "a sample belongs to no event";
	}
	if (!record_decode(&event->attr, record, &sample))
		return "a record is too short for what it holds";
	recording->unknown_fields |= sample.has_more;
	if (sample.time && sample.time != UINT64_MAX && event->attr.sample_id_all)
		queue_add(&reader->queue, event, record, sample.time);
	else
		recording->deliver(recording->context, event, record, &sample);
	return NULL;
}

static const char *take_record(struct reader *reader, struct stream *stream,
			       const struct perf_event_header *record);

static const char *take_compressed(struct reader *reader, const struct cursor *packed)
{
	ZSTD_inBuffer in = { .src = packed->at, .size = packed->left };
	struct stream *stream = &reader->unpacked;
	ZSTD_outBuffer out = { .dst = stream->bytes, .size = sizeof(stream->bytes) };
	const struct perf_event_header *record;
	const char *fault = NULL;

	reader->zstd = reader->zstd ?: ZSTD_createDStream();
	while (!fault && (in.pos < in.size || out.pos == out.size)) {
		out.pos = stream->end;
		if (!reader->zstd || ZSTD_isError(ZSTD_decompressStream(reader->zstd, &out, &in)))
			return "a compressed record does not unpack";
		stream->end = out.pos;
		while (!fault && (record = stream_next(stream)))
			fault = take_record(reader, stream, record);
	}
	return fault;
}

static const char *take_record(struct reader *reader, struct stream *stream,
			       const struct perf_event_header *record)
{
	struct cursor body = { (const char *)(record + 1), record->size - sizeof(*record), false };
	uint64_t size;

	if (record->size < sizeof(*record))
		return "a record is smaller than its own header";
	if (!record->type || record->type > RECORD_TYPE_MAX)
		return "this is not a record";
	if (record->type <= RECORD_CALLCHAIN_DEFERRED)
		return take_kernel_record(reader, record);

	switch (record->type) {
	case RECORD_FINISHED_ROUND:
		queue_end_round(&reader->queue);
		break;
	case RECORD_ATTR:
	case RECORD_BUILD_ID:
	case RECORD_EVENT_UPDATE:
	case RECORD_FEATURE:
		if (!header_read_record(reader->recording, record))
			return "a record that describes the recording is malformed";
		break;
	case RECORD_TRACING_DATA:
		stream->skip = cursor_u32(&body);
		break;
	case RECORD_AUXTRACE:
		stream->skip = cursor_u64(&body);
		reader->recording->has_trace = true;
		break;
	case RECORD_COMPRESSED2:
		size = cursor_u64(&body);
		if (body.overrun || size > body.left)
			return "a compressed record is too short for what it holds";
		body.left = size;
		__attribute__((fallthrough));
	case RECORD_COMPRESSED:
		if (stream != &reader->file)
			return "a compressed record holds another";
		return take_compressed(reader, &body);
	default:
		if (record->type < RECORD_ATTR || record->type > RECORD_BPF_METADATA)
			skip_unknown(reader->recording, record);
	}
	return NULL;
}

/* Reads until @size bytes or the end. Returns how many, or -1 with an error. */
static ssize_t read_fully(struct recording *recording, void *to, size_t size)
{
	size_t done = 0;

	while (done < size) {
		const ssize_t got = read(recording->fd, (char *)to + done, size - done);

		if (!got)
			break;
		if (got > 0) {
			done += got;
		} else if (errno != EINTR) {
			recording_fail(recording, "%m");
			return -1;
		}
	}
	return done;
}

/*
 * Reads from @offset to @end, or to the end of the input for UINT64_MAX. Past
 * @vouched, a bad record is where the recorder stopped rather than damage.
 */
static bool read_records(struct reader *reader, uint64_t offset, uint64_t end, uint64_t vouched)
{
	struct recording *recording = reader->recording;
	struct stream *stream = &reader->file;
	const struct perf_event_header *record;
	ssize_t got;

	while ((got = read_fully(recording, stream->bytes + stream->end,
				 MIN(sizeof(stream->bytes) - stream->end, end - offset))) > 0) {
		stream->end += got;
		offset += got;
		while ((record = stream_next(stream))) {
			const uint64_t at = offset - (stream->end - stream->start) - record->size;
			const char *fault = take_record(reader, stream, record);

			if (fault && at < vouched)
				return recording_damaged(recording, at, fault);
			if (fault) {
				recording->cut_at = at;
				return true;
			}
		}
		if (recording->progress)
			recording->progress(offset, recording->size);
	}
	if (offset == end && (stream->end || stream->skip))
		return recording_damaged(recording, offset - stream->end,
					 "a record runs past the end of the data");
	if (stream->end || stream->skip || reader->unpacked.end ||
	    (offset < end && vouched != UINT64_MAX))
		recording->cut_at = offset - stream->end;
	return !got;
}

static bool read_file(struct reader *reader)
{
	struct recording *recording = reader->recording;
	struct file_header header;
	uint64_t end;

	if (!recording->size)
		return recording_fail(recording,
				      "this is a file, not a pipe (offset 8); name it with -i");
	if (!header_read_file(recording, &header))
		return false;
	if (lseek(recording->fd, header.data.offset, SEEK_SET) < 0)
		return recording_fail(recording, "%m");
	end = header.data.offset + header.data.size;
	return read_records(reader, header.data.offset,
			    header_is_finished(&header) ? end : UINT64_MAX, end);
}

/* From version 2 on, the last character of the magic is the version. */
static bool check_magic(struct recording *recording, uint64_t magic)
{
	const bool first = magic == PERFDATA_MAGIC_V1 || magic == bswap_64(PERFDATA_MAGIC_V1);
	const int version = first ? '1' : magic << 8 == PERFDATA_MAGIC << 8 ? magic >> 56 : 0;

	if (magic == PERFDATA_MAGIC)
		return true;
	if (magic == bswap_64(PERFDATA_MAGIC))
		return recording_fail(recording,
				      "offset 0 shows the other byte order; use perf report");
	if (isdigit(version))
		return recording_fail(recording, "offset 0 shows format version %c%s, and %s",
				      version, first ? " (PERFFILE)" : "",
				      "cgperf reads only version 2; use perf report");
	return recording_fail(recording, "not a recording: no perf.data magic at offset 0");
}

bool recording_read(struct recording *recording, int fd)
{
	struct file_header header = {};
	struct reader *reader;
	struct stat status;

	recording->fd = fd;
	recording->events_by_id.value_size = sizeof(struct recorded_event *);
	if (!fstat(fd, &status) && S_ISREG(status.st_mode)) {
		recording->size = status.st_size;
		recording->ended = status.st_mtime;
	}
	if (read_fully(recording, &header, PIPE_HEADER_SIZE) <= 0)
		return recording_fail(recording, "it is empty: it ends at offset 0");
	if (!check_magic(recording, header.magic))
		return false;
	if (header.size != PIPE_HEADER_SIZE && header.size != sizeof(header))
		return recording_damaged(recording, offsetof(struct file_header, size),
					 "the header has an impossible size");

	reader = xcalloc(1, sizeof(*reader));
	reader->recording = recording;
	reader->queue.recording = recording;
	if (header.size == PIPE_HEADER_SIZE)
		read_records(reader, PIPE_HEADER_SIZE, UINT64_MAX, UINT64_MAX);
	else
		read_file(reader);
	queue_finish(&reader->queue);
	ZSTD_freeDStream(reader->zstd);
	free(reader);
	return !recording->error;
}
