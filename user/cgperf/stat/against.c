// SPDX-License-Identifier: GPL-2.0
/* Matches the cgroups of two readings by name, and prints what changed, the largest first. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/date.h"
#include "cli/message.h"
#include "output/records.h"
#include "stat/against.h"
#include "stat/strict.h"
#include "target/container.h"
#include "target/pod.h"

enum side { AGAINST, ASKED, NR_SIDES };

struct line {
	const char *name;
	double rank;
	bool there[NR_SIDES];
	double value[][NR_SIDES];	/* for each event; NAN if it was not counted */
};

struct comparison {
	const struct stat_options *options;
	const struct reading *reading;	/* the last, for its events */
	struct hash lines;		/* by name */
	char *failure;
	struct {
		int64_t since, until;
		double seconds;
		bool *counted;		/* for each event */
	} side[NR_SIDES];
};

/* A deploy replaces the pods "web-7d4b9c8f6d-x2x4z" by others, so all of them are "web-*". */
static char *name_of(const struct comparison *c, const struct owner *owner)
{
	const struct print_options *view = &c->options->view;
	const char *path = owner->name + (owner->name[0] == '/' && owner->name[1]), *rest;
	struct container container;
	char *name;

	if (owner->kind != OWNER_CGROUP)
		return xstrdup("all");
	if (owner->named >= 0 && !view->tree && !view->shows)
		return container_label(owner->name, path);
	rest = container_enclosing(&container, owner->name);
	if (container.pod && pod_name_parse(container.pod).is_random) {
		container.pod[pod_name_parse(container.pod).workload] = '\0';
		name = xasprintf("%s/%s-*%s%s%s", container.namespace ?: "", container.pod,
				 container.name ? "/" : "", container.name ?: "", rest);
	} else {
		name = container_long_label(owner->name, path);
	}
	container_free(&container);
	return name;
}

/* Own shares, or else the root and the slices would always have changed the most. */
static void add_owner(struct comparison *c, const struct owner *owner, enum side side)
{
	const struct reading *reading = c->reading;
	char *name = name_of(c, owner);
	struct line *line = hash_get(&c->lines, name, strlen(name) + 1);

	free(name);
	line->name = hash_key(&c->lines, line);
	line->there[side] = true;
	for (unsigned int i = 0; i < reading->nr_events; i++) {
		const struct cgperf_event *event = &reading->events[i];
		const struct counts *total = owner->total[SPAN_RUN].sum;
		const bool own = c->options->view.tree && event_has_own(event);

		line->value[i][side] += count_state(reading, total, i) != COUNT_COUNTED ? NAN :
			(own ? owner->own[SPAN_RUN].sum : total)->event[i].value * event->scale;
	}
}

/* A comparison needs both sides. */
static void check_side(struct comparison *c, struct log *log, const struct reading *reading,
		       const struct time_range *range, const char *option)
{
	const struct stat_options *o = c->options;
	char *flaw = session_gaps(o->session, range, o->strict), *text;

	if (!flaw && o->strict)
		flaw = strict_find_flaw(reading);
	if (!reading->elapsed[SPAN_RUN])
		text = xasprintf("cannot compare: nothing was counted from %s to %s; choose another %s",
				 date_plain(reading->since).text, date_plain(reading->until).text,
				 option);
	else
		text = flaw ? xasprintf("%s%s: %s", o->strict ? "--strict: " : "", option, flaw) : NULL;
	free(flaw);
	if (text && (o->strict || !reading->elapsed[SPAN_RUN])) {
		free(c->failure);
		c->failure = text;
	} else {
		log_notice(log, text);
		free(text);
	}
}

static void read_side(struct comparison *c, struct log *log, enum side side)
{
	struct session *session = c->options->session;
	const struct time_range *range = side == ASKED ? &session->asked : &session->against;
	const struct reading *reading = session_seek(session, range->since, range->until);

	check_side(c, log, reading, range, side == ASKED ? "--since" : "--against");
	c->reading = reading;
	c->side[side].since = reading->since;
	c->side[side].until = reading->until;
	c->side[side].seconds = reading->elapsed[SPAN_RUN] / 1e9;
	c->side[side].counted = xcalloc(reading->nr_events, sizeof(bool));
	for (unsigned int i = 0; i < reading->nr_events; i++)
		c->side[side].counted[i] = c->side[side].seconds && !reading->unsupported[i];
	for (size_t i = 0; i < reading->nr_owners; i++)
		add_owner(c, reading->owners[i], side);
}

static double value_of(const struct comparison *c, const struct line *line, unsigned int event,
		       enum side side)
{
	return c->side[side].counted[event] ? line->value[event][side] : NAN;
}

/* Where less was counted of one range, the change is that of the rate. */
static double expected(const struct comparison *c, const struct line *line, unsigned int event)
{
	return value_of(c, line, event, AGAINST) * c->side[ASKED].seconds /
	       c->side[AGAINST].seconds;
}

static double change_of(const struct comparison *c, const struct line *line, unsigned int event)
{
	return value_of(c, line, event, ASKED) - expected(c, line, event);
}

