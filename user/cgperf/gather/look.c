// SPDX-License-Identifier: GPL-2.0
/* Reads the files that are too dear to read for every cgroup in every interval. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/clock.h"
#include "cli/file.h"
#include "gather/look.h"
#include "target/cgroup.h"
#include "target/proc.h"
#include "target/settings.h"

/* Settings that were read so recently are good enough, except to tell who is frozen. */
#define FRESH_MS	900
#define MAX_CGROUPS	4096	/* whose memory is read */
#define MAX_LOCKS	4096	/* lines of /proc/locks */

/* False if the cgroup lacks the file. */
static bool read_number(const char *path, const char *file, uint64_t *number)
{
	const int fd = cgroup_open_directory(path);
	char text[32] = "";
	const bool found = fd >= 0 && cgroup_read(fd, file, text, sizeof(text));

	cgroup_field(text, "", number);
	if (fd >= 0)
		close(fd);
	return found;
}

void look_at_threads(struct account *account)
{
	uint64_t number;
	size_t count;

	if (read_number(account->path, "pids.current", &number)) {
		account->threads = number + 1;
	} else if (!account->has_children && !account->removed && proc_has_our_pids()) {
		free(cgroup_tasks(account->path, "cgroup.threads", &count));
		account->threads = count + 1;
	}
}

static void read_settings(struct evidence *evidence, const struct reading *reading,
			  const struct hash *paths, bool even_fresh)
{
	const int64_t now_ms = monotonic_ms();

	for (size_t i = 0; i < reading->nr_owners; i++) {
		struct cgroup_node *node = reading->owners[i]->cgroup;
		struct account *account;

		if (!hash_find(paths, node->path, strlen(node->path)) ||
		    (!even_fresh && node->settings && now_ms - node->settings_read_ms < FRESH_MS))
			continue;
		settings_read(node);
		account = evidence_get(evidence, node->path);
		account->settings = evidence_text(evidence, node->settings);
		if (node->settings_changed_ms >= now_ms)
			account->old_settings = evidence_text(evidence, node->first_settings);
	}
}

/* Huge pages that are set aside are of no use to the page cache, and belong to no cgroup. */
static uint64_t usable_memory(void)
{
	uint64_t total, huge;
	char text[4096];

	file_read_text("/proc/meminfo", text, sizeof(text));
	cgroup_field(text, "MemTotal:", &total);
	cgroup_field(text, "Hugetlb:", &huge);
	return (total - huge) << 10;
}

/* A cgroup may hold much memory and never run. Only one with at least @least is of interest. */
static void read_memory(struct evidence *evidence, const struct reading *reading, uint64_t least)
{
	const char *too_small = NULL;
	size_t budget = MAX_CGROUPS;
	uint64_t memory;

	evidence->machine_memory = usable_memory();
	for (size_t i = 1; i < reading->nr_owners && budget; i++) {
		const char *path = reading->owners[i]->name;

		if (too_small && path_below(path, too_small))
			continue;
		budget--;
		if (read_number(path, "memory.current", &memory) && memory && memory >= least)
			evidence_get(evidence, path)->memory = memory;
		else
			too_small = path;
	}
}

/* In /proc/locks each lock is followed by its waiters, marked with "->". Allocated, or NULL. */
static char *find_holder(const char *victim)
{
	FILE *locks = proc_has_our_pids() ? fopen("/proc/locks", "re") : NULL;
	char line[256], *found = NULL;
	pid_t holder = 0, pid;

	for (int n = 0; locks && !found && n < MAX_LOCKS && fgets(line, sizeof(line), locks); n++) {
		const char *waiter = strstr(line, "->");
		char *cgroup;

		if (sscanf(waiter ?: line, "%*s %*s %*s %*s %d", &pid) != 1)
			pid = 0;
		holder = waiter ? holder : pid;
		cgroup = waiter && pid > 0 && holder > 0 ? proc_cgroup(pid) : NULL;
		if (cgroup && path_below(cgroup, victim))
			found = proc_cgroup(holder);
		free(cgroup);
	}
	if (locks)
		fclose(locks);
	return found;
}

/* The module learns who held a lock only when it is released. */
static void name_holder(struct evidence *evidence, struct account *victim)
{
	struct parties *holders = &victim->parties[RELATION_LOCK];
	char *holder = find_holder(victim->path);

	for (size_t i = 0; holder && i < holders->nr; i++) {
		const uint64_t time = holders->party[i].amount;

		if (holders->party[i].name)
			continue;
		holders->party[i] = holders->party[--holders->nr];
		parties_add(holders, evidence_text(evidence, holder), time, 0);
		break;
	}
	free(holder);
}

struct needs {
	struct hash paths;
	bool frozen;
	uint64_t least_memory;	/* UINT64_MAX unless memory matters */
};

static void note_needs(struct evidence *evidence, struct needs *needs, const struct diagnosis *d,
		       const struct finding *finding)
{
	needs->frozen |= finding->verdict == VERDICT_STOPPED && !finding->culprit;
	if ((finding->verdict == VERDICT_MEMORY || finding->verdict == VERDICT_OOM) &&
	    d->account->memory < needs->least_memory)
		needs->least_memory = d->account->memory;
	if (finding->verdict == VERDICT_UNEXPLAINED && finding->gap == GAP_LOCK)
		name_holder(evidence, evidence_get(evidence, d->account->path));
}

void look_closer(struct evidence *evidence, const struct reading *reading,
		 const struct diagnosis *diagnoses, size_t count)
{
	struct needs needs = { .least_memory = UINT64_MAX };
	struct diagnosis root;

	array_for_each(d, diagnoses, count) {
		if (diagnosis_is_held_back(d))
			diagnosis_involves(d, &needs.paths);
		array_for_each(f, d->findings, d->nr_findings) {
			const struct root_cause cause = diagnose_root(&root, d, f);

			note_needs(evidence, &needs, cause.d, cause.finding);
		}
	}
	if (needs.paths.count)
		read_settings(evidence, reading, &needs.paths, needs.frozen);
	if (needs.least_memory != UINT64_MAX)
		read_memory(evidence, reading, needs.least_memory);
	hash_free(&needs.paths);
	evidence_finish(evidence);
}
