// SPDX-License-Identifier: GPL-2.0
/* Draws the progress bar. */
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/clock.h"
#include "cli/progress.h"

#define FIRST_MS 500
#define REDRAW_MS 100

static int64_t due_ms;
static int drawn_width;

void progress_show(uint64_t done, uint64_t total)
{
	static const char bar[] = "##############################";
	const int width = sizeof(bar) - 1;
	const int64_t now_ms = monotonic_ms();

	due_ms = due_ms ?: now_ms + FIRST_MS;
	if (now_ms < due_ms || !isatty(STDERR_FILENO))
		return;
	due_ms = now_ms + REDRAW_MS;
	if (total >= done && total)
		drawn_width = fprintf(stderr, "\rReading [%-*.*s] %3d%%", width,
				      (int)(width * done / total), bar, (int)(100 * done / total));
	else
		drawn_width = fprintf(stderr, "\rReading: %" PRIu64 " MiB", done >> 20);
}

void progress_hide(void)
{
	if (drawn_width > 0)
		fprintf(stderr, "\r%*s\r", drawn_width, "");
	drawn_width = 0;
	due_ms = 0;
}
