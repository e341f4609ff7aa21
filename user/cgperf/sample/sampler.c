// SPDX-License-Identifier: GPL-2.0
/* Drains the rings, and drops the samples that the gate leaves out. */
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "cli/clock.h"
#include "cli/hash.h"
#include "perfdata/build_id.h"
#include "perfdata/decode.h"
#include "sample/event_fds.h"
#include "sample/gate.h"
#include "sample/sampler.h"
#include "target/mount.h"
#include "target/old_kernel.h"
#include "target/proc.h"
#include "target/tree.h"

struct sampler {
	pid_t child;
	struct event_fds fds;
	struct describer describer;
	struct gate_filter gate;
	struct off_cpu *off_cpu;	/* or NULL */
	struct sampler_totals totals;
	uint64_t lost_reported;
	struct cgroup_table table;	/* a node's data is the id that has been described */
	struct cgroup_tree cgroups;
	uint64_t nr_described;	/* of the table's ids */
	struct hash sources;	/* by thread: an event id for each ring and event */
	struct hash regions;	/* by path: the number of each that has a sample */
	struct pollfd *polled;
	uint64_t record[(UINT16_MAX + 1) / 8];
};

/* A thread can have both an inherited event and its own. Keep the one that sampled it first. */
static bool is_duplicate(struct sampler *sampler, const struct sample *sample, unsigned int ring,
			 int event)
{
	uint64_t *ids = hash_get(&sampler->sources, &sample->tid, sizeof(sample->tid));
	uint64_t *first = &ids[ring * sampler->fds.events->nr + event];

	*first = *first ?: sample->id;
	return *first != sample->id;
}

static void forget_sources(struct sampler *sampler, int32_t tid)
{
	uint64_t *ids = hash_find(&sampler->sources, &tid, sizeof(tid));

	if (ids)
		hash_remove(&sampler->sources, ids);
}

static void describe_hidden_cgroup(uint64_t id, const char *path, void *describer)
{
	describe_cgroup(describer, id, path);
}

static void describe_new_cgroups(struct sampler *sampler)
{
	if (sampler->nr_described == sampler->table.nr_added)
		return;
	sampler->nr_described = sampler->table.nr_added;
	for (size_t i = 0; i < sampler->table.nr_nodes; i++) {
		struct cgroup_node *node = sampler->table.nodes[i];

		if ((uintptr_t)node->data == (uintptr_t)node->inode)
			continue;
		node->data = (void *)(uintptr_t)node->inode;
		describe_cgroup(&sampler->describer, node->inode, node->path);
		if (node->has_hidden)
			cgroup_tree_visit_hidden(&sampler->cgroups, node, describe_hidden_cgroup,
						 &sampler->describer);
	}
}

static void pass_on(struct sampler *sampler, const struct perf_event_header *record)
{
	sampler->describer.sink.take(sampler->describer.sink.context, record);
}

static uint32_t region_number(struct sampler *sampler, const char *path)
{
	uint32_t *number = hash_get(&sampler->regions, path, strlen(path) + 1);

	if (!*number) {
		*number = sampler->regions.count;
		describe_cgroup(&sampler->describer, REGION_ID_BASE + *number, path);
	}
	return *number;
}

/* Returns whether to keep the sample, and then puts its region into it. */
static bool apply_label(struct sampler *sampler, const struct sample_label *label,
			struct sample_start *sample)
{
	if (!label || (label->verdict == VERDICT_UNKNOWN && gate_filter_keeps_all(&sampler->gate)))
		return true;
	sampler->totals.unlabelled += label->verdict == VERDICT_UNKNOWN;
	sampler->totals.left_out += label->verdict == VERDICT_LEAVE_OUT;
	if (label->verdict == VERDICT_KEEP)
		sample->region = region_number(sampler, label->region);
	return label->verdict == VERDICT_KEEP;
}

