// SPDX-License-Identifier: GPL-2.0
/* Opens the history for the times that were asked about, and looks names up in it. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/alloc.h"
#include "cli/date.h"
#include "cli/message.h"
#include "cli/options.h"
#include "history/past.h"
#include "target/container.h"
#include "target/lookup.h"

/* -1 if @text is NULL. */
static int64_t given_time(const char *option, const char *text, int64_t now, int64_t after)
{
	int64_t time = -1;
	const char *problem = text ? date_parse(text, now, after, &time) : NULL;

	if (problem)
		die("%s cannot take '%s': %s", option, text, problem);
	return time;
}

/* A range that is all gap has no cgroups of its own, so any may be named. */
static void load_range(struct past *past, struct row *range)
{
	struct row rows = rows_between(&past->store, range->since, range->until);

	if (range->until <= past->whole.since || range->since >= past->whole.until)
		die("%s has nothing %s %s; it runs from %s to %s", past->store.path,
		    range->since >= past->whole.until ? "after" : "before",
		    date_plain(range->since >= past->whole.until ? range->since :
			       range->until).text,
		    date_plain(past->whole.since).text, date_plain(past->whole.until).text);
	if (!rows.id)
		rows = past->whole;
	range->first = rows.first;
	range->last = rows.last;
	catalog_load(&past->catalog, &past->store, rows.first, rows.last);
}

static void open_ranges(struct past *past, const struct past_options *options)
{
	const int64_t now = date_now(), since = given_time("--since", options->since, now, -1);
	const int64_t until = given_time("--until", options->until, now, since);
	const int64_t against = given_time("--against", options->against, now, -1);
	struct row *asked = &past->asked;

	if (until >= 0 && since >= until)
		die("--until %s is not after --since %s", date_plain(until).text,
		    date_plain(since).text);
	if (against >= 0 && since < 0)
		die("--against needs --since, for the range to compare");
	store_open_reader(&past->store, options->history ?: HISTORY_PATH);
	store_begin(&past->store);
	past->whole = rows_between(&past->store, 0, INT64_MAX);
	if (!past->whole.id)
		die("%s has no interval yet; 'cgperf log' adds one every few seconds",
		    past->store.path);
	asked->since = since >= 0 ? since : past->whole.since;
	asked->until = until >= 0 ? MIN(until, MAX(now, past->whole.until)) : past->whole.until;
	if ((since >= 0 || options->length) && until < 0)
		asked->until = rows_end(&past->store, MAX(since, 0), now);
	if (since < 0 && options->length)
		asked->since =
			MAX(asked->since, MIN(asked->until, past->whole.until) - options->length);
	load_range(past, asked);
	if (against >= 0) {
		past->against.since = against;
		past->against.until = against + (asked->until - asked->since);
		load_range(past, &past->against);
	}
	past->position = MAX(asked->last, past->against.last);
	store_commit(&past->store);
}

static void name_container(struct container *container, const char *path, void *context)
{
	const struct past *past = context;
	const struct stored_cgroup *cgroup = catalog_find_path(&past->catalog, path);

	if (cgroup)
		*container = container_copy(&instance_at(cgroup, past->position)->container);
}

/* As "a/b", "/a//b/" or "/sys/fs/cgroup/a/b". */
static const struct cgroup_node *find_path(const struct past *past, const char *name)
{
	const char *from = path_below(name, "/sys/fs/cgroup") ?: name;
	char *path = xcalloc(strlen(from) + 2, 1), *to = path;
	const struct stored_cgroup *found;

	for (size_t length; from += strspn(from, "/"), length = strcspn(from, "/"); from += length)
		if (length > 1 || *from != '.')
			to += sprintf(to, "/%.*s", (int)length, from);
	found = catalog_find_path(&past->catalog, *path ? path : past_root(past));
	free(path);
	return found ? &found->node : NULL;
}

static const struct instance *latest_instance(const struct past *past,
					      const struct cgroup_node *node)
{
	return instance_at((const struct stored_cgroup *)node, past->position);
}

static bool is_later(const struct cgroup_node *a, const struct cgroup_node *b, void *past)
{
	return latest_instance(past, a)->first > latest_instance(past, b)->first;
}

static struct cgroup *find_name(struct past *past, const char *name, size_t *count)
{
	struct cgroup_matches matches;
	struct cgroup *cgroups;

