/* SPDX-License-Identifier: GPL-2.0 */
/* The probes that make tags follow their subjects. */
#ifndef _CGPERF_INHERIT_H
#define _CGPERF_INHERIT_H

int cgperf_inherit_init(void);
void cgperf_inherit_exit(void);

#endif
