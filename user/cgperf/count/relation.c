// SPDX-License-Identifier: GPL-2.0
/* The table of relations. */
#include <string.h>

#include "count/relation.h"

#define ROW(member) \
	.shares = offsetof(struct cgperf_row, member), \
	.nr_shares = offsetof(struct cgperf_row, nr_##member)

const struct relation_info relations[NR_RELATIONS] = {
	[RELATION_NEIGHBOR] = {
		.name = "neighbor-wait", .part_of = FIGURE_WAIT, ROW(blame), .most = 8,
		.view = VIEW_NEIGHBORS, .prefix = "", .own_name = "itself",
		.metric = "neighbor_wait_seconds_total", .label = "neighbor",
		.metric_help =
			"The part of the wait during which the neighbor held the CPU; an estimate.",
	},
	[RELATION_QUOTA] = {
		.name = "quota-wait", .part_of = FIGURE_WAIT, ROW(quotas), .most = 256,
		.view = VIEW_NEIGHBORS, .is_setting = true,
		.prefix = "cpu.max of ", .own_name = "its own cpu.max",
		.metric = "quota_wait_seconds_total", .label = "quota",
		.metric_help =
			"The part of the wait that was spent behind the cpu.max of the cgroup in quota.",
	},
	[RELATION_REPLY] = {
		.name = "reply-wait", .part_of = FIGURE_REPLY_WAIT, .has_count = true, .most = 16,
		.view = VIEW_DEPENDENCIES, .prefix = "", .own_name = "itself",
		.heading = "reply wait", .count_heading = "replies", .name_heading = "replies from",
		.metric = "peer_reply_wait_seconds_total", .label = "peer",
		.metric_help = "The part of the wait for replies that was for those of the peer.",
		.count_metric = "peer_replies_total",
		.count_metric_help = "The peer's answers to the cgroup's own requests.",
	},
	[RELATION_UNANSWERED] = {
		.name = "unanswered-wait", .part_of = FIGURE_UNANSWERED, .most = 16,
		.view = VIEW_DEPENDENCIES, .prefix = "", .own_name = "itself",
		.heading = "unanswered", .name_heading = "no answer from",
		.metric = "peer_unanswered_seconds_total", .label = "peer",
		.metric_help = "The part of the unanswered time that was of requests to the peer.",
	},
	[RELATION_LOCK] = {
		.name = "lock-wait", .part_of = FIGURE_LOCK_WAIT, .has_count = true, .most = 16,
		.view = VIEW_DEPENDENCIES, .prefix = "", .own_name = "itself",
		.heading = "lock wait", .count_heading = "locks", .name_heading = "locks of",
		.metric = "holder_lock_wait_seconds_total", .label = "holder",
		.metric_help = "The part of the wait for locks that the holder ended.",
		.count_metric = "holder_lock_waits_total",
		.count_metric_help = "Waits for a lock that the holder ended.",
	},
	[RELATION_WAKER] = { .name = "woken-by", .part_of = FIGURE_WOKEN, .most = 8 },
	[RELATION_SENDER] = {
		.name = "interrupted-by", .part_of = FIGURE_IRQ, .most = 8,
		.metric = "sender_irq_seconds_total", .label = "sender",
		.metric_help = "The part of the interrupt time that went to the sender's packets.",
	},
	[RELATION_READS] = {
		.name = "read-from", .part_of = FIGURE_READ_BYTES, .has_count = true, .most = 16,
	},
	[RELATION_WRITES] = {
		.name = "written-to", .part_of = FIGURE_WRITTEN_BYTES, .has_count = true, .most = 16,
	},
};

enum relation relation_find(const char *name)
{
	enum relation relation = 0;

	while (relation < NR_RELATIONS && strcmp(relations[relation].name, name))
		relation++;
	return relation;
}

bool relation_is_first(enum relation relation)
{
	for (enum relation other = 0; other < relation; other++)
		if (relations[other].part_of == relations[relation].part_of)
			return false;
	return true;
}

enum relation relation_of_peer(const struct cgperf_peer *peer)
{
	for (enum relation relation = 0; relation < NR_RELATIONS; relation++) {
		const struct figure_info *figure = &figures[relations[relation].part_of];

		if (!relations[relation].shares && figure->source < FROM_FILES &&
		    figure->item == peer->item)
			return relation;
	}
	return NR_RELATIONS;
}

unsigned int relation_shares(enum relation relation, const struct cgperf_row *row,
			     const struct cgperf_blame **shares)
{
	const char *bytes = (const char *)row;

	*shares = *(const struct cgperf_blame *const *)(bytes + relations[relation].shares);
	return *(const unsigned int *)(bytes + relations[relation].nr_shares);
}
