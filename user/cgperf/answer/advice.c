// SPDX-License-Identifier: GPL-2.0
/* The cures of each cause, with numbers that take away most of the loss. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "answer/advice.h"
#include "answer/manager.h"
#include "answer/wording.h"
#include "cli/clock.h"
#include "cli/text.h"
#include "judge/saturate.h"
#include "target/cgroup.h"
#include "target/container.h"
#include "target/settings.h"

#define DEFAULT_WEIGHT	100
#define MAX_WEIGHT	10000
/* A new weight aims at a wait of at most this part of the old one, and of the running time. */
#define WAIT_DIVISOR	5
/* A limit on I/O is raised by this factor, and a flood is cut by it. */
#define IO_FACTOR	8
/* One that waited so many times as long as it ran was starved: its own figures say little. */
#define STARVED_FACTOR	30

struct advising {
	FILE *out;
	char *command;
	bool lacks_command;	/* one of the changes has none, so the others are of no use */
	const struct diagnosis *d;
	const struct evidence *evidence;
	const struct finding *finding;
	const struct account *victim, *culprit;
};

static void say(const struct advising *a, const char *text)
{
	fputs(text, a->out);
}

/* Takes over @command, which may be NULL. */
static void add_command(struct advising *a, char *command)
{
	char *both = command && a->command ? xasprintf("%s && %s", a->command, command) : NULL;

	a->lacks_command |= !command;
	if (both) {
		free(a->command);
		free(command);
	}
	a->command = both ?: command ?: a->command;
}

static void put_value(const struct advising *a, const char *before, const struct change *change)
{
	char *value = change_value(change);

	fprintf(a->out, strchr(value, ' ') ? "%s\"%s\"" : "%s%s", before, value);
	free(value);
}

/* "@verb the cpu.max of web to @how 2 (now 1)", and its command. @old may be 0. */
static void put_change(struct advising *a, const char *verb, struct change change, const char *how,
		       uint64_t old)
{
	const char *name = change_name(&change);
	const bool is_file = islower(*name) && manager_of(change.path) != MANAGER_KUBERNETES;
	const bool is_gone = evidence_find(a->evidence, change.path)->removed;

	fprintf(a->out, "%s %s%s", verb, is_file ? "the " : "", name);
	put_cgroup(a->out, " of ", change.path);
	say(a, " to ");
	put_value(a, how, &change);
	add_command(a, is_gone ? NULL : change_command(&change));
	change.value = old;
	if (!old)
		return;
	put_value(a, a->evidence->is_past ? " (then " : " (now ", &change);
	say(a, ")");
}

/* "podUID", or "kubepods-burstable-podUID.slice" */
static bool is_pod(const struct account *account)
{
	const char *base = strrchr(account->path, '/');

	return !strchr(base, ':') && (strstr(base, "/pod") || strstr(base, "-pod"));
}

/* A pod's limits are the sums of its containers', so for a pod this is its busiest container. */
static const struct account *owner_of_setting(const struct advising *a,
					      const struct account *account)
{
	const struct account *busiest = account;

	if (manager_of(account->path) != MANAGER_KUBERNETES)
		return account;
	for_each_in_subtree(child, a->evidence, account->path)
		if ((*child)->parent == account && is_pod(account) &&
		    (busiest == account ||
		     (*child)->total[FIGURE_TIME] > busiest->total[FIGURE_TIME]))
			busiest = *child;
	return busiest;
}

/* The highest cgroup that is or holds @account, and does not hold @other. */
static const struct account *branch_of(const struct account *account, const char *other)
{
	while (account->parent && !path_below(other, account->parent->path))
		account = account->parent;
	return account;
}

static uint64_t weight_of(const struct account *account)
{
	return account_setting(account, "cpu.weight", "");
}

static bool is_idle(const struct account *account)
{
	return account_setting(account, "cpu.idle", "");
}

static void advise_real_time(struct advising *a, const struct process_note *process)
{
	say(a, process->other_cpus ? "Move " : "Take the real-time policy from ");
	text_put(a->out, process->name);
	fprintf(a->out, " (pid %d)%s: no weight holds a real-time process back.", process->pid,
		process->other_cpus ? " to other CPUs" : ", or move it to other CPUs");
	if (process->other_cpus && !a->evidence->is_past)
		add_command(a,
			    xasprintf("taskset -a -cp %s %d", process->other_cpus, process->pid));
}

