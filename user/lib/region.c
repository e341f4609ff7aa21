// SPDX-License-Identifier: LGPL-2.1
/*
 * Regions. Each begin and end is one system call on a descriptor that all threads share: an ioctl
 * on the module's file or, where procfs hides that, a netlink message with no answer awaited.
 * Once a second, an outermost begin checks whether the module has come or gone.
 *
 * The program does not know of that descriptor, so it may close it and get the same number for a
 * file of its own. Hence the number is checked before every use that could harm such a file. The
 * ioctls need no check: no other file knows them, and their failure shows the loss.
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
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "cgperf.h"
#include "internal/reason.h"
#include "netlink.h"

/* A route to the module is one of these, or else its netlink family. */
enum { NO_ROUTE, BY_FILE };

/* Written under the lock, but for a route that is found dead. */
static struct {
	atomic_int fd;
	atomic_uint route;
	atomic_ullong device, inode;	/* of the file that @fd was opened on */
	atomic_long checked;		/* in which second */
} shared = { .fd = -1 };
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static __thread struct {
	unsigned int depth;
	unsigned int unsent;	/* the innermost, from one with a bad name on */
	bool counted;		/* the module was there at the outermost begin */
} nest;

static bool is_ours(int fd)
{
	struct stat file;

	return !fstat(fd, &file) && file.st_dev == shared.device && file.st_ino == shared.inode;
}

/* The kernel answers only to refuse, as it does when the family is gone. */
static bool was_refused(void)
{
	bool refused = false;
	char answer;

	while (recv(shared.fd, &answer, 1, MSG_DONTWAIT) > 0 || errno == ENOBUFS)
		refused = true;
	return refused;
}

static unsigned int find_family(void)
{
	struct netlink *netlink = malloc(sizeof(*netlink));
	unsigned int family = NO_ROUTE;

	if (netlink && !cgperf_netlink_open(netlink, false)) {
		family = netlink->family;
		cgperf_netlink_close(netlink);
	}
	free(netlink);
	return family;
}

/*
 * A descriptor that is still ours keeps its number, as other threads may be using it. A new one
 * avoids 0 to 2, which a daemon that has closed them expects to get back.
 */
static unsigned int reconnect(void)
{
	const bool replace = is_ours(shared.fd);
	int fd = open(CGPERF_REGION_FILE, O_RDONLY | O_CLOEXEC), kept = -1;
	const unsigned int route = fd >= 0 ? BY_FILE : find_family();
	struct stat file;

	if (route > BY_FILE)
		fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_GENERIC);
	if (fd < 0)
		return NO_ROUTE;
	if (!fstat(fd, &file))
		kept = replace ? dup3(fd, shared.fd, O_CLOEXEC) : fcntl(fd, F_DUPFD_CLOEXEC, 3);
	close(fd);
	if (kept < 0)
		return NO_ROUTE;
	shared.device = file.st_dev;
	shared.inode = file.st_ino;
	shared.fd = kept;
	return route;
}

static void check_route(void)
{
	const int saved_errno = errno;

	pthread_mutex_lock(&lock);
	if (!shared.route || !is_ours(shared.fd) || (shared.route != BY_FILE && was_refused()))
		shared.route = reconnect();
	pthread_mutex_unlock(&lock);
	errno = saved_errno;
}

/* The thread that held it is not there in the child of a fork. */
static void reset_lock(void)
{
	pthread_mutex_init(&lock, NULL);
}

static void connect_first(void)
{
	pthread_atfork(NULL, NULL, reset_lock);
	shared.checked = time(NULL);
	check_route();
}

static bool module_is_there(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	const long now = time(NULL);

	pthread_once(&once, connect_first);
	if (shared.checked != now && atomic_exchange(&shared.checked, now) != now)
		check_route();
	return shared.route;
}

static void send_message(int fd, unsigned int family, const char *name)
{
	const enum cgperf_cmd command = name ? CGPERF_CMD_REGION_BEGIN : CGPERF_CMD_REGION_END;
	const size_t size = name ? strlen(name) + 1 : 0;
	struct {
		struct nlmsghdr header;
		struct genlmsghdr generic;
		struct nlattr attr;
		char name[CGPERF_NAME_MAX + 1];
	} message = {
		.header.nlmsg_len = NLMSG_HDRLEN + GENL_HDRLEN + (name ? NLA_HDRLEN + size : 0),
		.header.nlmsg_type = family,
		.header.nlmsg_flags = NLM_F_REQUEST,
		.generic = { .cmd = command, .version = CGPERF_GENL_VERSION },
		.attr = { .nla_len = NLA_HDRLEN + size, .nla_type = CGPERF_A_NAME },
	};

	memcpy(message.name, name ?: "", size);
	send(fd, &message, message.header.nlmsg_len, MSG_NOSIGNAL);
}

/* Returns 0, the module's refusal, or EBADF if the descriptor is no longer ours. */
static int try_route(const char *name)
{
	const unsigned int route = shared.route;
	const int fd = shared.fd;
	int err;

	if (route == BY_FILE) {
		if (!ioctl(fd, name ? CGPERF_IOC_REGION_BEGIN : CGPERF_IOC_REGION_END, name))
			return 0;
		err = errno;
		if (err == EBADF || !is_ours(fd))
			return EBADF;
		if (err == ENOTTY)
			shared.route = NO_ROUTE;
		return err;
	}
	if (route && !is_ours(fd))
		return EBADF;
	if (route)
		send_message(fd, route, name);
	return 0;
}

/* Begins @name, or ends with NULL. Returns the module's refusal, if there is one to be had. */
static int tell_module(const char *name)
{
	const int saved_errno = errno;
	int refusal = try_route(name);

	if (refusal == EBADF) {
		check_route();
		refusal = try_route(name);
	}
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
		nest.counted = module_is_there();
	switch (nest.counted ? tell_module(name) : 0) {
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
	if (nest.counted)
		tell_module(NULL);
	return 0;
}
