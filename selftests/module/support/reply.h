/* SPDX-License-Identifier: GPL-2.0 */
/* Any answer of the module, decoded. Decoding aborts on one that breaks the protocol. */
#ifndef REPLY_H
#define REPLY_H

#include <stdbool.h>

#include "guest.h"
#include "netlink.h"

#define MAX_SLOTS	128
#define BIT(n)		(1U << (n))

struct row {
	int cpu, word;
	const char *region;
	bool folded, first_enable, has_throttled;
	__u64 time, switches, voluntary, calls, wait, throttled;
	const struct nlattr *counts, *histogram, *blame, *quotas, *cpu_times;
	__u64 call_wall, call_run, call_longest;
	const struct nlattr *call_histogram, *items, *peers;
	__u64 wait_longest;
};

struct owner {
	__u64 id, parent_id;
	struct owner *parent;	/* NULL at the top of the dump */
	const char *name;
	bool removed;
	__u32 pid, tid;
	size_t first_row, nr_rows;
};

/* Starts zeroed, and may be used again and again. */
struct reply {
	struct stream stream;
	const char *version;
	__u32 features, flags;
	int slot;		/* or -1 */
	__u64 bytes, cgroup_id;
	__u64 limits[CGPERF_A_LIMIT_MAX + 1], summary[CGPERF_A_SUMMARY_MAX + 1];
	const __u8 *states[GUEST_CPUS];
	struct owner *owners, **by_id;
	struct row *rows;
	size_t nr_owners, nr_rows;
};

/* Chooses rows. What is left 0 matches all. */
struct filter {
	__u64 owner;
	enum { SUBTREE, OWN, FOLDED } share;
	unsigned int cpus, words;	/* masks */
	const char *region;		/* "" for none */
};

struct total {
	union {
		__u64 counts[MAX_SLOTS];
		__u64 units;		/* see observe_units() */
	};
	__u64 time, switches, voluntary, calls, wait, throttled, histogram[CGPERF_WAIT_BUCKETS];
	__u64 wait_longest, items[CGPERF_NR_ITEMS];
	bool first_enable;
};

/* These return 0 or -errno. */
int reply_receive(struct reply *reply, int sock);
int reply_ask(struct reply *reply, int sock, int command, int flags,
	      const struct attribute *attributes);
#define ask(reply, sock, command, ...) \
	reply_ask(reply, sock, CGPERF_CMD_##command, 0, ATTRIBUTES(__VA_ARGS__))
#define request(sock, command, ...) ask(NULL, sock, command, __VA_ARGS__)
#define try_dump(reply, sock, ...) \
	reply_ask(reply, sock, CGPERF_CMD_READ, NLM_F_DUMP, ATTRIBUTES(__VA_ARGS__))
#define dump(...) must(!try_dump(__VA_ARGS__))

void reply_free(struct reply *reply);
const struct owner *find_owner(const struct reply *reply, __u64 id);
bool is_degraded(const struct reply *reply);
/* How long @owner waited behind @neighbor or, given 0, behind anyone. */
__u64 share_of(const struct reply *reply, __u64 owner, __u64 neighbor);
/* Likewise, behind the quota of @limited. */
__u64 quota_of(const struct reply *reply, __u64 owner, __u64 limited);

/* The shares of @item that @peer has in the own rows of @owner, added up. 0 stands for all. */
struct cgperf_peer peer_of(const struct reply *reply, __u64 owner, enum cgperf_item item,
			   __u64 peer);

struct total reply_sum(const struct reply *reply, const struct filter *filter);
#define sum(reply, ...) reply_sum(reply, &(struct filter){ __VA_ARGS__ })

/* The module's own sum, from a READ that is no dump. */
struct total read_total(int sock, const struct attribute *attributes);
#define read_sum(sock, ...) read_total(sock, ATTRIBUTES(__VA_ARGS__))

#endif
