/* SPDX-License-Identifier: GPL-2.0 */
/* The prctl, and entering and leaving regions. */
#ifndef _CGPERF_LABEL_H
#define _CGPERF_LABEL_H

#include <linux/types.h>

extern bool cgperf_sees_prctl;

int cgperf_label_begin(const char *name);
int cgperf_label_end(void);
unsigned long cgperf_kprobes_found_off(void);
int cgperf_labels_init(bool use_kprobes);
void cgperf_labels_exit(void);

#endif
