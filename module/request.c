// SPDX-License-Identifier: GPL-2.0
/*
 * Requests and their answers. The side that opened a connection is the client. What it sends is
 * a request, and the first data that comes back is the answer. socket.c sees those events.
 *
 * The table is a cache of connections. Each remembers the server's cgroup, if that is on this
 * machine, and since when a request has been open. It holds numbers and no pointers, so it may
 * outlive a socket or a cgroup. If a connection is pushed out, its server goes by its address
 * until it next reads.
 *
 * An answer books the whole wait. A request that never gets one may be a hung server, but also
 * a stream that goes one way, so the time that it stays open is an item of its own.
 */

#include <linux/hash.h>
#include <linux/ktime.h>

#include "cpu.h"
#include "memory.h"
#include "peer.h"
#include "request.h"
#include "worker.h"

#define WAYS		4
#define MIN_SET_BITS	12
#define SETS_PER_CPU	512
/* A request that has been open for longer is most likely none, and is not missed. */
#define STALE_TIME	(10 * NSEC_PER_SEC)

struct connection {
	u64 key;		/* 0 if the place is free */
	u64 client, server;	/* ids of cgroups */
	u64 sent;		/* when the open request was; 0 if there is none */
	u64 counted;		/* up to when it is booked as unanswered */
	u8 address[16];
	u16 port;
	u32 used;		/* in jiffies */
};

/* These lie apart from the connections, so that a read looks at little memory. */
struct set {
	raw_spinlock_t lock;	/* for its connections; no other lock is taken inside it */
	unsigned int nr_open;	/* also read without the lock */
};

atomic_long_t cgperf_requests_missed;
int cgperf_unix_close_missed;
static struct set *sets __read_mostly;
static struct connection *connections __read_mostly;
static unsigned int set_bits __read_mostly;
static bool visiting;		/* whether the worker may look at the table */

static __always_inline struct set *lock_set(u64 key)
{
	struct set *set = &sets[hash_64(key, set_bits)];

	cgperf_lock(&set->lock);
	return set;
}

static __always_inline struct connection *first_of(const struct set *set)
{
	return &connections[(set - sets) * WAYS];
}

static __always_inline struct connection *find(const struct set *set, u64 key)
{
	struct connection *first = first_of(set);

	lockdep_assert_held(&set->lock);
	for (struct connection *connection = first; connection < first + WAYS; connection++)
		if (connection->key == key)
			return connection;
	return NULL;
}

static __always_inline void set_sent(struct set *set, struct connection *connection, u64 sent)
{
	WRITE_ONCE(set->nr_open, set->nr_open + !!sent - !!connection->sent);
	connection->sent = sent;
}

/* Takes a free place, or else that of the least recently used, sparing open requests. */
static noinline struct connection *add(struct set *set, u64 key)
{
	struct connection *first = first_of(set), *old = first;

	for (struct connection *next = first + 1; old->key && next < first + WAYS; next++)
		if (!next->key ||
		    (!next->sent == !old->sent ? time_before32(next->used, old->used) :
						 !next->sent))
			old = next;
	if (old->sent && ktime_get_ns() < old->sent + STALE_TIME)
		atomic_long_inc(&cgperf_requests_missed);
	set_sent(set, old, 0);
	*old = (struct connection){ .key = key };
	return old;
}

void cgperf_request_name_server(u64 key, u64 id)
{
	struct connection *connection;
	unsigned long flags;
	struct set *set;

	local_irq_save(flags);
	set = lock_set(key);
	connection = find(set, key) ?: add(set, key);
	connection->server = id;
	connection->used = jiffies;
	cgperf_unlock(&set->lock);
	local_irq_restore(flags);
}

/* With @replace, a request that is open already goes on, and its answer is due from @sent on. */
void cgperf_request_open(const struct cgperf_client *client, u64 sent, bool replace)
{
	struct connection *connection;
	unsigned long flags;
	struct set *set;

	local_irq_save(flags);
	set = lock_set(client->key);
	connection = find(set, client->key) ?: add(set, client->key);
	if (!connection->sent)
		connection->counted = sent;
	if (!connection->sent || replace)
		set_sent(set, connection, sent);
	connection->client = cgroup_id(client->cgroup);
	connection->server = connection->server ?: client->server.id;
	memcpy(connection->address, client->server.address, sizeof(connection->address));
	connection->port = client->server.port;
	connection->used = jiffies;
	cgperf_unlock(&set->lock);
	local_irq_restore(flags);
}

