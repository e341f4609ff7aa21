// SPDX-License-Identifier: GPL-2.0
/*
 * Each CPU is a track of slices. A stall is an async event, since stalls overlap without nesting,
 * and holds the stretches in which its thread was runnable. Times are whole microseconds of
 * CLOCK_MONOTONIC, so that no viewer's rounding makes two slices overlap.
 *
 * Stalls that lie close together bring the same slices, with times that may differ a little. Each
 * CPU remembers which it has, and fits a new one between its neighbours.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "cli/alloc.h"
#include "cli/file.h"
#include "cli/message.h"
#include "count/sorted.h"
#include "stalls/labels.h"
#include "stalls/print.h"
#include "stalls/timeline.h"

#define REMEMBERED	8192	/* slices of a CPU; more than the module keeps */
#define NEIGHBORS	16	/* on each side of a slice, that its times could reach into */

enum { PID_STALLS = 1, PID_CPUS };

/* Where a slice lies in the file's time. The end is 0 in an unused one. */
struct placed {
	uint64_t start, end;
	uint32_t number;
};

struct track {
	int cpu;
	struct placed *placed;	/* by number, modulo REMEMBERED */
	/* The newest slice may still have been running, so it is written when the next is seen. */
	struct placed *newest;
	struct stall_thread newest_thread;
	char *newest_cgroup;
};

struct timeline {
	const char *path;
	struct json json;
	struct track *tracks;
	unsigned int nr_tracks;
	uint64_t nr_stalls, nr_left_out;
};

static uint64_t usec(uint64_t ns)
{
	return ns / 1000;
}

/* Leaves the object open. */
static void begin_event(struct json *json, const char *phase, const char *name, int pid, int tid)
{
	json_begin(json, NULL, '{');
	json_put_text(json, "ph", phase);
	json_put_text(json, "name", name);
	json_put(json, "pid", "%d", pid);
	json_put(json, "tid", "%d", tid);
}

static void end_event(struct json *json)
{
	json_end(json, '}');
	putc('\n', json->out);
}

/* A @tid of 0 names the process. */
static void name_track(struct json *json, int pid, int tid, const char *name)
{
	begin_event(json, "M", tid ? "thread_name" : "process_name", pid, tid);
	json_begin(json, "args", '{');
	json_put_text(json, "name", name);
	json_end(json, '}');
	end_event(json);
}

struct timeline *timeline_open(const char *path)
{
	struct timeline *timeline = xcalloc(1, sizeof(*timeline));
	struct json *json = &timeline->json;

	timeline->path = path;
	json->out = file_create_private(path);
	if (!json->out)
		die("cannot write %s: %m", path);
	json_begin(json, NULL, '{');
	json_put_text(json, "displayTimeUnit", "ms");
	json_begin(json, "traceEvents", '[');
	name_track(json, PID_STALLS, 0, "Stalls");
	name_track(json, PID_CPUS, 0, "CPUs");
	return timeline;
}

/* Viewers take a track whose tid is 0 or a pid for that process's main thread. */
static int track_id(const struct track *track)
{
	return PID_CPUS + 1 + track->cpu;
}

static struct track *track_of(struct timeline *timeline, int cpu)
{
	struct track *track = sorted_at(timeline->tracks, timeline->nr_tracks, cpu);
	char name[16];

	if (track->placed)
		return track;
	track->placed = xcalloc(REMEMBERED, sizeof(*track->placed));
	snprintf(name, sizeof(name), "CPU %d", cpu);
	name_track(&timeline->json, PID_CPUS, track_id(track), name);
	return track;
}

static void write_slice(struct json *json, const struct track *track, const struct placed *placed,
			const struct stall_thread *thread)
{
	if (placed->end <= placed->start)
		return;
	begin_event(json, "X", thread->comm, PID_CPUS, track_id(track));
	json_put_text(json, "cat", "cpu");
	json_put(json, "ts", "%" PRIu64, placed->start);
	json_put(json, "dur", "%" PRIu64, placed->end - placed->start);
	json_begin(json, "args", '{');
	stall_put_json_thread(json, thread);
	json_end(json, '}');
	end_event(json);
}

static void write_newest(struct json *json, struct track *track)
{
	if (track->newest)
		write_slice(json, track, track->newest, &track->newest_thread);
	free(track->newest_cgroup);
	track->newest_cgroup = NULL;
}

static const struct placed *find_placed(const struct track *track, uint32_t number)
{
	const struct placed *placed = &track->placed[number % REMEMBERED];

	return placed->end && placed->number == number ? placed : NULL;
}

static struct placed place(const struct track *track, const struct stall_slice *slice)
{
	struct placed placed = { usec(slice->start), usec(slice->end), slice->number };

