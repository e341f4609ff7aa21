/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The recorded machine at one moment: its threads, what they have mapped, and
 * its cgroups. Feed it records in time order, from a file or live, and ask
 * about each sample when its turn comes.
 */
#ifndef CGPERF_SYMBOL_MACHINE_H
#define CGPERF_SYMBOL_MACHINE_H

#include <time.h>

#include "perfdata/decode.h"

struct machine;
struct thread;

/*
 * A function, or an address that has no symbol. There is one of each, and it
 * lives as long as its machine, so its address serves as a key. The names are
 * untrusted bytes: escape them.
 */
struct symbol {
	const char *name; /* demangled; in hexadecimal if unknown */
	const char *object; /* "libc.so.6", "[kernel.kallsyms]", "[ext4]", "[unknown]" */
	const char *label; /* in a call chain: the name, or "[object]" if unknown */
	bool known;
	bool kernel;
};

/* Where and when the records were made. A new machine is this one, now. */
struct origin {
	bool this_host;
	bool arm64; /* else x86-64 */
	time_t ended; /* 0 while it goes on */
};

struct machine *machine_new(void);
void machine_set_origin(struct machine *machine, const struct origin *origin);
void machine_free(struct machine *machine);

/*
 * Takes MMAP, MMAP2, COMM, FORK, EXIT, CGROUP, KSYMBOL and BUILD_ID records and
 * ignores the others. One that comes from a file must have passed record_decode().
 */
void machine_feed(struct machine *machine, const struct perf_event_header *record);

/* Never NULL. Valid until the next machine_feed(). */
struct thread *machine_thread(struct machine *machine, int32_t pid, int32_t tid);

/* Equal names are the same pointer, and live as long as the machine. */
const char *thread_comm(const struct thread *thread);
const char *machine_cgroup(struct machine *machine, uint64_t id); /* NULL if unknown */

/* Never NULL. */
const struct symbol *machine_resolve(struct machine *machine, struct thread *thread,
				     uint16_t cpumode, uint64_t address);

/* The sample's own function and then its callers, at most CHAIN_MAX. Returns how many. */
#define CHAIN_MAX 1024
size_t machine_resolve_chain(struct machine *machine, struct thread *thread,
			     const struct sample *sample, const struct symbol **chain);

/* Warns of the objects that were asked about and could not be read. */
void machine_warn(const struct machine *machine);

#endif
