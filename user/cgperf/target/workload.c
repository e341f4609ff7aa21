// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/signals.h"
#include "target/cgroup.h"
#include "target/workload.h"

#define GRACE_MS 2000

static struct workload running;

static void stop_at_exit(void)
{
	workload_stop(&running, SIGTERM);
}

static void __attribute__((noreturn)) run_child(int socket, char *const *argv)
{
	char go;

	prctl(PR_SET_PDEATHSIG, SIGTERM);
	if (read(socket, &go, 1) != 1)
		_exit(EXIT_FAILURE);
	signals_restore();
	execvp(argv[0], argv);
	send(socket, &errno, sizeof(errno), MSG_NOSIGNAL);
	_exit(EXIT_FAILURE);
}

static void move(pid_t pid, const struct cgroup *cgroup)
{
	const int fd = openat(cgroup->fd, "cgroup.procs", O_WRONLY | O_CLOEXEC);

	if (fd < 0 || dprintf(fd, "%d", pid) < 0)
		die("cannot enter cgroup %s: %m%s", cgroup->path,
		    errno == EBUSY ? "; it hands controllers to its children, so name a leaf" : "");
	close(fd);
}

void workload_prepare(struct workload *workload, char *const *argv, const struct cgroup *enter)
{
	int sockets[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets))
		die("cannot start %s: %m", argv[0]);
	*workload = (struct workload){ .pid = fork(), .name = argv[0], .socket = sockets[0] };
	if (workload->pid < 0)
		die("cannot start %s: %m", argv[0]);
	if (!workload->pid) {
		close(sockets[0]);
		run_child(sockets[1], argv);
	}
	close(sockets[1]);
	if (!running.name)
		atexit(stop_at_exit);
	running = *workload;
	if (enter)
		move(workload->pid, enter);
}

static void close_socket(struct workload *workload)
{
	if (workload->socket >= 0)
		close(workload->socket);
	workload->socket = -1;
	running.socket = -1;
}

void workload_start(struct workload *workload)
{
	int error;

	if (send(workload->socket, "", 1, MSG_NOSIGNAL) == 1 &&
	    read(workload->socket, &error, sizeof(error)) == sizeof(error)) {
		errno = error;
		warning("cannot run %s: %m", workload->name);
		exit(error == ENOENT ? 127 : 126);
	}
	close_socket(workload);
}

static bool reap(struct workload *workload, int flags)
{
	int status = 0;

	if (!workload->pid)
		return workload->name;
	if (!wait4(workload->pid, &status, flags, &workload->usage))
		return false;
	workload->status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
	workload->pid = 0;
	running.pid = 0;
	return true;
}

bool workload_ended(struct workload *workload)
{
	return reap(workload, WNOHANG);
}

void workload_stop(struct workload *workload, int signal)
{
	if (!workload->pid)
		return;
	close_socket(workload);
	kill(workload->pid, signal);
	for (int waited = 0; waited < GRACE_MS; waited += 5) {
		if (workload_ended(workload))
			return;
		usleep(5000);
	}
	kill(workload->pid, SIGKILL);
	reap(workload, 0);
}
