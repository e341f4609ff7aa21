/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A cgroup's settings, as one text. Each line of a setting's file is a line in it, after the name
 * of that file: "cpu.weight 100\ncpu.max max 100000\n". A file is missing where its controller is
 * off.
 */
#ifndef CGPERF_TARGET_SETTINGS_H
#define CGPERF_TARGET_SETTINGS_H

#include "target/table.h"

/* The files that are read, up to a NULL. Add one here, and the history keeps it too. */
extern const char *const setting_names[];

/* Sets the node's settings from its files. They stay as they are if the cgroup is gone. */
void settings_read(struct cgroup_node *cgroup);
/*
 * The first value of @name in @settings, allocated, or NULL. If @rest is not NULL, it is set to
 * where to look for the next. @settings may be NULL.
 */
char *settings_find(const char *settings, const char *name, const char **rest);
/* The number after @field in a setting, such as "rbps=" or "". 0 for "max", or if it is missing. */
uint64_t settings_number(const char *settings, const char *name, const char *field);
/* The two parts of cpu.max, in nanoseconds. 0 if there is none, or it is absurd. */
uint64_t settings_quota(const char *settings);
uint64_t settings_period(const char *settings);

#endif
