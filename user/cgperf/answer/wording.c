// SPDX-License-Identifier: GPL-2.0
/* The sentences of cgperf why, but for its advice. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "answer/manager.h"
#include "answer/wording.h"
#include "cli/text.h"
#include "output/duration.h"
#include "output/results.h"
#include "target/cgroup.h"
#include "target/container.h"
#include "target/settings.h"

/* A cgroup below this percentage is not worth its name. */
#define LEAST_NAMED 5

/* A text that is being written about one finding. */
struct speech {
	FILE *out;
	const struct diagnosis *d;
	const struct finding *finding;
	const struct account *culprit;
};

char *word_cgroup(const char *path)
{
	if (!is_cgroup_name(path))
		return xstrdup(path ?: UNKNOWN_CGROUP_NAME);
	return container_long_label(path, path[1] ? path + 1 : "the root cgroup");
}

void put_cgroup(FILE *out, const char *before, const char *path)
{
	char *name = word_cgroup(path);

	fputs(before, out);
	text_put(out, name);
	free(name);
}

double idle_cpus(const struct evidence *evidence)
{
	const struct account *root = evidence_find(evidence, "/");

	return root->path ?
		       evidence->nr_cpus - (double)root->total[FIGURE_TIME] / evidence->elapsed :
		       0;
}

unsigned int burst_threads(const struct diagnosis *d, const struct finding *finding)
{
	const struct account *limited = evidence_find(d->evidence, finding->culprit);
	const struct process_note *process = diagnosis_process(d, finding->largest[0].name);
	const uint64_t period = account_period(limited);

	/* Only threads that want to run at once wait for longer than the wall time. */
	if (!process || !period ||
	    finding->time + d->state[STATE_WAITING] < 2 * d->evidence->elapsed)
		return 0;
	return process->threads > 2 * howmany(account_quota(limited), period) ?
	       process->threads : 0;
}

uint64_t io_limit_of(const struct account *account, const char *disk, enum io_kind kind)
{
	const char *rest = account->settings;
	uint64_t limit = 0;
	char key[8];

	snprintf(key, sizeof(key), "%s=", io_keys[kind]);
	for (char *line; (line = settings_find(rest, "io.max", &rest)); free(line))
		if (!strncmp(line, disk, strlen(disk)) && line[strlen(disk)] == ' ')
			cgroup_field(line, key, &limit);
	return limit;
}

static void put_bytes(const struct speech *s, const char *before, double bytes)
{
	static const char *const units[] = { "KiB", "MiB", "GiB", "TiB", NULL };
	const char *const *unit = units;

	for (bytes /= 1024; bytes >= 1024 && unit[1]; unit++)
		bytes /= 1024;
	fprintf(s->out, "%s%.1f %s", before, bytes, *unit);
}

/* "its own cpu.max", or "the CPU limit of shop/db" */
static void put_limit(const struct speech *s)
{
	const char *culprit = s->finding->culprit, *name = s->finding->limit;

	if (manager_of(culprit) != MANAGER_NONE)
		name = !strcmp(name, "cpu.max")	   ? "CPU limit" :
		       !strcmp(name, "memory.max") ? "memory limit" :
						     name;
	if (!strcmp(culprit, s->d->account->path)) {
		fprintf(s->out, "its own %s", name);
		return;
	}
	fprintf(s->out, "the %s", name);
	put_cgroup(s->out, " of ", culprit);
}

static void put_largest(const struct speech *s, const char *before)
{
	const struct finding *f = s->finding;

	for (unsigned int i = 0; i < f->nr_largest; i++) {
		const double share = percent(f->largest[i].amount, f->total);

		if (i && share < LEAST_NAMED)
			break;
		if (!i && f->is_kernel)
			fprintf(s->out, "%skernel threads", before);
		else
			put_cgroup(s->out, i ? ", " : before, f->largest[i].name);
		if (i || share <= 100 - LEAST_NAMED)
			fprintf(s->out, " (%.0f%%)", share);
	}
}

