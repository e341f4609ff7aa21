// SPDX-License-Identifier: GPL-2.0
/* Resolves each sample and adds it to its stack. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/utsname.h>

#include "cli/alloc.h"
#include "perfdata/cursor.h"
#include "perfdata/event_name.h"
#include "perfdata/reader.h"
#include "report/profile.h"

const char *const key_names[] = {
	"cgroup", "comm", "pid", "tid", "cpu", "region", "parent", "dso", "symbol", NULL
};

/* These two are keys of tables, and have no padding. */
struct context_key {
	const char *cgroup, *comm, *region, *parent;
	int32_t event, pid, tid, cpu;
};

struct stack_key {
	const struct context *context;
	const struct symbol *frames[CHAIN_MAX];
};

bool query_has(const struct query *query, enum key key)
{
	for (size_t i = 0; i < query->nr_keys; i++)
		if (query->keys[i] == key)
			return true;
	return false;
}

static const char *find_parent(struct profile *profile, const struct symbol **frames, size_t depth)
{
	for (size_t i = 0; i < depth; i++) {
		bool *matches = hash_find(&profile->parents, &frames[i], sizeof(frames[i]));

		if (!matches) {
			matches = hash_get(&profile->parents, &frames[i], sizeof(frames[i]));
			*matches = frames[i]->known &&
				   !regexec(profile->query->parent, frames[i]->name, 0, NULL, 0);
		}
		if (*matches)
			return frames[i]->name;
	}
	return NULL;
}

static const char *number_text(struct profile *profile, int32_t number)
{
	char text[16];

	snprintf(text, sizeof(text), "%d", number);
	return number < 0 ? NULL : hash_intern(&profile->strings, text);
}

static const struct context *context_of(struct profile *profile, const struct context_key *full)
{
	const struct query *query = profile->query;
	const struct context_key key = {
		.event = full->event,
		.cgroup = query_has(query, KEY_CGROUP) ? full->cgroup : NULL,
		.comm = query_has(query, KEY_COMM) ? full->comm : NULL,
		.region = query_has(query, KEY_REGION) ? full->region : NULL,
		.parent = query_has(query, KEY_PARENT) ? full->parent ?: "[other]" : NULL,
		.pid = query_has(query, KEY_PID) ? full->pid : -1,
		.tid = query_has(query, KEY_TID) ? full->tid : -1,
		.cpu = query_has(query, KEY_CPU) ? full->cpu : -1,
	};
	const size_t known = profile->contexts.count;
	struct context *context = hash_get(&profile->contexts, &key, sizeof(key));

	if (profile->contexts.count == known)
		return context;
	context->event = key.event;
	context->values[KEY_CGROUP] = key.cgroup;
	context->values[KEY_COMM] = key.comm;
	context->values[KEY_REGION] = key.region;
	context->values[KEY_PARENT] = key.parent;
	context->values[KEY_PID] = number_text(profile, key.pid);
	context->values[KEY_TID] = number_text(profile, key.tid);
	context->values[KEY_CPU] = number_text(profile, key.cpu);
	for (size_t i = query->nr_keys; i--;)
		if (query->keys[i] < KEY_DSO)
			context->labels[context->nr_labels++] =
				context->values[query->keys[i]] ?: "[unknown]";
	return context;
}

/* A pipe has no header, but has said all this before its first sample. */
static void learn_origin(struct profile *profile)
{
	const struct recording *recording = &profile->recording;
	struct utsname here;

	uname(&here);
	machine_set_origin(profile->machine, &(struct origin){
		.this_host = !recording->hostname || !strcmp(recording->hostname, here.nodename),
		.arm64 = !strcmp(recording->arch ?: here.machine, "aarch64"),
		.ended = recording->ended,
	});
	profile->origin_known = true;
}

static bool is_shown(const struct query *query, const char *comm,
		     const struct symbol *const *frames, size_t depth)
{
	const struct filter *filter = &query->filter;

	if (!filter->comms.count && !filter->dsos.count && !filter->symbols.count)
		return true;
	for (size_t i = 0; i < (query->children ? depth : 1); i++)
		if (filter_shows_symbol(filter, frames[i]))
			return filter_shows_comm(filter, comm);
	return false;
}

static bool names_region(const struct perf_event_header *record)
{
	return record->type == PERF_RECORD_CGROUP &&
	       ((const struct cgroup_record *)record)->id - REGION_ID_BASE <= UINT32_MAX;
}

static void add_region(struct profile *profile, const struct cgroup_record *record)
{
	const uint32_t number = record->id - REGION_ID_BASE;
	const char **path = hash_get(&profile->regions, &number, sizeof(number));

	*path = hash_intern(&profile->strings, *record->name ? record->name : "[none]");
}

static const char *find_region(const struct profile *profile, uint32_t number)
{
	const char **path = number ? hash_find(&profile->regions, &number, sizeof(number)) : NULL;

	return path ? *path : NULL;
}

