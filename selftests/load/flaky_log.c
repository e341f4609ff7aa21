// SPDX-License-Identifier: GPL-2.0
/*
 * flaky_log FOLDER [OPTION...]: "cgperf log", with a module that fails when a test wants it to.
 * While FOLDER has a file of one of the names below, that request fails, and adds a line to the
 * file.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/cgperf.h>
#include <linux/genetlink.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "cli/message.h"
#include "command.h"

static const struct {
	const char *name;
	int command, error;
} faults[] = {
	{ "read", CGPERF_CMD_READ, ENOBUFS },
	{ "read-stalls", CGPERF_CMD_READ_STALLS, ENOBUFS },
	{ "observe", CGPERF_CMD_OBSERVE, EUSERS },
};

static int folder;

/* Stands in for the C library's, through which libmnl sends each request. */
ssize_t sendto(int fd, const void *bytes, size_t size, int flags, __CONST_SOCKADDR_ARG to,
	       socklen_t length)
{
	const struct nlmsghdr *message = bytes;
	const struct genlmsghdr *request = NLMSG_DATA(message);

	for (size_t i = 0; message->nlmsg_type != GENL_ID_CTRL && i < ARRAY_SIZE(faults); i++) {
		const int file = request->cmd != faults[i].command ? -1 :
				 openat(folder, faults[i].name, O_WRONLY | O_APPEND);

		if (file >= 0) {
			dprintf(file, "failed\n");
			close(file);
			errno = faults[i].error;
			return -1;
		}
	}
	return syscall(SYS_sendto, fd, bytes, size, flags, to.__sockaddr__, length);
}

int main(int argc, char **argv)
{
	folder = argc < 2 ? -1 : open(argv[1], O_PATH | O_DIRECTORY);
	if (folder < 0)
		die("usage: flaky_log FOLDER [OPTION...]");
	return log_main(argc - 1, argv + 1);
}
