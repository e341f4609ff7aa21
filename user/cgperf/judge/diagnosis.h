/* SPDX-License-Identifier: GPL-2.0 */
/* What held a cgroup back. It points into the evidence. Times are thread time, in nanoseconds. */
#ifndef CGPERF_JUDGE_DIAGNOSIS_H
#define CGPERF_JUDGE_DIAGNOSIS_H

#include "judge/evidence.h"

enum verdict {
	VERDICT_NEIGHBOR,
	VERDICT_QUOTA,
	VERDICT_ITSELF,
	VERDICT_INTERRUPTS,
	VERDICT_STEAL,
	VERDICT_MEMORY,
	VERDICT_IO,
	VERDICT_STOPPED,
	VERDICT_OOM,
	VERDICT_PIDS,
	VERDICT_LOCK,
	VERDICT_DEPENDENCY,
	VERDICT_UNEXPLAINED,
	VERDICT_NONE,
};

#define NR_CAUSES	VERDICT_NONE
#define MAX_LARGEST	3
#define MAX_HOPS	8

enum io_kind { IO_READ_BYTES, IO_WRITE_BYTES, IO_READS, IO_WRITES, NR_IO_KINDS };

/* The keys of io.max. */
extern const char *const io_keys[NR_IO_KINDS];

/* What kept a cgroup's time from being explained. */
enum gap {
	/* The time was lost: */
	GAP_CPU,		/* waiting for a CPU, behind nobody known */
	GAP_KERNEL,		/* blocked in the kernel */
	GAP_LOCK,		/* waiting for a file lock whose holder is not known */
	/* It may have been: */
	GAP_ASYNC_IO,		/* under pressure for I/O without being blocked, as in io_uring */
	GAP_INTERRUPTS,		/* the machine had many, and nothing tells whom they hit */
	GAP_LEAD,		/* asleep until a cgroup woke it that was held back itself */
	GAP_PEER,		/* waiting for a peer of which nothing more can be said */
	GAP_LOOP,		/* waiting for a peer that waits for it */
	GAP_SLEEP,		/* asleep, and dependencies were not counted */
};

/* One cause. */
struct finding {
	enum verdict verdict;
	uint64_t time;		/* that was lost to it */
	uint64_t count;		/* of kills, refused forks, or the culprit's replies or locks */
	const char *culprit;	/* a cgroup or an address; or NULL */

	/*
	 * The neighbours or peers that are to blame. For a quota and for itself, those who ran most
	 * under the quota or within the cgroup.
	 */
	struct party largest[MAX_LARGEST];
	unsigned int nr_largest;
	uint64_t total;		/* of their amounts, the unlisted ones included */

	const char *limit;	/* the name of the culprit's setting that was reached, or NULL */
	const char *disk;	/* with that limit, or that it used most; or NULL */
	enum io_kind io_kind;
	enum gap gap;
	uint64_t peer_time;	/* all that it waited for the culprit */
	bool is_unanswered;	/* most of that is for requests that have no answer yet */
	bool is_kernel;		/* the neighbour is mostly kernel threads */
};

/* A cgroup or address that was waited for, and what held that one back most. */
struct hop {
	const char *name, *culprit;
	enum verdict verdict;
	double share;		/* of its time */
};

struct chain {
	struct hop hop[MAX_HOPS];	/* from the culprit on; the last is the root cause */
	unsigned int length;
};

/* The root cause, of a chain that is not empty. */
static inline const struct hop *chain_last(const struct chain *chain)
{
	return &chain->hop[chain->length - 1];
}

/* A thread is in one of these states at any moment, or asleep. */
enum state {
	STATE_RUNNING,
	STATE_INTERRUPTED,
	STATE_STOLEN,
	STATE_WAITING,		/* for a CPU, and not throttled */
	STATE_THROTTLED,
	STATE_DISK,
	STATE_MEMORY,
	STATE_KERNEL,
	STATE_LOCK,
	STATE_STOPPED,
	NR_STATES
};

struct diagnosis {
	const struct evidence *evidence;
	const struct account *account;
	uint64_t state[NR_STATES];
	uint64_t spent;		/* "its time": the states, and the waits for others beside them */
	uint64_t unexplained;	/* lost time without a known cause, if that matters */
	struct finding findings[NR_CAUSES];	/* those that matter, the first being the verdict */
	unsigned int nr_findings;
	struct chain lock_chain, reply_chain;
	struct hop lead;	/* a cgroup that may be to blame, or has no name */
	uint64_t lead_time;
	struct party idle_peer;	/* a server that was neither busy nor held back */
};

/* Keeps the largest, and adds to the total. */
void finding_add_party(struct finding *finding, const char *name, uint64_t amount);

/* Who had the root cause of its verdict, and what that was: its own, or that of a chain's end. */
struct hop diagnosis_root(const struct diagnosis *diagnosis);

/* The time that it lost for certain, and that as a share of its time. */
uint64_t diagnosis_lost(const struct diagnosis *diagnosis);
double diagnosis_severity(const struct diagnosis *diagnosis);
/* Whether it lost anything for certain. */
bool diagnosis_is_held_back(const struct diagnosis *diagnosis);
/* Whether that is to be expected, as for batch work, and so ranks last. */
bool diagnosis_is_minor(const struct diagnosis *diagnosis);

static inline enum verdict diagnosis_verdict(const struct diagnosis *diagnosis)
{
	return diagnosis->nr_findings ? diagnosis->findings[0].verdict : VERDICT_NONE;
}

static inline bool diagnosis_has(const struct diagnosis *diagnosis, enum figure figure)
{
	return account_has(diagnosis->evidence, diagnosis->account, figure);
}

static inline uint64_t diagnosis_figure(const struct diagnosis *diagnosis, enum figure figure)
{
	return diagnosis_has(diagnosis, figure) ? diagnosis->account->total[figure] : 0;
}

/* NULL unless it is a wait for another. */
static inline const struct chain *finding_chain(const struct diagnosis *diagnosis,
						const struct finding *finding)
{
	return finding->verdict == VERDICT_LOCK ? &diagnosis->lock_chain :
	       finding->verdict == VERDICT_DEPENDENCY ? &diagnosis->reply_chain : NULL;
}

static inline bool finding_is_certain(const struct finding *finding)
{
	return finding->verdict != VERDICT_UNEXPLAINED || finding->gap <= GAP_LOCK;
}
/* The process in @cgroup that mattered most to this victim, or NULL. */
const struct process_note *diagnosis_process(const struct diagnosis *d, const char *cgroup);

#endif
