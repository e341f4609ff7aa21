// SPDX-License-Identifier: GPL-2.0
/* One counting session for the whole tree, and one for the processes of each suspect. */
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "cli/message.h"
#include "count/session.h"
#include "target/proc.h"
#include "why/answer.h"
#include "why/files.h"
#include "why/quotas.h"
#include "why/watch.h"

/* Each takes one of the module's observers. */
#define MAX_SUSPECTS		8
/* Quotas that are sampled before any was seen to throttle, and in all. */
#define MAX_EARLY_QUOTAS	32
#define MAX_QUOTAS		128

struct suspect {
	struct cgroup cgroup;
	struct target target;
	struct count_session *session;
};

struct watch {
	const struct target *target;
	struct target root;
	struct cgperf_events *events;
	struct count_session *session;
	char *notice;
	struct quotas *quotas;
	struct suspect suspects[MAX_SUSPECTS];
	size_t nr_suspects;
	struct evidence start, evidence;
};

static void open_session(struct watch *watch)
{
	struct count_options options = {
		.target = &watch->root, .events = watch->events, .all_figures = true,
		.per_cpu = true, .only_time_per_cpu = true, .tree = true, .waits = true,
		.need_module = true, .files_suffice = true,
	};

	watch->session = count_open(&options);
	if (watch->session)
		return;
	watch->notice = xstrdup(cgperf_reason());
	/* Single CPUs would take a perf event for each cgroup on each. */
	options.per_cpu = false;
	options.need_module = false;
	watch->session = count_open(&options);
	if (!watch->session)
		die("%s", cgperf_reason());
}

struct watch *watch_open(const struct target *target)
{
	struct watch *watch = xcalloc(1, sizeof(*watch));
	const struct cgroup_facts *facts;

	watch->target = target;
	watch->events = figure_new_events();
	cgperf_events_add(watch->events, figures[FIGURE_CPU_STALL].name);
	cgroup_open_root(array_push(watch->root.cgroups, watch->root.nr_cgroups));
	target_resolve(&watch->root);
	files_read(&watch->start, target);
	open_session(watch);
	watch->quotas = quotas_open();
	hash_for_each(&watch->start.by_path, facts)
		if (facts->quota)
			quotas_add(watch->quotas, facts->path, MAX_EARLY_QUOTAS);
	return watch;
}

const char *watch_notice(const struct watch *watch)
{
	return watch->notice;
}

/* If that fails, the answer only lacks a process. */
static void follow(struct watch *watch, const char *path)
{
	struct suspect *suspect = &watch->suspects[watch->nr_suspects];

	for (size_t i = 0; i < watch->nr_suspects; i++)
		if (!strcmp(watch->suspects[i].cgroup.path, path))
			return;
	if (watch->nr_suspects == MAX_SUSPECTS || cgroup_open_path(&suspect->cgroup, path))
		return;
	suspect->target = (struct target){
		.kind = TARGET_CGROUPS, .cgroups = &suspect->cgroup, .nr_cgroups = 1,
	};
	suspect->session = count_open(&(struct count_options){
		.target = &suspect->target, .events = watch->events, .per_process = true,
		.per_cpu = true, .only_time_per_cpu = true,
	});
	if (suspect->session)
		watch->nr_suspects++;
	else
		cgroup_close(&suspect->cgroup);
}

static const struct reading *take_reading(struct watch *watch)
{
	const struct reading *reading = count_read(watch->session);

	if (!reading)
		die("%s", cgperf_reason());
	return reading;
}

void watch_look(struct watch *watch)
{
	const struct reading *reading = take_reading(watch);
	size_t count;
	struct diagnosis *all = answer_find(watch->target, reading, &(struct evidence){}, &count);

	/* The module keeps a bounded number of exited threads from one read to the next. */
	for (size_t i = 0; i < watch->nr_suspects; i++)
		count_read(watch->suspects[i].session);
	for (size_t i = 0; i < count; i++) {
		for (unsigned int n = 0; n < all[i].nr_findings; n++) {
			const struct finding *finding = &all[i].findings[n];

			if (finding->verdict == VERDICT_QUOTA && finding->culprit)
				quotas_add(watch->quotas, finding->culprit, MAX_QUOTAS);
			/* A ranking keeps some room for a cgroup that comes to the top later. */
			if (finding->parties[0].path && !reading->fallback &&
			    (!i || watch->target->nr_cgroups || watch->nr_suspects < MAX_SUSPECTS / 2))
				follow(watch, finding->parties[0].path);
		}
	}
	free(all);
}

static void add_processes(struct watch *watch, const struct suspect *suspect)
{
	struct cgroup_facts *facts = evidence_add(&watch->evidence, suspect->cgroup.path);
	const struct reading *reading = count_read(suspect->session);

	for (size_t i = 0; reading && i < reading->nr_owners; i++) {
		const struct owner *owner = reading->owners[i];
		const bool alive = !owner->removed && owner->id;
		int policy;

		if (owner->kind != OWNER_PROCESS || !owner->total[SPAN_RUN].sum->figure[FIGURE_TIME])
			continue;
		policy = alive ? sched_getscheduler(owner->id) & ~SCHED_RESET_ON_FORK : SCHED_OTHER;
		*array_push(facts->processes, facts->nr_processes) = (struct process_use){
			.name = owner->name, .pid = owner->id, .share = &owner->total[SPAN_RUN],
			.cgroup = alive ? proc_cgroup(owner->id) : NULL,
			.real_time = policy == SCHED_FIFO || policy == SCHED_RR ||
				     policy == SCHED_DEADLINE,
		};
	}
}

const struct reading *watch_finish(struct watch *watch, const struct evidence **evidence)
{
	const struct reading *reading = take_reading(watch);

	files_read(&watch->evidence, watch->target);
	files_subtract(&watch->evidence, &watch->start);
	quotas_close(watch->quotas, &watch->evidence);
	for (size_t i = 0; i < watch->nr_suspects; i++)
		add_processes(watch, &watch->suspects[i]);
	*evidence = &watch->evidence;
	return reading;
}

void watch_close(struct watch *watch)
{
	for (size_t i = 0; i < watch->nr_suspects; i++) {
		count_close(watch->suspects[i].session);
		cgroup_close(&watch->suspects[i].cgroup);
	}
	count_close(watch->session);
	evidence_free(&watch->start);
	evidence_free(&watch->evidence);
	target_free(&watch->root);
	cgperf_events_free(watch->events);
	free(watch->notice);
	free(watch);
}
