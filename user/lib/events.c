// SPDX-License-Identifier: LGPL-2.1
/*
 * Lists of events:
 *
 *	list	item,item...
 *	item	event | {event,event...}[:modifiers]
 *	event	name[:modifiers] | name/terms/[modifiers] | pmu/terms/[modifiers]
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "entry.h"
#include "internal/names.h"
#include "internal/reason.h"
#include "internal/sysfs.h"

#define MODIFIERS "ukhGHIpPDe"

struct cgperf_events {
	unsigned int nr;
	struct event_entry **entries;
	cgperf_extension_fn *extension;
};

/* One event as it was written. It may stand for several. */
struct spelling {
	struct cgperf_events *events;
	const char *text;
	const char *name, *terms, *modifiers;
	const char *group_modifiers;
};

static bool is_modifiers(const char *text)
{
	return *text && !text[strspn(text, MODIFIERS)];
}

/*
 * As in perf 6.12, guests are left out by default: an event that counts them keeps KVM from giving
 * a guest the PMU. PMUs outside the core cannot tell guest from host, and refuse to be asked.
 */
static void exclude_guests(struct perf_event_attr *attr, const char *pmu)
{
	attr->exclude_guest = attr->type < PERF_TYPE_MAX || (pmu && cgperf_pmu_is_core(pmu));
}

static int apply_modifiers(struct event_entry *entry, const char *own, const char *group)
{
	struct perf_event_attr *attr = &entry->attr;
	char all[32];

	if (snprintf(all, sizeof(all), "%s%s", own, group) >= (int)sizeof(all) ||
	    (*all && !is_modifiers(all)))
		return cgperf_fail(EINVAL, "modifiers are letters from '%s'", MODIFIERS);
	if (strpbrk(all, "ukh")) {
		attr->exclude_user = !strchr(all, 'u');
		attr->exclude_kernel = !strchr(all, 'k');
		attr->exclude_hv = !strchr(all, 'h');
		entry->event.modified = true;
	}
	if (strpbrk(all, "GH")) {
		attr->exclude_guest = !strchr(all, 'G');
		attr->exclude_host = !strchr(all, 'H');
	}
	attr->exclude_idle = !!strchr(all, 'I');
	attr->pinned = !!strchr(all, 'D');
	attr->exclusive = !!strchr(all, 'e');
	for (const char *c = all; *c; c++)
		attr->precise_ip += *c == 'p' && attr->precise_ip < 3;
	return 0;
}

static void entry_free(struct event_entry *entry)
{
	cgperf_cpus_free(entry->cpus);
	free(entry->name);
	free(entry);
}

static struct event_entry blank_entry(void)
{
	static const struct perf_event_attr present;

	return (struct event_entry){
		.event = { .scale = 1, .attr = &present },
		.attr = { .size = sizeof(present), .type = PERF_TYPE_RAW },
	};
}

static int name_entry(struct event_entry *entry, const struct spelling *s, const char *name)
{
	const char *colon = *s->modifiers ? ":" : "";
	int length;

	if (entry->renamed)
		return 0;
	if (name == s->name && *entry->pmu && strcmp(name, entry->pmu))
		length = asprintf(&entry->name, "%s/%s/%s", entry->pmu, name, s->modifiers);
	else if (name != s->name)
		length = asprintf(&entry->name, "%s%s%s", name, colon, s->modifiers);
	else
		length = asprintf(&entry->name, "%s", s->text);
	if (length >= 0)
		return 0;
	entry->name = NULL;
	return cgperf_no_memory();
}

/* Finishes a copy of @draft with the terms and modifiers of @s, on @pmu if that is given. */
static int append(const struct spelling *s, const struct event_entry *draft, const char *name,
		  const char *pmu)
{
	struct cgperf_events *events = s->events;
	struct event_entry **entries = reallocarray(events->entries, events->nr + 1,
						    sizeof(*entries));
	struct event_entry *entry = entries ? malloc(sizeof(*entry)) : NULL;
	int err;

	events->entries = entries ?: events->entries;
	if (!entry)
		return cgperf_no_memory();
	*entry = *draft;
	err = cgperf_pmu_terms(entry, pmu, s->terms);
	if (!err && pmu)
		err = cgperf_pmu_bind(entry, pmu);
	exclude_guests(&entry->attr, pmu);
	err = err ?: apply_modifiers(entry, s->modifiers, s->group_modifiers);
	err = err ?: name_entry(entry, s, name);
	if (err) {
		entry_free(entry);
		return cgperf_fail(-err, "bad event '%.100s': %s", s->text, cgperf_reason());
	}
	entry->event.name = entry->name;
	entry->event.unit = entry->unit;
	entry->event.cpus = entry->cpus;
	entry->event.leader = events->nr;
	if (entry->event.attr)
		entry->event.attr = &entry->attr;
	entries[events->nr++] = entry;
	return 0;
}