static void take_sample(struct sampler *sampler, unsigned int ring,
			struct perf_event_header *record)
{
	const struct event_fds *fds = &sampler->fds;
	uint64_t *id = (void *)(record + 1);
	const struct event_fd *entry = event_fds_find(fds, *id);
	const bool is_switch = sampler->off_cpu && entry->event == (int)fds->events->nr - 1;
	struct sample sample;

	if (entry->event == EVENT_LABELS) {
		gate_filter_feed(&sampler->gate, ring, record);
		return;
	}
	record_decode(&fds->events->event[entry->event].attr, record, &sample);
	/* Kernel threads have no user registers, and a thread that was reaped has no number. */
	if (is_switch && (!sample.regs || sample.tid <= 0))
		return;
	if (fds->overlap && is_duplicate(sampler, &sample, ring, entry->event))
		return;
	if (!apply_label(sampler, gate_filter_label(&sampler->gate, ring, &sample, is_switch),
			 (struct sample_start *)record))
		return;
	/* An event on a task gets no record of the cgroups that other tasks create. */
	if (sampler->table.nr_nodes && target_is_tasks(fds->target)) {
		cgroup_tree_find(&sampler->cgroups, sample.cgroup);
		describe_new_cgroups(sampler);
	}
	*id = sample_event_id(entry->event);
	if (is_switch) {
		off_cpu_feed(sampler->off_cpu, record);
		return;
	}
	sampler->totals.samples++;
	pass_on(sampler, record);
}

