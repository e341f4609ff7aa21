// SPDX-License-Identifier: GPL-2.0
/* Finds the options about the past, opens the history, and looks names up in it. */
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
#include "target/mount.h"

#define MAX_ARGPS 16

enum { OPTION_SINCE = 0x100, OPTION_UNTIL, OPTION_HISTORY, OPTION_AGAINST, END_OF_OPTIONS };

struct given {
	const char *arg[END_OF_OPTIONS - OPTION_SINCE];
	bool any, command_follows;
};

#define GIVEN(given, option) ((given)->arg[(option) - OPTION_SINCE])

static error_t skip_option(int key, char *arg, struct argp_state *state)
{
	return key >= OPTION_SINCE && key < END_OF_OPTIONS ? 0 : ARGP_ERR_UNKNOWN;
}

static const struct argp_option past_options[] = {
	{ "since", OPTION_SINCE, "TIME", 0,
	  "Answer from the history, from TIME on: 03:00, -10min, '2026-12-26 03:00'", 0 },
	{ "until", OPTION_UNTIL, "TIME", 0, "And up to TIME, not to its end", 0 },
	{ "history", OPTION_HISTORY, "FILE", 0, "Read FILE, not " HISTORY_PATH, 0 },
	{}
};

static const struct argp_option against_options[] = {
	{ "against", OPTION_AGAINST, "TIME", 0, "Compare with a stretch as long from TIME on", 0 },
	{}
};

const struct argp past_argp = { .options = past_options, .parser = skip_option };
const struct argp past_against_argp = { .options = against_options, .parser = skip_option };

/* argp hands its input only to the topmost parser. */
static struct given given;

static error_t note_option(int key, char *arg, struct argp_state *state)
{
	if (skip_option(key, arg, state))
		return ARGP_ERR_UNKNOWN;
	GIVEN(&given, key) = arg;
	given.any = true;
	return 0;
}

static error_t skip_any(int key, char *arg, struct argp_state *state)
{
	if (key == ARGP_KEY_ARG && given.command_follows)
		state->next = state->argc;
	return 0;
}

/* Copies the options of a tree of parsers into a list. Only ours will have any effect. */
static void flatten(const struct argp *argp, struct argp *copies, size_t *count)
{
	copies[(*count)++] = (struct argp){
		.options = argp->options,
		.parser = argp->parser == skip_option ? note_option : skip_any,
	};
	for (const struct argp_child *c = argp->children; c && c->argp && *count < MAX_ARGPS; c++)
		flatten(c->argp, copies, count);
}

/* Errors are left to the real parsing. */
static void scan_options(const struct argp *argp, int argc, char **argv)
{
	struct argp_child children[MAX_ARGPS + 1] = {};
	struct argp copies[MAX_ARGPS];
	size_t count = 0;

	flatten(argp, copies, &count);
	while (count--)
		children[count].argp = &copies[count];
	argp_parse(&(struct argp){ .children = children }, argc, argv, ARGP_IN_ORDER | ARGP_SILENT,
		   NULL, NULL);
}

static int64_t given_time(int option, int64_t now, int64_t after)
{
	static const char *const names[] = { "--since", "--until", "", "--against" };
	const char *text = GIVEN(&given, option), *problem;
	int64_t time = -1;

	problem = text ? date_parse(text, now, after, &time) : NULL;
	if (problem)
		die("%s cannot take '%s': %s", names[option - OPTION_SINCE], text, problem);
	return time;
}

/* A stretch that is all gap has no cgroups of its own, so any may be named. */
static void load_stretch(struct past *past, struct row *stretch)
{
	struct row rows = rows_between(&past->store, stretch->since, stretch->until);

	if (stretch->until <= past->whole.since || stretch->since >= past->whole.until)
		die("%s has nothing %s %s; it runs from %s to %s", past->store.path,
		    stretch->since >= past->whole.until ? "after" : "before",
		    date_plain(stretch->since >= past->whole.until ? stretch->since :
			       stretch->until).text,
		    date_plain(past->whole.since).text, date_plain(past->whole.until).text);
	if (!rows.id)
		rows = past->whole;
	stretch->first = rows.first;
	stretch->last = rows.last;
	catalog_load(&past->catalog, &past->store, rows.first, rows.last);
}

static void open_stretches(struct past *past)
{
	const int64_t now = date_now(), since = given_time(OPTION_SINCE, now, -1);
	const int64_t until = given_time(OPTION_UNTIL, now, since);
	const int64_t against = given_time(OPTION_AGAINST, now, -1);
	struct row *asked = &past->asked;

	if (until >= 0 && since >= until)
		die("--until %s is not after --since %s", date_plain(until).text,
		    date_plain(since).text);
	if (against >= 0 && since < 0)
		die("--against needs --since, for the stretch to compare");
	store_open_reader(&past->store, GIVEN(&given, OPTION_HISTORY) ?: HISTORY_PATH);
	store_begin(&past->store);
	past->whole = rows_between(&past->store, 0, INT64_MAX);
	if (!past->whole.id)
		die("%s has no interval yet; 'cgperf log' adds one every few seconds",
		    past->store.path);
	asked->since = since >= 0 ? since : past->whole.since;
	asked->until = until >= 0 ? MIN(until, MAX(now, past->whole.until)) : past->whole.until;
	load_stretch(past, asked);
	if (against >= 0) {
		past->against.since = against;
		past->against.until = against + (asked->until - asked->since);
		load_stretch(past, &past->against);
	}
	past->position = MAX(asked->last, past->against.last);
	store_commit(&past->store);
}

