/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CGPERF_LINEAGE_H
#define _CGPERF_LINEAGE_H

int cgperf_lineage_init(void);
void cgperf_lineage_exit(void);

#endif
