/* SPDX-License-Identifier: GPL-2.0 */
/* A client on plain netlink. It shares nothing with libcgperf, and sends whatever it is given. */
#ifndef NETLINK_H
#define NETLINK_H

#include <linux/cgperf.h>
#include <linux/genetlink.h>
#include <stddef.h>
#include <string.h>

struct attribute {
	__u16 type;
	size_t size;
	const void *data;
};

#define RAW(type, data, size)	{ CGPERF_A_##type, size, data }
#define FLAG(type)		RAW(type, "", 0)
#define U32(type, value)	RAW(type, &(__u32){ value }, 4)
#define U64(type, value)	RAW(type, &(__u64){ value }, 8)
#define STRING(type, text)	RAW(type, text, strlen(text) + 1)
#define ATTRIBUTES(...)		((const struct attribute[]){ {}, ##__VA_ARGS__, {} } + 1)

struct message {
	struct nlmsghdr header;
	struct genlmsghdr generic;
	char attributes[4096];
};

/* Messages, one after the other. */
struct stream {
	char *data;
	size_t size, room;
};

/* The extended ack of this thread's last answer. */
extern __thread char reason[256];

/* -1 if the module is not loaded. */
int client_try_open(void);
int client_open(void);
void message_build(struct message *message, int command, int flags,
		   const struct attribute *attributes);
void message_send(int sock, const struct message *message);
/* Appends all up to the ack or the end of the dump, and returns its 0 or -errno. */
int stream_receive(int sock, struct stream *stream);
void attributes_index(const struct nlattr **table, int max, const void *data, size_t size);

static inline const void *payload(const struct nlattr *attribute)
{
	return attribute + 1;
}

static inline size_t payload_size(const struct nlattr *attribute)
{
	return attribute ? attribute->nla_len - sizeof(*attribute) : 0;
}

#endif