static char *copy(const char *text)
{
	return text ? xstrdup(text) : NULL;
}

static void name_container(struct container *container, const char *path, void *context)
{
	const struct past *past = context;
	const struct stored_cgroup *cgroup = catalog_find_path(&past->catalog, path);
	const struct container *c = cgroup ? &life_at(cgroup, past->position)->container : NULL;

	if (c)
		*container = (struct container){
			copy(c->id), copy(c->name), copy(c->pod), copy(c->namespace), copy(c->label)
		};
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

static const struct life *latest_life(const struct past *past, const struct cgroup_node *node)
{
	return life_at((const struct stored_cgroup *)node, past->position);
}

/* A container that was made anew under its old name is the same one. */
static const struct cgroup_node *find_name(struct past *past, const char *name)
{
	const struct cgroup_node *node;
	struct cgroup_matches matches;

	cgroup_search(&matches, past->catalog.nodes, past->catalog.nr_nodes, name);
	if (!matches.nr)
		die("the history has no cgroup, unit or container '%s' from %s to %s; %s%s%s", name,
		    date_plain(past->asked.since).text, date_plain(past->asked.until).text,
		    matches.suggestion ? "did you mean '" : "stat --tree shows those that it has",
		    matches.suggestion ?: "", matches.suggestion ? "'?" : "");
	node = matches.found[0];
	for (size_t i = 1; i < matches.nr; i++) {
		const struct life *a = latest_life(past, node);
		const struct life *b = latest_life(past, matches.found[i]);

		if (!a->container.label || strcmp(a->container.label, b->container.label ?: ""))
			die("'%s' is ambiguous; name one of %zu cgroups, such as %s or %s", name,
			    matches.nr, node->path, matches.found[i]->path);
		node = b->first > a->first ? matches.found[i] : node;
	}
	if (container_match(&latest_life(past, node)->container, name, SIZE_MAX))
		*(const char **)hash_get(&past->labels, &node->id, sizeof(node->id)) =
			latest_life(past, node)->container.label;
	free(matches.found);
	free(matches.suggestion);
	return node;
}

static void look_up(struct cgroup *cgroup, const char *name, void *context)
{
	const struct cgroup_node *by_path = find_path(context, name);
	const struct cgroup_node *node = by_path ?: find_name(context, name);

	if (!*name)
		die("a cgroup's name is empty; the root is '/'");
	*cgroup = (struct cgroup){
		.id = node->id, .fd = -1, .path = xstrdup(node->path),
		.name = xstrdup(by_path ? name : node->path), .is_alias = !by_path,
	};
}

struct past *past_open(const struct argp *argp, int argc, char **argv, bool command_follows,
		       struct target *target)
{
	struct past *past;

	given = (struct given){ .command_follows = command_follows };
	scan_options(argp, argc, argv);
	if (!given.any)
		return NULL;
	past = xcalloc(1, sizeof(*past));
	past->labels.value_size = sizeof(char *);
	past->stand_ins.value_size = sizeof(int);
	catalog_init(&past->catalog);
	open_stretches(past);
	if (!past->catalog.nr_nodes)
		store_damaged(&past->store, "it has intervals but no cgroups");
	container_set_source(name_container, past);
	target->lookup = look_up;
	target->lookup_context = past;
	return past;
}

void past_close(struct past *past)
{
	if (!past)
		return;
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
	if (!past) {
		option_add_events(events, list);
		return;
	}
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
			    !strcmp(*label, latest_life(past, node)->container.label ?: "")))
				return true;
	}
	return !target->nr_cgroups;
}

const char *past_root(const struct past *past)
{
	return past ? past->catalog.nodes[0]->path : cgroup_mount()->root;
}

void past_refuse(bool given, const char *option, const char *reason)
{
	if (given)
		die("%s cannot be used for the past: %s", option, reason);
}

void past_check_target(const struct target *target)
{
	if (target->command)
		die("a command such as '%s' cannot run in the past; put quotes round a time with spaces",
		    *target->command);
	past_refuse(target->nr_pids, "-p and -t", "the history has cgroups only; use --cgroup");
	past_refuse(target->cpu_list, "-C", "the history has all CPUs together");
	past_refuse(target->gate != GATE_IGNORE, "--gate", "the history has all time together");
}