	for (uint32_t step = 1; step <= NEIGHBORS; step++) {
		const struct placed *before = find_placed(track, slice->number - step);
		const struct placed *after = find_placed(track, slice->number + step);

		if (before)
			placed.start = MAX(placed.start, before->end);
		if (after)
			placed.end = MIN(placed.end, after->start);
	}
	return placed;
}

static void add_slice(struct timeline *timeline, const struct stall_slice *slice)
{
	struct track *track = track_of(timeline, slice->cpu);
	struct placed *slot = &track->placed[slice->number % REMEMBERED];
	/* Numbers wrap around, so one that lies far back may be new. Its time tells. */
	const uint32_t age = track->newest ? track->newest->number - slice->number : UINT32_MAX;
	const bool is_newer = age >= REMEMBERED &&
			      (!track->newest || usec(slice->end) >= track->newest->start);

	if (is_newer)
		write_newest(&timeline->json, track);
	else if (age >= REMEMBERED || (age && find_placed(track, slice->number)))
		return;
	*slot = place(track, slice);
	if (age && !is_newer) {
		write_slice(&timeline->json, track, slot, &slice->thread);
		return;
	}
	free(track->newest_cgroup);
	track->newest = slot;
	track->newest_cgroup = xstrdup(slice->thread.cgroup);
	track->newest_thread = slice->thread;
	track->newest_thread.cgroup = track->newest_cgroup;
}

/* Leaves the object open. */
static void begin_async(struct timeline *timeline, const char *phase, uint64_t ns, const char *name)
{
	struct json *json = &timeline->json;

	begin_event(json, phase, name, PID_STALLS, PID_STALLS);
	json_put_text(json, "cat", "stall");
	json_put(json, "id", "\"0x%" PRIx64 "\"", timeline->nr_stalls);
	json_put(json, "ts", "%" PRIu64, usec(ns));
}

static void write_async(struct timeline *timeline, const char *phase, uint64_t ns, const char *name)
{
	begin_async(timeline, phase, ns, name);
	end_event(&timeline->json);
}

static void write_stretches(struct timeline *timeline, const struct stall *stall)
{
	uint64_t done = stall->end - stall->length;

	for (unsigned int i = 0; i < stall->nr_stretches; i++) {
		const struct stall_stretch *stretch = &stall->stretches[i];
		const uint64_t start = MAX(stretch->start, done);
		const uint64_t end = MIN(stretch->end, stall->end);
		char *name;

		if (usec(end) <= usec(start))
			continue;
		name = stretch->throttled ? xasprintf("throttled by %s on CPU %u",
						      cgroup_label(stretch->quota), stretch->cpu) :
					    xasprintf("waiting for CPU %u", stretch->cpu);
		write_async(timeline, "b", start, name);
		write_async(timeline, "e", end, name);
		free(name);
		done = end;
	}
}

static void write_stall(struct timeline *timeline, const struct stall *stall, uint64_t dropped)
{
	char *name = xasprintf("%s[%u] %s", stall->thread.comm, stall->thread.tid,
			       stall->is_call && stall->region ? stall->region :
			       stall->state == STALL_ENDED ? "stalled" : "stalled, unfinished");

	timeline->nr_stalls++;
	begin_async(timeline, "b", stall->end - stall->length, name);
	json_begin(&timeline->json, "args", '{');
	stall_put_json(&timeline->json, stall, dropped);
	json_end(&timeline->json, '}');
	end_event(&timeline->json);
	write_stretches(timeline, stall);
	write_async(timeline, "e", stall->end, name);
	free(name);
}

void timeline_add(struct timeline *timeline, const struct stall *stall, uint64_t dropped)
{
	if (ftello(timeline->json.out) >= (off_t)TIMELINE_MAX_MIB << 20) {
		if (!timeline->nr_left_out++)
			warning("%s has reached %d MiB, and takes no more stalls", timeline->path,
				TIMELINE_MAX_MIB);
		return;
	}
	write_stall(timeline, stall, dropped);
	for (unsigned int i = 0; i < stall->nr_slices; i++)
		add_slice(timeline, &stall->slices[i]);
}

bool timeline_close(struct timeline *timeline)
{
	bool written;

	for (unsigned int i = 0; i < timeline->nr_tracks; i++) {
		write_newest(&timeline->json, &timeline->tracks[i]);
		free(timeline->tracks[i].placed);
	}
	json_end(&timeline->json, ']');
	json_end_line(&timeline->json);
	written = !ferror(timeline->json.out);
	written &= !fclose(timeline->json.out);
	if (!written)
		warning("cannot write %s: %m", timeline->path);
	else if (timeline->nr_left_out)
		warning("%s lacks the last %" PRIu64 " stalls; raise --over, or name a cgroup",
			timeline->path, timeline->nr_left_out);
	free(timeline->tracks);
	free(timeline);
	return written;
}
