/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a perf.data file or pipe, trusting nothing in it. */
#ifndef CGPERF_PERFDATA_READER_H
#define CGPERF_PERFDATA_READER_H

#include "perfdata/recording.h"

/* Takes a recording that has only its callbacks set. Returns false with an error. */
bool recording_read(struct recording *recording, int fd);

#endif