/* Books the time from @start until now as @item of the client, on this CPU. */
static __always_inline void book(struct cgperf_client *client, enum cgperf_item item, u64 start)
{
	struct cgperf_cpu *cpu = this_cpu_ptr(&cgperf_cpus);
	struct cgperf_entry_waits *waits;

	client->server.time = max_t(s64, ktime_get_ns() - start, 0);
	client->server.count = item == CGPERF_ITEM_REPLY;
	client->server.item = item;
	cgperf_cpu_lock(cpu);
	if (cpu->buffer && cpu->buffer->layout.want_waits) {
		waits = cgperf_buffer_entry(cpu->buffer, (struct cgperf_key){ client->cgroup })->waits;
		waits->items[CGPERF_ITEM_REPLIES] += client->server.count;
		cgperf_peer_book(cpu->buffer, waits, &client->server);
	}
	cgperf_cpu_unlock(cpu);
}

/* Data has come back. @sent is the time of a request that the table may not know of, or 0. */
void cgperf_request_answer(struct cgperf_client *client, u64 sent)
{
	struct connection *connection;
	unsigned long flags;
	struct set *set;

	local_irq_save(flags);
	set = lock_set(client->key);
	connection = find(set, client->key);
	if (connection) {
		connection->server = client->server.id ?: connection->server;
		client->server.id = connection->server;
		sent = sent ?: connection->sent;
		set_sent(set, connection, 0);
	}
	cgperf_unlock(&set->lock);
	if (sent)
		book(client, CGPERF_ITEM_REPLY, sent);
	local_irq_restore(flags);
}

void cgperf_request_close(struct cgperf_client *client)
{
	struct connection *connection;
	unsigned long flags;
	struct set *set;
	u64 counted = 0;

	local_irq_save(flags);
	set = lock_set(client->key);
	connection = find(set, client->key);
	if (connection) {
		client->server.id = connection->server;
		counted = connection->sent ? connection->counted : 0;
		set_sent(set, connection, 0);
		connection->key = 0;
	}
	cgperf_unlock(&set->lock);
	if (counted)
		book(client, CGPERF_ITEM_UNANSWERED, counted);
	local_irq_restore(flags);
}

static void forget_request(struct set *set, struct connection *connection,
			   const struct connection *copy)
{
	raw_spin_lock_irq(&set->lock);
	if (connection->key == copy->key && connection->sent == copy->sent)
		set_sent(set, connection, 0);
	raw_spin_unlock_irq(&set->lock);
}

/*
 * Calls @visit for each open request, with the time that is new since the last call. If that
 * returns false, the request is forgotten.
 */
void cgperf_requests_visit(bool (*visit)(u64 client, const struct cgperf_peer *server))
{
	const bool doubts_unix = xchg(&cgperf_unix_close_missed, 0);
	const u64 now = ktime_get_ns();

	for (size_t i = 0; visiting && i < BIT(set_bits); i++) {
		for (unsigned int way = 0; way < WAYS && READ_ONCE(sets[i].nr_open); way++) {
			struct connection *connection = first_of(&sets[i]) + way, copy;
			struct cgperf_peer server = { .item = CGPERF_ITEM_UNANSWERED };

			raw_spin_lock_irq(&sets[i].lock);
			copy = *connection;
			connection->counted = max(connection->counted, now);
			raw_spin_unlock_irq(&sets[i].lock);
			if (copy.sent && doubts_unix && !(copy.key & 1)) {
				forget_request(&sets[i], connection, &copy);
				continue;
			}
			if (!copy.sent || copy.counted >= now)
				continue;
			server.id = copy.server;
			server.time = now - copy.counted;
			server.port = copy.port;
			memcpy(server.address, copy.address, sizeof(server.address));
			if (!visit(copy.client, &server))
				forget_request(&sets[i], connection, &copy);
			cond_resched();
		}
	}
}

static int set_visiting(void *on)
{
	visiting = on;
	return 0;
}

int cgperf_requests_create(void)
{
	set_bits = max(order_base_2(num_possible_cpus() * SETS_PER_CPU), MIN_SET_BITS);
	sets = cgperf_alloc(sizeof(*sets) << set_bits);
	connections = cgperf_alloc(WAYS * sizeof(*connections) << set_bits);
	if (!sets || !connections) {
		cgperf_requests_destroy();
		return -ENOMEM;
	}
	for (size_t i = 0; i < BIT(set_bits); i++)
		raw_spin_lock_init(&sets[i].lock);
	WRITE_ONCE(cgperf_unix_close_missed, 0);
	return cgperf_call(cgperf_worker, set_visiting, sets);
}

void cgperf_requests_destroy(void)
{
	cgperf_call(cgperf_worker, set_visiting, NULL);
	cgperf_free(sets, sizeof(*sets) << set_bits);
	cgperf_free(connections, WAYS * sizeof(*connections) << set_bits);
}
