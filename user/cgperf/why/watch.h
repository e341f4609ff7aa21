/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Watches the running machine for cgperf why. Who is to blame is not known at the start, so it
 * takes a look now and then, and from there on follows the processes and quotas of the suspects.
 * Failures end the program.
 */
#ifndef CGPERF_WHY_WATCH_H
#define CGPERF_WHY_WATCH_H

#include "target/target.h"
#include "why/evidence.h"

struct watch;

/* For @target's cgroups or, if it has none, for all. */
struct watch *watch_open(const struct target *target);
/* Why the module is not used, or NULL. */
const char *watch_notice(const struct watch *watch);
void watch_look(struct watch *watch);
/* Call it once. Both results are good until the watch is closed. */
const struct reading *watch_finish(struct watch *watch, const struct evidence **evidence);
void watch_close(struct watch *watch);

#endif
