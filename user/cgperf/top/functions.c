// SPDX-License-Identifier: GPL-2.0
/* Samples the selected row of top, and ranks its functions. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "cli/hash.h"
#include "internal/reason.h"
#include "perfdata/queue.h"
#include "sample/sampler.h"
#include "symbol/machine.h"
#include "top/functions.h"
#include "top/job.h"

#define FREQUENCY 997		/* a prime, out of step with timers */
#define FORGOTTEN (1.0 / 64)	/* of an average sample's weight */

struct functions {
	struct target target;
	struct cgroup cgroup;
	pid_t pid;
	struct sample_events events;
	struct sampler *sampler;
	struct machine *machine;
	struct recorded_event event, *event_list;
	struct recording recording;
	/* The rings are drained in turn, but the machine needs time order. */
	struct queue queue;
	struct hash by_symbol;
	double sample_weight;
	struct ranking ranking;
	bool in_background, started;
	bool is_overdue;	/* an interval ended while the job was running */
	struct job job;		/* while it runs, only it uses anything but the ranking */
	uint64_t lost;
};

static void take_record(void *context, const struct perf_event_header *record)
{
	struct functions *functions = context;
	struct sample sample;

	record_decode(&functions->event.attr, record, &sample);
	queue_add(&functions->queue, &functions->event, record, sample.time);
}

static void add_sample(struct functions *functions, const struct sample *sample)
{
	struct thread *thread = machine_thread(functions->machine, sample->pid, sample->tid);
	const struct symbol *symbol = machine_resolve(functions->machine, thread, sample->cpumode,
						      sample->ip);
	struct function *function = hash_get(&functions->by_symbol, &symbol, sizeof(symbol));

	if (!function->symbol)
		function->symbol = symbol;
	function->new_events += sample->period;
	function->new_samples++;
}

static void add_record(void *context, const struct recorded_event *event,
		       const struct perf_event_header *record, const struct sample *sample)
{
	struct functions *functions = context;

	if (record->type == PERF_RECORD_LOST)
		functions->lost += ((const struct lost_record *)record)->lost;
	else if (record->type != PERF_RECORD_SAMPLE)
		machine_feed(functions->machine, record);
	else if (sample->tid)	/* idle time belongs to no cgroup */
		add_sample(functions, sample);
}

static void *collect(void *context)
{
	struct functions *functions = context;

	if (!functions->started)
		sampler_start(functions->sampler);
	functions->started = true;
	sampler_drain(functions->sampler);
	queue_finish(&functions->queue);
	return NULL;
}

static int compare_weights(const void *left, const void *right)
{
	const struct function *a = *(struct function *const *)left;
	const struct function *b = *(struct function *const *)right;

	if (a->weight != b->weight)
		return a->weight < b->weight ? 1 : -1;
	return strcmp(a->symbol->name, b->symbol->name);
}

void functions_end_interval(struct functions *functions)
{
	struct ranking *ranking = &functions->ranking;
	const double negligible = functions->sample_weight * FORGOTTEN;
	uint64_t events = 0;

	functions->is_overdue = job_is_running(&functions->job);
	if (functions->is_overdue)
		return;
	if (!functions->in_background)
		collect(functions);
	*ranking = (struct ranking){
		.functions = ranking->functions, .lost = functions->lost, .event = ranking->event,
	};
	for (struct function *function = hash_next(&functions->by_symbol, NULL), *next; function;
	     function = next) {
		next = hash_next(&functions->by_symbol, function);
		events += function->new_events;
		*function = (struct function){
			function->symbol, function->weight / 2 + function->new_events,
			function->new_samples, 0, 0
		};
		if (!function->samples && function->weight <= negligible) {
			hash_remove(&functions->by_symbol, function);
			continue;
		}
		ranking->weight += function->weight;
		ranking->samples += function->samples;
		*array_push(ranking->functions, ranking->nr) = function;
	}
	if (ranking->samples)
		functions->sample_weight = (double)events / ranking->samples;
	if (ranking->nr)
		qsort(ranking->functions, ranking->nr, sizeof(*ranking->functions),
		      compare_weights);
}

void functions_collect(struct functions *functions)
{
	if (functions->is_overdue)
		functions_end_interval(functions);
	if (!functions->in_background)
		collect(functions);
	else if (!functions->is_overdue && !job_is_running(&functions->job))
		job_start(&functions->job, collect, functions);
}

const struct ranking *functions_ranking(const struct functions *functions)
{
	return &functions->ranking;
}

static int set_target(struct functions *functions, const struct owner *owner)
{
	struct target *target = &functions->target;

	if (owner->removed)
		return cgperf_fail(ENOENT, "%s is gone", owner->name);
	if (kind_is_task(owner->kind) && !owner->id)
		return cgperf_fail(ESRCH, "these tasks could not be told apart");
	if (kind_is_task(owner->kind)) {
		functions->pid = owner->id;
		*target = (struct target){
			.kind = owner->kind == OWNER_THREAD ? TARGET_THREADS : TARGET_PROCESSES,
			.pids = &functions->pid, .nr_pids = 1,
		};
	} else if (owner->kind == OWNER_CGROUP) {
		const int err = cgroup_open_path(&functions->cgroup, owner->name);

		if (err)
			return cgperf_fail(-err, "cannot open %s: %s", owner->name,
					   strerror(-err));
		target->kind = TARGET_CGROUPS;
		target->cgroups = &functions->cgroup;
		target->nr_cgroups = 1;
	}
	return 0;
}

struct functions *functions_open(const struct target *target, const struct owner *owner,
				 uint64_t frequency, bool in_background)
{
	struct functions *functions = xcalloc(1, sizeof(*functions));
	const struct sampling sampling = { .frequency = frequency ?: FREQUENCY };

	functions->target = *target;
	functions->in_background = in_background;
	functions->by_symbol.value_size = sizeof(struct function);
	functions->machine = machine_new();
	if (!set_target(functions, owner) && !sample_events_choose(&functions->events, &sampling))
		functions->sampler = sampler_open(&(struct sampler_options){
			&functions->target, &functions->events, 0, NULL, { take_record, functions }
		});
	if (!functions->sampler) {
		functions_close(functions);
		return NULL;
	}
	functions->ranking.event = functions->events.event->name;
	/* The events differ only in their PMU, so one set of attributes decodes them all. */
	functions->event.attr = functions->events.event->attr;
	functions->event_list = &functions->event;
	functions->recording = (struct recording){
		.deliver = add_record, .context = functions, .events = &functions->event_list
	};
	functions->queue.recording = &functions->recording;
	functions_collect(functions);
	return functions;
}

void functions_close(struct functions *functions)
{
	if (!functions)
		return;
	job_wait(&functions->job);
	queue_finish(&functions->queue);
	if (functions->sampler)
		sampler_close(functions->sampler);
	if (functions->target.cgroups == &functions->cgroup)
		cgroup_close(&functions->cgroup);
	sample_events_free(&functions->events);
	machine_free(functions->machine);
	hash_free(&functions->by_symbol);
	free(functions->ranking.functions);
	free(functions);
}
