// SPDX-License-Identifier: GPL-2.0
/* The sentences of cgperf why. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>

#include "cli/text.h"
#include "output/duration.h"
#include "output/results.h"
#include "target/cgroup.h"
#include "target/container.h"
#include "why/wording.h"

/* A party below this percentage is not worth its name. */
#define LEAST_PARTY 5

static const char *const memory_files[NR_MEMORY_KINDS] = { "memory.high", "memory.max" };
static const char *const io_keys[NR_IO_KINDS] = { "rbps", "wbps", "riops", "wiops" };

/* A text that is being written about one finding. */
struct speech {
	FILE *out;
	const struct diagnosis *diagnosis;
	const struct finding *finding;
	const char *victim;
	const struct cgroup_facts *culprit;
};

char *word_cgroup(const char *path)
{
	if (!path)
		return xstrdup(UNKNOWN_CGROUP_NAME);
	return container_long_label(path, path[1] ? path + 1 : "the root cgroup");
}

/* Keeps each sentence on its line, whatever bytes a name has. */
static void put_name(const struct speech *s, const char *before, const char *path)
{
	char *name = word_cgroup(path);

	fputs(before, s->out);
	text_put(s->out, name);
	free(name);
}

static void put_bytes(const struct speech *s, const char *before, double bytes)
{
	static const char *const units[] = { "KiB", "MiB", "GiB", "TiB", NULL };
	const char *const *unit = units;

	for (bytes /= 1024; bytes >= 1024 && unit[1]; unit++)
		bytes /= 1024;
	fprintf(s->out, "%s%.1f %s", before, bytes, *unit);
}

/* "its own cpu.max", or "the cpu.max of pod" */
static void put_limit(const struct speech *s, const char *file)
{
	if (!strcmp(s->finding->culprit, s->victim)) {
		fprintf(s->out, "its own %s", file);
		return;
	}
	fprintf(s->out, "the %s", file);
	put_name(s, " of ", s->finding->culprit);
}

static void put_cause(const struct speech *s)
{
	static const char *const plain[] = {
		"a neighbour", "a quota", "its own threads", "memory", "I/O",
	};
	const struct finding *f = s->finding;

	if (!f->culprit)
		fputs(plain[f->verdict], s->out);
	else if (f->verdict == VERDICT_NEIGHBOR)
		put_name(s, "a neighbour, ", f->culprit);
	else if (f->verdict == VERDICT_MEMORY)
		put_limit(s, memory_files[f->memory_kind]);
	else
		put_limit(s, f->verdict == VERDICT_QUOTA ? "cpu.max" : "io.max");
}

static void put_parties(const struct speech *s, const char *before)
{
	const struct finding *f = s->finding;

	for (unsigned int i = 0; i < f->nr_parties; i++) {
		const double share = percent(f->parties[i].time, f->parties_time);

		if (i && share < LEAST_PARTY)
			break;
		put_name(s, i ? ", " : before, f->parties[i].path);
		if (i || share <= 100 - LEAST_PARTY)
			fprintf(s->out, " (%.0f%%)", share);
	}
}

static void put_busiest(const struct speech *s)
{
	const struct busiest busiest = diagnosis_busiest(s->diagnosis, s->finding);

	if (!busiest.process)
		return;
	put_name(s, "\nThe busiest process in ", s->finding->parties[0].path);
	fputs(" was ", s->out);
	text_put(s->out, busiest.process->name);
	if (busiest.count > 1)
		fprintf(s->out, " (%u short-lived ones)", busiest.count);
	else
		fprintf(s->out, " (pid %d)", busiest.process->pid);
	fprintf(s->out, ", with %.0f%% of the time.", 100 * busiest.share);
}

static void put_neighbor(const struct speech *s)
{
	if (s->finding->nr_parties)
		put_parties(s, "waiting for a CPU behind ");
	else
		fputs("waiting for a CPU that other cgroups held", s->out);
	putc('.', s->out);
}

static void put_quota(const struct speech *s)
{
	const struct finding *f = s->finding;
	const struct cgroup_facts *limit = s->culprit;

	fputs("throttled by ", s->out);
	put_cause(s);
	if (limit->quota)
		fprintf(s->out, ", which allows %g ms in each %g ms", limit->quota / 1e6,
			limit->period / 1e6);
	putc('.', s->out);
	if (f->nr_parties > 1 || (f->nr_parties && strcmp(f->parties[0].path, s->victim))) {
		put_parties(s, "\nThat quota was spent by ");
		putc('.', s->out);
	}
	if (!limit->demand.time)
		return;
	put_name(s, "\nIn its busiest period ", f->culprit);
	fprintf(s->out, " wanted %s%s%s.", limit->demand.at_least ? "at least " : "",
		duration_text(limit->demand.time).text,
		limit->demand.at_least ? "; the throttling hid the rest" : "");
}