static int append_generic(const struct spelling *s, const struct event_entry *draft)
{
	const uint32_t type = draft->attr.type;
	char **pmus = type == PERF_TYPE_SOFTWARE || !draft->event.attr ? NULL : cgperf_pmu_hybrid();
	int err = pmus ? 0 : append(s, draft, s->name, NULL);

	for (char **pmu = pmus; !err && pmu && *pmu; pmu++)
		err = append(s, draft, s->name, *pmu);
	free(pmus);
	return err;
}

/* A PMU's event without the PMU's name stands for that event of every PMU. */
static int append_pmu_events(const struct spelling *s)
{
	char **pmus = cgperf_sysfs_list(PMU_DIR), terms[512];
	const struct event_entry draft = blank_entry();
	struct spelling whole = *s;
	int err = 0;

	whole.terms = terms;
	if (snprintf(terms, sizeof(terms), "%s%s%s", s->name, *s->terms ? "," : "",
		     s->terms) >= (int)sizeof(terms))
		err = cgperf_fail(EINVAL, "event '%.100s...' is too long", s->text);
	for (char **pmu = pmus; !err && pmu && *pmu; pmu++)
		if (cgperf_pmu_has_event(*pmu, s->name))
			err = append(&whole, &draft, s->name, *pmu);
	free(pmus);
	return err;
}

static int append_tracepoint(const char *name, const char *kind, const char *note, void *spelling)
{
	struct event_entry draft = blank_entry();

	return cgperf_tracepoint_encode(&draft, name) ? 0 : append(spelling, &draft, name, NULL);
}

static int append_vendor(struct spelling *s)
{
	struct event_entry draft = blank_entry();
	const char *core = NULL;
	char **pmus;
	int err;

	/* What looks like a modifier may be a unit mask. */
	if (!cgperf_vendor_encode(&draft, s->text))
		s->modifiers = "";
	else if (cgperf_vendor_encode(&draft, s->name))
		return 0;
	pmus = cgperf_pmu_hybrid();
	for (char **pmu = pmus; pmu && *pmu; pmu++)
		if (cgperf_pmu_type(*pmu) == (int)draft.attr.type)
			core = *pmu;
	err = append(s, &draft, s->name, core);
	free(pmus);
	return err;
}

static int append_extension(const struct spelling *s, struct event_entry *draft)
{
	snprintf(draft->unit, sizeof(draft->unit), "%s", draft->event.unit);
	draft->event.attr = NULL;
	return append(s, draft, s->name, NULL);
}

static int resolve(struct spelling *s)
{
	const unsigned int before = s->events->nr;
	const bool slashed = strchr(s->text, '/'), colon = strchr(s->name, ':');
	struct event_entry draft = blank_entry();
	int err;

	if (slashed && cgperf_pmu_type(s->name) >= 0)
		return append(s, &draft, s->name, s->name);
	if (!cgperf_generic_encode(&draft, s->name))
		return append_generic(s, &draft);
	if (s->events->extension && s->events->extension(s->name, &draft.event))
		return append_extension(s, &draft);
	if (!cgperf_tracepoint_encode(&draft, s->name))
		return append(s, &draft, s->name, NULL);
	if (colon && strpbrk(s->name, "*?["))
		err = cgperf_tracepoint_walk(s->name, append_tracepoint, s);
	else
		err = append_pmu_events(s);
	if (!err && s->events->nr == before)
		err = append_vendor(s);
	if (err || s->events->nr > before)
		return err;
	return cgperf_fail(ENOENT, "unknown event '%.100s': 'cgperf list' shows the names%s",
			   s->text, colon ? "; tracepoints need /sys/kernel/tracing" : "");
}

