/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_COMMAND_H
#define CGPERF_COMMAND_H

/* A command gets its own name as argv[0] and returns the exit status. */
int stat_main(int argc, char **argv) __attribute__((weak));
int top_main(int argc, char **argv) __attribute__((weak));
int record_main(int argc, char **argv) __attribute__((weak));
int report_main(int argc, char **argv) __attribute__((weak));
int export_main(int argc, char **argv) __attribute__((weak));
int enable_main(int argc, char **argv) __attribute__((weak));
int disable_main(int argc, char **argv) __attribute__((weak));
int list_main(int argc, char **argv) __attribute__((weak));
int doctor_main(int argc, char **argv) __attribute__((weak));

#endif
