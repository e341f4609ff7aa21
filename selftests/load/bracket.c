// SPDX-License-Identifier: GPL-2.0
/*
 * bracket prctl | region | control CTL ACK: opens and closes an empty section over and over, and
 * prints the nanoseconds that one opening or closing takes.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <cgperf.h>

#include "support/batch.h"

static int control, ack;

static void by_prctl(void)
{
	if (prctl(PR_TASK_PERF_EVENTS_ENABLE) || prctl(PR_TASK_PERF_EVENTS_DISABLE))
		err(1, "prctl");
}

static void by_region(void)
{
	if (cgperf_region_begin("section") || cgperf_region_end())
		errx(1, "%s", cgperf_reason());
}

static void ask(const char *command)
{
	char answer[16];

	if (write(control, command, strlen(command)) < 0 || read(ack, answer, sizeof(answer)) <= 0)
		err(1, "%s", command);
}

static void by_control(void)
{
	ask("enable\n");
	ask("disable\n");
}

int main(int argc, char **argv)
{
	void (*section)(void);

	if (argc == 2 && !strcmp(argv[1], "prctl")) {
		section = by_prctl;
	} else if (argc == 2 && !strcmp(argv[1], "region")) {
		section = by_region;
	} else if (argc == 4 && !strcmp(argv[1], "control")) {
		section = by_control;
		control = open(argv[2], O_WRONLY);
		ack = open(argv[3], O_RDONLY);
	} else {
		errx(2, "usage: bracket prctl | region | control CTL ACK");
	}
	/* Let the module's worker file the new rows. */
	section();
	usleep(200000);
	printf("%.1f\n", best_batch(section, 100) / 2);
	return 0;
}
