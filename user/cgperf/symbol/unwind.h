/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the callers in a sample taken with --call-graph dwarf. */
#ifndef CGPERF_SYMBOL_UNWIND_H
#define CGPERF_SYMBOL_UNWIND_H

#include "perfdata/decode.h"
#include "symbol/maps.h"
#include "symbol/object.h"

/*
 * Walks the sample's copy of the user stack. Stores the interrupted address and
 * then one inside each call, at most @max of them, and returns how many.
 */
size_t unwind(struct objects *objects, const struct maps *maps, const struct sample *sample,
	      uint64_t *addresses, size_t max);

#endif
