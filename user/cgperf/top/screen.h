/* SPDX-License-Identifier: GPL-2.0 */
/* top's terminal. */
#ifndef CGPERF_TOP_SCREEN_H
#define CGPERF_TOP_SCREEN_H

#include "top/view.h"

/* Takes over the terminal until exit. Messages are held back, and printed then. */
void screen_open(void);
void screen_draw(struct view *view);
/* Hands the keys that were typed to the view, and draws if there were any. False means quit. */
bool screen_take_keys(struct view *view);

#endif
