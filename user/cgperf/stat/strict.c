// SPDX-License-Identifier: GPL-2.0
/* Looks for a figure that is degraded, not supported or not counted. */
#include "stat/strict.h"

char *strict_find_flaw(const struct reading *reading)
{
	for (unsigned int i = 0; i < reading->nr_events; i++) {
		const enum figure figure = figure_of(&reading->events[i]);

		if (reading->unsupported[i])
			return xasprintf("%s is not supported: %s", reading->events[i].name,
					 reading->unsupported[i]);
		for (size_t n = 0; figure != NO_FIGURE && n < reading->nr_owners; n++)
			if (reading->owners[n]->uncounted & FIGURE_BIT(figure))
				return xasprintf("%s was not counted", reading->events[i].name);
	}
	return reading->degradations ? xstrdup("some figures are degraded") : NULL;
}

/* An owner that never ran has nothing to count, and that is no flaw. */
char *strict_find_flaw_in_results(const struct results *results)
{
	const struct reading *reading = results->reading;
	char *flaw = results->degraded ? xstrdup("some figures are degraded") :
					 strict_find_flaw(reading);

	for (size_t i = 0; !flaw && i < results->nr_entries; i++) {
		const struct entry *entry = results->entries[i];

		for (unsigned int e = 0; !flaw && e < reading->nr_events; e++) {
			const struct mean *mean = &entry->total->event[e];

			if (entry_has(results, entry, e) && mean->missed && mean->enabled)
				flaw = xasprintf("%s was not counted", reading->events[e].name);
		}
	}
	return flaw;
}