static int add_event(struct cgperf_events *events, const char *text, const char *group_modifiers)
{
	char *name = strdup(text), *first, *last;
	struct spelling s = { events, text, name, "", "", group_modifiers };
	int err;

	if (!name)
		return cgperf_no_memory();
	first = strchr(name, '/');
	last = strrchr(name, first ? '/' : ':');
	if (first && last != first) {
		*first = *last = '\0';
		s.terms = first + 1;
		s.modifiers = last + 1 + (last[1] == ':');
	} else if (!first && last && is_modifiers(last + 1)) {
		*last = '\0';
		s.modifiers = last + 1;
	}
	if (strchr(name, '/') || strchr(s.terms, '/'))
		err = cgperf_fail(EINVAL, "bad event '%.100s': write pmu/term=value/", text);
	else
		err = *name ? resolve(&s) : cgperf_fail(EINVAL, "an event's name is missing");
	free(name);
	return err;
}

/* Like strsep() at a comma, but not at one between slashes or braces. */
static char *take_item(char **list)
{
	bool in_terms = false, in_group = false;
	char *item = *list, *c;

	if (!item)
		return NULL;
	for (c = item; *c && (*c != ',' || in_terms || in_group); c++) {
		in_terms ^= *c == '/';
		in_group = *c == '{' || (in_group && *c != '}');
	}
	*list = *c ? c + 1 : NULL;
	while (c > item && c[-1] == ' ')
		c--;
	*c = '\0';
	return item + strspn(item, " ");
}

/* A group cannot span kinds of core, so it becomes one group for each. */
static void form_groups(struct cgperf_events *events, unsigned int first)
{
	struct event_entry **entries = events->entries;

	while (first < events->nr) {
		const unsigned int leader = first++;

		entries[leader]->event.leader = leader;
		for (unsigned int i = first; i < events->nr; i++) {
			struct event_entry *member = entries[i];

			if (strcmp(member->pmu, entries[leader]->pmu))
				continue;
			memmove(entries + first + 1, entries + first,
				(i - first) * sizeof(*entries));
			entries[first++] = member;
			member->event.leader = leader;
			member->attr.pinned = 0;
			member->attr.exclusive = 0;
		}
	}
}

static int add_group(struct cgperf_events *events, char *text)
{
	char *members = strchr(text, '{') + 1, *close = strchr(members, '}'), *member;
	const unsigned int first = events->nr;
	int err = 0;

	if (!close || strchr(members, '{') || (close[1] && (close[1] != ':' || !close[2])))
		return cgperf_fail(EINVAL, "bad group '%.100s': write {event,event}[:modifiers]",
				   text);
	*close++ = '\0';
	while (!err && (member = take_item(&members)))
		err = add_event(events, member, close + !!*close);
	form_groups(events, first);
	return err;
}

static void cut_back(struct cgperf_events *events, unsigned int nr)
{
	while (events->nr > nr)
		entry_free(events->entries[--events->nr]);
}

int cgperf_events_add(struct cgperf_events *events, const char *list)
{
	char *copy = strdup(list), *rest = copy, *item;
	const unsigned int before = events->nr;
	int err = copy ? 0 : cgperf_no_memory();

	while (!err && (item = take_item(&rest)))
		err = strchr(item, '{') ? add_group(events, item) : add_event(events, item, "");
	if (err)
		cut_back(events, before);
	free(copy);
	return err;
}

struct cgperf_events *cgperf_events_new(void)
{
	struct cgperf_events *events = calloc(1, sizeof(*events));

	if (!events)
		cgperf_no_memory();
	return events;
}

void cgperf_events_extend(struct cgperf_events *events, cgperf_extension_fn *extension)
{
	events->extension = extension;
}

unsigned int cgperf_events_count(const struct cgperf_events *events)
{
	return events->nr;
}

const struct cgperf_event *cgperf_events_get(const struct cgperf_events *events,
					     unsigned int index)
{
	if (index < events->nr)
		return &events->entries[index]->event;
	cgperf_fail(ERANGE, "there is no event %u", index);
	return NULL;
}

void cgperf_events_free(struct cgperf_events *events)
{
	if (!events)
		return;
	cut_back(events, 0);
	free(events->entries);
	free(events);
}
