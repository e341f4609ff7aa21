/* SPDX-License-Identifier: GPL-2.0 */
/* One frame of top as text, for a terminal or a pipe. */
#ifndef CGPERF_TOP_FRAME_H
#define CGPERF_TOP_FRAME_H

#include "top/view.h"

/*
 * A canvas's text, for the caller to free. Scrolls the view to keep the selection in sight.
 * For a pipe, both sizes are 0: it gets every row, with whole paths.
 */
char *frame_draw(struct view *view, int width, int height);

#endif
