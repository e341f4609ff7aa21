// SPDX-License-Identifier: LGPL-2.1
/* PMUs as sysfs describes them: their type, CPUs, format fields and named events. */
#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "entry.h"
#include "internal/names.h"
#include "internal/reason.h"
#include "internal/sysfs.h"

/* A name from the user becomes part of a path. */
static char *pmu_read(const char *pmu, const char *folder, const char *name, const char *suffix)
{
	if (!*pmu || *pmu == '.' || *name == '.')
		return NULL;
	return cgperf_sysfs_read(PMU_DIR "/%s/%s%s%s", pmu, folder, name, suffix);
}

/* Frees what was read from a file. */
static bool exists(char *text)
{
	const bool found = text;

	free(text);
	return found;
}

int cgperf_pmu_type(const char *pmu)
{
	char *text = pmu_read(pmu, "", "type", "");
	const int type = text ? atoi(text) : -1;

	free(text);
	return type;
}

bool cgperf_pmu_is_core(const char *pmu)
{
	return !strcmp(pmu, "cpu") || exists(pmu_read(pmu, "", "cpus", ""));
}

/* Names with a dot, such as "x.scale", say more about event x. */
static char *read_event(const char *pmu, const char *name, const char *suffix)
{
	char lower[NAME_MAX + 1];
	size_t i;

	if (strchr(name, '.') || strlen(name) > NAME_MAX)
		return NULL;
	for (i = 0; name[i]; i++)
		lower[i] = tolower((unsigned char)name[i]);
	lower[i] = '\0';
	return pmu_read(pmu, "events/", name, suffix) ?: pmu_read(pmu, "events/", lower, suffix);
}

bool cgperf_pmu_has_event(const char *pmu, const char *name)
{
	return exists(read_event(pmu, name, ""));
}

char **cgperf_pmu_hybrid(void)
{
	char **pmus = cgperf_sysfs_list(PMU_DIR);
	size_t nr = 0;

	for (char **pmu = pmus; pmu && *pmu; pmu++)
		if (exists(pmu_read(*pmu, "", "cpus", "")))
			pmus[nr++] = *pmu;
	if (nr < 2) {
		free(pmus);
		return NULL;
	}
	pmus[nr] = NULL;
	return pmus;
}

int cgperf_pmu_bind(struct event_entry *entry, const char *pmu)
{
	char **hybrid = cgperf_pmu_hybrid();
	char *list = hybrid ? pmu_read(pmu, "", "cpus", "") : NULL;
	const uint32_t type = cgperf_pmu_type(pmu);

	free(hybrid);
	if (entry->attr.type != PERF_TYPE_HARDWARE && entry->attr.type != PERF_TYPE_HW_CACHE)
		entry->attr.type = type;
	else if (list)
		entry->attr.config |= (uint64_t)type << PERF_PMU_TYPE_SHIFT;

	list = list ?: pmu_read(pmu, "", "cpumask", "");
	if (!list)
		return 0;
	snprintf(entry->pmu, sizeof(entry->pmu), "%s", pmu);
	/* The list is empty while all cores of one kind are offline. */
	entry->cpus = *list ? cgperf_cpus_parse(list) : calloc(1, sizeof(*entry->cpus));
	free(list);
	return entry->cpus ? 0 : cgperf_fail(errno, "cannot tell the CPUs of PMU %s: %m", pmu);
}

static __u64 *config_field(struct perf_event_attr *attr, const char *name)
{
	if (!strcmp(name, "config"))
		return &attr->config;
	if (!strcmp(name, "config1"))
		return &attr->config1;
	return strcmp(name, "config2") ? NULL : &attr->config2;
}

/* @format is like "config:0-7,32-35": the value's bits go there, lowest first. */
static int set_bits(struct perf_event_attr *attr, const char *term, char *format, uint64_t value)
{
	__u64 *field = config_field(attr, strsep(&format, ":"));
	struct cgperf_cpus *bits = field && format ? cgperf_cpus_parse(format) : NULL;
	unsigned int width = 0;

	if (!bits)
		return cgperf_fail(EINVAL, "term '%s' has a format that is not understood", term);
	for (; width < bits->nr && bits->cpu[width] < 64; width++, value >>= 1) {
		*field &= ~(1ULL << bits->cpu[width]);
		*field |= (value & 1) << bits->cpu[width];
	}
	cgperf_cpus_free(bits);
	return value ? cgperf_fail(ERANGE, "the value of '%s' must fit %u bits", term, width) : 0;
}

