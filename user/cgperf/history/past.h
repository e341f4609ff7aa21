/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a command needs to answer about the past: the options --since, --until and --history, and
 * cgroups and events by the names that they had then. Failures end the program.
 */
#ifndef CGPERF_HISTORY_PAST_H
#define CGPERF_HISTORY_PAST_H

#include <argp.h>

#include "history/rows.h"
#include "target/target.h"

/* Wall-clock times, in nanoseconds. */
struct past {
	struct store store;
	struct catalog catalog;
	struct row whole;	/* all that the history held when it was opened */
	struct row asked;	/* the stretch, with the positions of the rows that it has */
	struct row against;	/* likewise, or zero */
	int64_t position;	/* containers have the names that they had just before this */
	struct hash labels;	/* by cgroup id: the label of a container that was named */
	struct hash stand_ins;	/* by index: the column of an event that this machine lacks */
};

/* Children for argp. They take no input. */
extern const struct argp past_argp, past_against_argp;

/*
 * Call this before parsing the options, as it decides what their names mean. NULL unless they ask
 * about the past. With @command_follows, the first argument that is no option ends the options.
 */
struct past *past_open(const struct argp *argp, int argc, char **argv, bool command_follows,
		       struct target *target);

/* These three also take NULL, for the present. */
void past_close(struct past *past);
/* As option_add_events(), but it also takes the events that only the history's machine has. */
void past_add_events(struct past *past, struct cgperf_events *events, const char *list);
/* The path of the topmost cgroup. */
const char *past_root(const struct past *past);

/* Adds those counters that the history has. */
void past_add_counters(struct past *past, struct cgperf_events *events);
bool past_has_figure(const struct past *past, enum figure figure);
/* Whether the cgroup at @path, which may be NULL, lies in one of the target's, if it has any. */
bool past_target_has(const struct past *past, const struct target *target, const char *path);
/* Refuses a target that a history cannot have. Call it before target_resolve(). */
void past_check_target(const struct target *target);
/* Exits if @given, saying that @option is not for the past. */
void past_refuse(bool given, const char *option, const char *reason);

#endif
