/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps what a recording needs for its symbols in perf's build id cache
 * (~/.debug), so that it still resolves when a program has been rebuilt or its
 * container is gone.
 */
#ifndef SYMBOL_ARCHIVE_H
#define SYMBOL_ARCHIVE_H

#include "perfdata/format.h"

struct archive;

struct archive *archive_new(void);

/* Opens the file of an MMAP2 record while its process may still live. Ignores other records. */
void archive_hold(struct archive *archive, const struct perf_event_header *record);

/* Saves the objects that have samples in the finished @recording, if not NULL; frees @archive. */
void archive_finish(struct archive *archive, const char *recording);

#endif
