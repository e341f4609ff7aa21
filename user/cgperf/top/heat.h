/* SPDX-License-Identifier: GPL-2.0 */
/* How much of each CPU an owner took: in percent, or in tenths where there are many CPUs. */
#ifndef CGPERF_TOP_HEAT_H
#define CGPERF_TOP_HEAT_H

#include "count/reading.h"
#include "top/canvas.h"

struct heat {
	const struct reading *reading;
	int cell_width;
	unsigned int cpus_per_cell;	/* a cell shows the busiest of them */
};

struct heat heat_lay_out(const struct reading *reading, int width);
void heat_draw_headings(struct canvas *canvas, const struct heat *heat);
void heat_draw_row(struct canvas *canvas, const struct heat *heat, const struct owner *owner);

#endif
