/* SPDX-License-Identifier: GPL-2.0 */
/* stat's output for people. */
#ifndef CGPERF_OUTPUT_TABLE_H
#define CGPERF_OUTPUT_TABLE_H

#include "output/columns.h"
#include "output/results.h"

/* It lasts for a whole run, so that intervals line up. */
struct table {
	struct columns columns;
	const struct results *results;
	bool plain_numbers;	/* no commas between thousands */
};

struct number {
	char text[48];
};

struct number number_of(const struct table *table, double value, int decimals);
/* Chooses a layout for the results, and prints it. */
void table_print(struct table *table, const struct results *results);

#endif
