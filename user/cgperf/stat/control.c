// SPDX-License-Identifier: GPL-2.0
/* Opens the descriptors of --control, and reads commands from them. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "cli/message.h"
#include "cli/options.h"
#include "stat/control.h"

/* Open both ways, it neither waits for the other side nor ends when that closes. */
static int open_fifo(const char *path)
{
	const int fd = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	struct stat status;

	if (fd < 0)
		die("--control: cannot open %s: %m%s", path,
		    errno == ENOENT ? "; make it with mkfifo" : "");
	if (fstat(fd, &status) || !S_ISFIFO(status.st_mode))
		die("--control: %s is not a FIFO; make one with mkfifo", path);
	return fd;
}

static int take_descriptor(const char *number, int wrong_mode)
{
	const int fd = option_number("--control fd:", number, 0, INT_MAX);
	const int flags = fcntl(fd, F_GETFL);

	if (flags < 0 || (flags & O_ACCMODE) == wrong_mode)
		die("--control: descriptor %d is not open for %s", fd,
		    wrong_mode == O_WRONLY ? "reading" : "writing");
	return fd;
}

void control_open(struct control *control, const char *spec)
{
	char *copy, *ack;
	const char *kind, *commands;

	*control = (struct control){ .fd = -1, .ack_fd = -1 };
	if (!spec)
		return;
	copy = xstrdup(spec);
	ack = copy;
	kind = strsep(&ack, ":");
	commands = strsep(&ack, ",");
	if (commands && !strcmp(kind, "fifo")) {
		control->fd = open_fifo(commands);
		control->ack_fd = ack ? open_fifo(ack) : -1;
	} else if (commands && !strcmp(kind, "fd")) {
		control->fd = take_descriptor(commands, O_WRONLY);
		control->ack_fd = ack ? take_descriptor(ack, O_RDONLY) : -1;
	} else {
		die("--control takes fifo:CTL[,ACK] or fd:N[,M], not '%s'", spec);
	}
	free(copy);
}

static enum control_command take_line(struct control *control)
{
	static const char *const names[] = { "", "enable", "disable", "ping" };

	control->line[control->length] = '\0';
	control->length = 0;
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcmp(control->line, names[i]))
			return i;
	warning("--control takes enable, disable or ping, not '%s'", control->line);
	return CONTROL_NONE;
}

enum control_command control_read(struct control *control)
{
	struct pollfd input = { .fd = control->fd, .events = POLLIN };
	char c;

	/* The bound keeps a sender who never pauses from holding up the intervals. */
	for (int n = 0; n < PIPE_BUF && control->fd >= 0 && poll(&input, 1, 0) > 0; n++) {
		const ssize_t length = read(control->fd, &c, 1);

		if (length < 0 && errno == EAGAIN)
			break;
		if (length <= 0)
			control->fd = -1;
		if (length <= 0 || c == '\n' || !c)
			return take_line(control);
		if (control->length < sizeof(control->line) - 1)
			control->line[control->length++] = c;
	}
	return CONTROL_NONE;
}

void control_ack(const struct control *control)
{
	if (control->ack_fd >= 0 && write(control->ack_fd, "ack\n", sizeof("ack\n")) < 0)
		warning("--control: cannot acknowledge: %m");
}
