// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "count/waits.h"

#define MAX_BLAMES	(4 * MAX_NEIGHBORS)
#define RECENT		NR_SPANS

struct blame {
	uint64_t id;
	char *name;
	uint64_t wait[NR_SPANS + 1];	/* the last fades with every interval */
};

void wait_book_add(struct wait_book *book, const uint64_t *buckets, uint64_t throttled)
{
	for (struct waits *waits = book->spans; waits < book->spans + NR_SPANS; waits++) {
		waits->throttled += throttled;
		for (int i = 0; i < WAIT_BUCKETS; i++)
			waits->bucket[i] += buckets[i];
	}
}

static struct blame *blame_for(struct wait_book *book, uint64_t id, const char *name)
{
	struct blame *least = book->blames;

	for (unsigned int i = 0; i < book->nr_blames; i++) {
		struct blame *blame = &book->blames[i];

		/* A service that was restarted is still the same neighbour. */
		if (blame->id == id || (name && blame->name && !strcmp(blame->name, name))) {
			blame->id = id;
			return blame;
		}
		if (blame->wait[RECENT] < least->wait[RECENT])
			least = blame;
	}
	if (book->nr_blames < MAX_BLAMES)
		least = array_push(book->blames, book->nr_blames);
	free(least->name);
	*least = (struct blame){ .id = id, .name = name ? xstrdup(name) : NULL };
	return least;
}

void wait_book_blame(struct wait_book *book, uint64_t id, const char *name, uint64_t wait)
{
	struct blame *blame = blame_for(book, id, name);

	for (int span = 0; span <= RECENT; span++)
		blame->wait[span] += wait;
}

static int compare_blames(const void *left, const void *right, void *which)
{
	const uint64_t a = ((const struct blame *)left)->wait[*(int *)which];
	const uint64_t b = ((const struct blame *)right)->wait[*(int *)which];

	return (a < b) - (a > b);
}

void wait_book_rank(struct wait_book *book, bool recent)
{
	for (int span = 0; book->nr_blames && span < NR_SPANS; span++) {
		struct waits *waits = &book->spans[span];
		int which = recent && span == SPAN_RUN ? RECENT : span;
		const struct blame *blame = book->blames;

		qsort_r(book->blames, book->nr_blames, sizeof(*blame), compare_blames, &which);
		waits->nr_neighbors = 0;
		for (; blame < book->blames + book->nr_blames && blame->wait[which] &&
		       waits->nr_neighbors < MAX_NEIGHBORS; blame++)
			waits->neighbor[waits->nr_neighbors++] =
				(struct neighbor){ blame->id, blame->name, blame->wait[span] };
	}
}

void wait_book_next_interval(struct wait_book *book)
{
	memset(&book->spans[SPAN_INTERVAL], 0, sizeof(struct waits));
	for (unsigned int i = 0; i < book->nr_blames; i++) {
		book->blames[i].wait[SPAN_INTERVAL] = 0;
		book->blames[i].wait[RECENT] = book->blames[i].wait[RECENT] / 4 * 3;
	}
}

void wait_book_free(struct wait_book *book)
{
	for (unsigned int i = 0; i < book->nr_blames; i++)
		free(book->blames[i].name);
	free(book->blames);
}
