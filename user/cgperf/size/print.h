/* SPDX-License-Identifier: GPL-2.0 */
/* Sizings for people, and as JSON. */
#ifndef CGPERF_SIZE_PRINT_H
#define CGPERF_SIZE_PRINT_H

#include "size/sizing.h"

void sizings_print_text(FILE *out, const struct usages *usages, const struct sizing *sizings,
			size_t count);
/* One object to a line. */
void sizings_print_json(FILE *out, const struct usages *usages, const struct sizing *sizings,
			size_t count);

#endif
