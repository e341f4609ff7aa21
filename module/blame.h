/* SPDX-License-Identifier: GPL-2.0 */
/* Who caused a row's waits. Only the worker touches shares. */
#ifndef _CGPERF_BLAME_H
#define _CGPERF_BLAME_H

#include "buffer.h"
#include "owner.h"

struct cgperf_share {
	struct cgperf_owner *culprit;	/* holds a reference */
	u64 time;
};

/* What no dump has shown yet, for up to CGPERF_MAX_BLAMED cgroups. */
struct cgperf_shares {
	struct cgperf_share *share;
	unsigned int nr;
	u64 least;	/* once it is full: a newcomer with no more than this gets no place */
};

void cgperf_blame_note_rmdir(struct cgroup *cgroup);
struct cgperf_owner *cgperf_blame_find_owner(struct rb_root *owners, u64 id);
void cgperf_samples_scale(struct cgperf_sample **samples, u64 total);
int cgperf_shares_book(struct cgperf_shares *shares, struct rb_root *owners,
		       const struct cgperf_sample *samples);
int cgperf_shares_move(struct cgperf_shares *to, struct cgperf_shares *from);
void cgperf_shares_clear(struct cgperf_shares *shares);
void cgperf_shares_settle(struct cgperf_shares *shares, bool keep_unshown);

#endif
