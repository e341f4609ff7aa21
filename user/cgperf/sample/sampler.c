// SPDX-License-Identifier: GPL-2.0
#include <poll.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "cli/hash.h"
#include "perfdata/decode.h"
#include "sample/gate.h"
#include "sample/sampler.h"
#include "sample/sensors.h"
#include "target/mount.h"
#include "target/proc.h"
#include "target/tree.h"

struct sampler {
	pid_t child;
	struct sensors sensors;
	struct describer describer;
	struct gate_filter gate;
	struct sampler_totals totals;
	uint64_t lost_reported;
	struct cgroup_tree cgroups;
	size_t nr_described;	/* of the cgroups */
	struct hash sources;	/* by thread: an event id for each ring and event */
	struct pollfd *polled;
	uint64_t record[(UINT16_MAX + 1) / 8];
};

/* Of two events that sample the same thread on the same CPU, the first to be heard is kept. */
static bool is_duplicate(struct sampler *sampler, const struct sample *sample, unsigned int ring,
			 int event)
{
	uint64_t *ids = hash_get(&sampler->sources, &sample->tid, sizeof(sample->tid));
	uint64_t *first = &ids[ring * sampler->sensors.events->nr + event];

	*first = *first ?: sample->id;
	return *first != sample->id;
}

static void forget_sources(struct sampler *sampler, int32_t tid)
{
	uint64_t *ids = hash_find(&sampler->sources, &tid, sizeof(tid));

	if (ids)
		hash_remove(&sampler->sources, ids);
}

static void describe_new_cgroups(struct sampler *sampler)
{
	while (sampler->nr_described < sampler->cgroups.nr_nodes) {
		const struct cgroup_node *node = sampler->cgroups.nodes[sampler->nr_described++];

		describe_cgroup(&sampler->describer, node->id, node->path);
	}
}

static void pass_on(struct sampler *sampler, const struct perf_event_header *record)
{
	sampler->describer.sink.take(sampler->describer.sink.context, record);
}

static void take_sample(struct sampler *sampler, unsigned int ring,
			struct perf_event_header *record)
{
	const struct sensors *sensors = &sampler->sensors;
	uint64_t *id = (void *)(record + 1);
	const struct sensor *sensor = sensors_find(sensors, *id);
	struct sample sample;

	if (sensor->event == SENSOR_LABELS) {
		gate_filter_feed(&sampler->gate, ring, record);
		return;
	}
	record_decode(&sensors->events->event[sensor->event].attr, record, &sample);
	if (sensors->overlap && is_duplicate(sampler, &sample, ring, sensor->event))
		return;
	switch (gate_filter_verdict(&sampler->gate, ring)) {
	case VERDICT_UNKNOWN:
		sampler->totals.unlabelled++;
		return;
	case VERDICT_LEAVE_OUT:
		sampler->totals.left_out++;
		return;
	case VERDICT_KEEP:
		break;
	}
	/* An event on a task does not hear of the cgroups that others make. */
	if (sampler->cgroups.nr_nodes && target_is_tasks(sensors->target)) {
		cgroup_tree_find(&sampler->cgroups, sample.cgroup);
		describe_new_cgroups(sampler);
	}
	*id = sample_event_id(sensor->event);
	sampler->totals.samples++;
	pass_on(sampler, record);
}

static void take_other(struct sampler *sampler, unsigned int ring, struct perf_event_header *record)
{
	struct sample_id *trailer = (struct sample_id *)((char *)record + record->size) - 1;
	struct lost_record *lost = (void *)record;

	trailer->id = sample_event_id(MAX(sensors_find(&sampler->sensors, trailer->id)->event, 0));
	switch (record->type) {
	case PERF_RECORD_LOST:
		lost->id = trailer->id;
		sampler->lost_reported += lost->lost;
		gate_filter_lose(&sampler->gate, ring);
		break;
	case PERF_RECORD_MMAP2:
		describe_build_id((void *)record);
		break;
	case PERF_RECORD_THROTTLE:
		sampler->totals.throttles++;
		break;
	case PERF_RECORD_EXIT:
		forget_sources(sampler, ((struct task_record *)record)->tid);
		break;
	}
	pass_on(sampler, record);
}

bool sampler_drain(struct sampler *sampler)
{
	struct perf_event_header *record = (void *)sampler->record;
	bool any = false;

	cgroup_tree_expire(&sampler->cgroups);
	for (unsigned int i = 0; i < sampler->sensors.nr_rings; i++) {
		ring_mark(&sampler->sensors.rings[i]);
		while (ring_take(&sampler->sensors.rings[i], record)) {
			any = true;
			if (record->type == PERF_RECORD_SAMPLE)
				take_sample(sampler, i, record);
			else
				take_other(sampler, i, record);
		}
	}
	gate_filter_refresh(&sampler->gate);
	return any;
}