static int compare_lines(const void *left, const void *right)
{
	const struct line *a = *(struct line **)left, *b = *(struct line **)right;

	return a->rank != b->rank ? a->rank < b->rank ? 1 : -1 : strcmp(a->name, b->name);
}

/* A tree leaves out those in which nothing happened. */
static struct line **sort_lines(const struct comparison *c, size_t *count)
{
	struct line **sorted = NULL, *line;

	*count = 0;
	hash_for_each(&c->lines, line) {
		bool shown = !c->options->view.tree;

		for (unsigned int i = 0; i < c->reading->nr_events; i++)
			shown |= line->value[i][AGAINST] > 0 || line->value[i][ASKED] > 0;
		line->rank = c->reading->nr_events ? fmax(fabs(change_of(c, line, 0)), 0) : 0;
		if (shown)
			*array_push(sorted, *count) = line;
	}
	if (*count)
		qsort(sorted, *count, sizeof(*sorted), compare_lines);
	return sorted;
}

static void add_columns(const struct comparison *c, struct table *table, const struct line *line,
			unsigned int index)
{
	const struct cgperf_event *event = &c->reading->events[index];
	const double change = change_of(c, line, index), before = expected(c, line, index);
	char *heading = xasprintf("%s%s%s: against", event->name, *event->unit ? " " : "",
				  event->unit);

	for (enum side side = 0; side < NR_SIDES; side++) {
		const double value = value_of(c, line, index, side);

		columns_add(&table->columns, side == ASKED ? "since" : heading,
			    (side == ASKED ? STYLE_CLOSE : 0) | (value > 0 ? 0 : STYLE_DIM), " %s",
			    isnan(value) ? "<not counted>" :
			    number_of(table, value, event_decimals(event)).text);
	}
	columns_add(&table->columns, "change", STYLE_CLOSE | STYLE_BOLD,
		    isnan(change) ? NULL : " %c%s", change < 0 ? '-' : '+',
		    number_of(table, fabs(change), event_decimals(event)).text);
	columns_add(&table->columns, "", STYLE_CLOSE,
		    before > 0 && !isnan(change) ? " %+.0f%%" : NULL, percent(change, before));
	free(heading);
}

static void print_table(const struct comparison *c, struct table *table, struct line **lines,
			size_t count)
{
	for (enum side side = 0; side < NR_SIDES; side++)
		fprintf(table->columns.out, "%s %s to %s\n",
			side == ASKED ? "  since  " : "\n  against",
			date_plain(c->side[side].since).text, date_plain(c->side[side].until).text);
	for (size_t n = 0; n < count; n++) {
		const struct line *line = lines[n];
		const bool both = c->side[AGAINST].seconds && c->side[ASKED].seconds;

		columns_start_line(&table->columns);
		columns_add(&table->columns, "cgroup", STYLE_KEY | STYLE_NAME | STYLE_LEFT, "%s%s",
			    line->name, both && !line->there[AGAINST] ? " (new)" :
					   both && !line->there[ASKED] ? " (gone)" : "");
		for (unsigned int i = 0; i < c->reading->nr_events; i++)
			add_columns(c, table, line, i);
	}
	columns_print(&table->columns);
	putc('\n', table->columns.out);
}

static void put_count(struct fields *fields, const char *key, double value,
		      const struct cgperf_event *event)
{
	fields_put_count(fields, key, value, event_decimals(event),
			 isnan(value) ? "<not counted>" : NULL);
}

static void print_record(const struct comparison *c, FILE *out, const struct line *line,
			 unsigned int index)
{
	const struct cgperf_event *event = &c->reading->events[index];
	const double change = change_of(c, line, index), before = expected(c, line, index);
	struct fields fields = fields_new(out, c->options->separator);

	put_count(&fields, "counter-value", value_of(c, line, index, ASKED), event);
	fields_put_text(&fields, "unit", event->unit);
	fields_put_text(&fields, "event", event->name);
	fields_put_text(&fields, "cgroup", line->name);
	put_count(&fields, "against-value", value_of(c, line, index, AGAINST), event);
	put_count(&fields, "change", change, event);
	fields_put(&fields, "pcnt-change", before > 0 && !isnan(change) ? "%.2f" : NULL,
		   percent(change, before));
	fields_end(&fields);
}

char *against_print(const struct stat_options *o, struct log *log)
{
	const unsigned int nr_events = cgperf_events_count(o->events);
	struct comparison c = {
		.options = o,
		.lines.value_size = sizeof(struct line) + nr_events * sizeof(double[NR_SIDES]),
	};
	struct line **lines;
	size_t count;

	read_side(&c, log, AGAINST);
	read_side(&c, log, ASKED);
	lines = sort_lines(&c, &count);
	if (!o->json && !o->separator)
		print_table(&c, &log->table, lines, count);
	else
		for (size_t n = 0; n < count * nr_events; n++)
			print_record(&c, log->out, lines[n / nr_events], n % nr_events);
	free(lines);
	free(c.side[AGAINST].counted);
	free(c.side[ASKED].counted);
	hash_free(&c.lines);
	return c.failure;
}
