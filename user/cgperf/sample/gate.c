// SPDX-License-Identifier: GPL-2.0
/* Follows each CPU's label through the module's tracepoint. */
#include <errno.h>
#include <linux/cgperf.h>
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "internal/reason.h"
#include "perfdata/decode.h"
#include "sample/event.h"
#include "sample/gate.h"
#include "target/connect.h"

#define TRACEPOINT "cgperf:cgperf_label"

struct label {
	uint32_t common[2];
	uint8_t word, process_word;
	uint32_t region;	/* its offset in the low half */
};

static int find_tracepoint(struct perf_event_attr *attr)
{
	struct cgperf_events *events = cgperf_events_new();
	const bool found = events && !cgperf_events_add(events, TRACEPOINT);

	if (found)
		*attr = *cgperf_events_get(events, 0)->attr;
	cgperf_events_free(events);
	if (!found)
		return cgperf_fail(ENOENT, "cannot read the tracepoint " TRACEPOINT "; %s",
				   "mount tracefs on /sys/kernel/tracing, for this user to read");
	attr->sample_period = 1;
	attr->sample_type = SAMPLE_ID_FIELDS | PERF_SAMPLE_RAW;
	attr->sample_id_all = 1;
	return 0;
}

static int observe(struct gate_filter *gate, bool for_regions)
{
	const struct target *target = gate->target;
	const uint32_t flags = target->gate_process ? CGPERF_F_PROCESS_SCOPE : 0;
	const struct cgperf_info *info;
	struct cgperf_cpus *cpus;
	int err;

	gate->observer = module_connect();
	info = gate->observer ? cgperf_info(gate->observer) : NULL;
	if (!info)
		return -errno;
	if (!(info->features & CGPERF_FEATURE_PRCTL) && !for_regions)
		return cgperf_fail(EOPNOTSUPP, "this kernel has no kprobes to see the prctl with");
	/* The tracepoint fires only while an observer exists, so make one that counts nothing. */
	cpus = target->cpu_list ? cgperf_cpus_parse(target->cpu_list) : NULL;
	err = cgperf_observe(gate->observer, CGPERF_OWNER_TASKS, flags, cpus, NULL);
	cgperf_cpus_free(cpus);
	return err ?: find_tracepoint(&gate->attr);
}

int gate_filter_open(struct gate_filter *gate, const struct target *target, const char *region,
		     bool always)
{
	const bool for_regions = region || always;
	int err;

	*gate = (struct gate_filter){ .target = target, .region = region };
	cgperf_region_escape(gate->escaped, region ?: "");
	err = target->gate != GATE_IGNORE || for_regions ? observe(gate, for_regions) : 0;
	if (!err)
		return 0;
	gate_filter_close(gate);
	if (for_regions || target_needs_gate(target))
		return cgperf_fail(-err, "cannot honour %s: %s",
				   region ? "--region" : always ? "--regions" : "--gate",
				   cgperf_reason());
	gate->notice = xasprintf("a program's prctl is not honoured: %s", cgperf_reason());
	return 0;
}

void gate_filter_close(struct gate_filter *gate)
{
	cgperf_close(gate->observer);
	free(gate->labels);
	free(gate->notice);
	*gate = (struct gate_filter){};
}

void gate_filter_start(struct gate_filter *gate, const struct ring *rings, unsigned int nr_rings)
{
	if (!gate->observer)
		return;
	gate->labels = xcalloc(nr_rings, sizeof(*gate->labels));
	gate->rings = rings;
	gate->nr_rings = nr_rings;
	gate_filter_refresh(gate);
}

/* Whether @name is one or more whole parts of @path. */
static bool is_within(const char *path, const char *name)
{
	for (const char *at = path; (at = strstr(at, name)); at++) {
		const char after = at[strlen(name)];

		if ((at == path || at[-1] == '/') && (!after || after == '/'))
			return true;
	}
	return false;
}

static const char *region_of(const struct label *label)
{
	return (const char *)label + (label->region & 0xffff);
}

static bool admits(const struct gate_filter *gate, const struct label *label)
{
	const uint8_t word = gate->target->gate_process ? label->process_word : label->word;
	const char *path = region_of(label);

	return gate_passes(gate->target->gate, word) &&
	       (!gate->region || is_within(path, gate->region) || is_within(path, gate->escaped));
}

static uint64_t place_of(const struct sample *sample)
{
	uint64_t place = sample->tid;

	for (int i = 0; i < __builtin_popcountll(sample->regs_mask); i++)
		place = (place ^ sample->regs[i]) * 0x100000001b3;
	return place;
}

void gate_filter_feed(struct gate_filter *gate, unsigned int ring,
		      const struct perf_event_header *label)
{
	struct cpu_label *cpu = &gate->labels[ring];
	struct sample sample;

	record_decode(&gate->attr, label, &sample);
	cpu->previous = cpu->now;
	cpu->now.verdict = admits(gate, sample.raw) ? VERDICT_KEEP : VERDICT_LEAVE_OUT;
	memccpy(cpu->now.region, region_of(sample.raw), '\0', CGPERF_PATH_MAX);
	cpu->place = place_of(&sample);
}

/*
 * The module sees a switch before perf does, so the CPU may have the next thread's label by now.
 * That change has the same user registers as the sample. One that the thread made itself came
 * from another system call, and has others.
 */
const struct sample_label *gate_filter_label(struct gate_filter *gate, unsigned int ring,
					     const struct sample *sample, bool at_switch)
{
	struct cpu_label *label;
	bool by_this_switch;

	if (!gate->observer)
		return NULL;
	label = &gate->labels[ring];
	if (!at_switch)
		return &label->now;
	by_this_switch = label->place == place_of(sample);
	label->place = 0;
	return by_this_switch ? &label->previous : &label->now;
}

void gate_filter_lose(struct gate_filter *gate, unsigned int ring)
{
	if (gate->observer)
		gate->labels[ring] = (struct cpu_label){};
}

static void ignore_row(const struct cgperf_owner *owner, const struct cgperf_row *row, void *unused)
{
}

uint64_t gate_filter_unrecorded(const struct gate_filter *gate)
{
	const struct cgperf_summary *summary =
		gate->observer ? cgperf_read(gate->observer, ignore_row, NULL) : NULL;

	return summary ? summary->lost : 0;
}

void gate_filter_refresh(struct gate_filter *gate)
{
	for (unsigned int i = 0; i < gate->nr_rings; i++) {
		if (gate->rings[i].sampled && gate->labels[i].now.verdict == VERDICT_UNKNOWN) {
			cgperf_read(gate->observer, ignore_row, NULL);
			return;
		}
	}
}
