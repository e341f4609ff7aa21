// SPDX-License-Identifier: GPL-2.0
/* A series holds a cgroup's own share since the start, so that sum() counts nothing twice. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "cli/clock.h"
#include "cli/text.h"
#include "export/metrics.h"
#include "target/container.h"

/* The histogram's bounds are every other power of two, from 4 microseconds to 4 seconds. */
#define FIRST_BOUND	12
#define LAST_BOUND	32

struct series {
	const struct owner *owner;
	char *labels;
};

struct scrape {
	FILE *out;
	const struct reading *reading;
	const struct metrics_options *options;
	struct series *series;
	size_t nr_series;
	const char *family;	/* the one being written */
};

/* One cgroup, on one CPU or all. */
struct point {
	const struct series *series;
	const struct tally *tally;
	int cpu;
};

static void put_label(FILE *out, const char *before, const char *value)
{
	char *printable;

	if (!value)
		return;
	printable = text_printable(value);
	fputs(before, out);
	fputs("=\"", out);
	for (const char *c = printable; *c; c++) {
		if (*c == '\\' || *c == '"')
			putc_unlocked('\\', out);
		putc_unlocked(*c, out);
	}
	putc_unlocked('"', out);
	free(printable);
}

/* Two names can look the same once their bytes are escaped. Their series must not. */
static void put_path(FILE *out, const char *before, const char *path, uint64_t id)
{
	char *printable = text_printable(path);

	put_label(out, before, path);
	if (strcmp(printable, path))
		fprintf(out, ",%s_inode=\"%" PRIu64 "\"", before + (*before == ','), id);
	free(printable);
}

static char *make_labels(const struct owner *owner)
{
	struct container container;
	char *labels;
	size_t size;
	FILE *out = xopen_memstream(&labels, &size);

	container_identify(&container, owner->name);
	put_path(out, "id", owner->name, owner->id);
	put_label(out, ",name", container.pod ? container.id : container.name ?: container.id);
	put_label(out, ",pod", container.pod);
	put_label(out, ",namespace", container.namespace);
	put_label(out, ",container", container.pod ? container.name : NULL);
	container_free(&container);
	xclose_memstream(out);
	return labels;
}

static void begin_family(struct scrape *scrape, const char *name, const char *type,
			 const char *help)
{
	scrape->family = name;
	fprintf(scrape->out, "# HELP cgperf_%s %s\n# TYPE cgperf_%s %s\n", name, help, name, type);
}

/* More labels may follow, until one of the end_ functions. */
static void begin_line(const struct scrape *scrape, const struct point *point, const char *suffix)
{
	fprintf(scrape->out, "cgperf_%s%s{%s", scrape->family, suffix, point->series->labels);
	if (point->cpu >= 0)
		fprintf(scrape->out, ",cpu=\"%d\"", point->cpu);
}

static void end_count(const struct scrape *scrape, uint64_t count)
{
	fprintf(scrape->out, "} %" PRIu64 "\n", count);
}

static void end_seconds(const struct scrape *scrape, uint64_t ns)
{
	fprintf(scrape->out, "} %" PRIu64 ".%09" PRIu64 "\n", ns / NSEC_PER_SEC, ns % NSEC_PER_SEC);
}

static void put_time(const struct scrape *scrape, const struct point *point)
{
	begin_line(scrape, point, "");
	end_seconds(scrape, point->tally->time);
}

static void put_switches(const struct scrape *scrape, const struct point *point)
{
	begin_line(scrape, point, "");
	end_count(scrape, point->tally->switches);
}

static void put_wait(const struct scrape *scrape, const struct point *point)
{
	begin_line(scrape, point, "");
	end_seconds(scrape, point->tally->wait);
}

static const struct waits *waits_of(const struct point *point)
{
	return point->series->owner->own_waits[SPAN_RUN];
}

static void put_throttled(const struct scrape *scrape, const struct point *point)
{
	begin_line(scrape, point, "");
	end_seconds(scrape, waits_of(point)->throttled);
}

static void put_neighbors(const struct scrape *scrape, const struct point *point)
{
	const struct waits *waits = waits_of(point);

	for (unsigned int i = 0; i < waits->nr_neighbors; i++) {
		const struct neighbor *neighbor = &waits->neighbor[i];
		const bool self = neighbor->id == point->series->owner->id;

		begin_line(scrape, point, "");
		put_path(scrape->out, ",neighbor", self ? "self" : neighbor->name ?: "unknown",
			 neighbor->id);
		end_seconds(scrape, neighbor->wait);
	}
}

static void put_histogram(const struct scrape *scrape, const struct point *point)
{
	uint64_t below = 0;

	for (int bound = 1; bound <= WAIT_BUCKETS; bound++) {
		below += waits_of(point)->bucket[bound - 1];
		if (bound < FIRST_BOUND || bound > LAST_BOUND || bound % 2)
			continue;
		begin_line(scrape, point, "_bucket");
		fprintf(scrape->out, ",le=\"%.10g\"", (double)(1ULL << bound) / NSEC_PER_SEC);
		end_count(scrape, below);
	}
	begin_line(scrape, point, "_bucket");
	fputs(",le=\"+Inf\"", scrape->out);
	end_count(scrape, below);
	begin_line(scrape, point, "_sum");
	end_seconds(scrape, point->tally->wait);
	begin_line(scrape, point, "_count");
	end_count(scrape, below);
}

static void begin_event(const struct scrape *scrape, const struct point *point, unsigned int event)
{
	begin_line(scrape, point, "");
	put_label(scrape->out, ",event", scrape->reading->events[event]->name);
}

