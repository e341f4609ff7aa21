// SPDX-License-Identifier: LGPL-2.1
/* A generic netlink socket: finding the family, sending a request and reading its replies. */
#include <errno.h>
#include <linux/cgperf.h>
#include <linux/genetlink.h>
#include <string.h>

#include "internal/reason.h"
#include "netlink.h"

void cgperf_netlink_index(const void *payload, size_t size, const struct nlattr **table,
			  unsigned int max)
{
	const struct nlattr *attr;

	memset(table, 0, (max + 1) * sizeof(*table));
	mnl_attr_for_each_payload(payload, size)
		if (mnl_attr_get_type(attr) <= max)
			table[mnl_attr_get_type(attr)] = attr;
}

static void index_after(const struct nlmsghdr *message, size_t offset, const struct nlattr **table,
			unsigned int max)
{
	const size_t size = mnl_nlmsg_get_payload_len(message);

	offset = offset < size ? offset : size;
	cgperf_netlink_index((char *)mnl_nlmsg_get_payload(message) + offset, size - offset, table,
			     max);
}

void cgperf_netlink_index_reply(const struct nlmsghdr *reply, const struct nlattr **table,
				unsigned int max)
{
	index_after(reply, GENL_HDRLEN, table, max);
}

uint64_t cgperf_netlink_number(const struct nlattr *attr)
{
	switch (attr ? mnl_attr_get_payload_len(attr) : 0) {
	case sizeof(uint64_t):
		return mnl_attr_get_u64(attr);
	case sizeof(uint32_t):
		return mnl_attr_get_u32(attr);
	case sizeof(uint16_t):
		return mnl_attr_get_u16(attr);
	}
	return 0;
}

const char *cgperf_netlink_string(const struct nlattr *attr)
{
	if (!attr || !memchr(mnl_attr_get_payload(attr), '\0', mnl_attr_get_payload_len(attr)))
		return NULL;
	return mnl_attr_get_str(attr);
}

int cgperf_netlink_status(const struct nlmsghdr *message)
{
	const struct nlattr *attrs[NLMSGERR_ATTR_MSG + 1];
	const int *err = mnl_nlmsg_get_payload(message);
	const char *cause;

	if (mnl_nlmsg_get_payload_len(message) < sizeof(*err) || *err > 0 || *err < -4095)
		return cgperf_fail(EBADMSG, "the kernel's answer is malformed");
	if (!*err)
		return 0;
	index_after(message, message->nlmsg_type == NLMSG_DONE ? sizeof(*err) :
		    sizeof(struct nlmsgerr), attrs, NLMSGERR_ATTR_MSG);
	cause = cgperf_netlink_string(attrs[NLMSGERR_ATTR_MSG]);
	if (cause)
		return cgperf_fail(-*err, "%s", cause);
	return cgperf_fail(errno = -*err, "the cgperf module answers: %m");
}

struct nlmsghdr *cgperf_netlink_request(struct netlink *netlink, uint8_t command, uint16_t flags)
{
	struct nlmsghdr *request = mnl_nlmsg_put_header(netlink->buffer);
	struct genlmsghdr *header = mnl_nlmsg_put_extra_header(request, sizeof(*header));

	request->nlmsg_type = netlink->family;
	request->nlmsg_flags = NLM_F_REQUEST | (flags ?: NLM_F_ACK);
	request->nlmsg_seq = ++netlink->sequence;
	header->cmd = command;
	header->version = CGPERF_GENL_VERSION;
	return request;
}

int cgperf_netlink_call(struct netlink *netlink, netlink_reply_fn *take, void *context)
{
	const struct nlmsghdr *message = (void *)netlink->buffer;
	int err = 0;

	if (mnl_socket_sendto(netlink->socket, message, message->nlmsg_len) < 0)
		return cgperf_fail(errno, "cannot send to the cgperf module: %m");
	for (;;) {
		int size = mnl_socket_recvfrom(netlink->socket, netlink->buffer,
					       sizeof(netlink->buffer));

		if (size < 0 && errno != EINTR)
			return cgperf_fail(errno, "no answer from the cgperf module: %m");
		for (message = (void *)netlink->buffer; cgperf_netlink_is_whole(message, size);
		     message = mnl_nlmsg_next(message, &size)) {
			if (message->nlmsg_seq != netlink->sequence)
				continue;
			if (message->nlmsg_type == NLMSG_ERROR || message->nlmsg_type == NLMSG_DONE)
				return err ?: cgperf_netlink_status(message);
			if (take && !err)
				err = take(message, context);
		}
	}
}

static int take_family(const struct nlmsghdr *reply, void *family)
{
	const struct nlattr *attrs[CTRL_ATTR_FAMILY_NAME + 1];

	cgperf_netlink_index_reply(reply, attrs, CTRL_ATTR_FAMILY_NAME);
	if (!strcmp(cgperf_netlink_string(attrs[CTRL_ATTR_FAMILY_NAME]) ?: "", CGPERF_GENL_NAME))
		*(uint16_t *)family = cgperf_netlink_number(attrs[CTRL_ATTR_FAMILY_ID]);
	return 0;
}

/* Asking for a family by name runs modprobe if it is missing. Listing them all does not. */
static int find_family(struct netlink *netlink, bool load)
{
	struct nlmsghdr *request;
	int err;

	netlink->family = GENL_ID_CTRL;
	request = cgperf_netlink_request(netlink, CTRL_CMD_GETFAMILY, load ? 0 : NLM_F_DUMP);
	if (load)
		mnl_attr_put_strz(request, CTRL_ATTR_FAMILY_NAME, CGPERF_GENL_NAME);
	netlink->family = 0;
	err = cgperf_netlink_call(netlink, take_family, &netlink->family);
	if (err == -ENOENT || (!err && !netlink->family))
		return cgperf_fail(ENOENT,
				   "the cgperf module is not loaded (try 'modprobe cgperf')");
	return err;
}

int cgperf_netlink_open(struct netlink *netlink, bool load)
{
	int on = 1, err;

	netlink->sequence = 0;
	netlink->socket = mnl_socket_open2(NETLINK_GENERIC, SOCK_CLOEXEC);
	if (!netlink->socket || mnl_socket_bind(netlink->socket, 0, MNL_SOCKET_AUTOPID) ||
	    mnl_socket_setsockopt(netlink->socket, NETLINK_EXT_ACK, &on, sizeof(on)) ||
	    mnl_socket_setsockopt(netlink->socket, NETLINK_CAP_ACK, &on, sizeof(on)))
		err = cgperf_fail(ENOENT, "cannot reach the cgperf module over netlink: %m");
	else
		err = find_family(netlink, load);
	if (err)
		cgperf_netlink_close(netlink);
	return err;
}

void cgperf_netlink_close(struct netlink *netlink)
{
	if (netlink->socket)
		mnl_socket_close(netlink->socket);
	netlink->socket = NULL;
}
