// SPDX-License-Identifier: GPL-2.0
#include "stalls.h"

static size_t copy(void *to, size_t room, const struct nlattr *attribute)
{
	must(payload_size(attribute) <= room);
	if (attribute)
		memcpy(to, payload(attribute), payload_size(attribute));
	return payload_size(attribute);
}

static void decode_slices(struct stall *stall, const struct nlattr *attribute)
{
	struct cgperf_slice slice, *longest = &stall->longest_slice;

	for (size_t at = 0; at < payload_size(attribute); at += sizeof(slice)) {
		memcpy(&slice, payload(attribute) + at, sizeof(slice));
		must(slice.start < slice.end && ++stall->nr_slices <= CGPERF_MAX_SLICES);
		if (slice.end - slice.start > longest->end - longest->start)
			*longest = slice;
	}
}

static void decode_stall(struct stall *stall, const struct nlattr *nest)
{
	const struct nlattr *table[CGPERF_A_STALL_MAX + 1];
	__u64 parts = 0;

	attributes_index(table, CGPERF_A_STALL_MAX, payload(nest), payload_size(nest));
	for (int type = CGPERF_A_STALL_END; type <= CGPERF_A_STALL_UNEXPLAINED; type++)
		if (type != CGPERF_A_STALL_COMM && type != CGPERF_A_STALL_REGION)
			must(copy(&stall->figure[type], 8, table[type]));
	stall->is_ongoing = table[CGPERF_A_STALL_ONGOING];
	copy(stall->comm, sizeof(stall->comm), table[CGPERF_A_STALL_COMM]);
	copy(stall->region, sizeof(stall->region), table[CGPERF_A_STALL_REGION]);
	stall->nr_stretches = copy(stall->stretches, sizeof(stall->stretches),
				   table[CGPERF_A_STALL_STRETCHES]) / sizeof(*stall->stretches);
	stall->nr_culprits = copy(stall->culprits, sizeof(stall->culprits),
				  table[CGPERF_A_STALL_CULPRITS]) / sizeof(*stall->culprits);
	stall->nr_sleeps = copy(stall->sleeps, sizeof(stall->sleeps),
				table[CGPERF_A_STALL_SLEEPS]) / sizeof(*stall->sleeps);

	for (size_t i = 0; i < stall->nr_culprits; i++) {
		must(!i || stall->culprits[i].time <= stall->culprits[i - 1].time);
		parts += stall->culprits[i].time;
	}
	must(STALL(stall, RUN) + STALL(stall, WAIT) <= STALL(stall, LENGTH));
	must(STALL(stall, WAIT) == parts + STALL(stall, THROTTLED) + STALL(stall, OTHERS) +
				   STALL(stall, IDLE) + STALL(stall, UNEXPLAINED));
}

const struct stalls *read_stalls(int sock)
{
	const struct nlattr *table[CGPERF_A_MAX + 1];
	const struct message *message;
	static struct stalls stalls;
	struct reply reply = {};

	memset(&stalls, 0, sizeof(stalls));
	must(!reply_ask(&reply, sock, CGPERF_CMD_READ_STALLS, NLM_F_DUMP, ATTRIBUTES()));
	for (size_t at = 0; at < reply.stream.size; at += NLMSG_ALIGN(message->header.nlmsg_len)) {
		struct stall *stall = &stalls.stall[stalls.nr];

		message = (void *)reply.stream.data + at;
		attributes_index(table, CGPERF_A_MAX, message->attributes,
				 message->header.nlmsg_len - offsetof(struct message, attributes));
		must(!at == !!copy(&stalls.dropped, 8, table[CGPERF_A_DROPPED]));
		copy(&stalls.dropped_time, 8, table[CGPERF_A_DROPPED_TIME]);
		decode_slices(stall, table[CGPERF_A_SLICES]);
		if (!table[CGPERF_A_STALL])
			continue;
		decode_stall(stall, table[CGPERF_A_STALL]);
		must(!stalls.nr || STALL(stall - 1, END) <= STALL(stall, END));
		must(++stalls.nr <= CGPERF_MAX_STALLS);
	}
	reply_free(&reply);
	return &stalls;
}
