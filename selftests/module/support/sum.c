// SPDX-License-Identifier: GPL-2.0
#include "reply.h"

static void add_array(__u64 *sums, const struct nlattr *array)
{
	for (size_t at = 0; at < payload_size(array); at += sizeof(*sums)) {
		__u64 value;

		memcpy(&value, payload(array) + at, sizeof(value));
		*sums++ += value;
	}
}

static bool matches(const struct row *row, const struct filter *filter)
{
	return (filter->share == SUBTREE || row->folded == (filter->share == FOLDED)) &&
	       (!filter->cpus || filter->cpus & BIT(row->cpu)) &&
	       (!filter->words || filter->words & BIT(row->word)) &&
	       (!filter->region || !strcmp(filter->region, row->region));
}

static void add_rows(struct total *total, const struct row *rows, size_t nr_rows,
		     const struct filter *filter)
{
	for (const struct row *row = rows; row < rows + nr_rows; row++) {
		if (!matches(row, filter))
			continue;
		total->time += row->time;
		total->switches += row->switches;
		total->voluntary += row->voluntary;
		total->calls += row->calls;
		total->wait += row->wait;
		total->throttled += row->throttled;
		total->first_enable |= row->first_enable;
		add_array(total->counts, row->counts);
		add_array(total->histogram, row->histogram);
		add_array(total->items, row->items);
		if (row->wait_longest > total->wait_longest)
			total->wait_longest = row->wait_longest;
	}
}

static bool is_within(const struct owner *owner, const struct owner *top)
{
	while (owner && owner != top)
		owner = owner->parent;
	return owner;
}

struct total reply_sum(const struct reply *reply, const struct filter *filter)
{
	const struct owner *top = find_owner(reply, filter->owner), *end;
	struct total total = {};

	if (!filter->owner)
		add_rows(&total, reply->rows, reply->nr_rows, filter);
	if (!top)
		return total;
	end = filter->share == SUBTREE ? reply->owners + reply->nr_owners : top + 1;
	for (const struct owner *owner = top; owner < end; owner++)
		if (is_within(owner, top))
			add_rows(&total, reply->rows + owner->first_row, owner->nr_rows, filter);
	return total;
}

struct total read_total(int sock, const struct attribute *attributes)
{
	struct reply reply = {};
	struct total total;

	errno = -reply_ask(&reply, sock, CGPERF_CMD_READ, 0, attributes);
	must(!errno && reply.nr_rows == 1 && !reply.nr_owners);
	total = sum(&reply);
	reply_free(&reply);
	return total;
}

bool is_degraded(const struct reply *reply)
{
	for (int i = CGPERF_A_SUMMARY_CLOCK + 1; i <= CGPERF_A_SUMMARY_MAX; i++)
		if (reply->summary[i])
			return true;
	return false;
}

static __u64 add_shares(const struct reply *reply, __u64 id, __u64 culprit, bool quotas)
{
	const struct owner *owner = find_owner(reply, id);
	struct cgperf_blame share;
	__u64 time = 0;

	for (size_t i = 0; owner && i < owner->nr_rows; i++) {
		const struct row *row = &reply->rows[owner->first_row + i];
		const struct nlattr *shares = quotas ? row->quotas : row->blame;

		must(payload_size(shares) <= CGPERF_MAX_BLAMED * sizeof(share));
		for (size_t at = 0; at < payload_size(shares); at += sizeof(share)) {
			memcpy(&share, payload(shares) + at, sizeof(share));
			if (!culprit || share.id == culprit)
				time += share.time;
		}
	}
	return time;
}

__u64 share_of(const struct reply *reply, __u64 owner, __u64 neighbor)
{
	return add_shares(reply, owner, neighbor, false);
}

__u64 quota_of(const struct reply *reply, __u64 owner, __u64 limited)
{
	return add_shares(reply, owner, limited, true);
}

struct cgperf_peer peer_of(const struct reply *reply, __u64 owner, enum cgperf_item item, __u64 peer)
{
	const struct owner *found = find_owner(reply, owner);
	const size_t nr_rows = found ? found->nr_rows : owner ? 0 : reply->nr_rows;
	const struct row *rows = reply->rows + (found ? found->first_row : 0);
	struct cgperf_peer total = {}, share;

	for (const struct row *row = rows; row < rows + nr_rows; row++) {
		for (size_t at = 0; at < payload_size(row->peers); at += sizeof(share)) {
			memcpy(&share, payload(row->peers) + at, sizeof(share));
			must(share.item < CGPERF_NR_ITEMS && !share.id != !share.port);
			if (share.item != item || (peer && share.id != peer))
				continue;
			share.time += total.time;
			share.count += total.count;
			total = share;
		}
	}
	return total;
}
