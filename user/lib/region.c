// SPDX-License-Identifier: LGPL-2.1
/*
 * Regions. Each begin and end is one system call on a descriptor that all threads share: an ioctl
 * on the module's file or, where procfs hides that, a netlink message with no answer awaited.
 * Once a second, an outermost begin checks whether the module has come or gone.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/genetlink.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "cgperf.h"
#include "internal/reason.h"
#include "netlink.h"

/* A way to the module is one of these, or else its netlink family. */
enum { NO_WAY, BY_FILE };

static int shared_fd = -1;
static atomic_uint shared_way;
static atomic_long checked;	/* in which second */

/* A nest of regions goes one way, whole. */
static __thread struct {
	unsigned int depth, way;
	unsigned int unsent;	/* the innermost, from one with a bad name on */
} nest;

/* The kernel answers only to refuse, as it does when the family is gone. */
static bool was_refused(void)
{
	bool refused = false;
	char answer;

	while (recv(shared_fd, &answer, 1, MSG_DONTWAIT) > 0 || errno == ENOBUFS)
		refused = true;
	return refused;
}

static unsigned int find_family(void)
{
	struct netlink *netlink = malloc(sizeof(*netlink));
	unsigned int family = NO_WAY;

	if (netlink && !cgperf_netlink_open(netlink, false)) {
		family = netlink->family;
		cgperf_netlink_close(netlink);
	}
	free(netlink);
	return family;
}

/* Other threads may be using the descriptor, so it keeps its number. */
static unsigned int connect_anew(void)
{
	int fd = open(CGPERF_REGION_FILE, O_RDONLY | O_CLOEXEC);
	unsigned int way = fd >= 0 ? BY_FILE : find_family();

	if (way > BY_FILE)
		fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_GENERIC);
	if (fd < 0)
		return NO_WAY;
	if (shared_fd < 0) {
		shared_fd = fd;
		return way;
	}
	if (dup3(fd, shared_fd, O_CLOEXEC) < 0)
		way = NO_WAY;
	close(fd);
	return way;
}

static void check_way(void)
{
	const int saved_errno = errno;

	checked = time(NULL);
	if (shared_way == NO_WAY || (shared_way != BY_FILE && was_refused()))
		shared_way = connect_anew();
	errno = saved_errno;
}

static unsigned int current_way(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

	pthread_once(&once, check_way);
	if (time(NULL) != checked && !pthread_mutex_trylock(&lock)) {
		check_way();
		pthread_mutex_unlock(&lock);
	}
	return shared_way;
}

static void send_message(enum cgperf_cmd command, const char *name)
{
	const size_t size = name ? strlen(name) + 1 : 0;
	struct {
		struct nlmsghdr header;
		struct genlmsghdr generic;
		struct nlattr attr;
		char name[CGPERF_NAME_MAX + 1];
	} message = {
		.header.nlmsg_len = NLMSG_HDRLEN + GENL_HDRLEN + (name ? NLA_HDRLEN + size : 0),
		.header.nlmsg_type = nest.way,
		.header.nlmsg_flags = NLM_F_REQUEST,
		.generic = { .cmd = command, .version = CGPERF_GENL_VERSION },
		.attr = { .nla_len = NLA_HDRLEN + size, .nla_type = CGPERF_A_NAME },
	};

	memcpy(message.name, name ?: "", size);
	send(shared_fd, &message, message.header.nlmsg_len, MSG_NOSIGNAL);
}

/* Begins @name, or ends with NULL. Returns the module's refusal, if there is one to be had. */
static int tell_module(const char *name)
{
	const int saved_errno = errno;
	int refusal = 0;

	if (nest.way != BY_FILE)
		send_message(name ? CGPERF_CMD_REGION_BEGIN : CGPERF_CMD_REGION_END, name);
	else if (ioctl(shared_fd, name ? CGPERF_IOC_REGION_BEGIN : CGPERF_IOC_REGION_END, name))
		refusal = errno;
	if (refusal == ENOTTY)
		shared_way = NO_WAY;
	errno = saved_errno;
	return refusal;
}

int cgperf_region_begin(const char *name)
{
	const size_t length = strchrnul(name, '/') - name;

	if (!length || length > CGPERF_NAME_MAX || name[length] || nest.unsent) {
		nest.unsent++;
		return cgperf_fail(EINVAL, "a region's name has 1 to %d bytes and no '/'%s",
				   CGPERF_NAME_MAX, nest.unsent > 1 ? ", the outer ones' too" : "");
	}
	if (!nest.depth++)
		nest.way = current_way();
	switch (nest.way ? tell_module(name) : 0) {
	case ENAMETOOLONG:
		return cgperf_fail(ENAMETOOLONG, "the path of nested regions is over %d bytes",
				   CGPERF_PATH_MAX);
	case EDQUOT:
		return cgperf_fail(EDQUOT, "this user has too many regions in use");
	case ENOMEM:
		return cgperf_fail(ENOMEM, "the module is out of memory; raise its max_bytes");
	default:
		return 0;
	}
}

int cgperf_region_end(void)
{
	if (nest.unsent) {
		nest.unsent--;
		return 0;
	}
	if (!nest.depth)
		return cgperf_fail(ENOENT, "this thread is in no region");
	nest.depth--;
	if (nest.way)
		tell_module(NULL);
	return 0;
}
