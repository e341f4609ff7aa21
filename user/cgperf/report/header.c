// SPDX-License-Identifier: GPL-2.0
/* Prints what a recording says about itself, with the keys of perf report --header. */
#include <inttypes.h>

#include "cli/clock.h"
#include "cli/text.h"
#include "report/print.h"

static void put_text(FILE *out, const char *key, const char *text)
{
	if (!text || !*text)
		return;
	fprintf(out, "# %s : ", key);
	text_put(out, text);
	putc('\n', out);
}

static void put_time(FILE *out, const char *key, uint64_t time)
{
	fprintf(out, "# %s : %" PRIu64 ".%06" PRIu64 "\n", key, time / NSEC_PER_SEC,
		time % NSEC_PER_SEC / 1000);
}

static void put_event(FILE *out, const char *name, const struct perf_event_attr *attr)
{
	fputs("# event : name = ", out);
	text_put(out, name);
	fprintf(out, ", type = %u, config = %#llx, %s = %llu\n", attr->type, attr->config,
		attr->freq ? "sample_freq" : "sample_period", attr->sample_period);
}

void print_header(FILE *out, const struct profile *profile)
{
	const struct recording *recording = &profile->recording;

	fputs("# ========\n", out);
	if (recording->ended)
		fprintf(out, "# captured on    : %s", ctime(&recording->ended) ?: "\n");
	put_text(out, "hostname", recording->hostname);
	put_text(out, "os release", recording->release);
	put_text(out, "perf version", recording->version);
	put_text(out, "arch", recording->arch);
	if (recording->cpus_online)
		fprintf(out, "# nrcpus online : %u\n", recording->cpus_online);
	put_text(out, "cpudesc", recording->cpu_model);
	put_text(out, "cmdline", recording->command_line);
	for (size_t i = 0; i < profile->nr_events; i++)
		put_event(out, profile->events[i].name, &recording->events[i]->attr);
	if (profile->first_time) {
		put_time(out, "time of first sample", profile->first_time);
		put_time(out, "time of last sample", profile->last_time);
	}
	fputs("# ========\n#\n", out);
}
