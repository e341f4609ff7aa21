/* SPDX-License-Identifier: GPL-2.0 */
/* An account's waits: how long they were, and who is to blame. */
#ifndef CGPERF_COUNT_WAITS_H
#define CGPERF_COUNT_WAITS_H

#include "count/reading.h"

struct wait_book {
	struct waits spans[NR_SPANS];
	struct blame *blames;
	unsigned int nr_blames;
};

void wait_book_add(struct wait_book *book, const uint64_t *buckets, uint64_t throttled);
void wait_book_blame(struct wait_book *book, uint64_t id, const char *name, uint64_t wait);
/* Fills in the spans' neighbours. With @recent, the run's are those that gained most of late. */
void wait_book_rank(struct wait_book *book, bool recent);
void wait_book_next_interval(struct wait_book *book);
void wait_book_free(struct wait_book *book);

#endif
