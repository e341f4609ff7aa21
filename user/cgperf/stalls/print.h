/* SPDX-License-Identifier: GPL-2.0 */
/* One stall, for people and for scripts. */
#ifndef CGPERF_STALLS_PRINT_H
#define CGPERF_STALLS_PRINT_H

#include <stdio.h>

#include "cli/json.h"
#include "count/stall.h"

/* A sentence, and under it a line for each part of the time. */
void stall_print_text(FILE *out, const struct stall *stall);
/* The members of its object. @dropped is how many stalls have been dropped since the start. */
void stall_put_json(struct json *json, const struct stall *stall, uint64_t dropped);
/* The members "cgroup", "comm", "pid" and "tid". */
void stall_put_json_thread(struct json *json, const struct stall_thread *thread);
/* The whole object, on one line. */
void stall_print_json(FILE *out, const struct stall *stall, uint64_t dropped);

#endif