struct sampler *sampler_open(const struct sampler_options *options)
{
	struct sampler *sampler = xcalloc(1, sizeof(*sampler));
	struct sensors *sensors = &sampler->sensors;

	sampler->child = options->child;
	sensors->target = options->target;
	sensors->events = options->events;
	describer_init(&sampler->describer, options->sink, options->events->event->attr.mmap_data);
	if (gate_filter_open(&sampler->gate, options->target, options->region) ||
	    sensors_open(sensors, gate_filter_attr(&sampler->gate)))
		goto fail;
	gate_filter_start(&sampler->gate, sensors->rings, sensors->nr_rings);
	if (sensors_attach(sensors, options->child))
		goto fail;
	sampler->sources.value_size = sensors->nr_rings * sensors->events->nr * sizeof(uint64_t);
	sampler->polled = xcalloc(sensors->nr_rings + 1, sizeof(*sampler->polled));
	for (unsigned int i = 0; i < sensors->nr_rings; i++)
		sampler->polled[i + 1] = (struct pollfd){ sensors->rings[i].fd, POLLIN, 0 };
	return sampler;
fail:
	sampler_close(sampler);
	return NULL;
}

const char *sampler_notice(const struct sampler *sampler)
{
	return sampler->gate.notice;
}

static void describe_tasks(struct sampler *sampler)
{
	const struct target *target = sampler->sensors.target;
	size_t count = target->nr_pids;
	pid_t *pids = count ? xcalloc(count, sizeof(*pids)) : proc_processes(&count);

	for (size_t i = 0; i < target->nr_pids; i++)
		pids[i] = proc_status(target->pids[i], "Tgid");
	if (target->nr_pids)
		qsort(pids, count, sizeof(*pids), pid_compare);
	for (size_t i = 0; i < count; i++)
		if (pids[i] > 0 && (!i || pids[i] != pids[i - 1]))
			describe_process(&sampler->describer, pids[i]);
	free(pids);
}

/* The kernel reports changes from before /proc is read, so that nothing falls between the two. */
void sampler_start(struct sampler *sampler)
{
	const struct target *target = sampler->sensors.target;

	describe_kernel(&sampler->describer);
	/* Tasks can be sampled on a machine without cgroup v2. */
	if (cgroup_mount_find()->directory)
		cgroup_tree_init(&sampler->cgroups, NULL);
	describe_new_cgroups(sampler);
	if (target->kind == TARGET_COMMAND)
		describe_thread(&sampler->describer, sampler->child, sampler->child, getpid());
	else
		describe_tasks(sampler);
	sensors_start(&sampler->sensors);
}

void sampler_wait(struct sampler *sampler, int fd, int timeout_ms)
{
	sampler->polled[0] = (struct pollfd){ fd, POLLIN, 0 };
	poll(sampler->polled, sampler->sensors.nr_rings + 1, timeout_ms);
}

void sampler_stop(struct sampler *sampler)
{
	struct sampler_totals *totals = &sampler->totals;
	struct {
		struct lost_record record;
		struct sample_id trailer;
	} rest = { .record = { { PERF_RECORD_LOST, 0, sizeof(rest) }, sample_event_id(0), 0 } };

	sensors_stop(&sampler->sensors);
	sampler_drain(sampler);
	totals->lost = sensors_lost(&sampler->sensors, false);
	totals->lost_labels = sensors_lost(&sampler->sensors, true);
	/* The kernel tells of a loss only along with the next record. */
	if (totals->lost + totals->lost_labels > sampler->lost_reported) {
		rest.record.lost = totals->lost + totals->lost_labels - sampler->lost_reported;
		pass_on(sampler, &rest.record.header);
	}
	totals->lost_labels += gate_filter_unrecorded(&sampler->gate);
}

const struct sampler_totals *sampler_totals(const struct sampler *sampler)
{
	return &sampler->totals;
}

void sampler_close(struct sampler *sampler)
{
	sensors_close(&sampler->sensors);
	gate_filter_close(&sampler->gate);
	describer_free(&sampler->describer);
	if (sampler->cgroups.nr_nodes)
		cgroup_tree_free(&sampler->cgroups);
	hash_free(&sampler->sources);
	free(sampler->polled);
	free(sampler);
}