static int set_number(struct perf_event_attr *attr, const char *pmu, const char *term,
		      const char *text)
{
	char *format, *end = NULL;
	uint64_t value = 0;
	int err;

	errno = 0;
	if (isdigit((unsigned char)*text))
		value = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	if (!end || *end || errno)
		return cgperf_fail(EINVAL, "term '%s' takes a number, not '%s'", term, text);

	if (config_field(attr, term)) {
		*config_field(attr, term) = value;
		return 0;
	}
	if (!strcmp(term, "period") || !strcmp(term, "freq")) {
		attr->freq = *term == 'f';
		attr->sample_period = value;
		return 0;
	}
	if (!pmu)
		return cgperf_fail(EINVAL, "unknown term '%s': try name, period or freq", term);
	format = pmu_read(pmu, "format/", term, "");
	if (!format)
		return cgperf_fail(EINVAL, "unknown term '%s': see /sys/%s/%s/{format,events}",
				   term, PMU_DIR, pmu);
	err = set_bits(attr, term, format, value);
	free(format);
	return err;
}

static void set_unit(struct event_entry *entry, const char *pmu, const char *name)
{
	char *scale = read_event(pmu, name, ".scale");
	char *unit = read_event(pmu, name, ".unit");
	const locale_t c = scale ? newlocale(LC_ALL_MASK, "C", NULL) : NULL;

	if (c) {
		entry->event.scale = strtod_l(scale, NULL, c);
		freelocale(c);
	}
	if (unit)
		snprintf(entry->unit, sizeof(entry->unit), "%s", unit);
	free(scale);
	free(unit);
}

static bool has_term(const char *terms, const char *term)
{
	for (const char *at = terms; at; at = strchr(at, ',')) {
		at += strspn(at, ", ");
		if (strcspn(at, "=,") == strlen(term) && !strncmp(at, term, strlen(term)))
			return true;
	}
	return false;
}

/* An event from sysfs may leave a value open, as "core=?", for the user's @terms to give. */
static int set_event(struct event_entry *entry, const char *pmu, char *definition,
		     const char *terms)
{
	char *value;
	int err = 0;

	while (!err && (value = strsep(&definition, ","))) {
		const char *term = strsep(&value, "=");

		if (!value || strcmp(value, "?"))
			err = set_number(&entry->attr, pmu, term, value ?: "1");
		else if (!has_term(terms, term))
			err = cgperf_fail(EINVAL, "the event needs a value for '%s'", term);
	}
	return err;
}

/* A term without a value: one of the PMU's events, a generic or raw event, or a flag. */
static int set_bare_term(struct event_entry *entry, const char *pmu, const char *word,
			 const char *terms)
{
	char *definition = pmu ? read_event(pmu, word, "") : NULL;
	struct event_entry generic = {};
	int err;

	if (definition) {
		set_unit(entry, pmu, word);
		err = set_event(entry, pmu, definition, terms);
		free(definition);
		return err;
	}
	if (!pmu || cgperf_generic_encode(&generic, word) ||
	    generic.attr.type == PERF_TYPE_SOFTWARE || generic.attr.type == PERF_TYPE_MAX ||
	    !cgperf_pmu_is_core(pmu))
		return set_number(&entry->attr, pmu, word, "1");
	entry->attr.type = generic.attr.type;
	entry->attr.config = generic.attr.config;
	return 0;
}

static int set_name(struct event_entry *entry, const char *name)
{
	const size_t length = strlen(name);
	const bool quoted = length > 1 && name[0] == '\'' && name[length - 1] == '\'';

	free(entry->name);
	entry->name = strndup(name + quoted, length - 2 * quoted);
	entry->renamed = true;
	return entry->name ? 0 : cgperf_no_memory();
}

int cgperf_pmu_terms(struct event_entry *entry, const char *pmu, const char *terms)
{
	char *copy = strdup(terms), *rest = copy, *value;
	int err = copy ? 0 : cgperf_no_memory();

	while (!err && *terms && (value = strsep(&rest, ","))) {
		const char *term = strsep(&value, "=");

		term += strspn(term, " ");
		if (!value)
			err = set_bare_term(entry, pmu, term, terms);
		else if (!strcmp(term, "name"))
			err = set_name(entry, value);
		else
			err = set_number(&entry->attr, pmu, term, value);
	}
	free(copy);
	return err;
}

int cgperf_pmu_walk(cgperf_name_fn *visit, void *context)
{
	char **pmus = cgperf_sysfs_list(PMU_DIR), name[2 * NAME_MAX + 3];
	int stop = 0;

	for (char **pmu = pmus; !stop && pmu && *pmu; pmu++) {
		char **events = cgperf_sysfs_list(PMU_DIR "/%s/events", *pmu);

		for (char **event = events; !stop && event && *event; event++) {
			char *definition = read_event(*pmu, *event, "");

			snprintf(name, sizeof(name), "%s/%s/", *pmu, *event);
			stop = definition ? visit(name, "pmu", definition, context) : 0;
			free(definition);
		}
		free(events);
	}
	free(pmus);
	return stop;
}