static void add_sample(struct profile *profile, size_t event, const struct sample *sample)
{
	struct query *query = profile->query;
	struct machine *machine = profile->machine;
	struct thread *thread = machine_thread(machine, sample->pid, sample->tid);
	const struct weight weight = { 1, sample->period ?: 1 };
	struct context_key context = {
		.cgroup = sample->cgroup ? machine_cgroup(machine, sample->cgroup) : NULL,
		.comm = thread->comm,
		.region = find_region(profile, sample->region),
		.event = event, .pid = sample->pid, .tid = sample->tid, .cpu = sample->cpu,
	};
	struct stack_key key;
	struct stack *stack;
	size_t depth = 1;

	if (!profile->origin_known)
		learn_origin(profile);
	while (profile->nr_events <= event)
		array_push(profile->events, profile->nr_events);
	profile->events[event].recorded++;
	profile->has_cgroups |= sample->cgroup != 0;
	profile->has_chains |= sample->chain_length || sample->stack_size;
	profile->has_cpus |= sample->cpu >= 0;
	profile->has_regions |= context.region != NULL;
	profile->first_time = profile->first_time ?: sample->time;
	/* perf record --off-cpu ends with samples whose times are made up, and huge. */
	if (sample->time <= INT64_MAX)
		profile->last_time = MAX(profile->last_time, sample->time);
	if (!filter_admits(&query->filter, context.cgroup, sample))
		return;

	if (query->chains || query->parent)
		depth = machine_resolve_chain(machine, thread, sample, key.frames);
	else
		key.frames[0] = machine_resolve(machine, thread, sample->cpumode, sample->ip);
	if (query->parent)
		context.parent = find_parent(profile, key.frames, depth);
	if (query->exclude_other && !context.parent)
		return;
	if (!query->chains)
		depth = 1;
	if (!is_shown(query, context.comm, key.frames, depth)) {
		if (!query->relative)
			weight_add(&profile->events[event].whole, weight);
		return;
	}

	key.context = context_of(profile, &context);
	stack = hash_get(&profile->stacks, &key, offsetof(struct stack_key, frames[depth]));
	if (!stack->depth) {
		stack->context = key.context;
		stack->frames = (const void *)((const char *)hash_key(&profile->stacks, stack) +
					       offsetof(struct stack_key, frames));
		stack->depth = depth;
	}
	weight_add(&stack->weight, weight);
	weight_add(&profile->events[event].total, weight);
	weight_add(&profile->events[event].whole, weight);
}

/* perf record --off-cpu wraps a sample in raw data: pid and tid, period, chain, cgroup. */
static void add_wrapped_sample(struct profile *profile, size_t event, const struct sample *outer)
{
	struct cursor in = { .at = outer->raw, .left = outer->raw_size };
	struct sample sample = *outer;
	uint64_t chain[CHAIN_MAX] = {};

	sample.pid = cursor_u32(&in);
	sample.tid = cursor_u32(&in);
	sample.period = cursor_u64(&in);
	sample.chain_length = cursor_u64(&in);
	sample.chain_length = MIN(sample.chain_length, CHAIN_MAX);
	cursor_copy(&in, chain, sample.chain_length * sizeof(*chain));
	sample.cgroup = cursor_u64(&in);
	sample.chain = chain;
	sample.ip = chain[1];
	sample.cpumode = PERF_RECORD_MISC_USER;
	add_sample(profile, event, &sample);
}

static void take_sample(void *profile, const struct recorded_event *event,
			const struct sample *sample)
{
	if (sample->raw && !strcmp(event->name ?: "", OFF_CPU_EVENT))
		add_wrapped_sample(profile, event->index, sample);
	else
		add_sample(profile, event->index, sample);
}

static void add_record(void *context, const struct recorded_event *event,
		       const struct perf_event_header *record, const struct sample *sample)
{
	struct profile *profile = context;

	if (record->type == PERF_RECORD_EXIT)
		deferred_release(&profile->deferred, sample->tid, NULL);
	if (record->type == PERF_RECORD_SAMPLE && sample->cookie)
		deferred_hold(&profile->deferred, event, record, sample->tid);
	else if (record->type == PERF_RECORD_SAMPLE)
		take_sample(profile, event, sample);
	else if (record->type == RECORD_CALLCHAIN_DEFERRED)
		deferred_release(&profile->deferred, sample->tid, sample);
	else if (record->type == PERF_RECORD_LOST)
		profile->lost += ((const struct lost_record *)record)->lost;
	else if (record->type == PERF_RECORD_LOST_SAMPLES)
		profile->lost_by_events += ((const struct lost_samples_record *)record)->lost;
	else if (names_region(record))
		add_region(profile, (const struct cgroup_record *)record);
	else
		machine_feed(profile->machine, record);
}

bool profile_read(struct profile *profile, int fd)
{
	struct recording *recording = &profile->recording;
	const struct stack *stack;

	profile->machine = machine_new();
	profile->stacks.value_size = sizeof(struct stack);
	profile->contexts.value_size = sizeof(struct context);
	profile->regions.value_size = sizeof(const char *);
	profile->parents.value_size = sizeof(bool);
	recording->deliver = add_record;
	recording->context = profile;
	profile->deferred = (struct deferred){ .deliver = take_sample, .context = profile };
	recording_read(recording, fd);
	deferred_finish(&profile->deferred);
	if (recording->error)
		return false;
	while (profile->nr_events < recording->nr_events)
		array_push(profile->events, profile->nr_events);
	for (size_t i = 0; i < profile->nr_events; i++)
		profile->events[i].name = event_name(recording, i);
	hash_for_each(&profile->stacks, stack)
		machine_count(profile->machine, stack->frames[0], stack->weight.samples);
	/* What the rings lost is counted again, by event, at the end of a recording. */
	profile->lost = MAX(profile->lost, profile->lost_by_events);
	return true;
}

void profile_free(struct profile *profile)
{
	for (size_t i = 0; i < profile->nr_events; i++)
		free(profile->events[i].name);
	free(profile->events);
	hash_free(&profile->stacks);
	hash_free(&profile->contexts);
	hash_free(&profile->strings);
	hash_free(&profile->regions);
	hash_free(&profile->parents);
	machine_free(profile->machine);
	recording_free(&profile->recording);
}