static void put_busiest(const struct speech *s)
{
	const struct process_note *process =
		diagnosis_process(s->d, s->finding->largest[0].name);

	if (!process)
		return;
	put_cgroup(s->out, process->share ? "\nThe busiest process in " : "\nThe process in ",
		   process->cgroup);
	fputs(" was ", s->out);
	text_put(s->out, process->name);
	if (process->count > 1)
		fprintf(s->out, " (%u short-lived ones)", process->count);
	else
		fprintf(s->out, " (pid %d%s)", process->pid,
			process->real_time ? ", real-time" : "");
	fprintf(s->out, process->share ? ", with %.0f%% of the time." : ".", 100 * process->share);
}

static void tell_neighbor(const struct speech *s)
{
	const uint64_t longest = s->d->account->longest_wait;

	if (s->finding->nr_largest)
		put_largest(s, "waiting for a CPU behind ");
	else
		fputs("waiting for a CPU that other cgroups held", s->out);
	if (longest >= s->finding->time / 10 && longest <= s->finding->time)
		fprintf(s->out, ", for up to %s at a time", duration_text(longest).text);
	putc('.', s->out);
	put_busiest(s);
}

static void tell_quota(const struct speech *s)
{
	const struct finding *f = s->finding;
	const struct demand *demand = &s->culprit->demand;
	const uint64_t quota = account_quota(s->culprit);

	fputs("throttled by ", s->out);
	if (f->culprit)
		put_limit(s);
	else
		fputs("a quota", s->out);
	if (quota)
		fprintf(s->out, ", which allows %g ms in each %g ms", quota / 1e6,
			account_period(s->culprit) / 1e6);
	putc('.', s->out);
	if (f->nr_largest > 1 ||
	    (f->nr_largest && strcmp(f->largest[0].name, s->d->account->path))) {
		put_largest(s, "\nThat quota was spent by ");
		putc('.', s->out);
	}
	if (demand->was_throttled) {
		put_cgroup(s->out, "\nIn its busiest period ", f->culprit);
		fprintf(s->out, " wanted %s%s%s.", demand->at_least ? "at least " : "",
			duration_text(demand->time).text,
			demand->at_least ? "; the throttling hid the rest" : "");
	}
	put_busiest(s);
	if (burst_threads(s->d, f))
		fprintf(s->out, "\nIts %u threads spend the quota in a burst, and then all wait.",
			burst_threads(s->d, f));
}

static void tell_itself(const struct speech *s)
{
	const uint64_t cpus = s->d->account->cpus_used;
	const double idle = idle_cpus(s->d->evidence);

	fputs("with its threads waiting behind each other", s->out);
	if (cpus)
		fprintf(s->out, " on %" PRIu64 " CPU%s", cpus, cpus > 1 ? "s" : "");
	if (idle >= LEAST_IDLE)
		fprintf(s->out, ", while %.1f other CPUs idled", idle);
	putc('.', s->out);
	put_busiest(s);
}

static void tell_interrupts(const struct speech *s)
{
	fputs("to interrupts and softirqs", s->out);
	if (s->finding->culprit)
		put_cgroup(s->out, ", mostly for the packets of ", s->finding->culprit);
	putc('.', s->out);
}

static void tell_steal(const struct speech *s)
{
	fputs("to the hypervisor. That is its share of its CPUs' steal time.", s->out);
}

static void put_memory_use(const struct speech *s)
{
	const struct finding *f = s->finding;
	const char *rival = f->largest[0].name;

	if (f->limit) {
		fputs(" at ", s->out);
		put_limit(s);
	}
	if (f->limit && account_setting(s->culprit, f->limit, ""))
		put_bytes(s, ", which is ", account_setting(s->culprit, f->limit, ""));
	putc('.', s->out);
	if (!rival)
		return;
	put_cgroup(s->out, "\n", rival);
	put_bytes(s, " held ", evidence_find(s->d->evidence, rival)->memory);
	put_bytes(s, f->limit ? " of that, and it " : " of the machine's memory, and it ",
		  s->d->account->memory);
	putc('.', s->out);
}

static void tell_memory(const struct speech *s)
{
	const uint64_t refaulted = diagnosis_figure(s->d, FIGURE_REFAULTED);

	fputs("blocked on memory", s->out);
	put_memory_use(s);
	if (!refaulted)
		return;
	put_bytes(s, "\nIt had to read back ", refaulted);
	fputs(" that had been evicted.", s->out);
}

