// SPDX-License-Identifier: GPL-2.0
/* Chooses the unit and the decimals. */
#include <stdio.h>

#include "output/duration.h"

struct duration_text duration_text(double ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s", NULL };
	struct duration_text duration = { "0" };
	const char *const *unit = units;
	double value = ns;

	for (; value >= 999.5 && unit[1]; unit++)
		value /= 1000;
	if (ns)
		snprintf(duration.text, sizeof(duration.text), "%.*f %s",
			 unit == units ? 0 : (value < 99.95) + (value < 9.995), value, *unit);
	return duration;
}
