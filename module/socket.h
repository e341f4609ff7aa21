/* SPDX-License-Identifier: GPL-2.0 */
/* The probes that see requests and answers on sockets. */
#ifndef _CGPERF_SOCKET_H
#define _CGPERF_SOCKET_H

#include <linux/types.h>

unsigned long cgperf_sockets_missed(void);

/* Outside the worker. The caller lets only one run at a time. */
int cgperf_sockets_start(void);
void cgperf_sockets_stop(void);

void cgperf_sockets_init(bool use_kprobes);
void cgperf_sockets_exit(void);

#endif
