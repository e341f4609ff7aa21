/* SPDX-License-Identifier: GPL-2.0 */
/* What a recording says about itself: in a file's header, or in the records of a pipe. */
#ifndef CGPERF_PERFDATA_HEADER_H
#define CGPERF_PERFDATA_HEADER_H

#include "perfdata/recording.h"

bool header_is_finished(const struct file_header *header);
bool header_read_file(struct recording *recording, struct file_header *header);
/* Takes ATTR, FEATURE, EVENT_UPDATE and BUILD_ID records; false if an ATTR is malformed. */
bool header_read_record(struct recording *recording, const struct perf_event_header *record);

#endif
