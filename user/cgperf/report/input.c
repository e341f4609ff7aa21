// SPDX-License-Identifier: GPL-2.0
/* Opens and reads the input, chooses its event, and warns of its gaps. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "cli/message.h"
#include "cli/progress.h"
#include "perfdata/reader.h"
#include "report/input.h"

int input_open(struct profile *profile, const char *path)
{
	const bool is_stdin = !strcmp(path, "-");
	const int fd = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
	struct stat status;

	profile->name = is_stdin ? "standard input" : path;
	if (fd < 0 || fstat(fd, &status))
		die("cannot open %s: %m; 'cgperf record' makes a recording, and -i names one",
		    profile->name);
	if (S_ISDIR(status.st_mode))
		die("%s is a directory; name a file, recorded without perf's --threads", path);
	return fd;
}

static void note_time(void *context, const struct recorded_event *event,
		      const struct perf_event_header *record, const struct sample *sample)
{
	struct stretch *span = context;

	if (record->type != PERF_RECORD_SAMPLE || sample->time > INT64_MAX)
		return;
	span->from = span->from ?: sample->time;
	span->to = MAX(span->to, sample->time);
}

/* Shares of the recording's length take a first pass to find that. */
static void measure_span(struct profile *profile, int fd)
{
	struct stretch span = {};
	struct recording recording = { .deliver = note_time, .context = &span };

	if (lseek(fd, 0, SEEK_SET))
		die("--time with %% reads the recording twice, so it needs a file and not a pipe");
	recording_read(&recording, fd);
	recording_free(&recording);
	lseek(fd, 0, SEEK_SET);
	times_set_span(&profile->query->filter.times, span.from, span.to);
}

void input_read(struct profile *profile, int fd)
{
	if (profile->query->filter.times.shares)
		measure_span(profile, fd);
	/* These are keyed by pointers into the profile that was read before. */
	hash_free(&profile->query->filter.verdicts);
	profile->recording.progress = profile->query->quiet ? NULL : progress_show;
	profile_read(profile, fd);
	progress_hide();
	if (profile->recording.error)
		die("%s: %s", profile->name, profile->recording.error);
}

/* "cycles" also names "cycles:u". Stacks of different events do not add up, so they need one. */
size_t input_choose_event(const struct profile *profile, bool needs_one)
{
	const char *wanted = profile->query->event;
	const size_t length = wanted ? strlen(wanted) : 0;
	size_t chosen = ALL_EVENTS, candidates = 0;
	char *names = xstrdup(""), *shorter;

	for (size_t i = 0; i < profile->nr_events; i++) {
		const struct profile_event *event = &profile->events[i];

		if (!wanted ? event->recorded && !candidates++ :
		    !strcmp(event->name, wanted) ||
		    (chosen == ALL_EVENTS && !strncmp(event->name, wanted, length) &&
		     event->name[length] == ':'))
			chosen = i;
		shorter = names;
		names = xasprintf("%.200s%s%s", shorter, i ? ", " : "", event->name);
		free(shorter);
	}
	if (wanted && chosen == ALL_EVENTS)
		die("%s has no event '%s', only %s", profile->name, wanted, names);
	free(names);
	if (!wanted && !needs_one)
		return ALL_EVENTS;
	if (candidates > 1 && !profile->query->quiet)
		warning("showing %s, the first of %zu events; -e chooses another",
			profile->events[chosen].name, candidates);
	return chosen;
}

void input_warn(const struct profile *profile)
{
	const struct recording *recording = &profile->recording;
	const struct query *query = profile->query;
	uint64_t recorded = 0, kept = 0;

	for (size_t i = 0; i < profile->nr_events; i++) {
		recorded += profile->events[i].recorded;
		kept += profile->events[i].total.samples;
	}
	if (recorded && query->filter.nr_cgroups && !profile->has_cgroups)
		die("the samples in %s carry no cgroup; give perf record --all-cgroups",
		    profile->name);
	if (recorded && query->filter.cpus.count && !profile->has_cpus)
		die("the samples in %s carry no CPU; give perf record --sample-cpu", profile->name);
	if (recorded && query_has(query, KEY_REGION) && !profile->has_regions)
		die("the samples in %s carry no region; give cgperf record --regions",
		    profile->name);
	if (recorded && query->filter.times.count && !profile->first_time)
		die("the samples in %s carry no time; give perf record -T", profile->name);
	if (!recorded && recording->unknown_records)
		die("%s has no samples that this version can read, but records of type %u; %s",
		    profile->name, recording->unknown_type, "use perf report");
	if (!recorded && recording->has_trace)
		die("%s holds a hardware trace; decode it first with perf inject --itrace",
		    profile->name);
	if (query->quiet)
		return;
	if (recording->cut_at)
		warning("%s is cut short at offset %" PRIu64 "; showing the samples up to there",
			profile->name, recording->cut_at);
	if (recording->skipped_parts)
		warning("%s: cannot read %s%s; the samples are all there, but may lack names",
			profile->name, recording->skipped_part,
			recording->skipped_parts > 1 ? " and other optional parts" : "");
	if (recording->unknown_records)
		warning("skipped %" PRIu64 " records that this version does not know (type %u); %s",
			recording->unknown_records, recording->unknown_type,
			"samples or names may be missing, so compare with perf report");
	if (recording->unknown_fields)
		warning("the samples have fields that this version does not know; %s",
			"stacks and cgroups may be wrong, so compare with perf report");
	if (profile->lost)
		warning("%" PRIu64 " samples were lost and %" PRIu64 " kept; record at a lower -F",
			profile->lost, recorded);
	if (!recorded)
		warning("%s has no samples", profile->name);
	else if (!kept)
		warning("none of the %" PRIu64 " samples passes the filters", recorded);
	if (recorded && !profile->has_chains && (query->chains || query->parent))
		warning("%s has no call chains; record with -g or --call-graph dwarf",
			profile->name);
	machine_warn(profile->machine);
}
