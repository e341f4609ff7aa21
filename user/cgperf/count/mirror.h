/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The mirror holds the module's owners as the last dump showed them. It applies the gate, works
 * out what is new in the next dump, and posts that to the accounts of each owner and its ancestors.
 */
#ifndef CGPERF_COUNT_MIRROR_H
#define CGPERF_COUNT_MIRROR_H

#include "count/ledger.h"
#include "count/node.h"

struct mirror {
	struct ledger *ledger;
	struct node_table table;
	struct node *current;		/* whose rows are coming */
	struct account *machine;	/* for the root of the hierarchy, or NULL */
	struct account *overflow;	/* for threads that were folded unseen */
	struct hash region_numbers;	/* by path; from 1 */
	struct region *regions;
	size_t nr_regions;
};

void mirror_init(struct mirror *mirror, struct ledger *ledger);
void mirror_free(struct mirror *mirror);
/* An owner that is known from the start, and stays. Its @path and its @account may be NULL. */
struct node *mirror_anchor(struct mirror *mirror, uint64_t id, const char *path,
			   struct account *account);

/* A round is one begin, a visit for every owner and row there is, and one end. */
void mirror_begin(struct mirror *mirror);
cgperf_visit_fn mirror_visit;
void mirror_end(struct mirror *mirror);

#endif