static void take_other(struct sampler *sampler, unsigned int ring, struct perf_event_header *record)
{
	struct sample_id *trailer = (struct sample_id *)((char *)record + record->size) - 1;
	struct lost_record *lost = (void *)record;

	trailer->id = sample_event_id(MAX(event_fds_find(&sampler->fds, trailer->id)->event, 0));
	if (sampler->off_cpu)
		off_cpu_feed(sampler->off_cpu, record);
	switch (record->type) {
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return;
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
	for (unsigned int i = 0; i < sampler->fds.nr_rings; i++) {
		ring_mark(&sampler->fds.rings[i]);
		while (ring_take(&sampler->fds.rings[i], record)) {
			any = true;
			if (record->type == PERF_RECORD_SAMPLE)
				take_sample(sampler, i, record);
			else
				take_other(sampler, i, record);
		}
	}
	if (any && sampler->off_cpu)
		off_cpu_end_round(sampler->off_cpu);
	gate_filter_refresh(&sampler->gate);
	return any;
}

static void prepare_off_cpu(struct sampler *sampler, const struct perf_event_attr *attr)
{
	sampler->off_cpu = off_cpu_new(attr, sampler->describer.sink);
	sampler->gate.attr.sample_type |= PERF_SAMPLE_REGS_USER;
	sampler->gate.attr.sample_regs_user = attr->sample_regs_user;
}

struct sampler *sampler_open(const struct sampler_options *options)
{
	struct sampler *sampler = xcalloc(1, sizeof(*sampler));
	struct event_fds *fds = &sampler->fds;

	sampler->child = options->child;
	fds->target = options->target;
	fds->events = options->events;
	sampler->describer.sink = options->sink;
	sampler->describer.data = options->events->event->attr.mmap_data;
	sampler->describer.files.value_size = sizeof(struct build_id);
	sampler->regions.value_size = sizeof(uint32_t);
	if (gate_filter_open(&sampler->gate, options->target, options->region,
			     options->events->asked.regions))
		goto fail;
	if (options->events->asked.off_cpu)
		prepare_off_cpu(sampler, &options->events->event[options->events->nr - 1].attr);
	if (event_fds_open(fds, sampler->gate.observer ? &sampler->gate.attr : NULL))
		goto fail;
	gate_filter_start(&sampler->gate, fds->rings, fds->nr_rings);
	if (event_fds_attach(fds, options->child))
		goto fail;
	sampler->sources.value_size = fds->nr_rings * fds->events->nr * sizeof(uint64_t);
	sampler->polled = xcalloc(fds->nr_rings, sizeof(*sampler->polled));
	for (unsigned int i = 0; i < fds->nr_rings; i++)
		sampler->polled[i] = (struct pollfd){ fds->rings[i].fd, POLLIN, 0 };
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
	const struct target *target = sampler->fds.target;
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

static uint64_t time_now(const struct sampler *sampler)
{
	struct timespec now;

	clock_gettime(sampler->fds.events->asked.clock, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

/*
 * The events run before the sleepers are looked for, so that no wake-up is missed. A sleeper's
 * label is not known, so there are none if a gate or a region was asked for.
 */
static void start_events(struct sampler *sampler)
{
	const struct event_fds *fds = &sampler->fds;
	struct sleeper *sleepers;
	uint64_t since;
	size_t count;

	event_fds_start(&sampler->fds);
	if (!sampler->off_cpu || sampler->gate.region || target_needs_gate(fds->target))
		return;
	since = time_now(sampler);
	sleepers = sleepers_find(fds->target, &count);
	for (size_t i = 0; i < count; i++)
		off_cpu_add_sleeper(sampler->off_cpu, &sleepers[i],
				    sample_event_id(fds->events->nr - 1), since);
	free(sleepers);
}

/* The kernel reports changes from before /proc is read, so that nothing falls between the two. */
void sampler_start(struct sampler *sampler)
{
	const struct target *target = sampler->fds.target;

	describe_kernel(&sampler->describer);
	/* Tasks can be sampled on a machine without cgroup v2. */
	cgroup_table_init(&sampler->table, sizeof(struct cgroup_node));
	if (cgroup_mount_find()->directory)
		cgroup_tree_open(&sampler->cgroups, &sampler->table, NULL);
	describe_new_cgroups(sampler);
	if (target->kind == TARGET_COMMAND)
		describe_thread(&sampler->describer, sampler->child, sampler->child, getpid());
	else
		describe_tasks(sampler);
	if (!sampler->fds.events->asked.delayed && target->kind != TARGET_COMMAND)
		start_events(sampler);
}

void sampler_end_delay(struct sampler *sampler)
{
	start_events(sampler);
}

struct pollfd *sampler_fds(const struct sampler *sampler, size_t *count)
{
	*count = sampler->fds.nr_rings;
	return sampler->polled;
}

struct sampler_totals sampler_stop(struct sampler *sampler)
{
	struct sampler_totals *totals = &sampler->totals;
	struct {
		struct lost_record record;
		struct sample_id trailer;
	} rest = { .record = { { PERF_RECORD_LOST, 0, sizeof(rest) }, sample_event_id(0), 0 } };
	const uint64_t now = time_now(sampler);

	event_fds_stop(&sampler->fds);
	sampler_drain(sampler);
	if (kernel_lacks_format_lost()) {
		event_fds_flush_lost(&sampler->fds);
		sampler_drain(sampler);
	}
	if (sampler->off_cpu) {
		totals->off_cpu = off_cpu_finish(sampler->off_cpu, now);
		totals->samples += totals->off_cpu.samples;
	}
	totals->lost = kernel_lacks_format_lost() ? sampler->lost_reported :
						    event_fds_lost(&sampler->fds, false);
	totals->lost_labels = event_fds_lost(&sampler->fds, true);
	/* The kernel tells of a loss only along with the next record. */
	if (totals->lost + totals->lost_labels > sampler->lost_reported) {
		rest.record.lost = totals->lost + totals->lost_labels - sampler->lost_reported;
		pass_on(sampler, &rest.record.header);
	}
	totals->lost_labels += gate_filter_unrecorded(&sampler->gate);
	return *totals;
}

void sampler_close(struct sampler *sampler)
{
	event_fds_close(&sampler->fds);
	gate_filter_close(&sampler->gate);
	off_cpu_free(sampler->off_cpu);
	hash_free(&sampler->describer.files);
	cgroup_tree_close(&sampler->cgroups);
	cgroup_table_free(&sampler->table);
	hash_free(&sampler->sources);
	hash_free(&sampler->regions);
	free(sampler->polled);
	free(sampler);
}
