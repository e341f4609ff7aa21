/* SPDX-License-Identifier: GPL-2.0 */
/* The other side of an item: who sent the packets, ended the sleep, or answered the request. */
#ifndef _CGPERF_PEER_H
#define _CGPERF_PEER_H

#include "buffer.h"

/* The peers of a row that no dump has shown yet. */
struct cgperf_peers {
	struct cgperf_peer *peer;
	unsigned int nr;
};

struct cgperf_entry_peer {
	struct cgperf_entry_peer *next;
	struct cgperf_peer peer;
};

/* Under the lock of the CPU that has the buffer. */
void cgperf_peer_book_share(struct cgperf_buffer *buffer, struct cgperf_entry_waits *waits,
			    const struct cgperf_peer *peer);

/* Adds the time of @peer to its item, and to that peer's share if it has an id or an address. */
static __always_inline void cgperf_peer_book(struct cgperf_buffer *buffer,
					     struct cgperf_entry_waits *waits,
					     const struct cgperf_peer *peer)
{
	struct cgperf_entry_peer *last = waits->peers;

	waits->items[peer->item] += peer->time;
	if (peer->id && last && last->peer.id == peer->id && last->peer.item == peer->item) {
		last->peer.time += peer->time;
		last->peer.count += peer->count;
	} else if (peer->id || peer->port) {
		cgperf_peer_book_share(buffer, waits, peer);
	}
}

/* For the worker. */
int cgperf_peers_add(struct cgperf_peers *peers, const struct cgperf_peer *peer);
void cgperf_peers_clear(struct cgperf_peers *peers);

#endif
