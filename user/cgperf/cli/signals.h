/* SPDX-License-Identifier: GPL-2.0 */
/* How a command learns that it should stop, or that its child has ended. */
#ifndef CGPERF_CLI_SIGNALS_H
#define CGPERF_CLI_SIGNALS_H

/*
 * Blocks SIGINT, SIGTERM, SIGHUP and SIGCHLD and returns a descriptor to poll for them, the same
 * on every call. A closed pipe and a file size limit become errors of write().
 */
int signals_open(void);
/* Takes what is pending, without waiting. Returns the signal that asked to stop, ever, or 0. */
int signals_stop_requested(void);
/* If a signal asked to stop, dies of it, so that a calling script stops too. */
void signals_exit_if_stopped(void);
/* For a child, before exec: undoes signals_open(). */
void signals_restore(void);

#endif