static void put_itself(const struct speech *s)
{
	const struct diagnosis *d = s->diagnosis;
	const struct share *share = &d->owner->total[SPAN_RUN];
	unsigned int cpus = 0;

	for (unsigned int i = 0; i < share->nr_cpus; i++)
		cpus += !!share->cpus[i].counts->figure[FIGURE_TIME];
	fputs("with its threads waiting behind each other", s->out);
	if (cpus)
		fprintf(s->out, " on %u CPU%s", cpus, cpus > 1 ? "s" : "");
	putc('.', s->out);
}

static void put_memory(const struct speech *s)
{
	fputs("stalled on memory", s->out);
	if (s->finding->culprit) {
		put_bytes(s, ": ", s->culprit->memory_used);
		fputs(" are in use, and ", s->out);
		put_cause(s);
		put_bytes(s, " is ", s->culprit->memory_limit[s->finding->memory_kind].bytes);
	} else if (s->diagnosis->evidence->elapsed) {
		fputs(", with no limit in sight that was hit", s->out);
	}
	putc('.', s->out);
}

static void put_io(const struct speech *s)
{
	const struct finding *f = s->finding;
	const struct evidence *evidence = s->diagnosis->evidence;
	const struct disk_use *disk = facts_disk(evidence_find(evidence, s->victim), f->device);

	fputs("stalled on I/O", s->out);
	if (f->culprit) {
		fputs(" at ", s->out);
		put_cause(s);
		fprintf(s->out, ", %u:%u %s=%" PRIu64, major(f->device), minor(f->device),
			io_keys[f->io_kind], facts_disk(s->culprit, f->device)->limit[f->io_kind]);
	} else if (disk) {
		put_bytes(s, ", to read ", disk->done[IO_READ_BYTES]);
		put_bytes(s, " and write ", disk->done[IO_WRITE_BYTES]);
		fprintf(s->out, " on disk %u:%u", major(f->device), minor(f->device));
	}
	if (f->disk_rival)
		put_name(s, ".\nThat disk's heaviest user was ", f->disk_rival);
	putc('.', s->out);
}

static void put_finding(const struct speech *s)
{
	static void (*const put[NR_FINDINGS])(const struct speech *s) = {
		put_neighbor, put_quota, put_itself, put_memory, put_io,
	};

	fprintf(s->out, "It %s %.0f%% of its time ",
		s->finding == s->diagnosis->findings ? "lost" : "also lost",
		percent(s->finding->time, s->diagnosis->wanted));
	put[s->finding->verdict](s);
	put_busiest(s);
}

/* The cgroup that is or holds @path, and is a child of the nearest one that also holds @other. */
static char *branch_of(const char *path, const char *other)
{
	for (const char *end = path;;) {
		char *branch;

		end = strchrnul(end + 1, '/');
		branch = xstrndup(path, end - path);
		if (!*end || !path_below(other, branch))
			return branch;
		free(branch);
	}
}

static void put_weight(const struct speech *s, const char *before, const char *path)
{
	const uint64_t weight = evidence_find(s->diagnosis->evidence, path)->weight;

	put_name(s, before, path);
	if (weight)
		fprintf(s->out, " (now %" PRIu64 ")", weight);
}

/* Weights count only between siblings, so those to change are where the two paths part. */
static void advise_neighbor(const struct speech *s)
{
	const struct busiest busiest = diagnosis_busiest(s->diagnosis, s->finding);
	const char *culprit = s->finding->culprit;
	const struct cgroup_facts *facts;
	char *ours, *theirs;

	if (!culprit) {
		fputs("Raise its cpu.weight, or give it CPUs of its own with cpuset.cpus.", s->out);
		return;
	}
	if (busiest.process && busiest.process->real_time) {
		fputs("Move that real-time process to other CPUs: no cpu.weight holds it back.",
		      s->out);
		return;
	}
	ours = branch_of(s->victim, culprit);
	theirs = branch_of(culprit, s->victim);
	facts = evidence_find(s->diagnosis->evidence, ours);
	put_weight(s, facts->id && !facts->weight ?
		   "Enable the cpu controller and raise the cpu.weight of " :
		   "Raise the cpu.weight of ", ours);
	if (!path_below(s->victim, theirs))
		put_weight(s, ", lower that of ", theirs);
	fputs(", or separate them with cpuset.cpus.", s->out);
	free(ours);
	free(theirs);
}

/* A quota above would take over from the one that is raised. */
static void put_outer_quotas(const struct speech *s, double cpus)
{
	for (const struct owner *o = s->diagnosis->owner; o; o = o->parent) {
		const struct cgroup_facts *outer = evidence_find(s->diagnosis->evidence, o->name);

		if (outer != s->culprit && path_below(s->finding->culprit, o->name) &&
		    outer->quota && outer->quota < cpus * outer->period)
			put_name(s, ", and likewise that of ", o->name);
	}
}

