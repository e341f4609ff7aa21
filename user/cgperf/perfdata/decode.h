/* SPDX-License-Identifier: GPL-2.0 */
/* Checks and decodes records, which must be 8-byte aligned and header.size long. */
#ifndef CGPERF_PERFDATA_DECODE_H
#define CGPERF_PERFDATA_DECODE_H

#include <stdbool.h>

#include "perfdata/format.h"

/* Points into its record. What was not sampled is 0, but pid, tid and cpu are -1. */
struct sample {
	uint16_t cpumode; /* PERF_RECORD_MISC_KERNEL, PERF_RECORD_MISC_USER, ... */
	bool has_more; /* it is longer than the fields that this version knows */
	int32_t pid, tid, cpu;
	uint32_t region; /* see REGION_ID_BASE */
	uint64_t ip, time, id, period, cgroup;
	const uint64_t *chain;
	uint64_t chain_length;
	uint64_t cookie; /* not 0: the user's frames are in the deferred record that has the same */
	const void *raw;
	uint32_t raw_size;
	const uint64_t *counts; /* PERF_SAMPLE_READ, laid out by attr.read_format */
	const uint64_t *regs; /* one for each bit of regs_mask */
	uint64_t regs_abi, regs_mask;
	const char *stack;
	uint64_t stack_size;
};

/*
 * Decodes a sample, or the identifying fields at the end of any other of the
 * kernel's records. Returns false if the record is too short for what it
 * should hold, or its name has no end.
 */
bool record_decode(const struct perf_event_attr *attr, const struct perf_event_header *record,
		   struct sample *sample);

/* The id of the event that wrote @record, given the attributes of any event beside it, or 0. */
uint64_t record_event_id(const struct perf_event_attr *attr,
			 const struct perf_event_header *record);

#endif