static void put_counts(const struct scrape *scrape, const struct point *point)
{
	for (unsigned int i = 0; i < scrape->reading->nr_events; i++) {
		const struct cgperf_event *event = scrape->reading->events[i];
		const uint64_t value = point->tally->count[i].value;

		if (count_state(scrape->reading, point->tally, i) != COUNT_COUNTED)
			continue;
		begin_event(scrape, point, i);
		if (!strcmp(event->unit, "msec") || !strcmp(event->unit, "ns"))
			end_seconds(scrape, value);
		else if (event->scale != 1)
			fprintf(scrape->out, "} %.17g\n", value * event->scale);
		else
			end_count(scrape, value);
	}
}

static void put_running(const struct scrape *scrape, const struct point *point)
{
	for (unsigned int i = 0; i < scrape->reading->nr_events; i++) {
		if (scrape->reading->unsupported[i])
			continue;
		begin_event(scrape, point, i);
		end_seconds(scrape, point->tally->count[i].running);
	}
}

static void put_ratios(const struct scrape *scrape, const struct point *point)
{
	for (unsigned int i = 0; i < scrape->reading->nr_events; i++) {
		const struct count *count = &point->tally->count[i];

		if (scrape->reading->unsupported[i] || !count->enabled)
			continue;
		begin_event(scrape, point, i);
		fprintf(scrape->out, "} %.6g\n", (double)count->running / count->enabled);
	}
}

enum { BY_CPU = 1, WAITS = 2, HISTOGRAM = 4, EVENTS = 8 };

static const struct family {
	const char *name, *type;
	void (*put)(const struct scrape *scrape, const struct point *point);
	unsigned int traits;
	const char *help;
} families[] = {
	{ "cpu_seconds_total", "counter", put_time, BY_CPU,
	  "Time that the cgroup's own tasks were on a CPU." },
	{ "context_switches_total", "counter", put_switches, BY_CPU,
	  "Times that one of the cgroup's own tasks left a CPU." },
	{ "wait_seconds_total", "counter", put_wait, BY_CPU | WAITS,
	  "Time that the cgroup's own tasks were runnable but not running." },
	{ "throttled_seconds_total", "counter", put_throttled, WAITS,
	  "The part of the wait that was spent behind cpu.max." },
	{ "neighbor_wait_seconds_total", "counter", put_neighbors, WAITS,
	  "The part of the wait during which the neighbor held the CPU; a lower bound." },
	{ "wait_duration_seconds", "histogram", put_histogram, WAITS | HISTOGRAM,
	  "Length of single waits for a CPU." },
	{ "events_total", "counter", put_counts, BY_CPU | EVENTS,
	  "Count of the event, scaled for multiplexing; seconds for a clock." },
	{ "event_running_seconds_total", "counter", put_running, BY_CPU | EVENTS,
	  "The part of the cgroup's CPU time during which the event had a counter." },
	{ "event_running_ratio", "gauge", put_ratios, BY_CPU | EVENTS,
	  "Share of the cgroup's CPU time so far during which the event had a counter." },
};

static void put_family(struct scrape *scrape, const struct family *family)
{
	if ((family->traits & WAITS && !scrape->reading->has_waits) ||
	    (family->traits & HISTOGRAM && !scrape->options->histogram) ||
	    (family->traits & EVENTS && !scrape->reading->nr_events))
		return;
	begin_family(scrape, family->name, family->type, family->help);
	for (size_t n = 0; n < scrape->nr_series; n++) {
		const struct series *s = &scrape->series[n];
		const struct share *share = &s->owner->own[SPAN_RUN];

		if (!(family->traits & BY_CPU && scrape->options->per_cpu)) {
			family->put(scrape, &(struct point){ s, share->sum, -1 });
			continue;
		}
		for (unsigned int i = 0; i < share->nr_cpus; i++)
			family->put(scrape, &(struct point){ s, share->cpus[i].tally,
							     share->cpus[i].cpu });
	}
}

static void put_health(struct scrape *scrape)
{
	const struct reading *reading = scrape->reading;

	begin_family(scrape, "degradations_total", "counter",
		     "Times that the module lacked room or lost a counter, which costs exactness.");
	fprintf(scrape->out, "cgperf_%s %" PRIu64 "\n", scrape->family, reading->mishaps);
	if (reading->nr_events)
		begin_family(scrape, "event_supported", "gauge", "Whether the event can be counted.");
	for (unsigned int i = 0; i < reading->nr_events; i++) {
		fprintf(scrape->out, "cgperf_%s", scrape->family);
		put_label(scrape->out, "{event", reading->events[i]->name);
		end_count(scrape, !reading->unsupported[i]);
	}
}

void metrics_write(FILE *out, const struct reading *reading, const struct metrics_options *options)
{
	struct scrape scrape = { .out = out, .reading = reading, .options = options };

	begin_family(&scrape, "module_up", "gauge", "Whether the cgperf module is being read.");
	fprintf(out, "cgperf_%s %d\n", scrape.family, !!reading);
	if (!reading)
		return;
	put_health(&scrape);

	container_expire();
	for (size_t i = 0; i < reading->nr_owners; i++) {
		const struct owner *owner = reading->owners[i];

		if (!owner->removed)
			*array_push(scrape.series, scrape.nr_series) =
				(struct series){ owner, make_labels(owner) };
	}
	for (size_t i = 0; i < ARRAY_SIZE(families); i++)
		put_family(&scrape, &families[i]);
	for (size_t i = 0; i < scrape.nr_series; i++)
		free(scrape.series[i].labels);
	free(scrape.series);
}
