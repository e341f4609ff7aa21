// SPDX-License-Identifier: LGPL-2.1
/* Sets of CPUs, from lists such as "0,2-3". */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "cgperf.h"
#include "internal/reason.h"
#include "internal/sysfs.h"

#define MAX_CPUS 16384	/* twice the largest NR_CPUS */

static bool take_number(const char **text, unsigned long *number)
{
	char *end;

	if (!isdigit((unsigned char)**text))
		return false;
	*number = strtoul(*text, &end, 10);
	*text = end;
	return *number < MAX_CPUS;
}

static bool parse_ranges(const char *text, bool *member, unsigned int *nr)
{
	unsigned long first, last;

	do {
		if (!take_number(&text, &first))
			return false;
		last = first;
		if (*text == '-') {
			text++;
			if (!take_number(&text, &last) || last < first)
				return false;
		}
		for (; first <= last; first++) {
			*nr += !member[first];
			member[first] = true;
		}
	} while (*text++ == ',');
	return !text[-1];
}

struct cgperf_cpus *cgperf_cpus_parse(const char *list)
{
	bool member[MAX_CPUS] = {};
	struct cgperf_cpus *cpus;
	unsigned int nr = 0;

	if (!parse_ranges(list, member, &nr)) {
		cgperf_fail(EINVAL, "bad CPU list '%.64s': write it like 0,2-3", list);
		return NULL;
	}
	cpus = malloc(sizeof(*cpus) + nr * sizeof(*cpus->cpu));
	if (!cpus) {
		cgperf_no_memory();
		return NULL;
	}
	*cpus = (struct cgperf_cpus){ .cpu = (int *)(cpus + 1) };
	for (int cpu = 0; cpus->nr < nr; cpu++)
		if (member[cpu])
			cpus->cpu[cpus->nr++] = cpu;
	return cpus;
}

static struct cgperf_cpus *system_cpus(const char *which)
{
	char *list = cgperf_sysfs_read("devices/system/cpu/%s", which);
	struct cgperf_cpus *cpus;

	if (!list) {
		cgperf_fail(errno, "cannot read /sys/devices/system/cpu/%s: %m", which);
		return NULL;
	}
	cpus = cgperf_cpus_parse(list);
	free(list);
	return cpus;
}

struct cgperf_cpus *cgperf_cpus_online(void)
{
	return system_cpus("online");
}

struct cgperf_cpus *cgperf_cpus_possible(void)
{
	return system_cpus("possible");
}

static int compare(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

int cgperf_cpus_index(const struct cgperf_cpus *cpus, int cpu)
{
	const int *found;

	if (cpu < 0)
		return -1;
	if ((unsigned int)cpu < cpus->nr && cpus->cpu[cpu] == cpu)
		return cpu;
	found = bsearch(&cpu, cpus->cpu, cpus->nr, sizeof(cpu), compare);
	return found ? found - cpus->cpu : -1;
}

void cgperf_cpus_free(struct cgperf_cpus *cpus)
{
	free(cpus);
}
