/* SPDX-License-Identifier: GPL-2.0 */
/* What the output's terminal can show. */
#ifndef CGPERF_CLI_TERMINAL_H
#define CGPERF_CLI_TERMINAL_H

#include <stdbool.h>
#include <stdio.h>

/* Only on a terminal that is not dumb, and not when NO_COLOR is set. */
bool terminal_has_color(FILE *out);
/* COLUMNS if it is set, or else the terminal's width; 0 for a file or a pipe. */
int terminal_columns(FILE *out);

#endif
