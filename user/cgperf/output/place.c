// SPDX-License-Identifier: GPL-2.0
/* Finds the core, socket and node of each CPU in sysfs. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/alloc.h"
#include "count/sorted.h"
#include "internal/sysfs.h"
#include "output/place.h"

#define CPU_DIRECTORY "devices/system/cpu/cpu%d"

const char *const place_kind_names[] = { NULL, "cpu", "core", "socket", "node" };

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

int place_of(struct places *places, enum place_kind kind, int cpu)
{
	const unsigned int known = places->nr_cpus;
	struct cpu_place *of = sorted_at(places->cpus, places->nr_cpus, cpu);
	struct place place = {};

	if (places->nr_cpus == known)
		return of->place;
	if (kind == PLACE_CPU)
		sprintf(place.label, "CPU%d", cpu);
	else if (kind == PLACE_CORE)
		sprintf(place.label, "S%d-D%d-C%d", read_id(cpu, "physical_package_id", -1),
			read_id(cpu, "die_id", 0), read_id(cpu, "core_id", -1));
	else if (kind == PLACE_SOCKET)
		sprintf(place.label, "S%d", read_id(cpu, "physical_package_id", -1));
	else
		sprintf(place.label, "N%d", read_node(cpu));
	while (of->place < places->count && strcmp(places->place[of->place].label, place.label))
		of->place++;
	if (of->place == places->count)
		*array_push(places->place, places->count) = place;
	places->place[of->place].nr_cpus++;
	return of->place;
}

void places_free(struct places *places)
{
	free(places->place);
	free(places->cpus);
}
