// SPDX-License-Identifier: GPL-2.0
/* Asks the environment and the terminal about colour and width. */
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/terminal.h"

bool terminal_has_color(FILE *out)
{
	const char *no_color = getenv("NO_COLOR"), *term = getenv("TERM");

	return isatty(fileno(out)) && !(no_color && *no_color) && term && strcmp(term, "dumb");
}

int terminal_columns(FILE *out)
{
	const int columns = atoi(getenv("COLUMNS") ?: "0");
	struct winsize size;

	if (columns > 0)
		return columns;
	if (ioctl(fileno(out), TIOCGWINSZ, &size))
		return 0;
	return size.ws_col ?: 80;
}
