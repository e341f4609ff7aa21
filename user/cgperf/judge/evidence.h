/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that why judges by, over some time: each cgroup's account, its relations and its settings. It
 * points into no reading, so pieces of it can be added up, and it can be stored. Times are in ns.
 */
#ifndef CGPERF_JUDGE_EVIDENCE_H
#define CGPERF_JUDGE_EVIDENCE_H

#include <sys/types.h>

#include "count/reading.h"
#include "judge/demand.h"
#include "target/cgroup.h"

/* The other side of a relation: a cgroup's path, an address or a disk; NULL if it is not known. */
struct party {
	const char *name;
	uint64_t amount, count;
};

struct parties {
	struct party *party;	/* after evidence_finish(), the largest first */
	size_t nr;
};

/* The process that mattered most in a cgroup, or several of one name that have exited. */
struct process_note {
	const char *cgroup, *name;
	pid_t pid;
	unsigned int count, threads;
	double share;		/* of the time of that cgroup's processes; 0 if it is not known */
	bool real_time;
	const char *other_cpus;	/* a list of those that it may use and did not, or NULL */
};

struct account {
	const char *path;
	const struct account *parent;	/* after evidence_finish(); NULL if the evidence lacks it */
	uint64_t total[NR_FIGURES];	/* descendants included */
	uint64_t own[NR_FIGURES];
	uint64_t uncounted;		/* FIGURE_BIT()s that only this one lacks */
	uint64_t longest_wait;
	struct parties parties[NR_RELATIONS];
	bool removed, has_children;

	/* The rest are notes, which may be missing. */
	const char *settings;		/* see target/settings.h */
	const char *old_settings;	/* if they changed in this time, or just before */
	uint64_t votes;			/* in a sum: how far @settings lead over others */
	bool is_new;			/* it was made or made again in this time */
	uint64_t memory;		/* bytes in use */
	uint64_t cpus_used;
	uint64_t threads;		/* one more than it had at the end */
	struct demand demand;
	struct process_note *processes;	/* of the cgroups that held this one back */
	size_t nr_processes;
};

/* Starts zeroed. All texts in it are its own. */
struct evidence {
	int64_t since, until;		/* by the wall clock */
	uint64_t elapsed;		/* that was counted */
	uint64_t counted, partial;	/* FIGURE_BIT()s, as in a reading */
	uint64_t nr_cpus;
	uint64_t machine_memory;	/* or 0 */
	const char *source;
	bool is_past, throttles_unseen, degraded;

	struct account **accounts;	/* after evidence_finish(), as a tree is drawn */
	size_t nr_accounts;
	struct hash by_path, texts;
};

/*
 * Sets the time from a reading of the whole tree, and adds its active cgroups. A cgroup that was
 * made or changed after @recent_ms, by CLOCK_MONOTONIC, is noted as such.
 */
void evidence_from_reading(struct evidence *evidence, const struct reading *reading, enum span span,
			   int64_t recent_ms);
/* The same in two steps, for some cgroups only. One that is there already is left as it is. */
void evidence_begin(struct evidence *evidence, const struct reading *reading, enum span span);
struct account *evidence_add_owner(struct evidence *evidence, const struct reading *reading,
				   const struct owner *owner, enum span span, int64_t recent_ms);

/* Adds a later time. It takes all accounts or, with @paths, those whose paths are keys of that. */
void evidence_add(struct evidence *sum, const struct evidence *part, const struct hash *paths);
/* Fills in the notes that the accounts of @to lack. */
void evidence_copy_notes(struct evidence *to, const struct evidence *from);
/* Brings the settings of @to up to those of a later time. */
void evidence_copy_settings(struct evidence *to, const struct evidence *from);
/* Call it between changing the evidence and judging it. */
void evidence_finish(struct evidence *evidence);
void evidence_free(struct evidence *evidence);

/* Never NULL: the account of a cgroup that is not known is all 0, and has no path. */
const struct account *evidence_find(const struct evidence *evidence, const char *path);
/* Adds it if it is new. */
struct account *evidence_get(struct evidence *evidence, const char *path);
/* The evidence's own copy. Takes NULL. */
const char *evidence_text(struct evidence *evidence, const char *text);
/* Where @path is among the accounts. All that lies below it follows. */
struct account *const *evidence_subtree(const struct evidence *evidence, const char *path);

#define for_each_in_subtree(a, evidence, top)					\
	for (struct account *const *a = evidence_subtree(evidence, top);	\
	     a && a < (evidence)->accounts + (evidence)->nr_accounts &&		\
	     path_below((*a)->path, top); a++)

#define for_each_party(p, parties) array_for_each(p, (parties)->party, (parties)->nr)

/* @name must be a text of the evidence. */
void parties_add(struct parties *parties, const char *name, uint64_t amount, uint64_t count);
void parties_sort(struct parties *parties);
/* All 0 if it is not among them. */
struct party parties_find(const struct parties *parties, const char *name);
/* Takes the place of any earlier note about that cgroup. It copies the texts. */
void account_note_process(struct evidence *evidence, struct account *account,
			  const struct process_note *note);
/* NULL if there is none. */
const struct process_note *account_process(const struct account *account, const char *cgroup);

/* The number after @field in a setting. 0 for "max", and for a setting that is not known. */
uint64_t account_setting(const struct account *account, const char *name, const char *field);
/* The two numbers of its cpu.max, in ns; likewise. */
uint64_t account_quota(const struct account *account);
uint64_t account_period(const struct account *account);
/* How many CPUs its cpuset allows, or else how many there are. */
unsigned int account_cpus(const struct evidence *evidence, const struct account *account);

static inline bool account_has(const struct evidence *evidence, const struct account *account,
			       enum figure figure)
{
	return evidence->counted & ~account->uncounted & FIGURE_BIT(figure);
}

/* Whether @client has asked the cgroup @server, or one below it. */
bool sends_requests_to(const struct account *client, const char *server);
/* Those whose limits bear on the cgroup's tasks: its subtree, then its ancestors. Allocated. */
const struct account **relatives_of(const struct evidence *evidence, const struct account *account,
				    size_t *count);
/* Whether one path is the other, or lies below it. */
bool paths_are_related(const char *a, const char *b);

static inline bool is_cgroup_name(const char *name)
{
	return name && *name == '/';
}

#endif
