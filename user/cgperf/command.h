/* SPDX-License-Identifier: GPL-2.0 */
/* The commands' entry points. */
#ifndef CGPERF_COMMAND_H
#define CGPERF_COMMAND_H

/* A command gets its own name as argv[0] and returns the exit status. */
int why_main(int argc, char **argv);
int stat_main(int argc, char **argv);
int top_main(int argc, char **argv);
int stalls_main(int argc, char **argv);
int log_main(int argc, char **argv);
int size_main(int argc, char **argv);
int record_main(int argc, char **argv);
int report_main(int argc, char **argv);
int diff_main(int argc, char **argv);
int export_main(int argc, char **argv);
int enable_main(int argc, char **argv);
int disable_main(int argc, char **argv);
int list_main(int argc, char **argv);
int doctor_main(int argc, char **argv);

#endif
