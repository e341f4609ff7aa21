/* SPDX-License-Identifier: LGPL-2.1 */
/* The limit on open descriptors. */
#ifndef CGPERF_INTERNAL_FDS_H
#define CGPERF_INTERNAL_FDS_H

#include <stdint.h>

/* Raises the soft limit to the hard one if it is below @total. Returns the limit that holds. */
uint64_t cgperf_fds_allow(uint64_t total);
/* Makes room for @nr more, or says how many are needed. It counts those that are open. */
int cgperf_fds_reserve(uint64_t nr);

#endif
