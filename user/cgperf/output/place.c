// SPDX-License-Identifier: GPL-2.0
/* Finds where each CPU lies in sysfs. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/alloc.h"
#include "count/sorted.h"
#include "internal/sysfs.h"
#include "output/place.h"

#define CPU_DIRECTORY "devices/system/cpu/cpu%d"

const char *const place_kind_names[] = {
	NULL, "cpu", "core", "socket", "node", "die", "cluster", "cache"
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

static int read_cache_number(int cpu, int index, const char *name)
{
	char *text = cgperf_sysfs_read(CPU_DIRECTORY "/cache/index%d/%s", cpu, index, name);
	const int number = text ? atoi(text) : -1;

	free(text);
	return number;
}

int place_cache_id(int cpu, int *level)
{
	const int wanted = *level;
	int id = -1, found;

	for (int index = 0; (found = read_cache_number(cpu, index, "level")) > 0; index++) {
		if (wanted ? found == wanted : found > *level) {
			*level = found;
			id = read_cache_number(cpu, index, "shared_cpu_list");
		}
	}
	return id;
}

static void label_part_of_die(char *label, enum place_kind kind, int cpu, int cache_level)
{
	label += sprintf(label, "S%d-D%d", read_id(cpu, "physical_package_id", -1),
			 read_id(cpu, "die_id", 0));
	if (kind == PLACE_CORE) {
		sprintf(label, "-C%d", read_id(cpu, "core_id", -1));
	} else if (kind == PLACE_CLUSTER) {
		sprintf(label, "-CLS%d", read_id(cpu, "cluster_id", 0));
	} else if (kind == PLACE_CACHE) {
		const int id = place_cache_id(cpu, &cache_level);

		sprintf(label, "-L%d-ID%d", cache_level, id);
	}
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
	else if (kind == PLACE_SOCKET)
		sprintf(place.label, "S%d", read_id(cpu, "physical_package_id", -1));
	else if (kind == PLACE_NODE)
		sprintf(place.label, "N%d", read_node(cpu));
	else
		label_part_of_die(place.label, kind, cpu, places->cache_level);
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