static void advise_quota(const struct speech *s)
{
	const struct cgroup_facts *limit = s->culprit;
	const char *at_least = limit->demand.at_least ? "at least " : "";
	const uint64_t quota = demand_quota(&limit->demand);

	if (!s->finding->culprit) {
		fputs("Raise the cpu.max above it, which lies outside this cgroup namespace.",
		      s->out);
		return;
	}
	put_name(s, "Raise the cpu.max of ", s->finding->culprit);
	if (!quota) {
		fputs("; for a number, run cgperf why on it while it is throttled.", s->out);
		return;
	}
	fprintf(s->out, " to %s\"%" PRIu64 " %" PRIu64 "\" (in Kubernetes, a limit of %s%" PRIu64
		"m)", at_least, quota / 1000, limit->period / 1000, at_least,
		millicores(quota, limit->period));
	put_outer_quotas(s, (double)quota / limit->period);
	putc('.', s->out);
}

static void advise_itself(const struct speech *s)
{
	const struct diagnosis *d = s->diagnosis;
	const double runnable = diagnosis_figure(d, FIGURE_TIME) + d->wait;

	fputs("Give it more CPUs (cpuset.cpus, or its affinity), or run fewer threads", s->out);
	if (diagnosis_has(d, FIGURE_WAIT))
		fprintf(s->out, ": on average %.1f were runnable",
			runnable / d->reading->elapsed[SPAN_RUN]);
	putc('.', s->out);
}

static void advise_memory(const struct speech *s)
{
	if (s->finding->culprit) {
		fprintf(s->out, "Raise the %s", memory_files[s->finding->memory_kind]);
		put_name(s, " of ", s->finding->culprit);
		fputs(", or make it use less memory.", s->out);
	} else if (s->diagnosis->evidence->elapsed) {
		fputs("Free memory on the machine, or protect this cgroup with memory.low.", s->out);
	} else {
		fputs("Check its memory.high and memory.max, and the machine's free memory.",
		      s->out);
	}
}

static void advise_io(const struct speech *s)
{
	const struct finding *f = s->finding;

	if (f->culprit) {
		fprintf(s->out, "Raise %s in the io.max", io_keys[f->io_kind]);
		put_name(s, " of ", f->culprit);
		putc('.', s->out);
	} else if (f->disk_rival) {
		put_name(s, "Limit ", f->disk_rival);
		fputs(" with io.max, or raise this cgroup's io.weight.", s->out);
	} else {
		fprintf(s->out, "%s faster storage, or make it do less I/O.",
			s->diagnosis->evidence->elapsed ? "Give it" : "Check its io.max, give it");
	}
}

static void put_advice(const struct speech *s)
{
	static void (*const put[NR_FINDINGS])(const struct speech *s) = {
		advise_neighbor, advise_quota, advise_itself, advise_memory, advise_io,
	};

	put[s->finding->verdict](s);
}

static void put_times(const struct speech *s)
{
	const struct diagnosis *d = s->diagnosis;
	const double system = diagnosis_figure(d, FIGURE_SYSTEM);
	const double both = system + diagnosis_figure(d, FIGURE_USER);
	const struct {
		uint64_t time;
		const char *verb, *object;
	} parts[] = {
		{ d->wait, "waited", "for a CPU" },
		{ diagnosis_figure(d, FIGURE_MEMORY_STALL), "stalled", "on memory" },
		{ diagnosis_figure(d, FIGURE_IO_STALL), "stalled", "on I/O" },
	};

	fprintf(s->out, "In %s it ", duration_text(d->reading->elapsed[SPAN_RUN]).text);
	if (!diagnosis_has(d, FIGURE_TIME))
		fputs("was not counted", s->out);
	else if (diagnosis_figure(d, FIGURE_TIME))
		fprintf(s->out, "ran for %s", duration_text(diagnosis_figure(d, FIGURE_TIME)).text);
	else
		fputs("did not run", s->out);
	if (both)
		fprintf(s->out, " (%.0f%% in the kernel)", percent(system, both));
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		bool last = true;

		for (size_t n = i + 1; n < ARRAY_SIZE(parts); n++)
			last &= !parts[n].time;
		if (parts[i].time)
			fprintf(s->out, "%s%s %s %s", last ? " and " : ", ", parts[i].verb,
				duration_text(parts[i].time).text, parts[i].object);
	}
	putc('.', s->out);
}

static char *speak(void (*put)(const struct speech *s), const struct diagnosis *diagnosis,
		   const struct finding *finding)
{
	char *text;
	size_t size;
	const struct speech speech = {
		.out = xopen_memstream(&text, &size), .diagnosis = diagnosis, .finding = finding,
		.victim = diagnosis->owner->name,
		.culprit = evidence_find(diagnosis->evidence, finding ? finding->culprit : NULL),
	};

	put(&speech);
	xclose_memstream(speech.out);
	return text;
}

char *word_cause(const struct diagnosis *diagnosis, const struct finding *finding)
{
	return speak(put_cause, diagnosis, finding);
}

char *word_finding(const struct diagnosis *diagnosis, const struct finding *finding)
{
	return speak(put_finding, diagnosis, finding);
}

char *word_advice(const struct diagnosis *diagnosis, const struct finding *finding)
{
	return speak(put_advice, diagnosis, finding);
}

char *word_times(const struct diagnosis *diagnosis)
{
	return speak(put_times, diagnosis, NULL);
}
