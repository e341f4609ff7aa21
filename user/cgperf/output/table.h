/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_OUTPUT_TABLE_H
#define CGPERF_OUTPUT_TABLE_H

#include "output/field.h"

/* Chooses a layout for the sheet, and prints it. */
void table_print(struct table *table, const struct sheet *sheet);

#endif
