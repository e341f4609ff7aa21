// SPDX-License-Identifier: GPL-2.0
#include "reply.h"

static __u64 number(const struct nlattr *attribute, size_t size)
{
	__u64 value = 0;

	if (!attribute)
		return 0;
	must(payload_size(attribute) == size);
	memcpy(&value, payload(attribute), size);
	return value;
}

static const char *text(const struct nlattr *attribute)
{
	if (!attribute)
		return "";
	must(memchr(payload(attribute), '\0', payload_size(attribute)));
	return payload(attribute);
}

static void index_nest(const struct nlattr **table, int max, const struct nlattr *nest)
{
	must(nest->nla_type & NLA_F_NESTED);
	attributes_index(table, max, payload(nest), payload_size(nest));
}

static void decode_limits(struct reply *reply, const struct nlattr *nest)
{
	const struct nlattr *table[CGPERF_A_LIMIT_MAX + 1];

	index_nest(table, CGPERF_A_LIMIT_MAX, nest);
	for (int i = CGPERF_A_LIMIT_BYTES; i <= CGPERF_A_LIMIT_MAX; i++)
		reply->limits[i] = number(table[i], i == CGPERF_A_LIMIT_BYTES ? 8 : 4);
}

static void decode_summary(struct reply *reply, const struct nlattr *nest)
{
	const struct nlattr *table[CGPERF_A_SUMMARY_MAX + 1];

	must(!reply->summary[CGPERF_A_SUMMARY_CLOCK] && !reply->nr_owners);
	index_nest(table, CGPERF_A_SUMMARY_MAX, nest);
	for (int i = CGPERF_A_SUMMARY_CLOCK; i <= CGPERF_A_SUMMARY_MAX; i++)
		reply->summary[i] = number(table[i], 8);
}

static void decode_lent(struct reply *reply, const struct nlattr *nest)
{
	const struct nlattr *table[CGPERF_A_LENT_MAX + 1];
	__u32 cpu;

	index_nest(table, CGPERF_A_LENT_MAX, nest);
	cpu = number(table[CGPERF_A_LENT_CPU], 4);
	must(cpu < GUEST_CPUS && table[CGPERF_A_LENT_STATES] && !reply->nr_owners);
	reply->states[cpu] = payload(table[CGPERF_A_LENT_STATES]);
}

static void decode_owner(struct reply *reply, const struct nlattr *nest)
{
	const struct nlattr *table[CGPERF_A_OWNER_MAX + 1];

	must(reply->summary[CGPERF_A_SUMMARY_CLOCK]);
	index_nest(table, CGPERF_A_OWNER_MAX, nest);
	reply->by_id[reply->nr_owners] = &reply->owners[reply->nr_owners];
	reply->owners[reply->nr_owners++] = (struct owner){
		.id = number(table[CGPERF_A_OWNER_ID], 8),
		.parent_id = number(table[CGPERF_A_OWNER_PARENT], 8),
		.name = text(table[CGPERF_A_OWNER_NAME]),
		.removed = table[CGPERF_A_OWNER_REMOVED],
		.pid = number(table[CGPERF_A_OWNER_PID], 4),
		.tid = number(table[CGPERF_A_OWNER_TID], 4),
		.first_row = reply->nr_rows,
	};
}

static void decode_row(struct reply *reply, const struct nlattr *nest)
{
	const struct nlattr *table[CGPERF_A_ROW_MAX + 1];

	index_nest(table, CGPERF_A_ROW_MAX, nest);
	must(payload_size(table[CGPERF_A_ROW_COUNTS]) <= MAX_SLOTS * 8);
	must(payload_size(table[CGPERF_A_ROW_WAIT_HISTOGRAM]) <= CGPERF_WAIT_BUCKETS * 8);
	must(payload_size(table[CGPERF_A_ROW_ITEMS]) <= CGPERF_NR_ITEMS * 8);
	must(payload_size(table[CGPERF_A_ROW_PEERS]) <=
	     CGPERF_MAX_PEERS * sizeof(struct cgperf_peer));
	reply->rows[reply->nr_rows++] = (struct row){
		.cpu = number(table[CGPERF_A_ROW_CPU], 4),
		.word = number(table[CGPERF_A_ROW_WORD], 4),
		.region = text(table[CGPERF_A_ROW_REGION]),
		.folded = table[CGPERF_A_ROW_FOLDED],
		.first_enable = table[CGPERF_A_ROW_FIRST_ENABLE],
		.time = number(table[CGPERF_A_ROW_TIME], 8),
		.switches = number(table[CGPERF_A_ROW_SWITCHES], 8),
		.voluntary = number(table[CGPERF_A_ROW_VOLUNTARY], 8),
		.calls = number(table[CGPERF_A_ROW_CALLS], 8),
		.wait = number(table[CGPERF_A_ROW_WAIT], 8),
		.throttled = number(table[CGPERF_A_ROW_WAIT_THROTTLED], 8),
		.counts = table[CGPERF_A_ROW_COUNTS],
		.histogram = table[CGPERF_A_ROW_WAIT_HISTOGRAM],
		.has_throttled = table[CGPERF_A_ROW_WAIT_THROTTLED],
		.blame = table[CGPERF_A_ROW_BLAME],
		.quotas = table[CGPERF_A_ROW_QUOTAS],
		.cpu_times = table[CGPERF_A_ROW_CPU_TIMES],
		.call_wall = number(table[CGPERF_A_ROW_CALL_WALL], 8),
		.call_run = number(table[CGPERF_A_ROW_CALL_RUN], 8),
		.call_longest = number(table[CGPERF_A_ROW_CALL_LONGEST], 8),
		.call_histogram = table[CGPERF_A_ROW_CALL_HISTOGRAM],
		.items = table[CGPERF_A_ROW_ITEMS],
		.peers = table[CGPERF_A_ROW_PEERS],
		.wait_longest = number(table[CGPERF_A_ROW_WAIT_LONGEST], 8),
	};
	if (reply->nr_owners)
		reply->owners[reply->nr_owners - 1].nr_rows++;
}

