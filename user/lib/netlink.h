/* SPDX-License-Identifier: LGPL-2.1 */
/* Requests and replies on a generic netlink socket. */
#ifndef CGPERF_NETLINK_H
#define CGPERF_NETLINK_H

#include <libmnl/libmnl.h>
#include <stdbool.h>
#include <stdint.h>

#define NETLINK_BUFFER_SIZE 32768

struct netlink {
	struct mnl_socket *socket;
	uint16_t family;
	uint32_t sequence;
	char buffer[NETLINK_BUFFER_SIZE] __attribute__((aligned(8)));
};

typedef int netlink_reply_fn(const struct nlmsghdr *reply, void *context);

/* Finds the cgperf family, with @load even if the kernel must load it; or fails with ENOENT. */
int cgperf_netlink_open(struct netlink *netlink, bool load);
void cgperf_netlink_close(struct netlink *netlink);
/* Begins a request in the buffer, which the replies then overwrite. */
struct nlmsghdr *cgperf_netlink_request(struct netlink *netlink, uint8_t command, uint16_t flags);
/* Sends it and passes each reply to @take, if given. Even a failure leaves no reply unread. */
int cgperf_netlink_call(struct netlink *netlink, netlink_reply_fn *take, void *context);

/* mnl_nlmsg_ok() takes a length above INT_MAX for a negative one, which always fits. */
static inline bool cgperf_netlink_is_whole(const struct nlmsghdr *message, int size)
{
	return mnl_nlmsg_ok(message, size) && message->nlmsg_len <= (unsigned int)size;
}

/* The result in an NLMSG_ERROR or NLMSG_DONE, with the extended ack as its reason. */
int cgperf_netlink_status(const struct nlmsghdr *message);

/* Sorts attributes by type into @table[0..@max], skipping those beyond. */
void cgperf_netlink_index(const void *payload, size_t size, const struct nlattr **table,
			  unsigned int max);
void cgperf_netlink_index_reply(const struct nlmsghdr *reply, const struct nlattr **table,
				unsigned int max);
/* A number of any width, and 0 if it is absent. A string, and NULL if it is absent or is none. */
uint64_t cgperf_netlink_number(const struct nlattr *attr);
const char *cgperf_netlink_string(const struct nlattr *attr);

#endif
