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
	struct queue queue;	/* the rings are drained in turn, but the machine needs time order */
	struct hash by_symbol;
	double sample_weight;
	struct ranking ranking;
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

	if (!function->symbol) {
		function->symbol = symbol;
		*array_push(functions->ranking.functions, functions->ranking.nr) = function;
	}
	function->new_events += sample->period;
	function->new_samples++;
}

static void add_record(void *context, const struct recorded_event *event,
		       const struct perf_event_header *record, const struct sample *sample)
{
	struct functions *functions = context;

	if (record->type == PERF_RECORD_LOST)
		functions->ranking.lost += ((const struct lost_record *)record)->lost;
	else if (record->type != PERF_RECORD_SAMPLE)
		machine_feed(functions->machine, record);
	else if (sample->tid)	/* idle time belongs to no cgroup */
		add_sample(functions, sample);
}

void functions_collect(struct functions *functions)
{
	sampler_drain(functions->sampler);
	queue_finish(&functions->queue);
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
	size_t kept = 0;

	functions_collect(functions);
	ranking->weight = 0;
	ranking->samples = 0;
	for (size_t i = 0; i < ranking->nr; i++) {
		struct function *function = ranking->functions[i];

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
		ranking->functions[kept++] = function;
	}
	ranking->nr = kept;
	if (ranking->samples)
		functions->sample_weight = (double)events / ranking->samples;
	if (kept)
		qsort(ranking->functions, kept, sizeof(*ranking->functions), compare_weights);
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
				 uint64_t frequency)
{
	struct functions *functions = xcalloc(1, sizeof(*functions));
	const struct sampling sampling = { .frequency = frequency ?: FREQUENCY };

	functions->target = *target;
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
	sampler_start(functions->sampler);
	return functions;
}

void functions_close(struct functions *functions)
{
	if (!functions)
		return;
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