static void put_disk_use(const struct speech *s, const struct account *account)
{
	put_bytes(s, "read ",
		  parties_find(&account->parties[RELATION_READS], s->finding->disk).amount);
	put_bytes(s, " and wrote ",
		  parties_find(&account->parties[RELATION_WRITES], s->finding->disk).amount);
}

static void tell_disk(const struct speech *s)
{
	const struct finding *f = s->finding;

	fputs("blocked on I/O", s->out);
	if (f->limit) {
		fputs(" at ", s->out);
		put_limit(s);
		fprintf(s->out, ", %s %s=%" PRIu64, f->disk, io_keys[f->io_kind],
			io_limit_of(s->culprit, f->disk, f->io_kind));
	} else if (f->disk) {
		fprintf(s->out, " to disk %s, where it ", f->disk);
		put_disk_use(s, s->d->account);
	}
	if (f->nr_largest) {
		put_cgroup(s->out, ".\nMeanwhile ", f->culprit);
		putc(' ', s->out);
		put_disk_use(s, s->culprit);
		fputs(" there", s->out);
	}
	putc('.', s->out);
}

static void tell_stopped(const struct speech *s)
{
	if (s->finding->culprit)
		put_cgroup(s->out, "frozen, by the cgroup.freeze of ", s->finding->culprit);
	else
		fputs("stopped by a signal or a debugger, or frozen", s->out);
	putc('.', s->out);
}

static void tell_kills(const struct speech *s)
{
	fprintf(s->out, "%" PRIu64 " of its processes %s killed for want of memory",
		s->finding->count, s->finding->count == 1 ? "was" : "were");
	if (!s->finding->limit && s->finding->culprit)
		fputs(" on the machine", s->out);
	put_memory_use(s);
}

static void tell_refusals(const struct speech *s)
{
	const uint64_t limit = account_setting(s->culprit, "pids.max", "");

	fprintf(s->out, "%" PRIu64 " of its forks %s refused", s->finding->count,
		s->finding->count == 1 ? "was" : "were");
	if (s->finding->culprit) {
		fputs(" by ", s->out);
		put_limit(s);
	}
	fprintf(s->out, limit ? ", which is %" PRIu64 "." : ".", limit);
}

static void put_wait_for_peer(const struct speech *s)
{
	const struct finding *f = s->finding;

	fprintf(s->out, "waited %s for ", duration_text(f->peer_time).text);
	if (f->verdict == VERDICT_LOCK) {
		put_cgroup(s->out, "locks held by ", f->culprit);
	} else if (f->is_unanswered) {
		put_cgroup(s->out, "requests to ", f->culprit);
		fputs(" that got no answer", s->out);
	} else {
		fprintf(s->out, "%" PRIu64 " repl%s", f->count, f->count == 1 ? "y" : "ies");
		put_cgroup(s->out, " from ", f->culprit);
	}
	if (f->count > 1)
		fprintf(s->out, ", %s each", duration_text((double)f->peer_time / f->count).text);
	putc('.', s->out);
}

static void put_finding(const struct speech *s, const char *subject);

/* The wait of each cgroup of the chain for the next, and then what held the last one back. */
static void tell_chain(const struct speech *s)
{
	const struct chain *chain = finding_chain(s->d, s->finding);
	const struct hop *last = chain_last(chain);
	struct diagnosis peer;

	put_wait_for_peer(s);
	for (const struct hop *hop = chain->hop; hop <= last; hop++) {
		const struct account *account = evidence_find(s->d->evidence, hop->name);
		char *name = word_cgroup(hop->name), *subject = text_printable(name);

		if (account->path)
			diagnose(&peer, s->d->evidence, account);
		for (unsigned int i = 0; account->path && i < peer.nr_findings; i++) {
			const struct speech about = {
				s->out, &peer, &peer.findings[i],
				evidence_find(peer.evidence, peer.findings[i].culprit),
			};

			if (peer.findings[i].verdict != hop->verdict)
				continue;
			putc('\n', s->out);
			if (!finding_chain(&peer, about.finding)) {
				put_finding(&about, subject);
				continue;
			}
			fprintf(s->out, "%s ", subject);
			put_wait_for_peer(&about);
		}
		if (hop->verdict == VERDICT_NONE)
			fprintf(s->out, "\nNothing held %s back; it ran for %s.", subject,
				duration_text(account->total[FIGURE_TIME]).text);
		free(subject);
		free(name);
	}
}

