// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/clock.h"
#include "count/idle.h"
#include "count/sorted.h"

static void take_off(struct ledger *ledger, struct account *root, int cpu, uint64_t ns)
{
	memset(ledger->step, 0, tally_size(ledger->reading.nr_events));
	ledger->step->time = -ns;
	for (unsigned int i = 0; i < ledger->reading.nr_events; i++)
		if (ledger->events[i].figure == CGPERF_FIGURE_TIME)
			ledger->step->count[i].value = -ns;
	ledger_add(ledger, root, cpu, ledger->step);
}

void idle_take_off(struct idle *idle, struct ledger *ledger, struct account *root)
{
	const uint64_t tick = NSEC_PER_SEC / sysconf(_SC_CLK_TCK);
	FILE *file = fopen("/proc/stat", "re");
	char line[256];

	if (!file)
		return;
	while (fgets(line, sizeof(line), file) && !strncmp(line, "cpu", 3)) {
		unsigned long long asleep, iowait;
		struct idle_cpu *last;
		int cpu;

		if (line[3] == ' ' ||
		    sscanf(line, "cpu%d %*s %*s %*s %llu %llu", &cpu, &asleep, &iowait) != 3 ||
		    cgperf_cpus_index(&ledger->cpus, cpu) < 0)
			continue;
		last = sorted_at(idle->cpus, idle->nr_cpus, cpu);
		if (last->ticks)
			take_off(ledger, root, cpu, (asleep + iowait - last->ticks) * tick);
		last->ticks = asleep + iowait;
	}
	fclose(file);
}
