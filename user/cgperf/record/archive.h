/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps the files that sampled processes had mapped in perf's cache, by build id, so that their
 * symbols outlive a container, a deletion or a rebuild. A file is held open from when it is first
 * heard of, and stored at the end if any process that mapped it was sampled. So is a JIT's map.
 */
#ifndef CGPERF_RECORD_ARCHIVE_H
#define CGPERF_RECORD_ARCHIVE_H

#include "sample/describe.h"

struct archive;

/* Needs build_id_cache(). @sink gets the records that say what is kept under made-up ids. */
struct archive *archive_new(struct sink sink);
/* Takes every record of a sampler. */
void archive_feed(struct archive *archive, const struct perf_event_header *record);
/* Call it after each drain. */
void archive_poll(struct archive *archive);
/* Stores the files, warns if it cannot, and frees the archive. */
void archive_finish(struct archive *archive);

#endif
