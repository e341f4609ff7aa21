/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The tool uses only the module of its own release. Another might lack a figure or mean something
 * else by it, so the tool treats it as it does a module that is not loaded.
 */
#ifndef CGPERF_TARGET_CONNECT_H
#define CGPERF_TARGET_CONNECT_H

#include "target/target.h"

#define MODULE_RELOAD		"sudo rmmod cgperf && sudo modprobe cgperf"
#define MODULE_MISMATCH_CURE	"install both from one release, then: " MODULE_RELOAD

bool module_matches(const struct cgperf_info *info);
/* Unlike a missing module, that is a fault, which even a script should be told of. */
bool module_is_of_other_release(void);
/* As cgperf_open(), but it also fails with ENOENT for a module of another release. */
struct cgperf *module_connect(void);
/* Has an observer watch the target's cgroups or tasks, or else the @command that is to exec. */
int module_watch_target(struct cgperf *cgperf, const struct target *target, pid_t command);

#endif
