// SPDX-License-Identifier: GPL-2.0
/*
 * Writes the families of metrics. A series holds a cgroup's own share since the start, so that
 * sum() counts nothing twice.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "cli/clock.h"
#include "cli/hash.h"
#include "cli/text.h"
#include "export/metrics.h"
#include "target/container.h"

/* The histogram's bounds are every other power of two, from 4 microseconds to 4 seconds. */
#define FIRST_BOUND	12
#define LAST_BOUND	32

/* That of calls has every power of two, from 66 microseconds to 17 seconds. */
#define FIRST_CALL_BOUND	(1ULL << 16)
#define LAST_CALL_BOUND		(1ULL << 34)

/* One cgroup, on one CPU or all; or one region of a cgroup. */
struct series {
	const struct owner *owner;
	const char *labels;
	const struct counts *counts;
	const struct waits *waits;
	int cpu;
};

struct scrape {
	FILE *out;
	const struct reading *reading;
	const struct metrics_options *options;
	struct series *series;
	size_t nr_series;
	struct hash *titles;	/* of the relations' other sides, by their nodes' addresses */
	char family[64];	/* the name of the one being written */
	unsigned int index;	/* its figure, relation or percentile, or which part it shows */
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

/* As for a path; but a region has no id, so its bytes themselves set it apart. */
static void put_region(FILE *out, const char *path)
{
	char *printable = text_printable(path);

	put_label(out, ",region", path);
	if (strcmp(printable, path)) {
		fputs(",region_hex=\"", out);
		while (*path)
			fprintf(out, "%02x", (unsigned char)*path++);
		putc('"', out);
	}
	free(printable);
}

/*
 * The name that people know a cgroup by, if it is a container or a pod, or lies in one; else NULL.
 * @rest is its path below the container. crun may keep a container's tasks in "/container".
 */
static char *make_title(const struct container *container, const char *rest)
{
	if (!container->label)
		return NULL;
	return xasprintf("%s%s", container->label, strcmp(rest, "/container") ? rest : "");
}

/* A cgroup can be the other side in thousands of series, so it is looked up once in a scrape. */
static const char *find_title(struct hash *titles, const struct cgroup_node *cgroup)
{
	char **title = hash_find(titles, &cgroup, sizeof(cgroup));
	struct container container;
	const char *rest;

	if (title)
		return *title;
	title = hash_get(titles, &cgroup, sizeof(cgroup));
	rest = container_enclosing(&container, cgroup->path);
	*title = make_title(&container, rest);
	container_free(&container);
	return *title;
}

static void free_titles(struct hash *titles)
{
	char **title;

	hash_for_each(titles, title)
		free(*title);
	hash_free(titles);
}

static void put_labels(FILE *out, const struct owner *subject)
{
	const struct owner *owner = subject->kind == OWNER_REGION ? subject->parent : subject;
	struct container container;
	const char *rest = container_enclosing(&container, owner->name);
	char *title = make_title(&container, rest);

	put_path(out, "id", owner->name, owner->id);
	put_label(out, ",name", container.pod ? container.id : container.name ?: container.id);
	put_label(out, ",pod", container.pod);
	put_label(out, ",namespace", container.namespace);
	put_label(out, ",container", container.pod ? container.name : NULL);
	put_label(out, ",title", title);
	if (subject != owner)
		put_region(out, subject->name);
	free(title);
	container_free(&container);
}

/* Gives each series its labels. They share the text returned, as opening a stream is costly. */
static char *make_labels(struct scrape *scrape)
{
	char *text, *next;
	size_t size;
	FILE *out = xopen_memstream(&text, &size);

	for (size_t i = 0; i < scrape->nr_series; i++) {
		put_labels(out, scrape->series[i].owner);
		putc('\0', out);
	}
	xclose_memstream(out);
	next = text;
	for (size_t i = 0; i < scrape->nr_series; i++, next += strlen(next) + 1)
		scrape->series[i].labels = next;
	return text;
}

static void begin_family(struct scrape *scrape, const char *name, const char *type,
			 const char *help)
{
	snprintf(scrape->family, sizeof(scrape->family), "cgperf_%s", name);
	fprintf(scrape->out, "# HELP %1$s %2$s\n# TYPE %1$s %3$s\n", scrape->family, help, type);
}

/* More labels may follow, until one of the end_ functions. */
static void begin_line(const struct scrape *scrape, const struct series *series, const char *suffix)
{
	fputs_unlocked(scrape->family, scrape->out);
	if (*suffix)
		fputs_unlocked(suffix, scrape->out);
	putc_unlocked('{', scrape->out);
	fputs_unlocked(series->labels, scrape->out);
	if (series->cpu != NO_CPU)
		fprintf(scrape->out, ",cpu=\"%d\"", series->cpu);
}

/* With printf(), the numbers would be a large part of a scrape. */
static void end_number(const struct scrape *scrape, uint64_t number, int decimals)
{
	char text[32], *at = text + sizeof(text);

	*--at = '\n';
	for (int digit = 0; number || digit <= decimals; digit++, number /= 10) {
		if (digit && digit == decimals)
			*--at = '.';
		*--at = '0' + number % 10;
	}
	*--at = ' ';
	*--at = '}';
	fwrite_unlocked(at, 1, text + sizeof(text) - at, scrape->out);
}

#define end_count(scrape, count)	end_number(scrape, count, 0)
#define end_seconds(scrape, ns)		end_number(scrape, ns, 9)

static void put_figure(const struct scrape *scrape, const struct series *series)
{
	const enum figure f = scrape->index;
	const struct owner *owner = series->owner;
	const struct counts *counts = figures[f].whole_subtree ? owner->total[SPAN_RUN].sum :
								 series->counts;

	if (!figure_is_counted(scrape->reading, owner, f))
		return;
	begin_line(scrape, series, "");
	end_number(scrape, counts->figure[f], figures[f].is_time ? 9 : 0);
}

static void put_culprits(const struct scrape *scrape, const struct series *series, bool counts)
{
	const struct relation_info *relation = &relations[scrape->index];
	const struct blame *blame = &series->waits->blame[scrape->index];
	char label[32] = ",", title_label[sizeof(label) + sizeof("_title")];

	strncat(label, relation->label, sizeof(label) - 2);
	strcpy(stpcpy(title_label, label), "_title");
	for (unsigned int i = 0; i < blame->nr; i++) {
		const struct cgroup_node *cgroup = blame->culprits[i].cgroup;
		const bool self = !relation->is_setting && cgroup->id == series->owner->id;

		begin_line(scrape, series, "");
		put_path(scrape->out, label, self ? "self" : cgroup->path ?: "unknown", cgroup->id);
		if (!self && cgroup->path && !is_party(cgroup))
			put_label(scrape->out, title_label, find_title(scrape->titles, cgroup));
		if (counts)
			end_count(scrape, blame->culprits[i].count);
		else
			end_seconds(scrape, blame->culprits[i].time);
	}
}

static void put_blame(const struct scrape *scrape, const struct series *series)
{
	put_culprits(scrape, series, false);
}

static void put_blame_counts(const struct scrape *scrape, const struct series *series)
{
	put_culprits(scrape, series, true);
}

static void put_cut_off(const struct scrape *scrape, const struct series *series)
{
	if (!series->owner->cut_off)
		return;
	begin_line(scrape, series, "");
	end_count(scrape, 1);
}

static void put_histogram(const struct scrape *scrape, const struct series *series)
{
	uint64_t below = 0;

	for (int bound = 1; bound <= WAIT_BUCKETS; bound++) {
		below += series->waits->bucket[bound - 1];
		if (bound < FIRST_BOUND || bound > LAST_BOUND || bound % 2)
			continue;
		begin_line(scrape, series, "_bucket");
		fprintf(scrape->out, ",le=\"%.10g\"", (double)(1ULL << bound) / NSEC_PER_SEC);
		end_count(scrape, below);
	}
	begin_line(scrape, series, "_bucket");
	fputs(",le=\"+Inf\"", scrape->out);
	end_count(scrape, below);
	begin_line(scrape, series, "_sum");
	end_seconds(scrape, series->counts->figure[FIGURE_WAIT]);
	begin_line(scrape, series, "_count");
	end_count(scrape, below);
}

static void put_call_histogram(const struct scrape *scrape, const struct series *series)
{
	const struct call_times *calls = series->owner->total[SPAN_RUN].calls;
	uint64_t below = 0;

	for (int i = 0; i < CALL_BUCKETS; below += calls->bucket[i++]) {
		const uint64_t bound = call_bucket_start(i);

		if (bound < FIRST_CALL_BOUND || bound > LAST_CALL_BOUND || bound & (bound - 1))
			continue;
		begin_line(scrape, series, "_bucket");
		fprintf(scrape->out, ",le=\"%.11g\"", (double)bound / NSEC_PER_SEC);
		end_count(scrape, below);
	}
	begin_line(scrape, series, "_bucket");
	fputs(",le=\"+Inf\"", scrape->out);
	end_count(scrape, below);
	begin_line(scrape, series, "_sum");
	end_seconds(scrape, calls->wall);
	begin_line(scrape, series, "_count");
	end_count(scrape, below);
}

enum { CALL_RUN, CALL_WAIT, CALL_THROTTLED, CALL_SLEEP };

static void put_call_part(const struct scrape *scrape, const struct series *series)
{
	const struct call_times *calls = series->owner->total[SPAN_RUN].calls;
	const uint64_t parts[] = {
		[CALL_RUN] = calls->run, [CALL_WAIT] = calls->wait,
		[CALL_THROTTLED] = calls->throttled, [CALL_SLEEP] = call_times_sleep(calls),
	};

	if (scrape->index == CALL_THROTTLED && scrape->reading->throttles_unseen)
		return;
	begin_line(scrape, series, "");
	end_seconds(scrape, parts[scrape->index]);
}

static void put_call_percentile(const struct scrape *scrape, const struct series *series)
{
	struct call_times calls;

	if (!recent_calls_get(scrape->options->recent, series->owner, &calls))
		return;
	begin_line(scrape, series, "");
	end_seconds(scrape, call_times_percentile(&calls, scrape->index));
}

enum { EVENT_COUNT, EVENT_RUNNING, EVENT_RATIO };

static void put_events(const struct scrape *scrape, const struct series *series)
{
	for (unsigned int i = 0; i < scrape->reading->nr_events; i++) {
		const struct cgperf_event *event = &scrape->reading->events[i];
		const enum count_state state = count_state(scrape->reading, series->counts, i);
		const struct count *count = &series->counts->event[i];

		if (state == COUNT_NOT_SUPPORTED || !event_has_own(event) ||
		    (scrape->index == EVENT_COUNT && state != COUNT_COUNTED) ||
		    (scrape->index == EVENT_RATIO && !count->enabled))
			continue;
		begin_line(scrape, series, "");
		put_label(scrape->out, ",event", event->name);
		if (scrape->index == EVENT_RATIO)
			fprintf(scrape->out, "} %.6g\n", (double)count->running / count->enabled);
		else if (scrape->index == EVENT_RUNNING)
			end_seconds(scrape, count->running);
		else if (!strcmp(event->unit, "msec") || !strcmp(event->unit, "ns"))
			end_seconds(scrape, count->value);
		else if (event->scale != 1)
			fprintf(scrape->out, "} %.17g\n", count->value * event->scale);
		else
			end_count(scrape, count->value);
	}
}

enum { BY_CPU = 1, WAITS = 2, HISTOGRAM = 4, EVENTS = 8, REGIONS = 16, TIMED = 32 };

/* Those that the tables of figures and relations do not name. */
static const struct family {
	const char *name, *type;
	void (*put)(const struct scrape *scrape, const struct series *series);
	unsigned int traits;
	const char *help;
	unsigned int index;
} families[] = {
	{ "wait_duration_seconds", "histogram", put_histogram, WAITS | HISTOGRAM,
	  "Length of single waits for a CPU.", 0 },
	{ "own_irq_seconds_total", "counter", put_figure, WAITS,
	  "The part of the interrupt time that went to packets that the cgroup sent itself.",
	  FIGURE_OWN_IRQ },
	{ "events_total", "counter", put_events, BY_CPU | EVENTS,
	  "Count of the event, scaled for multiplexing; seconds for a clock.", EVENT_COUNT },
	{ "event_running_seconds_total", "counter", put_events, BY_CPU | EVENTS,
	  "The part of the cgroup's CPU time during which the event had a counter.",
	  EVENT_RUNNING },
	{ "event_running_ratio", "gauge", put_events, BY_CPU | EVENTS,
	  "Share of the cgroup's CPU time so far during which the event had a counter.",
	  EVENT_RATIO },
	{ "hidden_descendants", "gauge", put_cut_off, 0,
	  "1 if cgroups below this one have too deep or long a path, and count as part of it.", 0 },
	{ "region_calls_total", "counter", put_figure, REGIONS,
	  "Times that one of the cgroup's own tasks entered the region.", FIGURE_CALLS },
	{ "region_wall_seconds", "histogram", put_call_histogram, REGIONS | TIMED,
	  "Length of the region's calls that have ended.", 0 },
	{ "region_run_seconds_total", "counter", put_call_part, REGIONS | TIMED,
	  "The part of those calls that was spent on a CPU.", CALL_RUN },
	{ "region_wait_seconds_total", "counter", put_call_part, REGIONS | TIMED,
	  "The part of those calls that was spent runnable but not running.", CALL_WAIT },
	{ "region_throttled_seconds_total", "counter", put_call_part, REGIONS | TIMED,
	  "The part of that wait that was spent behind cpu.max.", CALL_THROTTLED },
	{ "region_sleep_seconds_total", "counter", put_call_part, REGIONS | TIMED,
	  "The part of those calls that was spent asleep.", CALL_SLEEP },
	{ "region_wall_p50_seconds", "gauge", put_call_percentile, REGIONS | TIMED,
	  "Median length of the region's calls in the last minute or two.", 50 },
	{ "region_wall_p99_seconds", "gauge", put_call_percentile, REGIONS | TIMED,
	  "99th percentile of the region's calls in the last minute or two.", 99 },
	{ "region_wall_max_seconds", "gauge", put_call_percentile, REGIONS | TIMED,
	  "The region's longest call in the last minute or two.", 100 },
};

static void put_family(struct scrape *scrape, const struct family *family)
{
	const bool by_cpu = family->traits & BY_CPU && scrape->options->per_cpu &&
			    !scrape->reading->no_cpus;

	if ((family->traits & WAITS && !scrape->reading->counted[FIGURE_WAIT]) ||
	    (family->traits & HISTOGRAM && !scrape->options->histogram) ||
	    (family->traits & REGIONS && !scrape->options->recent) ||
	    (family->traits & TIMED && !scrape->reading->calls_timed) ||
	    (family->traits & EVENTS && !scrape->reading->nr_events))
		return;
	begin_family(scrape, family->name, family->type, family->help);
	scrape->index = family->index;
	for (size_t n = 0; n < scrape->nr_series; n++) {
		struct series series = scrape->series[n];
		const struct share *share = &series.owner->own[SPAN_RUN];

		if ((series.owner->kind == OWNER_REGION) != !!(family->traits & REGIONS))
			continue;
		if (!by_cpu)
			family->put(scrape, &series);
		for (unsigned int i = 0; by_cpu && i < share->nr_cpus; i++) {
			series.counts = share->cpus[i].counts;
			series.cpu = share->cpus[i].cpu;
			family->put(scrape, &series);
		}
	}
}

static void put_relation(struct scrape *scrape, enum relation r)
{
	const struct relation_info *relation = &relations[r];

	put_family(scrape, &(struct family){
		relation->metric, "counter", put_blame, 0, relation->metric_help, r });
	if (relation->count_metric)
		put_family(scrape, &(struct family){
			relation->count_metric, "counter", put_blame_counts, 0,
			relation->count_metric_help, r });
}

static void put_health(struct scrape *scrape)
{
	const struct reading *reading = scrape->reading;

	begin_family(scrape, "degradations_total", "counter",
		     "Times that the module lacked room, or missed a throttle or a counter.");
	fprintf(scrape->out, "%s %" PRIu64 "\n", scrape->family, reading->degradations);
	if (reading->nr_events)
		begin_family(scrape, "event_supported", "gauge",
			     "Whether the event can be counted.");
	for (unsigned int i = 0; i < reading->nr_events; i++) {
		fputs(scrape->family, scrape->out);
		put_label(scrape->out, "{event", reading->events[i].name);
		end_count(scrape, !reading->unsupported[i]);
	}
}

/* A host may have thousands of cgroups in which nothing happens. */
static bool has_series(const struct owner *owner)
{
	return !owner->removed && (!owner->parent || owner->kind == OWNER_REGION ||
				   owner->cut_off || owner_is_active(owner, SPAN_RUN));
}

void metrics_write(FILE *out, const struct reading *reading, const struct metrics_options *options)
{
	struct hash titles = { .value_size = sizeof(char *) };
	struct scrape scrape = {
		.out = out, .reading = reading, .options = options, .titles = &titles,
	};
	char *labels;

	begin_family(&scrape, "module_up", "gauge", "Whether the cgperf module is being read.");
	fprintf(out, "%s %d\n", scrape.family, reading && !reading->fallback);
	if (!reading)
		return;
	put_health(&scrape);

	container_expire();
	for (size_t i = 0; i < reading->nr_owners; i++) {
		const struct owner *owner = reading->owners[i];

		if (has_series(owner))
			*array_push(scrape.series, scrape.nr_series) = (struct series){
				.owner = owner, .counts = owner->own[SPAN_RUN].sum,
				.waits = owner->own[SPAN_RUN].waits, .cpu = NO_CPU };
	}
	labels = make_labels(&scrape);
	for (enum figure f = 0; f < NR_FIGURES; f++)
		if (figures[f].metric && reading->counted[f])
			put_family(&scrape, &(struct family){
				figures[f].metric, "counter", put_figure,
				figures[f].no_cpu_label ? 0 : BY_CPU, figures[f].metric_help, f });
	for (enum relation r = 0; r < NR_RELATIONS; r++)
		if (relations[r].metric && relation_is_counted(reading, r))
			put_relation(&scrape, r);
	for (size_t i = 0; i < ARRAY_SIZE(families); i++)
		put_family(&scrape, &families[i]);
	free_titles(&titles);
	free(labels);
	free(scrape.series);
}