static bool is_starved(const struct diagnosis *d, const struct finding *finding)
{
	return d->state[STATE_RUNNING] < finding->time / STARVED_FACTOR;
}

/* By how much its weight must grow. */
static double weight_factor(const struct advising *a)
{
	return WAIT_DIVISOR * MAX((double)a->finding->time / MAX(a->d->state[STATE_RUNNING], 1), 1);
}

static void advise_request(struct advising *a)
{
	const struct account *container = owner_of_setting(a, a->victim), *pod = container;
	const double wanted =
		1e3 * (a->d->state[STATE_RUNNING] + a->finding->time) / a->evidence->elapsed;
	const uint64_t period = account_period(container);
	const uint64_t limit = period ? millicores(account_quota(container), period) : 0;
	uint64_t old, request;

	while (pod->parent && !is_pod(pod))
		pod = pod->parent;
	old = weight_of(pod) > 1 ? weight_to_millicores(weight_of(pod)) : 0;
	request = saturate(MIN(MAX(old, 25) * weight_factor(a), 500.0 * a->evidence->nr_cpus));
	request = roundup(MAX(MAX(request, saturate(wanted)), 2 * old), 100);
	/* A weight of 1 hides a request of up to 27m, which may be the limit already. */
	if (limit > (old ?: 50))
		request = MIN(request, limit);
	put_change(a, "Raise", (struct change){ container->path, KNOB_WEIGHT, .value = request },
		   "", old);
	if (limit && request > limit) {
		say(a, ", and its limits.cpu with it");
		a->lacks_command |= !!strstr(container->path, "burstable");
	}
	say(a, ".");
}

/* It must be on in every cgroup above. */
static void enable_cpu_controller(struct advising *a, const struct account *account)
{
	if (!account->parent || weight_of(account) || is_idle(account))
		return;
	enable_cpu_controller(a, account->parent);
	add_command(a, file_command(account->parent->path, "cgroup.subtree_control", "+cpu"));
}

/* Weights count only between siblings, so those to change are where the two paths part. */
static void advise_weights(struct advising *a, const struct account *ours,
			   const struct account *theirs)
{
	const uint64_t their_weight = theirs ? weight_of(theirs) ?: DEFAULT_WEIGHT : DEFAULT_WEIGHT;
	const double by_wait = MIN((weight_of(ours) ?: DEFAULT_WEIGHT) * weight_factor(a),
				   4.0 * WAIT_DIVISOR * MAX(their_weight, weight_of(ours)));
	/* Any weight gets a whole slice now and then, so a starved one's share is overstated. */
	const double least = is_starved(a->d, a->finding) ? WAIT_DIVISOR * their_weight : 0;
	const double wanted = is_idle(ours) ? WAIT_DIVISOR * MAX(their_weight, DEFAULT_WEIGHT) :
					      MAX(by_wait, least);
	const uint64_t weight = MIN(roundup(saturate(wanted), 10), MAX_WEIGHT);
	const uint64_t lowered = saturate(their_weight * MAX_WEIGHT / wanted) ?: 1;
	const bool lacks_controller = ours->settings && !weight_of(ours) && !is_idle(ours);
	const enum manager manager = manager_of(ours->path);
	const char *verb = "Raise";

	if (is_idle(ours)) {
		put_change(a, "No weight counts under cpu.idle. Set",
			   (struct change){ ours->path, KNOB_IDLE, .value = 0 }, "", 0);
		verb = ", and raise";
	} else if (lacks_controller && manager == MANAGER_NONE) {
		enable_cpu_controller(a, ours);
		verb = "Enable the cpu controller and raise";
	}
	/* A container's shares cannot be told from its weight. */
	put_change(a, verb, (struct change){ ours->path, KNOB_WEIGHT, .value = weight }, "",
		   is_idle(ours) || manager >= MANAGER_DOCKER ? 0 : weight_of(ours));
	if (wanted > 1.5 * MAX_WEIGHT && theirs && manager_of(theirs->path) != MANAGER_KUBERNETES)
		put_change(a, ", and lower",
			   (struct change){ theirs->path, KNOB_WEIGHT,
					    .value = lowered },
			   "", manager_of(theirs->path) >= MANAGER_DOCKER ? 0 : their_weight);
	say(a, "; or keep them on different CPUs.");
}

