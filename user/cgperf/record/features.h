/* SPDX-License-Identifier: GPL-2.0 */
/* What a recording says about its machine and its events. */
#ifndef CGPERF_RECORD_FEATURES_H
#define CGPERF_RECORD_FEATURES_H

#include "perfdata/format.h"
#include "sample/event.h"

struct feature_data {
	enum feature id;
	char *bytes;
	size_t size;	/* a multiple of 8 */
};

/* In the order of their ids. */
struct feature_data *features_collect(const struct sample_events *events, char *const *argv,
				      int compression, size_t *count);
void features_free(struct feature_data *features, size_t count);

#endif
