// SPDX-License-Identifier: GPL-2.0
/* Puts frames on the terminal and takes keys from it, with ncurses. */
#include <curses.h>
#include <langinfo.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "cli/message.h"
#include "cli/terminal.h"
#include "cli/text.h"
#include "top/canvas.h"
#include "top/frame.h"
#include "top/screen.h"

#define ESCAPE_MS 50

static int terminal_stderr = -1;
static attr_t attributes[NR_PENS] = {
	[PEN_BOLD] = A_BOLD,
	[PEN_DIM] = A_DIM,
	[PEN_HEADING] = A_REVERSE,
	[PEN_SORTED] = A_REVERSE | A_BOLD | A_UNDERLINE,
	[PEN_SELECTED] = A_REVERSE | A_BOLD,
	[PEN_WARM] = A_BOLD,
	[PEN_HOT] = A_REVERSE,
};

static void set_colors(void)
{
	static const struct {
		enum pen pen;
		short front, back;
	} colors[] = {
		{ PEN_HEADING, COLOR_BLACK, COLOR_WHITE },
		{ PEN_SORTED, COLOR_BLACK, COLOR_YELLOW },
		{ PEN_SELECTED, COLOR_BLACK, COLOR_CYAN },
		{ PEN_COOL, COLOR_BLACK, COLOR_GREEN },
		{ PEN_WARM, COLOR_BLACK, COLOR_YELLOW },
		{ PEN_HOT, COLOR_WHITE, COLOR_RED },
	};

	start_color();
	use_default_colors();
	for (size_t i = 0; i < ARRAY_SIZE(colors); i++) {
		init_pair(colors[i].pen, colors[i].front, colors[i].back);
		attributes[colors[i].pen] = COLOR_PAIR(colors[i].pen);
	}
}

static void hold_messages(void)
{
	const int held = isatty(STDERR_FILENO) ? memfd_create("messages", 0) : -1;

	if (held < 0)
		return;
	terminal_stderr = dup(STDERR_FILENO);
	dup2(held, STDERR_FILENO);
	close(held);
}

static void screen_close(void)
{
	char text[4096];
	ssize_t size;

	endwin();
	if (terminal_stderr < 0)
		return;
	lseek(STDERR_FILENO, 0, SEEK_SET);
	while ((size = read(STDERR_FILENO, text, sizeof(text))) > 0 &&
	       write(terminal_stderr, text, size) == size)
		;
	dup2(terminal_stderr, STDERR_FILENO);
}

/* The variable that decides on the encoding, or "". */
static const char *wanted_locale(void)
{
	static const char *const variables[] = { "LC_ALL", "LC_CTYPE", "LANG" };

	for (size_t i = 0; i < ARRAY_SIZE(variables); i++) {
		const char *value = getenv(variables[i]);

		if (value && *value)
			return value;
	}
	return "";
}

/*
 * Names are UTF-8, and ncurses garbles what the locale cannot print. A locale that ssh brought
 * along may not be installed, but its name still tells whether the terminal takes UTF-8.
 */
static void choose_locale(void)
{
	if (!setlocale(LC_CTYPE, "") &&
	    (strcasestr(wanted_locale(), "UTF-8") || strcasestr(wanted_locale(), "UTF8")))
		setlocale(LC_CTYPE, "C.UTF-8");
	if (strcmp(nl_langinfo(CODESET), "UTF-8"))
		setlocale(LC_CTYPE, "C");
	text_follow_locale();
}

void screen_open(void)
{
	choose_locale();
	if (!newterm(NULL, stdout, stdin))
		die("cannot drive a terminal of type '%s'; set TERM, or use --batch",
		    getenv("TERM") ?: "");
	atexit(screen_close);
	hold_messages();
	/* Its core dump would leave the terminal raw. */
	signal(SIGQUIT, SIG_IGN);
	cbreak();
	noecho();
	curs_set(0);
	keypad(stdscr, TRUE);
	nodelay(stdscr, TRUE);
	set_escdelay(ESCAPE_MS);
	if (terminal_has_color(stdout) && has_colors())
		set_colors();
}

void screen_draw(struct view *view)
{
	char *frame = frame_draw(view, COLS, LINES);
	int line = 0;

	erase();
	attrset(A_NORMAL);
	for (const unsigned char *at = (void *)frame; *at && line < LINES;) {
		int length = 0;

		while (at[length] >= ' ')
			length++;
		if (length) {
			addnstr((const char *)at, length);
		} else if (*at == '\n') {
			move(++line, 0);
			attrset(A_NORMAL);
		} else {
			attrset(attributes[*at]);
		}
		at += length ?: 1;
	}
	refresh();
	free(frame);
}

bool screen_take_keys(struct view *view)
{
	bool any = false;

	for (int key; (key = getch()) != ERR; any = true)
		if (!view_key(view, key))
			return false;
	if (any)
		screen_draw(view);
	return true;
}
