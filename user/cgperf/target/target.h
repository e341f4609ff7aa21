/* SPDX-License-Identifier: GPL-2.0 */
/* What a command measures: cgroups, tasks, a command or the whole machine. */
#ifndef CGPERF_TARGET_TARGET_H
#define CGPERF_TARGET_TARGET_H

#include <argp.h>
#include <cgperf.h>
#include <stdbool.h>
#include <sys/types.h>

#include "target/cgroup.h"

enum target_kind {
	TARGET_NONE,		/* nothing was named; -a for those who have a default */
	TARGET_SYSTEM,		/* -a, or -C alone */
	TARGET_CGROUPS,
	TARGET_PROCESSES,
	TARGET_THREADS,
	TARGET_COMMAND,		/* with any other kind, a command only sets the duration */
};

enum gate { GATE_IGNORE, GATE_HONOR, GATE_ONLY };

extern const char *const gate_names[];

/* What to measure. Starts zeroed. */
struct target {
	enum target_kind kind;
	struct cgroup *cgroups;		/* open, and no two the same */
	size_t nr_cgroups;
	pid_t *pids;			/* processes or threads, by the kind */
	size_t nr_pids;
	char **command;			/* or NULL */
	const char *cpu_list;		/* -C, checked; NULL for all CPUs */
	bool all_cpus;
	bool enter;
	bool no_inherit;
	enum gate gate;			/* the kind's default unless gate_given */
	bool gate_given;
	bool gate_process;		/* --gate-scope process */
	/* If set, it takes the place of cgroup_lookup(), and may leave the fd at -1. */
	struct cgroup *(*lookup)(const char *name, size_t *count, void *context);
	void *lookup_context;
	int *task_fds;			/* their stat files in /proc, or -1 */
};

/*
 * Children for argp, whose input is the struct target; they take the keys a, C, i, p and t.
 * target_argp has --cgroup, -a, -C, -p and -t. target_command_argp adds --enter, --no-inherit,
 * --gate, --gate-scope and the command. Call target_resolve() after parsing.
 */
extern const struct argp target_argp, target_command_argp;

/*
 * Takes the next name off a list, allocated, or returns NULL at its end. "\," is a comma within a
 * name, and a list that is itself the path of a cgroup is one name.
 */
char *target_next_name(const char **list);
/* Opens the cgroups that a name stands for, unless they are there already. */
void target_add_name(struct target *target, const char *name);
/* The same for a name that must stand for one cgroup. Returns its index. */
size_t target_add_cgroup(struct target *target, const char *name);
void target_add_cgroups(struct target *target, const char *list);
/* At ARGP_KEY_ARG: this argument and all that follow are the command. */
void target_take_command(struct target *target, struct argp_state *state);
/* Exits if --enter lacks a command, or a single cgroup. */
void target_check_enter(const struct target *target);
/* Sets the kind and the gate; exits if options conflict or a task does not exist. */
void target_resolve(struct target *target);
void target_free(struct target *target);

/* -p, -t or a command, which are followed on every CPU. */
static inline bool target_is_tasks(const struct target *target)
{
	return target->kind == TARGET_PROCESSES || target->kind == TARGET_THREADS ||
	       target->kind == TARGET_COMMAND;
}

/* A gate that was asked for must work. One that is only the default may give way. */
static inline bool target_needs_gate(const struct target *target)
{
	return target->gate != GATE_IGNORE && (target->gate_given || target->gate_process);
}

static inline bool gate_passes(enum gate gate, enum cgperf_word word)
{
	if (gate == GATE_ONLY)
		return word == CGPERF_WORD_ENABLED;
	return gate == GATE_IGNORE || word != CGPERF_WORD_DISABLED;
}

/* Whether all of -p or -t have exited; false for other kinds. */
bool target_ended(const struct target *target);

#endif
