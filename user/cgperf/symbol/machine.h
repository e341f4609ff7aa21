/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The recorded machine at one moment: its threads, what they have mapped, and
 * its cgroups. Feed it records in time order, from a file or live, and ask
 * about each sample when its turn comes.
 */
#ifndef CGPERF_SYMBOL_MACHINE_H
#define CGPERF_SYMBOL_MACHINE_H

#include "perfdata/decode.h"
#include "symbol/symbol.h"
#include "symbol/tasks.h"

struct machine;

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

/* Equal paths, like equal comms, are the same pointer, and live as long as the machine. */
const char *machine_cgroup(struct machine *machine, uint64_t id); /* NULL if unknown */

/* Never NULL. */
const struct symbol *machine_resolve(struct machine *machine, struct thread *thread,
				     uint16_t cpumode, uint64_t address);

/* The sample's own function and then its callers, at most CHAIN_MAX. Returns how many. */
#define CHAIN_MAX 1024
size_t machine_resolve_chain(struct machine *machine, struct thread *thread,
			     const struct sample *sample, const struct symbol **chain);

/* Notes that @samples fell in @symbol, for machine_warn(). */
void machine_count(struct machine *machine, const struct symbol *symbol, uint64_t samples);
/* Warns of the objects that could not be read, or in which many samples have no name. */
void machine_warn(const struct machine *machine);

#endif
