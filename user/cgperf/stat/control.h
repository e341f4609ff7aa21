/* SPDX-License-Identifier: GPL-2.0 */
/* stat --control: another program turns counting on and off, as it would perf's. */
#ifndef CGPERF_STAT_CONTROL_H
#define CGPERF_STAT_CONTROL_H

#include <stddef.h>

enum control_command { CONTROL_NONE, CONTROL_ENABLE, CONTROL_DISABLE, CONTROL_PING };

/* perf's --control protocol. */
struct control {
	int fd, ack_fd;		/* -1 if there is none */
	char line[32];
	size_t length;
};

/* @spec may be NULL. Exits if it is wrong. */
void control_open(struct control *control, const char *spec);
/* The next whole command, if one has come; never waits. */
enum control_command control_read(struct control *control);
void control_ack(const struct control *control);

#endif
