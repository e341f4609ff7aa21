// SPDX-License-Identifier: GPL-2.0
/* The options that name a target, and the checks that they agree. */
#include <cgperf.h>
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "cli/message.h"
#include "cli/options.h"
#include "internal/fds.h"
#include "target/lookup.h"
#include "target/mount.h"
#include "target/proc.h"
#include "target/target.h"

#define SPARE_FDS 64
/* A kubelet runs 110 pods by default, and seldom more than 250. */
#define MAX_REPLICAS 256

enum { OPTION_CGROUP = 0x1000, OPTION_ENTER, OPTION_GATE, OPTION_GATE_SCOPE };

const char *const gate_names[] = { "ignore", "honor", "only", NULL };

char *target_next_name(const char **list)
{
	const char *from = *list;
	struct cgroup whole;
	char *name, *to;

	if (!from)
		return NULL;
	*list = NULL;
	name = xstrdup(from);
	if (strchr(from, ',') && cgroup_mount_find()->directory &&
	    !cgroup_open_path(&whole, from)) {
		cgroup_close(&whole);
		return name;
	}
	for (to = name; *from && *from != ','; from++) {
		if (from[0] == '\\' && from[1] == ',')
			from++;
		*to++ = *from;
	}
	*to = '\0';
	if (*from)
		*list = from + 1;
	return name;
}

static struct cgroup *look_up(const struct target *target, const char *name, size_t *count)
{
	if (!*name)
		die("a cgroup's name is empty; the root is '/'");
	/* Each cgroup that is named stays open. */
	cgperf_fds_allow(target->nr_cgroups + MAX_REPLICAS + SPARE_FDS);
	return target->lookup ? target->lookup(name, count, target->lookup_context) :
				cgroup_lookup(name, count);
}

static size_t add(struct target *target, struct cgroup *cgroup)
{
	for (size_t i = 0; i < target->nr_cgroups; i++) {
		if (target->cgroups[i].id == cgroup->id) {
			cgroup_close(cgroup);
			return i;
		}
	}
	*array_push(target->cgroups, target->nr_cgroups) = *cgroup;
	return target->nr_cgroups - 1;
}

static void __attribute__((noreturn)) die_several(const char *problem, const struct cgroup *cgroups,
						  size_t count)
{
	const char **paths = xcalloc(count, sizeof(*paths));

	for (size_t i = 0; i < count; i++)
		paths[i] = cgroups[i].path;
	cgroup_die_choosing(problem, paths, count);
}

void target_add_name(struct target *target, const char *name)
{
	size_t count;
	struct cgroup *cgroups = look_up(target, name, &count);

	for (size_t i = 0; i < count; i++) {
		cgroups[i].is_replica = count > 1;
		add(target, &cgroups[i]);
	}
	free(cgroups);
}

size_t target_add_cgroup(struct target *target, const char *name)
{
	size_t count, index;
	struct cgroup *cgroups = look_up(target, name, &count);

	if (count > 1)
		die_several(xasprintf("'%s' must be a single cgroup here", name), cgroups, count);
	index = add(target, cgroups);
	free(cgroups);
	return index;
}

void target_add_cgroups(struct target *target, const char *list)
{
	for (char *name; (name = target_next_name(&list)); free(name))
		target_add_name(target, name);
}

static void add_pids(struct target *target, enum target_kind kind, char *list)
{
	if (target->kind && target->kind != kind)
		die("-p and -t cannot be used together; name the threads with -t");
	target->kind = kind;
	while (list) {
		const pid_t pid = option_number(kind == TARGET_THREADS ? "-t" : "-p",
						strsep(&list, ","), 1, INT_MAX);
		size_t i = 0;

		while (i < target->nr_pids && target->pids[i] != pid)
			i++;
		if (i == target->nr_pids)
			*array_push(target->pids, target->nr_pids) = pid;
		if (list)
			list[-1] = ',';
	}
}

static void check_cpus(const char *list)
{
	struct cgperf_cpus *cpus = cgperf_cpus_parse(list), *possible;

	if (!cpus)
		die("%s", cgperf_reason());
	possible = cgperf_cpus_possible();
	if (!possible)
		die("%s", cgperf_reason());
	for (unsigned int i = 0; i < cpus->nr; i++)
		if (cgperf_cpus_index(possible, cpus->cpu[i]) < 0)
			die("there is no CPU %d; this machine's last is %d", cpus->cpu[i],
			    possible->cpu[possible->nr - 1]);
	cgperf_cpus_free(possible);
	cgperf_cpus_free(cpus);
}