static void advise_neighbor(struct advising *a)
{
	const struct process_note *process = diagnosis_process(a->d, a->finding->culprit);
	const char *culprit = a->finding->culprit;
	const struct account *theirs = a->culprit->path && !path_below(a->victim->path, culprit) ?
				       branch_of(a->culprit, a->victim->path) : NULL;

	if (!culprit) {
		say(a, "Find out who it is: load the module, or see what is busy in 'cgperf top'.");
	} else if (process && process->real_time) {
		advise_real_time(a, process);
	} else if (a->finding->is_kernel) {
		say(a, "Keep it off the CPUs of those threads, or find out who gives them work.");
	} else if (manager_of(a->victim->path) == MANAGER_KUBERNETES) {
		advise_request(a);
	} else if (!process && a->d->state[STATE_RUNNING] < a->finding->time / 1000 &&
		   !is_idle(branch_of(a->victim, culprit))) {
		put_cgroup(a->out, "Keep ", culprit);
		say(a, " off its CPUs. It got no CPU at all, so that may be real-time work.");
	} else {
		advise_weights(a, branch_of(a->victim, culprit), theirs);
	}
}

uint64_t advised_quota(const struct diagnosis *d, const struct finding *finding, bool *at_least)
{
	const struct account *limited = evidence_find(d->evidence, finding->culprit);
	const uint64_t quota = account_quota(limited);
	const uint64_t period = account_period(limited);
	const uint64_t most = account_cpus(d->evidence, limited) * period;
	uint64_t advised = demand_quota(&limited->demand);

	*at_least = limited->demand.at_least || !limited->demand.was_throttled;
	if (!quota)
		return 0;
	/* Without samples, it is taken to have wanted what it ran and was throttled for. */
	if (!limited->demand.was_throttled)
		advised = roundup(saturate((double)(limited->total[FIGURE_TIME] + finding->time) *
					   period / d->evidence->elapsed), NSEC_PER_MSEC);
	if (*at_least)
		advised = MAX(advised, 2 * quota);
	if (*at_least && is_starved(d, finding))
		advised = MAX(advised, period);
	*at_least &= advised < most;
	return MAX(MIN(advised, most), quota);
}

static void also_raise_quota(struct advising *a, const struct account *account, uint64_t quota)
{
	const struct change change = {
		account->path, KNOB_QUOTA, .value = quota, .period = account_period(account),
	};

	if (manager_of(account->path) != MANAGER_KUBERNETES)
		put_change(a, ", and", change, "", account_quota(account));
}

/* A quota above would take over from the one that is raised. */
static void raise_outer_quotas(struct advising *a, const struct change *change)
{
	const double cpus = (double)change->value / change->period;

	for (const struct account *outer = a->culprit->parent; outer; outer = outer->parent) {
		const uint64_t needed = saturate(cpus * account_period(outer));

		if (account_quota(outer) && account_quota(outer) < needed)
			also_raise_quota(a, outer, roundup(needed, NSEC_PER_MSEC));
	}
}

/* Likewise one below: a pod and its container often have the same. */
static void raise_inner_quotas(struct advising *a, const struct change *change)
{
	const struct account *inner;

	for (inner = a->victim; inner && inner != a->culprit; inner = inner->parent)
		if (path_below(inner->path, a->culprit->path) &&
		    account_period(inner) == change->period &&
		    account_quota(inner) == account_quota(a->culprit))
			also_raise_quota(a, inner, change->value);
}

static void advise_quota(struct advising *a)
{
	const struct account *owner =
		a->culprit->path ? owner_of_setting(a, a->culprit) : a->culprit;
	bool at_least;
	const struct change change = {
		owner->path, KNOB_QUOTA, .value = advised_quota(a->d, a->finding, &at_least),
		account_period(a->culprit),
	};

	if (!a->finding->culprit) {
		say(a, "Raise the cpu.max above it, which lies outside this cgroup namespace.");
		return;
	}
	if (!change.value) {
		put_cgroup(a->out, "Raise the cpu.max of ", a->finding->culprit);
		say(a, "; what it was is not known.");
		return;
	}
	put_change(a, "Raise", change, at_least ? "at least " : "",
		   account_quota(owner));
	raise_inner_quotas(a, &change);
	raise_outer_quotas(a, &change);
	if (burst_threads(a->d, a->finding))
		fprintf(a->out, "; or run fewer than %u threads, in Go with GOMAXPROCS",
			burst_threads(a->d, a->finding));
	say(a, ".");
}

