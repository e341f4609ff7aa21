// SPDX-License-Identifier: LGPL-2.1
/* A thread that learns from the kernel's uevents when a CPU comes online. */
#include <errno.h>
#include <linux/netlink.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "internal/hotplug.h"
#include "internal/reason.h"

int cgperf_thread_start(pthread_t *thread, void *(*run)(void *), void *argument)
{
	sigset_t all, before;
	int err;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	err = pthread_create(thread, NULL, run, argument);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return err ? cgperf_fail(errno = err, "cannot start a thread: %m") : 0;
}

static void *listen_for_cpus(void *argument)
{
	const struct hotplug *hotplug = argument;
	struct pollfd fds[] = { { hotplug->uevents, POLLIN, 0 }, { hotplug->stop, POLLIN, 0 } };

	while (!fds[1].revents) {
		char text[64] = "";
		int cpu;

		if (poll(fds, 2, -1) > 0 && recv(hotplug->uevents, text, sizeof(text) - 1, 0) > 0 &&
		    sscanf(text, "online@/devices/system/cpu/cpu%d", &cpu) == 1)
			hotplug->online(cpu, hotplug->context);
	}
	return NULL;
}

int cgperf_hotplug_start(struct hotplug *hotplug, void (*online)(int cpu, void *context),
			 void *context)
{
	const struct sockaddr_nl kernel = { .nl_family = AF_NETLINK, .nl_groups = 1 };
	int err;

	*hotplug = (struct hotplug){ .online = online, .context = context };
	hotplug->stop = eventfd(0, EFD_CLOEXEC);
	hotplug->uevents = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK,
				  NETLINK_KOBJECT_UEVENT);
	if (hotplug->stop < 0 || hotplug->uevents < 0 ||
	    bind(hotplug->uevents, (const struct sockaddr *)&kernel, sizeof(kernel)))
		err = cgperf_fail(errno, "cannot listen for CPUs that come online: %m");
	else
		err = cgperf_thread_start(&hotplug->thread, listen_for_cpus, hotplug);
	if (err) {
		close(hotplug->uevents);
		close(hotplug->stop);
		hotplug->online = NULL;
	}
	return err;
}

void cgperf_hotplug_stop(struct hotplug *hotplug)
{
	if (!hotplug->online)
		return;
	eventfd_write(hotplug->stop, 1);
	pthread_join(hotplug->thread, NULL);
	close(hotplug->uevents);
	close(hotplug->stop);
	hotplug->online = NULL;
}