static void decode_message(struct reply *reply, const struct message *message)
{
	const struct nlattr *table[CGPERF_A_MAX + 1];

	attributes_index(table, CGPERF_A_MAX, message->attributes,
			 message->header.nlmsg_len - offsetof(struct message, attributes));
	reply->version = text(table[CGPERF_A_VERSION]);
	reply->features = number(table[CGPERF_A_FEATURES], 4);
	reply->flags = number(table[CGPERF_A_FLAGS], 4);
	reply->slot = table[CGPERF_A_SLOT] ? (int)number(table[CGPERF_A_SLOT], 4) : -1;
	reply->bytes = number(table[CGPERF_A_BYTES], 8);
	reply->cgroup_id = number(table[CGPERF_A_CGROUP_ID], 8);
	if (table[CGPERF_A_LIMITS])
		decode_limits(reply, table[CGPERF_A_LIMITS]);
	if (table[CGPERF_A_SUMMARY])
		decode_summary(reply, table[CGPERF_A_SUMMARY]);
	if (table[CGPERF_A_LENT])
		decode_lent(reply, table[CGPERF_A_LENT]);
	if (table[CGPERF_A_OWNER])
		decode_owner(reply, table[CGPERF_A_OWNER]);
	if (table[CGPERF_A_ROW])
		decode_row(reply, table[CGPERF_A_ROW]);
}

static int compare_ids(const void *left, const void *right)
{
	const struct owner *const *a = left, *const *b = right;

	return ((*a)->id > (*b)->id) - ((*a)->id < (*b)->id);
}

const struct owner *find_owner(const struct reply *reply, __u64 id)
{
	const struct owner *key = &(struct owner){ .id = id }, **found;

	found = bsearch(&key, reply->by_id, reply->nr_owners, sizeof(key), compare_ids);
	return found ? *found : NULL;
}

static void link_owners(struct reply *reply)
{
	qsort(reply->by_id, reply->nr_owners, sizeof(*reply->by_id), compare_ids);
	for (size_t i = 0; i < reply->nr_owners; i++) {
		struct owner *owner = reply->by_id[i];

		must(!i || reply->by_id[i - 1]->id != owner->id);
		owner->parent = (struct owner *)find_owner(reply, owner->parent_id);
		must(!owner->parent || owner->parent < owner);
	}
}

void reply_free(struct reply *reply)
{
	free(reply->stream.data);
	free(reply->owners);
	free(reply->by_id);
	free(reply->rows);
	*reply = (struct reply){};
}

int reply_receive(struct reply *reply, int sock)
{
	const struct message *message;
	size_t most;
	int error;

	reply_free(reply);
	reply->slot = -1;
	error = stream_receive(sock, &reply->stream);
	most = reply->stream.size / offsetof(struct message, attributes) + 1;
	reply->owners = malloc(most * sizeof(*reply->owners));
	reply->by_id = malloc(most * sizeof(*reply->by_id));
	reply->rows = malloc(most * sizeof(*reply->rows));
	must(reply->owners && reply->by_id && reply->rows);
	for (size_t at = 0; at < reply->stream.size; at += NLMSG_ALIGN(message->header.nlmsg_len)) {
		message = (void *)reply->stream.data + at;
		decode_message(reply, message);
	}
	link_owners(reply);
	return error;
}

int reply_ask(struct reply *reply, int sock, int command, int flags,
	      const struct attribute *attributes)
{
	struct reply unwanted = {};
	struct message message;
	int error;

	message_build(&message, command, flags | NLM_F_ACK, attributes);
	message_send(sock, &message);
	error = reply_receive(reply ?: &unwanted, sock);
	reply_free(&unwanted);
	return error;
}
