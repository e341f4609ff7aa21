// SPDX-License-Identifier: GPL-2.0
/* Pairs each switch away from a thread with the next switch back to it. */
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "perfdata/queue.h"
#include "sample/event.h"
#include "sample/off_cpu.h"

/* How a sample of the event begins. */
struct switch_sample {
	struct sample_start start;
	uint64_t period;
};

struct thread_state {
	struct switch_sample *sample;	/* while it is off the CPU */
	bool preempted;
	bool exited;			/* its last switch never ends */
};

struct off_cpu {
	struct sink sink;
	struct recorded_event event, *event_list;
	struct recording recording;
	struct queue queue;
	struct hash threads;	/* tid -> struct thread_state */
	struct off_cpu_totals totals;
};

static struct thread_state *state_of(struct off_cpu *off_cpu, int32_t tid)
{
	return hash_get(&off_cpu->threads, &tid, sizeof(tid));
}

static void drop_sample(struct thread_state *thread)
{
	free(thread->sample);
	thread->sample = NULL;
	thread->preempted = false;
}

/* As in perf, the sample is placed in user space: in the kernel, all sleep in one function. */
static void leave_cpu(struct off_cpu *off_cpu, const struct perf_event_header *record,
		      const struct sample *sample)
{
	struct thread_state *thread = state_of(off_cpu, sample->tid);

	drop_sample(thread);
	if (thread->exited)
		return;
	thread->sample = memcpy(xcalloc(1, record->size), record, record->size);
	thread->sample->start.ip = sample_user_ip(sample);
	thread->sample->start.header.misc = PERF_RECORD_MISC_USER;
}

/* It gets the time of its end, which keeps the recording in order. */
static void end_sleep(struct off_cpu *off_cpu, struct thread_state *thread, uint64_t now)
{
	struct switch_sample *sample = thread->sample;

	if (sample && now > sample->start.time && thread->preempted) {
		off_cpu->totals.preempted_ns += now - sample->start.time;
	} else if (sample && now > sample->start.time) {
		sample->period = now - sample->start.time;
		sample->start.time = now;
		off_cpu->totals.samples++;
		off_cpu->totals.asleep_ns += sample->period;
		off_cpu->sink.take(off_cpu->sink.context, &sample->start.header);
	}
	drop_sample(thread);
}

/* A thread may have run and slept again unseen, and the two sleeps would look like one. */
static void drop_all(struct off_cpu *off_cpu)
{
	struct thread_state *thread;

	hash_for_each(&off_cpu->threads, thread) {
		off_cpu->totals.dropped += thread->sample && !thread->preempted;
		drop_sample(thread);
	}
}

static void take_switch(struct off_cpu *off_cpu, uint16_t misc, const struct sample *sample)
{
	struct thread_state *thread = hash_find(&off_cpu->threads, &sample->tid,
						sizeof(sample->tid));

	if (!thread || thread->exited)
		return;
	if (misc & PERF_RECORD_MISC_SWITCH_OUT) {
		thread->preempted = misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;
	} else {
		end_sleep(off_cpu, thread, sample->time);
		hash_remove(&off_cpu->threads, thread);
	}
}

static void set_exited(struct off_cpu *off_cpu, int32_t tid, bool exited)
{
	struct thread_state *thread = state_of(off_cpu, tid);

	drop_sample(thread);
	thread->exited = exited;
}

static void take_in_order(void *off_cpu, const struct recorded_event *event,
			  const struct perf_event_header *record, const struct sample *sample)
{
	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		leave_cpu(off_cpu, record, sample);
		break;
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		take_switch(off_cpu, record->misc, sample);
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		set_exited(off_cpu, ((const struct task_record *)record)->tid,
			   record->type == PERF_RECORD_EXIT);
		break;
	case PERF_RECORD_COMM:
		/* Whichever thread calls exec takes the number of the leader, which has exited. */
		if (record->misc & PERF_RECORD_MISC_COMM_EXEC)
			set_exited(off_cpu, sample->tid, false);
		break;
	case PERF_RECORD_LOST:
		drop_all(off_cpu);
		break;
	}
}

struct off_cpu *off_cpu_new(const struct perf_event_attr *attr, struct sink sink)
{
	struct off_cpu *off_cpu = xcalloc(1, sizeof(*off_cpu));

	off_cpu->sink = sink;
	off_cpu->event.attr = *attr;
	off_cpu->event_list = &off_cpu->event;
	off_cpu->recording = (struct recording){
		.deliver = take_in_order, .context = off_cpu, .events = &off_cpu->event_list
	};
	off_cpu->queue.recording = &off_cpu->recording;
	off_cpu->threads.value_size = sizeof(struct thread_state);
	return off_cpu;
}

/* Makes the sample that its last switch would have had, with one frame and no registers. */
void off_cpu_add_sleeper(struct off_cpu *off_cpu, const struct sleeper *sleeper, uint64_t id,
			 uint64_t since)
{
	const uint64_t fields = off_cpu->event.attr.sample_type;
	struct thread_state *thread = state_of(off_cpu, sleeper->tid);
	struct switch_sample *sample = xcalloc(1, sizeof(*sample) + 6 * sizeof(uint64_t));
	uint64_t *word = (uint64_t *)(sample + 1);

	if (fields & PERF_SAMPLE_CALLCHAIN) {
		*word++ = 2;
		*word++ = PERF_CONTEXT_USER;
		*word++ = sleeper->ip;
	}
	*word++ = PERF_SAMPLE_REGS_ABI_NONE;
	if (fields & PERF_SAMPLE_STACK_USER)
		*word++ = 0;
	if (fields & PERF_SAMPLE_CGROUP)
		*word++ = sleeper->cgroup;
	sample->start = (struct sample_start){
		.header = { PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, (char *)word - (char *)sample },
		.id = id, .ip = sleeper->ip, .pid = sleeper->pid, .tid = sleeper->tid, .time = since,
		.cpu = sleeper->cpu,
	};
	drop_sample(thread);
	thread->sample = sample;
}

void off_cpu_feed(struct off_cpu *off_cpu, const struct perf_event_header *record)
{
	struct sample sample;

	record_decode(&off_cpu->event.attr, record, &sample);
	queue_add(&off_cpu->queue, &off_cpu->event, record, sample.time);
}

void off_cpu_end_round(struct off_cpu *off_cpu)
{
	queue_end_round(&off_cpu->queue);
}

struct off_cpu_totals off_cpu_finish(struct off_cpu *off_cpu, uint64_t now)
{
	struct thread_state *thread;

	queue_finish(&off_cpu->queue);
	hash_for_each(&off_cpu->threads, thread)
		end_sleep(off_cpu, thread, now);
	return off_cpu->totals;
}

void off_cpu_free(struct off_cpu *off_cpu)
{
	if (!off_cpu)
		return;
	off_cpu_finish(off_cpu, 0);
	hash_free(&off_cpu->threads);
	free(off_cpu);
}
