/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Messages of one line, "cgperf: ...", on standard error. The whole line is escaped for the
 * terminal, so untrusted names can be passed as they are. %m works.
 */
#ifndef CGPERF_CLI_MESSAGE_H
#define CGPERF_CLI_MESSAGE_H

void warning(const char *format, ...) __attribute__((format(printf, 1, 2)));
void die(const char *format, ...) __attribute__((format(printf, 1, 2), noreturn));

#endif
