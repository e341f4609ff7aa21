// SPDX-License-Identifier: GPL-2.0
#include <cgperf.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/alloc.h"
#include "cli/message.h"
#include "internal/sysfs.h"
#include "output/place.h"

#define CPU_DIRECTORY "devices/system/cpu/cpu%d"

const char *const place_kind_names[] = { NULL, "cpu", "core", "socket", "node" };

struct topology {
	bool known;
	int socket, die, core, node;
};

static int read_id(int cpu, const char *name, int otherwise)
{
	char *text = cgperf_sysfs_read(CPU_DIRECTORY "/topology/%s", cpu, name);
	const int id = text ? MAX(atoi(text), 0) : otherwise;

	free(text);
	return id;
}

static int read_node(int cpu)
{
	char **names = cgperf_sysfs_list(CPU_DIRECTORY, cpu);
	int node = 0;

	for (char **name = names; name && *name; name++)
		if (sscanf(*name, "node%d", &node) == 1)
			break;
	free(names);
	return node;
}

/* Kept, because sysfs forgets where a CPU is while it is offline. */
static const struct topology *topology_of(int cpu, size_t limit)
{
	static struct topology *cpus;
	struct topology *t;

	cpus = cpus ?: xcalloc(limit, sizeof(*cpus));
	t = &cpus[cpu];
	if (!t->known) {
		t->socket = read_id(cpu, "physical_package_id", -1);
		t->die = read_id(cpu, "die_id", 0);
		t->core = read_id(cpu, "core_id", -1);
		t->node = read_node(cpu);
		t->known = t->socket >= 0;
	}
	return t;
}

static void label_place(struct place *place, enum place_kind kind, int cpu, size_t limit)
{
	const struct topology *t = kind == PLACE_CPU ? NULL : topology_of(cpu, limit);

	if (kind == PLACE_CPU)
		sprintf(place->label, "CPU%d", cpu);
	else if (kind == PLACE_CORE)
		sprintf(place->label, "S%d-D%d-C%d", t->socket, t->die, t->core);
	else if (kind == PLACE_SOCKET)
		sprintf(place->label, "S%d", t->socket);
	else
		sprintf(place->label, "N%d", t->node);
}

static void places_init(struct places *places)
{
	struct cgperf_cpus *possible = cgperf_cpus_possible();

	if (!possible)
		die("%s", cgperf_reason());
	places->limit = possible->cpu[possible->nr - 1] + 1;
	places->of_cpu = xcalloc(places->limit, sizeof(*places->of_cpu));
	memset(places->of_cpu, -1, places->limit * sizeof(*places->of_cpu));
	cgperf_cpus_free(possible);
}

void places_add(struct places *places, enum place_kind kind, const struct cgperf_cpus *cpus)
{
	if (!places->of_cpu)
		places_init(places);
	for (unsigned int i = 0; i < cpus->nr; i++) {
		const int cpu = cpus->cpu[i];
		size_t index = kind == PLACE_CPU ? places->count : 0;
		struct place place = {};

		if (places->of_cpu[cpu] >= 0)
			continue;
		label_place(&place, kind, cpu, places->limit);
		while (index < places->count && strcmp(places->place[index].label, place.label))
			index++;
		if (index == places->count)
			*array_push(places->place, places->count) = place;
		places->place[index].nr_cpus++;
		places->of_cpu[cpu] = index;
	}
}

void places_free(struct places *places)
{
	free(places->place);
	free(places->of_cpu);
}
