// SPDX-License-Identifier: GPL-2.0
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "cgroup.h"
#include "guest.h"
#include "worker.h"

#define MAX_WORKERS	4096
#define POOL_FD		3

static struct {
	unsigned int used;
	struct worker workers[MAX_WORKERS];
} *pool;

static int pool_fd;
__thread struct worker *this_worker;

static void map_pool(int fd)
{
	pool_fd = fd;
	must(!ftruncate(fd, sizeof(*pool)));
	pool = mmap(NULL, sizeof(*pool), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	must(pool != MAP_FAILED);
}

static long worker_new(void)
{
	long index;

	if (!pool)
		map_pool(memfd_create("workers", 0));
	index = pool->used++;
	must(index < MAX_WORKERS);
	sem_init(&pool->workers[index].go, 1, 0);
	sem_init(&pool->workers[index].done, 1, 0);
	return index;
}

static void *serve(void *index)
{
	struct worker *self = &pool->workers[(long)index];
	char link[64] = "";

	this_worker = self;
	must(readlink("/proc/thread-self", link, sizeof(link) - 1) > 0);
	must(sscanf(link, "%d/task/%d", &self->pid, &self->tid) == 2);
	for (;;) {
		sem_post(&self->done);
		must(!TEMP_FAILURE_RETRY(sem_wait(&self->go)));
		self->result = self->action(self->argument);
	}
	return NULL;
}

void worker_post(struct worker *worker, action_t *action, long argument)
{
	worker->stop = false;
	worker->action = action;
	worker->argument = argument;
	sem_post(&worker->go);
}

long worker_wait(struct worker *worker)
{
	const struct timespec limit = { .tv_sec = (now() + 10 * PATIENCE) / SECOND };

	must(!sem_clockwait(&worker->done, CLOCK_MONOTONIC, &limit));
	return worker->result;
}

long worker_run(struct worker *worker, action_t *action, long argument)
{
	worker_post(worker, action, argument);
	return worker_wait(worker);
}

long worker_stop(struct worker *worker)
{
	worker->stop = true;
	return worker_wait(worker);
}

void worker_settle(const struct worker *worker)
{
	wait_for(atoi(file_read("/proc/%d/syscall", worker->tid)) == SYS_futex);
}

void worker_see_progress(const struct worker *worker)
{
	const unsigned long before = worker->progress;

	wait_for(worker->progress - before > 1);
}

static long fork_worker(long index)
{
	const pid_t pid = fork();

	must(pid >= 0);
	if (pid)
		return 0;
	pool_fd = dup2(pool_fd, POOL_FD);
	closefrom(POOL_FD + 1);
	return (long)serve((void *)index);
}

static long start_thread(long index)
{
	pthread_t thread;

	must(!pthread_create(&thread, NULL, serve, (void *)index));
	return pthread_detach(thread);
}

static struct worker *spawn(struct worker *parent, action_t *how)
{
	const long index = worker_new();

	if (parent)
		worker_run(parent, how, index);
	else
		how(index);
	worker_wait(&pool->workers[index]);
	return &pool->workers[index];
}

struct worker *worker_start(const char *cgroup, int cpu)
{
	struct worker *worker = spawn(NULL, fork_worker);

	worker_settle(worker);
	must(!pin(worker->pid, cpu));
	if (*cgroup) {
		cgroup_make(cgroup);
		must(!cgroup_move(cgroup, worker->pid));
	}
	return worker;
}

struct worker *worker_fork(struct worker *parent)
{
	return spawn(parent, fork_worker);
}

struct worker *worker_thread(struct worker *parent)
{
	return spawn(parent, start_thread);
}

static long exec_self(long index)
{
	char variable[32];

	snprintf(variable, sizeof(variable), "WORKER=%ld", index);
	must(!execle("/proc/thread-self/exe", "worker", NULL, (char *[]){ variable, NULL }));
	return 0;
}

/* Pointers from the test hold after an exec, as tests are not position independent. */
static void __attribute__((constructor)) resume_after_exec(void)
{
	if (!getenv("WORKER"))
		return;
	map_pool(POOL_FD);
	serve((void *)setting("WORKER", 0));
}

void worker_exec(struct worker *worker)
{
	worker_run(worker, exec_self, worker - pool->workers);
}

static long exit_thread(long status)
{
	return syscall(SYS_exit, status);
}

static bool has_exited(pid_t tid)
{
	const char *stat = file_read("/proc/%d/stat", tid);

	return !*stat || strstr(stat, ") Z ");
}

void worker_exit(struct worker *worker)
{
	worker_post(worker, exit_thread, 0);
	wait_for(has_exited(worker->tid));
}

void worker_kill(struct worker *worker)
{
	must(!kill(worker->pid, SIGKILL));
	must(waitpid(worker->pid, NULL, 0) == worker->pid);
}