static error_t parse_target(int key, char *arg, struct argp_state *state)
{
	struct target *target = state->input;

	switch (key) {
	case OPTION_CGROUP:
		target_add_cgroups(target, arg);
		break;
	case 'a':
		target->all_cpus = true;
		break;
	case 'C':
		check_cpus(arg);
		target->cpu_list = arg;
		break;
	case 'p':
		add_pids(target, TARGET_PROCESSES, arg);
		break;
	case 't':
		add_pids(target, TARGET_THREADS, arg);
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static const struct argp_option target_options[] = {
	{ "cgroup", OPTION_CGROUP, "NAME,...", 0,
	  "Cgroups, by path, unit, container name or id, namespace/pod or namespace/workload", 0 },
	{ "all-cpus", 'a', NULL, 0, "The whole machine", 0 },
	{ "cpu", 'C', "LIST", 0, "Only these CPUs, such as 0,2-3", 0 },
	{ "pid", 'p', "PID,...", 0, "Processes, with all their threads", 0 },
	{ "tid", 't', "TID,...", 0, "These threads alone", 0 },
	{}
};

const struct argp target_argp = { .options = target_options, .parser = parse_target };

void target_take_command(struct target *target, struct argp_state *state)
{
	target->command = state->argv + state->next - 1;
	state->next = state->argc;
}

static error_t parse_command(int key, char *arg, struct argp_state *state)
{
	static const char *const scopes[] = { "thread", "process", NULL };
	struct target *target = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = target;
		break;
	case OPTION_ENTER:
		target->enter = true;
		break;
	case 'i':
		target->no_inherit = true;
		break;
	case OPTION_GATE:
		target->gate = option_choice("--gate", arg, gate_names);
		target->gate_given = true;
		break;
	case OPTION_GATE_SCOPE:
		target->gate_process = option_choice("--gate-scope", arg, scopes);
		break;
	case ARGP_KEY_ARG:
		target_take_command(target, state);
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static const struct argp_option command_options[] = {
	{ "enter", OPTION_ENTER, NULL, 0, "Start the command inside the cgroup", 0 },
	{ "no-inherit", 'i', NULL, 0, "Leave out child tasks", 0 },
	{ "gate", OPTION_GATE, "MODE", 0,
	  "For a program's prctl: ignore, honor (skip the disabled) or only (take the enabled)", 0 },
	{ "gate-scope", OPTION_GATE_SCOPE, "SCOPE", 0,
	  "Whom a prctl speaks for: thread (the default) or process", 0 },
	{}
};

static const struct argp_child command_children[] = { { .argp = &target_argp }, {} };

const struct argp target_command_argp = {
	.options = command_options,
	.parser = parse_command,
	.args_doc = OPTIONS_COMMAND_DOC,
	.children = command_children,
};

static bool has_exited(const struct target *target, size_t index)
{
	struct proc_stat stat;

	if (target->task_fds[index] < 0)
		return kill(target->pids[index], 0) && errno == ESRCH;
	if (!proc_stat_read(target->task_fds[index], &stat))
		return true;
	/* A main thread that has exited stays a zombie for as long as the others run. */
	return (stat.state == 'Z' || stat.state == 'X') &&
	       (target->kind == TARGET_THREADS || stat.threads <= 1);
}

static void find_tasks(struct target *target)
{
	const bool use_proc = proc_has_our_pids();

	target->task_fds = xcalloc(target->nr_pids, sizeof(*target->task_fds));
	for (size_t i = 0; i < target->nr_pids; i++) {
		const pid_t pid = target->pids[i];

		target->task_fds[i] = use_proc ? proc_stat_open(pid) : -1;
		if (has_exited(target, i))
			die("no such %s: %d", target->kind == TARGET_THREADS ? "thread" : "process",
			    pid);
		if (target->kind == TARGET_PROCESSES && tgkill(pid, pid, 0) && errno == ESRCH)
			die("%d is a thread, not a process; use -t, or give -p its process", pid);
	}
}

bool target_ended(const struct target *target)
{
	for (size_t i = 0; i < target->nr_pids; i++)
		if (!has_exited(target, i))
			return false;
	return target->nr_pids;
}

void target_check_enter(const struct target *target)
{
	if (target->enter && target->nr_cgroups > 1)
		die_several("--enter needs a single cgroup", target->cgroups, target->nr_cgroups);
	if (target->enter && (!target->nr_cgroups || !target->command))
		die("--enter needs exactly one name of a cgroup, and a command to start in it");
}

void target_resolve(struct target *target)
{
	if (target->nr_pids && target->nr_cgroups)
		die("cgroups cannot be counted together with -p or -t; choose one");
	if (target->nr_pids && (target->all_cpus || target->cpu_list)) {
		warning("-p and -t follow tasks on every CPU, so -a and -C are left aside");
		target->all_cpus = false;
		target->cpu_list = NULL;
	}
	if (target->nr_pids)
		find_tasks(target);
	else if (target->nr_cgroups)
		target->kind = TARGET_CGROUPS;
	else if (target->all_cpus || target->cpu_list)
		target->kind = TARGET_SYSTEM;
	else if (target->command)
		target->kind = TARGET_COMMAND;
	target_check_enter(target);
	if (!target->gate_given)
		target->gate = target_is_tasks(target) ? GATE_HONOR : GATE_IGNORE;
	if (target->gate_process && target->gate == GATE_IGNORE)
		die("--gate-scope has no effect without --gate honor or --gate only");
}

void target_free(struct target *target)
{
	for (size_t i = 0; i < target->nr_cgroups; i++)
		cgroup_close(&target->cgroups[i]);
	for (size_t i = 0; target->task_fds && i < target->nr_pids; i++)
		close(target->task_fds[i]);
	free(target->cgroups);
	free(target->pids);
	free(target->task_fds);
}