static void tell_gap(const struct speech *s)
{
	static const char *const texts[] = {
		[GAP_CPU] = "waiting for a CPU, behind nobody known.",
		[GAP_KERNEL] = "blocked in the kernel, on neither a disk nor memory.",
		[GAP_LOCK] = "waiting for a lock whose holder is not known.",
		[GAP_ASYNC_IO] =
			"It did I/O without blocking, as with io_uring. Waits for that are not seen.",
		[GAP_INTERRUPTS] =
			"The machine had many interrupts. Only the module tells whom they hit.",
		[GAP_LEAD] = "It mostly slept, and not for a lock or a reply that could be seen.",
		[GAP_SLEEP] =
			"It mostly slept. Only the module tells idleness from a wait for another service.",
	};
	const struct finding *f = s->finding;

	if (f->gap != GAP_PEER && f->gap != GAP_LOOP) {
		fputs(texts[f->gap], s->out);
		return;
	}
	put_cgroup(s->out, "It had requests open to ", f->largest[0].name);
	fprintf(s->out, " for %s%s", duration_text(f->time).text,
		f->gap == GAP_LOOP ? ", and the requests go round in a loop back to it." :
				     ". That may be a hung server, a long poll or an idle stream.");
}

static const struct words {
	const char *cause;	/* without a culprit */
	const char *with;	/* before a culprit that has no limit, or NULL to leave that out */
	void (*tell)(const struct speech *s);
} words[NR_CAUSES] = {
	[VERDICT_NEIGHBOR] = { "a neighbour", "a neighbour, ", tell_neighbor },
	[VERDICT_QUOTA] = { "a quota", NULL, tell_quota },
	[VERDICT_ITSELF] = { "its own threads", NULL, tell_itself },
	[VERDICT_INTERRUPTS] = { "interrupts", "interrupts for the packets of ", tell_interrupts },
	[VERDICT_STEAL] = { "the hypervisor", NULL, tell_steal },
	[VERDICT_MEMORY] = { "memory", "a neighbour that took the memory, ", tell_memory },
	[VERDICT_IO] = { "I/O", "a neighbour that took the disk, ", tell_disk },
	[VERDICT_STOPPED] = { "being stopped", "the freezing of ", tell_stopped },
	[VERDICT_OOM] = { "kills for want of memory", NULL, tell_kills },
	[VERDICT_PIDS] = { "refused forks", NULL, tell_refusals },
	[VERDICT_LOCK] = { "a lock", "a lock of ", tell_chain },
	[VERDICT_DEPENDENCY] = { "a server", "", tell_chain },
	[VERDICT_UNEXPLAINED] = { "something that could not be measured", NULL, tell_gap },
};

static void put_own_cause(const struct speech *s)
{
	const struct finding *f = s->finding;
	const struct words *w = &words[f->verdict];

	if (f->is_kernel) {
		fputs("kernel threads", s->out);
	} else if (f->culprit && f->limit) {
		if (verdict_is_event(f->verdict))
			fprintf(s->out, "%s at ", w->cause);
		put_limit(s);
		if (f->verdict == VERDICT_MEMORY && f->nr_largest)
			put_cgroup(s->out, ", mostly taken by ", f->largest[0].name);
	} else if (f->verdict == VERDICT_STOPPED && f->culprit &&
		   !strcmp(f->culprit, s->d->account->path)) {
		fputs("being frozen", s->out);
	} else if (f->culprit && w->with) {
		put_cgroup(s->out, w->with, f->culprit);
	} else {
		fputs(w->cause, s->out);
	}
}

static void put_root_cause(const struct speech *s)
{
	struct diagnosis root;
	const struct finding *cause = diagnose_root(&root, s->d, s->finding).finding;

	if (cause == s->finding || !finding_is_certain(cause))
		return;
	fputs(", which was held back by ", s->out);
	put_own_cause(&(struct speech){
		s->out, &root, cause, evidence_find(root.evidence, cause->culprit),
	});
}

