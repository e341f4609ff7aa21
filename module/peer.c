// SPDX-License-Identifier: GPL-2.0
/*
 * Lists of peers, in an entry and in a row. An item's total is always whole. A peer that finds
 * no place is left out of the list, and the reader sees that the shares do not add up.
 */

#include "memory.h"
#include "peer.h"

/* Interrupts are off, so only the first few are searched. The drain merges any repeats. */
#define MAX_STEPS 12

static __always_inline bool is_same(const struct cgperf_peer *a, const struct cgperf_peer *b)
{
	return a->id == b->id && a->item == b->item &&
	       (a->id || (a->port == b->port && !memcmp(a->address, b->address, sizeof(a->address))));
}

/* Adds @peer to its share in the entry, which becomes the first. */
void cgperf_peer_book_share(struct cgperf_buffer *buffer, struct cgperf_entry_waits *waits,
			    const struct cgperf_peer *peer)
{
	struct cgperf_entry_peer **link = &waits->peers, *found;
	unsigned int steps = MAX_STEPS;

	while ((found = *link) && !is_same(&found->peer, peer) && --steps)
		link = &found->next;
	if (found && steps) {
		found->peer.time += peer->time;
		found->peer.count += peer->count;
		*link = found->next;
	} else {
		/*
		 * The load decides how many come, so they leave the pool to entries until the
		 * drain.
		 */
		found = buffer->wants_drain ? NULL : cgperf_buffer_alloc(buffer, sizeof(*found));
		if (!found)
			return;
		found->peer = *peer;
	}
	found->next = waits->peers;
	waits->peers = found;
}

int cgperf_peers_add(struct cgperf_peers *peers, const struct cgperf_peer *peer)
{
	struct cgperf_peer *smallest = peers->peer, *array;

	for (struct cgperf_peer *old = peers->peer; old != peers->peer + peers->nr; old++) {
		if (is_same(old, peer)) {
			old->time += peer->time;
			old->count += peer->count;
			return 0;
		}
		if (old->time < smallest->time)
			smallest = old;
	}
	if (peers->nr == CGPERF_MAX_PEERS) {
		if (peer->time > smallest->time)
			*smallest = *peer;
		return 0;
	}
	array = cgperf_make_room(peers->peer, peers->nr, sizeof(*array));
	if (!array)
		return -ENOMEM;
	peers->peer = array;
	array[peers->nr++] = *peer;
	return 0;
}

void cgperf_peers_clear(struct cgperf_peers *peers)
{
	cgperf_free_array(peers->peer, peers->nr, sizeof(*peers->peer));
	*peers = (struct cgperf_peers){};
}
