// SPDX-License-Identifier: GPL-2.0
/* Turns the signals that stop a command into a descriptor to poll. */
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/signals.h"

static int signal_fd = -1, stop_signal;
static sigset_t old_mask;
static sighandler_t old_pipe, old_xfsz, old_child;

int signals_open(void)
{
	struct sigaction hangup;
	sigset_t mask;

	if (signal_fd >= 0)
		return signal_fd;
	sigemptyset(&mask);
	sigaddset(&mask, SIGINT);
	sigaddset(&mask, SIGTERM);
	sigaddset(&mask, SIGCHLD);
	/* A blocked signal is delivered even if ignored, which would defeat nohup. */
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaddset(&mask, SIGHUP);
	sigprocmask(SIG_BLOCK, &mask, &old_mask);
	old_pipe = signal(SIGPIPE, SIG_IGN);
	old_xfsz = signal(SIGXFSZ, SIG_IGN);
	old_child = signal(SIGCHLD, SIG_DFL);
	signal_fd = signalfd(-1, &mask, SFD_CLOEXEC | SFD_NONBLOCK);
	if (signal_fd < 0)
		die("cannot watch for signals: %m");
	return signal_fd;
}

int signals_stop_requested(void)
{
	struct signalfd_siginfo info;

	while (read(signals_open(), &info, sizeof(info)) == sizeof(info))
		if (info.ssi_signo != SIGCHLD)
			stop_signal = info.ssi_signo;
	return stop_signal;
}

void signals_restore(void)
{
	if (signal_fd < 0)
		return;
	signal(SIGPIPE, old_pipe);
	signal(SIGXFSZ, old_xfsz);
	signal(SIGCHLD, old_child);
	sigprocmask(SIG_SETMASK, &old_mask, NULL);
}

void signals_exit_if_stopped(void)
{
	if (!signals_stop_requested())
		return;
	signals_restore();
	signal(stop_signal, SIG_DFL);
	raise(stop_signal);
}
