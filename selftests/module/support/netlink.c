// SPDX-License-Identifier: GPL-2.0
#include <sys/socket.h>

#include "must.h"
#include "netlink.h"

#define DATAGRAM_MAX 32768

__thread char reason[256];
static __u16 family;

void attributes_index(const struct nlattr **table, int max, const void *data, size_t size)
{
	memset(table, 0, (max + 1) * sizeof(*table));
	for (size_t at = 0; at < size;) {
		const struct nlattr *attribute = data + at;
		const int type = attribute->nla_type & NLA_TYPE_MASK;

		must(attribute->nla_len >= NLA_HDRLEN && attribute->nla_len <= size - at);
		if (type <= max)
			table[type] = attribute;
		at += NLA_ALIGN(attribute->nla_len);
	}
}

void message_build(struct message *message, int command, int flags,
		   const struct attribute *attributes)
{
	size_t size = 0;

	for (const struct attribute *next = attributes; next->data; next++) {
		struct nlattr *attribute = (void *)message->attributes + size;

		size += NLA_HDRLEN + NLA_ALIGN(next->size);
		must(size <= sizeof(message->attributes));
		*attribute = (struct nlattr){ NLA_HDRLEN + next->size, next->type };
		memset(attribute + 1, 0, NLA_ALIGN(next->size));
		memcpy(attribute + 1, next->data, next->size);
	}
	message->header = (struct nlmsghdr){
		.nlmsg_len = offsetof(struct message, attributes) + size,
		.nlmsg_type = family,
		.nlmsg_flags = NLM_F_REQUEST | flags,
	};
	message->generic = (struct genlmsghdr){ .cmd = command, .version = CGPERF_GENL_VERSION };
}

void message_send(int sock, const struct message *message)
{
	must(send(sock, message, message->header.nlmsg_len, 0) > 0);
}

static int decode_ack(const struct nlmsghdr *header)
{
	const size_t skip = header->nlmsg_type == NLMSG_DONE ? sizeof(int) :
							       sizeof(struct nlmsgerr);
	const struct nlattr *table[NLMSGERR_ATTR_MSG + 1];

	reason[0] = '\0';
	attributes_index(table, NLMSGERR_ATTR_MSG, NLMSG_DATA(header) + skip,
			 header->nlmsg_len - NLMSG_LENGTH(skip));
	if (table[NLMSGERR_ATTR_MSG])
		snprintf(reason, sizeof(reason), "%s", (char *)payload(table[NLMSGERR_ATTR_MSG]));
	return *(const int *)NLMSG_DATA(header);
}

int stream_receive(int sock, struct stream *stream)
{
	for (;;) {
		const struct nlmsghdr *header;
		ssize_t size;

		if (stream->room - stream->size < DATAGRAM_MAX) {
			stream->room = 2 * stream->room + DATAGRAM_MAX;
			stream->data = realloc(stream->data, stream->room);
			must(stream->data);
		}
		header = (void *)stream->data + stream->size;
		size = TEMP_FAILURE_RETRY(recv(sock, (void *)header, DATAGRAM_MAX, MSG_TRUNC));
		must(size > 0 && size <= DATAGRAM_MAX);
		for (; NLMSG_OK(header, size); header = NLMSG_NEXT(header, size)) {
			if (header->nlmsg_type == NLMSG_ERROR || header->nlmsg_type == NLMSG_DONE)
				return decode_ack(header);
			must(!(header->nlmsg_flags & NLM_F_DUMP_INTR));
			stream->size += NLMSG_ALIGN(header->nlmsg_len);
		}
	}
}

static int find_family(int sock)
{
	const struct attribute name = {
		CTRL_ATTR_FAMILY_NAME, sizeof(CGPERF_GENL_NAME), CGPERF_GENL_NAME
	};
	const struct nlattr *table[CTRL_ATTR_FAMILY_ID + 1];
	struct stream stream = {};
	struct message message;
	int error;

	message_build(&message, CTRL_CMD_GETFAMILY, NLM_F_ACK, ATTRIBUTES(name));
	message.header.nlmsg_type = GENL_ID_CTRL;
	message_send(sock, &message);
	error = stream_receive(sock, &stream);
	if (!error) {
		const size_t skip = offsetof(struct message, attributes);

		attributes_index(table, CTRL_ATTR_FAMILY_ID, stream.data + skip,
				 stream.size - skip);
		family = *(const __u16 *)payload(table[CTRL_ATTR_FAMILY_ID]);
	}
	free(stream.data);
	return error;
}

int client_try_open(void)
{
	const int sock = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_GENERIC), on = 1;

	must(sock >= 0);
	must(!setsockopt(sock, SOL_NETLINK, NETLINK_EXT_ACK, &on, sizeof(on)));
	must(!setsockopt(sock, SOL_NETLINK, NETLINK_CAP_ACK, &on, sizeof(on)));
	if (!find_family(sock))
		return sock;
	close(sock);
	return -1;
}

int client_open(void)
{
	const int sock = client_try_open();

	must(sock >= 0);
	return sock;
}
