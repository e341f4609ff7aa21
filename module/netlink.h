/* SPDX-License-Identifier: GPL-2.0 */
/* The generic netlink family. */
#ifndef _CGPERF_NETLINK_H
#define _CGPERF_NETLINK_H

int cgperf_netlink_init(void);
void cgperf_netlink_exit(void);

#endif
