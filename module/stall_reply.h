/* SPDX-License-Identifier: GPL-2.0 */
/* The answer to CGPERF_CMD_READ_STALLS. */
#ifndef _CGPERF_STALL_REPLY_H
#define _CGPERF_STALL_REPLY_H

#include "dump.h"
#include "stall.h"

int cgperf_reply_stalls(struct cgperf_stall_watch *watch, struct cgperf_dump *dump);

#endif