static void put_cause(const struct speech *s)
{
	const struct chain *chain = finding_chain(s->d, s->finding);

	put_own_cause(s);
	for (unsigned int i = 1; chain && i < chain->length; i++)
		put_cgroup(s->out, ", which waited for ", chain->hop[i].name);
	put_root_cause(s);
}

static void put_short_cause(const struct speech *s)
{
	const struct chain *chain = finding_chain(s->d, s->finding);

	if (chain && chain->length > 1)
		put_cgroup(s->out, "", chain_last(chain)->name);
	else
		put_own_cause(s);
	put_root_cause(s);
}

static void put_finding(const struct speech *s, const char *subject)
{
	const struct finding *f = s->finding;
	const char *also = f == s->d->findings ? "" : " also";

	if (finding_chain(s->d, f))
		fprintf(s->out, "%s%s ", subject, also);
	else if (!verdict_is_event(f->verdict) && finding_is_certain(f))
		fprintf(s->out, "%s%s lost %.0f%% of its time ", subject, also,
			MIN(percent(f->time, s->d->spent), 100));
	words[f->verdict].tell(s);
}

static void put_own_finding(const struct speech *s)
{
	put_finding(s, "It");
}

static void put_leads(const struct speech *s)
{
	const struct diagnosis *d = s->d;
	struct diagnosis lead;

	if (d->lead.name) {
		diagnose(&lead, d->evidence, evidence_find(d->evidence, d->lead.name));
		fprintf(s->out, "A lead: for %s it slept", duration_text(d->lead_time).text);
		put_cgroup(s->out, " until it was woken by ", d->lead.name);
		fputs(lead.nr_findings ? ", which was held back by " : "", s->out);
		if (lead.nr_findings)
			put_cause(&(struct speech){
				s->out, &lead, lead.findings,
				evidence_find(d->evidence, lead.findings[0].culprit) });
		fputs(".\n", s->out);
	}
	if (d->nr_findings || d->idle_peer.amount < d->spent / 2)
		return;
	put_cgroup(s->out, "It had requests open to ", d->idle_peer.name);
	fputs(", which was neither busy nor held back, as in a long poll.", s->out);
}

static void put_times(const struct speech *s)
{
	const struct diagnosis *d = s->d;
	const uint64_t *state = d->state, time = diagnosis_figure(d, FIGURE_TIME);
	const double system = diagnosis_figure(d, FIGURE_SYSTEM);
	const double both = system + diagnosis_figure(d, FIGURE_USER);
	const struct {
		uint64_t time;
		const char *verb, *object;
	} parts[] = {
		{ state[STATE_WAITING] + state[STATE_THROTTLED], "waited", " for a CPU" },
		{ state[STATE_MEMORY], "was blocked", " on memory" },
		{ state[STATE_DISK], "was blocked", " on I/O" },
		{ state[STATE_KERNEL], "was blocked", " in the kernel" },
		{ state[STATE_LOCK], "waited", " for locks" },
		{ state[STATE_STOPPED], "was stopped for", "" },
	};
	const uint64_t least = d->spent / 200;

	fprintf(s->out, "In %s it ", duration_text(d->evidence->elapsed).text);
	if (!diagnosis_has(d, FIGURE_TIME))
		fputs("was not counted", s->out);
	else if (time)
		fprintf(s->out, "ran for %s", duration_text(time).text);
	else
		fputs("did not run", s->out);
	if (both)
		fprintf(s->out, " (%.0f%% in the kernel)", percent(system, both));
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		bool last = true;

		for (size_t n = i + 1; n < ARRAY_SIZE(parts); n++)
			last &= parts[n].time <= least;
		if (parts[i].time > (i ? least : 0))
			fprintf(s->out, "%s%s %s%s", last ? " and " : ", ", parts[i].verb,
				duration_text(parts[i].time).text, parts[i].object);
	}
	putc('.', s->out);
}