	cgroup_search(&matches, past->catalog.cgroups.nodes, past->catalog.cgroups.nr_nodes, name,
		      is_later, past);
	if (!matches.nr)
		die("the history has no cgroup, unit or container '%s' from %s to %s; %s%s%s", name,
		    date_plain(past->asked.since).text, date_plain(past->asked.until).text,
		    matches.suggestion ? "did you mean '" : "stat --tree shows those that it has",
		    matches.suggestion ?: "", matches.suggestion ? "'?" : "");
	*count = matches.nr;
	cgroups = xcalloc(matches.nr, sizeof(*cgroups));
	for (size_t i = 0; i < matches.nr; i++) {
		const struct cgroup_node *node = matches.found[i];
		const struct container *container = &latest_instance(past, node)->container;

		/* A container that was made anew under its old name is the same one. */
		if (container_match(container, node->path, name, SIZE_MAX))
			*(const char **)hash_get(&past->labels, &node->id, sizeof(node->id)) =
				container->label;
		cgroups[i] = (struct cgroup){
			.id = node->id, .fd = -1, .path = xstrdup(node->path),
			.name = xstrdup(node->path), .is_alias = true,
		};
	}
	free(matches.found);
	free(matches.suggestion);
	return cgroups;
}

static struct cgroup *look_up(const char *name, size_t *count, void *past)
{
	const struct cgroup_node *node = find_path(past, name);
	struct cgroup *cgroup;

	if (!node)
		return find_name(past, name, count);
	*count = 1;
	cgroup = xcalloc(1, sizeof(*cgroup));
	*cgroup = (struct cgroup){
		.id = node->id, .fd = -1, .path = xstrdup(node->path), .name = xstrdup(name),
	};
	return cgroup;
}

struct past *past_open(const struct past_options *options, struct target *target)
{
	struct past *past = xcalloc(1, sizeof(*past));

	past->labels.value_size = sizeof(char *);
	past->stand_ins.value_size = sizeof(int);
	catalog_init(&past->catalog);
	open_ranges(past, options);
	if (!past->catalog.cgroups.nr_nodes)
		store_damaged(&past->store, "it has intervals but no cgroups");
	container_set_source(name_container, past);
	target->lookup = look_up;
	target->lookup_context = past;
	return past;
}

void past_close(struct past *past)
{
	container_set_source(NULL, NULL);
	hash_free(&past->labels);
	hash_free(&past->stand_ins);
	catalog_free(&past->catalog);
	store_close(&past->store);
	free(past);
}

/* The event's encoding, where this machine knows it, lets metrics such as IPC be derived. */
static void add_counter(struct past *past, struct cgperf_events *events, int column)
{
	const unsigned int index = cgperf_events_count(events);
	const char *name = past->catalog.columns[column].name;
	struct cgperf_events *trial = option_new_events();
	const bool known = !cgperf_events_add(trial, name) && cgperf_events_count(trial) == 1;

	cgperf_events_free(trial);
	option_add_events(events, known ? name : "dummy");
	*(int *)hash_get(&past->stand_ins, &index, sizeof(index)) = column;
}

/* The length of the first event of a list. Commas between slashes or braces belong to it. */
static size_t event_length(const char *list)
{
	bool in_slashes = false, in_braces = false;
	size_t length = 0;

	for (; list[length] && (list[length] != ',' || in_slashes || in_braces); length++) {
		in_slashes ^= list[length] == '/';
		in_braces = list[length] == '{' || (in_braces && list[length] != '}');
	}
	return length;
}

void past_add_events(struct past *past, struct cgperf_events *events, const char *list)
{
	do {
		char *name = xstrndup(list, event_length(list));
		const int column = catalog_find_column(&past->catalog, name, COLUMN_OF_EVENTS);

		if (column >= 0)
			add_counter(past, events, column);
		else
			option_add_events(events, name);
		list += strlen(name);
		free(name);
	} while (*list++);
}

void past_add_counters(struct past *past, struct cgperf_events *events)
{
	for (unsigned int i = 0; i < past->catalog.nr_columns; i++)
		if (past->catalog.columns[i].kind == COLUMN_OF_EVENTS)
			add_counter(past, events, i);
}

bool past_has_figure(const struct past *past, enum figure figure)
{
	return catalog_find_column(&past->catalog, figures[figure].name,
				   figure_column_kind(figure)) >= 0;
}

bool past_target_has(const struct past *past, const struct target *target, const char *path)
{
	const struct stored_cgroup *cgroup = path ? catalog_find_path(&past->catalog, path) : NULL;

	for (size_t i = 0; cgroup && i < target->nr_cgroups; i++) {
		const uint64_t id = target->cgroups[i].id;
		const char *const *label = hash_find(&past->labels, &id, sizeof(id));

		for (const struct cgroup_node *node = &cgroup->node; node; node = node->parent)
			if (node->id == id || (label && *label &&
			    !strcmp(*label, latest_instance(past, node)->container.label ?: "")))
				return true;
	}
	return !target->nr_cgroups;
}

const char *past_root(const struct past *past)
{
	return past->catalog.cgroups.nodes[0]->path;
}
