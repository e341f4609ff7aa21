/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps the files that sampled processes had mapped in perf's cache, by build id, so that their
 * symbols outlive a container, a deletion or a rebuild. A file is held open from when it is first
 * heard of, and stored at the end if any process that mapped it was sampled.
 */
#ifndef CGPERF_RECORD_ARCHIVE_H
#define CGPERF_RECORD_ARCHIVE_H

#include <linux/perf_event.h>

struct archive;

struct archive *archive_new(void);
/* Takes every record of a sampler. */
void archive_feed(struct archive *archive, const struct perf_event_header *record);
/* Stores the files, warns if it cannot, and frees the archive. */
void archive_finish(struct archive *archive);

#endif
