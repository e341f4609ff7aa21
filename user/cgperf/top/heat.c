// SPDX-License-Identifier: GPL-2.0
/* Lays out and draws the heat map. */
#include <sys/param.h>

#include "top/heat.h"

#define PERCENT_WIDTH 4
#define CELLS_PER_HEADING 8

struct heat heat_lay_out(const struct reading *reading, int width)
{
	const int cpus = MAX(reading->cpus.nr, 1), room = MAX(width - 1, 1);

	if (room / cpus >= PERCENT_WIDTH)
		return (struct heat){ reading, MIN(room / cpus, PERCENT_WIDTH + 1), 1 };
	return (struct heat){ reading, 1, howmany(cpus, room) };
}

void heat_draw_headings(struct canvas *canvas, const struct heat *heat)
{
	const struct cgperf_cpus *cpus = &heat->reading->cpus;
	const unsigned int step = CELLS_PER_HEADING * heat->cpus_per_cell;

	canvas_print(canvas, " ");
	for (unsigned int i = 0; i < cpus->nr; i++) {
		const int cells = howmany(MIN(cpus->nr - i, step), heat->cpus_per_cell);

		if (heat->cell_width > 1)
			canvas_print(canvas, "%*d", heat->cell_width, cpus->cpu[i]);
		else if (i % step == 0 && cells >= 3)
			canvas_print(canvas, "%-*d", cells, cpus->cpu[i]);
	}
}

static void draw_cell(struct canvas *canvas, const struct heat *heat, double percent)
{
	canvas_pen(canvas, percent >= 75 ? PEN_HOT : percent >= 30 ? PEN_WARM :
			   percent >= 0.5 ? PEN_COOL : PEN_DIM);
	if (percent < 0.5)
		canvas_print(canvas, "%*s", heat->cell_width, ".");
	else if (heat->cell_width > 1)
		canvas_print(canvas, "%*.0f", heat->cell_width, percent);
	else
		canvas_print(canvas, "%c", "0123456789#"[(int)(percent + 5) / 10]);
}

void heat_draw_row(struct canvas *canvas, const struct heat *heat, const struct owner *owner)
{
	const struct cgperf_cpus *cpus = &heat->reading->cpus;
	const double elapsed = MAX(heat->reading->elapsed[SPAN_INTERVAL], 1);
	const struct share *share = &owner->total[SPAN_INTERVAL];
	unsigned int next = 0;

	canvas_print(canvas, " ");
	for (unsigned int first = 0; first < cpus->nr; first += heat->cpus_per_cell) {
		const int last_cpu = cpus->cpu[MIN(first + heat->cpus_per_cell, cpus->nr) - 1];
		uint64_t most = 0;

		for (; next < share->nr_cpus && share->cpus[next].cpu <= last_cpu; next++)
			most = MAX(most, share->cpus[next].counts->figure[FIGURE_TIME]);
		draw_cell(canvas, heat, MIN(100 * most / elapsed, 100));
	}
	canvas_pen(canvas, PEN_PLAIN);
}
