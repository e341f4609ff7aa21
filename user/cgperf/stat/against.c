// SPDX-License-Identifier: GPL-2.0
/* Matches the cgroups of two readings by name, and prints what changed, the largest first. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/date.h"
#include "cli/message.h"
#include "cli/text.h"
#include "stat/against.h"
#include "target/container.h"

/* What Kubernetes makes its random names and its hashes of. */
#define POD_LETTERS "bcdfghjklmnpqrstvwxz2456789"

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
	struct {
		int64_t since, until;
		double seconds;
		bool *counted;		/* for each event */
	} side[NR_SIDES];
};

static bool cut_suffix(char *pod, size_t shortest, size_t longest)
{
	char *dash = strrchr(pod, '-');
	const size_t length = dash ? strlen(dash + 1) : 0;

	if (length < shortest || length > longest || strspn(dash + 1, POD_LETTERS) != length)
		return false;
	*dash = '\0';
	return true;
}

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
	if (container.pod && cut_suffix(container.pod, 5, 5)) {
		cut_suffix(container.pod, 8, 10);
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

static void read_side(struct comparison *c, struct log *log, struct recall *recall, enum side side)
{
	const struct row *stretch = side == ASKED ? &recall->past->asked : &recall->past->against;
	const struct reading *reading = recall_read(recall, stretch->since, stretch->until);
	char *caveat = recall_caveat(recall), *notice;

	if (caveat) {
		notice = xasprintf("%s: %s", side == ASKED ? "--since" : "--against", caveat);
		log_notice(log, notice);
		free(notice);
	}
	free(caveat);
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

/* Where less was counted of one stretch, the change is that of the rate. */
static double expected(const struct comparison *c, const struct line *line, unsigned int event)
{
	return value_of(c, line, event, AGAINST) * c->side[ASKED].seconds / c->side[AGAINST].seconds;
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
		fprintf(table->columns.out, "%s %s to %s\n", side == ASKED ? "  since  " : "\n  against",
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

static void put_field(const struct comparison *c, FILE *out, const char *key, const char *text)
{
	const char *separator = c->options->separator;
	const bool first = !strcmp(key, "counter-value");

	if (separator) {
		fputs(first ? "" : separator, out);
		text_put_csv(out, text, separator);
	} else {
		fprintf(out, "%s\"%s\" : ", first ? "{" : ", ", key);
		text_put_json(out, text);
	}
}

static void put_count(const struct comparison *c, FILE *out, const char *key, double value,
		      int decimals)
{
	char *text = xasprintf("%.*f", c->options->json ? 6 : decimals, value);

	put_field(c, out, key, isnan(value) ? "<not counted>" : text);
	free(text);
}

static void print_record(const struct comparison *c, FILE *out, const struct line *line,
			 unsigned int index)
{
	const struct cgperf_event *event = &c->reading->events[index];
	const double change = change_of(c, line, index), before = expected(c, line, index);

	put_count(c, out, "counter-value", value_of(c, line, index, ASKED), event_decimals(event));
	put_field(c, out, "unit", event->unit);
	put_field(c, out, "event", event->name);
	put_field(c, out, "cgroup", line->name);
	put_count(c, out, "against-value", value_of(c, line, index, AGAINST), event_decimals(event));
	put_count(c, out, "change", change, event_decimals(event));
	fputs(c->options->separator ?: "", out);
	if (before > 0 && !isnan(change))
		fprintf(out, c->options->json ? ", \"pcnt-change\" : %.2f" : "%.2f",
			percent(change, before));
	fputs(c->options->json ? "}\n" : "\n", out);
}

void against_print(const struct stat_options *o, struct log *log, struct recall *recall)
{
	const unsigned int nr_events = cgperf_events_count(o->events);
	struct comparison c = {
		.options = o,
		.lines.value_size = sizeof(struct line) + nr_events * sizeof(double[NR_SIDES]),
	};
	struct line **lines;
	size_t count;

	read_side(&c, log, recall, AGAINST);
	read_side(&c, log, recall, ASKED);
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
}
