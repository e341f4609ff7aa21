// SPDX-License-Identifier: LGPL-2.1
/*
 * Regions. Each begin and end is one send() on a socket that all threads share, and no answer is
 * awaited. Once a second, an outermost begin checks whether the module has come or gone.
 */
#include <errno.h>
#include <linux/genetlink.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>

#include "cgperf.h"
#include "netlink.h"
#include "reason.h"

static int shared_socket = -1;
static atomic_uint shared_family;	/* 0 without the module */
static atomic_long checked;		/* in which second */

/* A nest of regions is sent whole or not at all. */
static __thread struct {
	unsigned int depth, family;
} nest;

/* The kernel answers only to refuse, as it does when the family is gone. */
static bool was_refused(void)
{
	bool refused = false;
	char answer;

	while (recv(shared_socket, &answer, 1, MSG_DONTWAIT) > 0 || errno == ENOBUFS)
		refused = true;
	return refused;
}

static void find_module(void)
{
	const int saved_errno = errno;
	struct netlink *netlink = !shared_family || was_refused() ? malloc(sizeof(*netlink)) : NULL;

	if (netlink) {
		const bool found = !cgperf_netlink_open(netlink, false);

		if (found && shared_socket < 0)
			shared_socket = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_GENERIC);
		shared_family = found && shared_socket >= 0 ? netlink->family : 0;
		cgperf_netlink_close(netlink);
		free(netlink);
	}
	errno = saved_errno;
}

static void find_module_first(void)
{
	checked = time(NULL);
	find_module();
}

static unsigned int current_family(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	long second;

	pthread_once(&once, find_module_first);
	second = time(NULL);
	if (second != checked && !pthread_mutex_trylock(&lock)) {
		checked = second;
		find_module();
		pthread_mutex_unlock(&lock);
	}
	return shared_family;
}

static int tell_module(enum cgperf_cmd command, const char *name, size_t size)
{
	struct {
		struct nlmsghdr header;
		struct genlmsghdr generic;
		struct nlattr attr;
		char name[CGPERF_NAME_MAX + 1];
	} message;

	if (!nest.family)
		return 0;
	message.header = (struct nlmsghdr){
		.nlmsg_len = NLMSG_HDRLEN + GENL_HDRLEN + (size ? NLA_HDRLEN + size : 0),
		.nlmsg_type = nest.family,
		.nlmsg_flags = NLM_F_REQUEST,
	};
	message.generic = (struct genlmsghdr){ .cmd = command, .version = CGPERF_GENL_VERSION };
	message.attr = (struct nlattr){ .nla_len = NLA_HDRLEN + size, .nla_type = CGPERF_A_NAME };
	memcpy(message.name, name, size);
	if (send(shared_socket, &message, message.header.nlmsg_len, MSG_NOSIGNAL) < 0)
		return cgperf_fail(errno, "cannot send to the cgperf module: %m");
	return 0;
}

int cgperf_region_begin(const char *name)
{
	const size_t length = strchrnul(name, '/') - name;
	int err;

	if (!length || length > CGPERF_NAME_MAX || name[length])
		return cgperf_fail(EINVAL, "a region's name has 1 to %d bytes and no '/'",
				   CGPERF_NAME_MAX);
	if (!nest.depth)
		nest.family = current_family();
	err = tell_module(CGPERF_CMD_REGION_BEGIN, name, length + 1);
	nest.depth += !err;
	return err;
}

int cgperf_region_end(void)
{
	if (!nest.depth)
		return cgperf_fail(ENOENT, "this thread is in no region");
	nest.depth--;
	return tell_module(CGPERF_CMD_REGION_END, "", 0);
}
