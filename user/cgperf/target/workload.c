// SPDX-License-Identifier: GPL-2.0
/* Forks, releases, reaps and stops the command. */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "cli/message.h"
#include "cli/signals.h"
#include "target/cgroup.h"
#include "target/proc.h"
#include "target/workload.h"

#define GRACE_MS 2000

/* The descendants of a command that is being stopped. */
struct descendants {
	int *pidfds;
	size_t count;
};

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
	int err;

	if (send(workload->socket, "", 1, MSG_NOSIGNAL) == 1 &&
	    read(workload->socket, &err, sizeof(err)) == sizeof(err)) {
		errno = err;
		warning("cannot run %s: %m", workload->name);
		exit(err == ENOENT ? 127 : 126);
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

static void add_children(struct descendants *children, pid_t pid)
{
	char *pattern = xasprintf("/proc/%d/task/*/children", pid);
	glob_t lists = {};

	glob(pattern, GLOB_NOSORT, NULL, &lists);
	for (size_t i = 0; i < lists.gl_pathc; i++) {
		FILE *list = fopen(lists.gl_pathv[i], "re");
		int child;

		while (list && fscanf(list, "%d", &child) == 1) {
			const int pidfd = syscall(SYS_pidfd_open, child, 0);

			*array_push(children->pidfds, children->count) = pidfd;
			add_children(children, child);
		}
		if (list)
			fclose(list);
	}
	globfree(&lists);
	free(pattern);
}

/* Returns whether any is still alive. Signal 0 only asks. */
static bool signal_all(const struct descendants *children, int signal)
{
	bool alive = false;

	for (size_t i = 0; i < children->count; i++) {
		struct pollfd exited = { .fd = children->pidfds[i], .events = POLLIN };

		if (!poll(&exited, 1, 0) &&
		    !syscall(SYS_pidfd_send_signal, exited.fd, signal, NULL, 0))
			alive = true;
	}
	return alive;
}

void workload_stop(struct workload *workload, int signal)
{
	struct descendants children = {};

	if (!workload->pid)
		return;
	close_socket(workload);
	if (proc_has_our_pids())
		add_children(&children, workload->pid);
	kill(workload->pid, signal);
	signal_all(&children, signal);
	for (int waited = 0; waited < GRACE_MS; waited += 5) {
		if (workload_ended(workload) && !signal_all(&children, 0))
			break;
		usleep(5000);
	}
	if (workload->pid)
		kill(workload->pid, SIGKILL);
	signal_all(&children, SIGKILL);
	reap(workload, 0);
	for (size_t i = 0; i < children.count; i++)
		close(children.pidfds[i]);
	free(children.pidfds);
}