/* A file appears when its controller is enabled. That is a change only if it brings a limit. */
static bool is_change(const char *name, const char *first, const char *last)
{
	if (!strcmp(first ?: "", last ?: "") || !strcmp(name, "cpuset.cpus.effective"))
		return false;
	return (first && last) || !strcmp(name, "io.max") ||
	       (last && strstr(name, ".max") && strncmp(last, "max", 3));
}

/* The kubelet changes the weight of a class of pods whenever one of them comes or goes. */
static bool is_sum_of_requests(const struct account *account, const char *name)
{
	const char *base = strrchr(account->path, '/');

	return !strcmp(name, "cpu.weight") && strstr(account->path, "kubepods") &&
	       (!strcmp(base, "/burstable") || strstr(base, "-burstable.slice"));
}

static void put_changes_of(const struct speech *s, const struct account *account)
{
	/* A runtime makes a cgroup first, and then gives it its settings. */
	if (account->is_new && !account->has_children)
		return;
	for (const char *const *name = setting_names; *name; name++) {
		char *first = settings_find(account->old_settings, *name, NULL);
		char *last = settings_find(account->settings, *name, NULL);

		if (account->old_settings && is_change(*name, first, last) &&
		    !is_sum_of_requests(account, *name)) {
			fprintf(s->out, "The %s", *name);
			put_cgroup(s->out, " of ", account->path);
			fputs(" changed from \"", s->out);
			text_put(s->out, first ?: "max");
			fputs("\" to \"", s->out);
			text_put(s->out, last ?: "max");
			fputs("\".\n", s->out);
		}
		free(first);
		free(last);
	}
}

/* A change in a neighbour that has less than a fifth of the blame would only mislead. */
static void find_chiefly_involved(const struct diagnosis *d, struct hash *paths)
{
	struct diagnosis chief = *d;

	array_for_each(f, chief.findings, chief.nr_findings)
		while (f->nr_largest > 1 && f->largest[f->nr_largest - 1].amount < f->total / 5)
			f->nr_largest--;
	diagnosis_involves(&chief, paths);
}

/* Those of the root cause come first, as a list of incidents shows only one. */
static void put_changes(const struct speech *s)
{
	const struct evidence *evidence = s->d->evidence;
	struct diagnosis root;
	const struct account *culprit = evidence_find(evidence, s->d->nr_findings ?
		diagnose_root(&root, s->d, s->d->findings).finding->culprit : NULL);
	const char *before = "Just started: ";
	struct hash paths = {};

	find_chiefly_involved(s->d, &paths);
	put_changes_of(s, culprit);
	for_each_in_subtree(account, evidence, "/")
		if (*account != culprit &&
		    hash_find(&paths, (*account)->path, strlen((*account)->path)))
			put_changes_of(s, *account);
	for_each_in_subtree(account, evidence, "/") {
		if (!(*account)->is_new || (*account)->has_children ||
		    !hash_find(&paths, (*account)->path, strlen((*account)->path)))
			continue;
		put_cgroup(s->out, before, (*account)->path);
		before = ", ";
	}
	fputs(*before == ',' ? ".\n" : "", s->out);
	hash_free(&paths);
}

static char *speak(void (*put)(const struct speech *s), const struct diagnosis *d,
		   const struct finding *finding)
{
	char *text;
	size_t size;
	const struct speech speech = {
		xopen_memstream(&text, &size), d, finding,
		evidence_find(d->evidence, finding ? finding->culprit : NULL),
	};

	put(&speech);
	xclose_memstream(speech.out);
	return text;
}

char *word_cause(const struct diagnosis *diagnosis, const struct finding *finding)
{
	return speak(put_cause, diagnosis, finding);
}

char *word_short_cause(const struct diagnosis *diagnosis)
{
	return speak(put_short_cause, diagnosis, diagnosis->findings);
}

char *word_finding(const struct diagnosis *diagnosis, const struct finding *finding)
{
	return speak(put_own_finding, diagnosis, finding);
}

char *word_leads(const struct diagnosis *diagnosis)
{
	return speak(put_leads, diagnosis, NULL);
}

char *word_changes(const struct diagnosis *diagnosis)
{
	return speak(put_changes, diagnosis, NULL);
}

char *word_times(const struct diagnosis *diagnosis)
{
	return speak(put_times, diagnosis, NULL);
}
