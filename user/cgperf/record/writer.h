/* SPDX-License-Identifier: GPL-2.0 */
/* Writes perf.data. What is on disk can be read at any moment, up to the last flush. */
#ifndef CGPERF_RECORD_WRITER_H
#define CGPERF_RECORD_WRITER_H

#include "perfdata/format.h"
#include "sample/event.h"

struct writer {
	const struct sample_events *events;
	char *const *argv;
	int compression;	/* zstd's level, or 0 */

	int fd;
	bool pipe;
	int error;		/* of the first write that failed; nothing is written after it */
	uint64_t bytes;		/* written, in whole records */
	struct file_header header;
	char *buffer;
	size_t used;
	struct ZSTD_CCtx_s *zstd;
};

/* Takes a writer with its first three fields set. With no @path, @fd gets the pipe format. */
void writer_open(struct writer *writer, const char *path, int fd);
/* Gives the file its name, and an earlier one PATH.old. An exit before this changes nothing. */
void writer_publish(const char *path);
void writer_put(struct writer *writer, const struct perf_event_header *record);
/* Says that every ring has been drained once more, and flushes. */
void writer_end_round(struct writer *writer);
void writer_close(struct writer *writer);

#endif