static void advise_itself(struct advising *a)
{
	const double elapsed = a->evidence->elapsed, idle = idle_cpus(a->evidence);
	const struct account *confined = a->victim;
	char *wider;

	while (confined->parent && account_cpus(a->evidence, confined->parent) <=
				   account_cpus(a->evidence, a->victim))
		confined = confined->parent;
	wider = confined->parent ?
			settings_find(confined->parent->settings, "cpuset.cpus.effective", NULL) :
			NULL;
	if (idle >= LEAST_IDLE && wider) {
		put_change(a, "Widen", (struct change){ confined->path, KNOB_CPUS, .text = wider },
			   "", 0);
		say(a, ", where there are idle CPUs, or run fewer threads");
		a->lacks_command |= idle < 0.75 * a->finding->time / elapsed;
	} else if (idle >= LEAST_IDLE) {
		say(a, "Give it more CPUs (cpuset.cpus, or its affinity), or run fewer threads");
	} else {
		say(a, "Run fewer threads, or move it to a machine with more CPUs");
	}
	fprintf(a->out, ": on average %.1f were runnable.",
		(a->d->state[STATE_RUNNING] + a->d->state[STATE_WAITING]) / elapsed);
	free(wider);
}

static void advise_interrupts(struct advising *a)
{
	if (a->finding->culprit)
		put_cgroup(a->out, "Limit the traffic of ", a->finding->culprit);
	say(a, a->finding->culprit ? ", or steer" : "Steer");
	say(a,
	    " interrupts and packets to other CPUs (smp_affinity, rps_cpus); see /proc/softirqs.");
}

static void advise_steal(struct advising *a)
{
	say(a,
	    "Move this virtual machine to a host with free CPUs, or to a type with dedicated ones.");
}

static void advise_memory(struct advising *a)
{
	const struct finding *finding = a->finding;
	const struct account *owner = finding->limit ? owner_of_setting(a, a->culprit) : a->culprit;
	const uint64_t limit = finding->limit ? account_setting(owner, finding->limit, "") : 0;
	const char *rival = finding->largest[0].name;
	char *swap = settings_find(owner->settings, "memory.swap.max", NULL);

	if (limit) {
		const bool is_high = !strcmp(finding->limit, "memory.high");
		const struct change change = {
			owner->path, is_high ? KNOB_MEMORY_HIGH : KNOB_MEMORY_MAX,
			.value = 2 * MAX(limit, owner->memory),
			.swap = swap && isdigit(*swap) ? strtoull(swap, NULL, 10) : UINT64_MAX,
		};

		put_change(a, "Raise", change, "at least ", limit);
		put_cgroup(a->out, ", or make ", rival ?: a->victim->path);
		say(a, " use less memory.");
	} else if (finding->limit) {
		fprintf(a->out, "Raise the %s", finding->limit);
		put_cgroup(a->out, " of ", finding->culprit);
		say(a, ", or make it use less memory.");
	} else if (rival) {
		put_cgroup(a->out, "Limit the memory of ", rival);
		say(a, ", or add memory to the machine.");
	} else {
		say(a, "Free memory on the machine or add some, or make it use less.");
	}
	free(swap);
}

static void advise_disk(struct advising *a)
{
	const struct finding *finding = a->finding;
	const enum relation direction = RELATION_READS + finding->io_kind % 2;
	const struct party use = parties_find(&a->culprit->parties[direction], finding->disk);
	struct change change = { finding->culprit, KNOB_IO, .text = finding->disk,
				 .io_kind = finding->io_kind };

	if (finding->limit) {
		change.value = IO_FACTOR * io_limit_of(a->culprit, finding->disk, finding->io_kind);
		put_change(a, "Raise", change, "", change.value / IO_FACTOR);
		say(a, ".");
	} else if (finding->culprit) {
		/* Weights need BFQ or io.cost, while a limit works on any disk. */
		change.value = saturate(use.amount / (a->evidence->elapsed / 1e9) / IO_FACTOR);
		change.value = roundup(change.value + 1, 4096);
		put_change(a, "Set", change, "", 0);
		fprintf(a->out, ", which is 1/%d of what it did.", IO_FACTOR);
	} else if (diagnosis_figure(a->d, FIGURE_MEMORY_STALL) &&
		   diagnosis_figure(a->d, FIGURE_READ_BYTES)) {
		/* Under hard pressure the kernel forgets what it evicted, and counts no refault. */
		say(a, "Memory was short too, and whether it read the same data again cannot be told. ");
		say(a, "If it did, give it more memory; if not, faster storage.");
	} else {
		say(a, "Give it faster storage, or make it do less I/O.");
	}
}

