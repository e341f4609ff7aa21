/* SPDX-License-Identifier: GPL-2.0 */
/* The guest's files, CPUs and module. */
#ifndef GUEST_H
#define GUEST_H

#include <stdbool.h>

#include "must.h"

#define GUEST_CPUS	4
#define NOBODY		65534

#define takes_format(n)	__attribute__((format(printf, n, n + 1)))

/* Returns 0 or -errno. */
int file_write(const char *text, const char *path, ...) takes_format(2);
/* The start of the file, until this thread's next call; "" if it cannot be read. */
const char *file_read(const char *path, ...) takes_format(1);
/* The number that comes @skip numbers after the first @key. */
__u64 number_after(const char *text, const char *key, int skip);

bool kernel_is_realtime(void);
/*
 * From Linux 6.18 on, each task of a throttled cgroup runs once more before it is stopped, and
 * cpu.stat counts from when the first one is. With several tasks it is then a loose witness.
 */
bool kernel_throttles_tasks(void);
/* Its address, or 0. */
__u64 kernel_symbol(const char *name);

int cpu_set_online(int cpu, bool online);
/* Returns 0 or -errno. */
int pin(pid_t tid, int cpu);
/* Lets the calling thread run on any CPU. */
void unpin(void);

/* QEMU runs one CPU at a time, for up to 100 ms, and goes on to the next at a pause. */
static inline void let_other_cpus_run(void)
{
	__builtin_ia32_pause();
}

int module_load(void);
int module_load_with(const char *parameters);
int module_unload(void);
void module_remove(void);
unsigned int module_users(void);
void module_set_max_bytes(__u64 bytes);

void need_guest(void);
/* Ends all that the calling test started, and undoes what it did to the guest. */
void guest_reset(void);

#endif
