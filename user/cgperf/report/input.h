/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a recording for a command, and tells the user what it lacks. */
#ifndef CGPERF_REPORT_INPUT_H
#define CGPERF_REPORT_INPUT_H

#include "report/profile.h"

#define ALL_EVENTS SIZE_MAX

/* Sets the profile's name. "-" is standard input. These three exit on failure. */
int input_open(struct profile *profile, const char *path);
void input_read(struct profile *profile, int fd);
/* The one that -e names. Without -e, all or, if @needs_one, the first that has samples. */
size_t input_choose_event(const struct profile *profile, bool needs_one);
void input_warn(const struct profile *profile);

#endif
