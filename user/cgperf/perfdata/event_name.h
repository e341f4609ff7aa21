/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Names a recording's events. Names are at the end of a file, so one that was cut short has only
 * its events' numbers.
 */
#ifndef CGPERF_PERFDATA_EVENT_NAME_H
#define CGPERF_PERFDATA_EVENT_NAME_H

#include "perfdata/recording.h"

/* The recorded name of an event, or else the one that its attributes stand for. Allocated. */
char *event_name(const struct recording *recording, size_t index);

#endif