static void advise_stopped(struct advising *a)
{
	const struct process_note *process = diagnosis_process(a->d, a->victim->path);
	const struct change thaw = { a->finding->culprit, KNOB_FREEZE, .value = 0 };

	if (a->finding->culprit) {
		put_cgroup(a->out, "Thaw ", a->finding->culprit);
		add_command(a, change_command(&thaw));
	} else if (process) {
		say(a, "Send SIGCONT to ");
		text_put(a->out, process->name);
		add_command(a,
			    a->evidence->is_past ? NULL : xasprintf("kill -CONT %d", process->pid));
	} else {
		say(a, "Find what stops it: a signal, a debugger, or a freeze that has ended");
	}
	say(a, ".");
}

static void advise_pids(struct advising *a)
{
	const uint64_t limit = account_setting(a->culprit, "pids.max", "");
	const struct change change = { a->culprit->path, KNOB_PIDS, .value = MAX(4 * limit, 128) };

	if (!limit || manager_of(a->culprit->path) == MANAGER_KUBERNETES)
		say(a, limit ? "Raise the kubelet's podPidsLimit" : "Raise that pids.max");
	else
		put_change(a, "Raise", change, "at least ", limit);
	say(a, ", or start fewer threads and processes.");
}

/* Nothing held the last of the chain back, or nothing is known of it. */
static void advise_peer(struct advising *a)
{
	const struct chain *chain = finding_chain(a->d, a->finding);
	const char *last = chain_last(chain)->name;

	if (!is_cgroup_name(last)) {
		put_cgroup(a->out, "Look at the server ", last);
		say(a, ", and at the network to it.");
	} else if (a->finding->verdict == VERDICT_LOCK && chain->length == 1) {
		put_cgroup(a->out, "Make ", last);
		say(a, " hold the lock for less long.");
	} else {
		put_cgroup(a->out, "Find out with 'cgperf record' what ", last);
		say(a, " spends its time on.");
	}
}

static void advise_unexplained(struct advising *a)
{
	if (a->finding->gap == GAP_KERNEL || a->finding->gap >= GAP_LEAD)
		say(a, "'cgperf record --off-cpu' shows where it sleeps.");
	else if (a->finding->gap == GAP_LOCK)
		say(a, "'lslocks' shows who holds the lock.");
}

static void (*const cures[NR_CAUSES])(struct advising *a) = {
	[VERDICT_NEIGHBOR] = advise_neighbor,
	[VERDICT_QUOTA] = advise_quota,
	[VERDICT_ITSELF] = advise_itself,
	[VERDICT_INTERRUPTS] = advise_interrupts,
	[VERDICT_STEAL] = advise_steal,
	[VERDICT_MEMORY] = advise_memory,
	[VERDICT_IO] = advise_disk,
	[VERDICT_STOPPED] = advise_stopped,
	[VERDICT_OOM] = advise_memory,
	[VERDICT_PIDS] = advise_pids,
	[VERDICT_LOCK] = advise_peer,
	[VERDICT_DEPENDENCY] = advise_peer,
	[VERDICT_UNEXPLAINED] = advise_unexplained,
};

struct advice advise(const struct diagnosis *d, const struct finding *finding)
{
	struct diagnosis root;
	const struct root_cause cause = diagnose_root(&root, d, finding);
	struct advice advice;
	size_t size;
	struct advising a = {
		.out = xopen_memstream(&advice.text, &size),
		.d = cause.d,
		.evidence = d->evidence,
		.finding = cause.finding,
		.victim = cause.d->account,
	};

	a.culprit = evidence_find(d->evidence, a.finding->culprit);
	cures[a.finding->verdict](&a);
	xclose_memstream(a.out);
	advice.command = a.lacks_command ? NULL : a.command;
	if (a.lacks_command)
		free(a.command);
	if (!size)
		advice_free(&advice);
	return advice;
}

void advice_free(struct advice *advice)
{
	free(advice->text);
	free(advice->command);
	*advice = (struct advice){};
}
