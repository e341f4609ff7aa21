// SPDX-License-Identifier: GPL-2.0
#include "cli/message.h"
#include "stat/perf_only.h"

#define FIRST_KEY		0x2000
#define LACK(name, key, cure)	{ name, key, "ARG", OPTION_HIDDEN | OPTION_ARG_OPTIONAL, cure, 0 }
#define LONG(name, cure)	LACK(name, FIRST_KEY + __LINE__, cure)

static const struct argp_option options[] = {
	LONG("all-kernel", "add :k to the events"),
	LONG("all-user", "add :u to the events"),
	LONG("bpf-attr-map", NULL),
	LONG("bpf-counters", "leave it out: the module shares counters by itself"),
	LACK("bpf-prog", 'b', NULL),
	LONG("cputype", "name the PMU, as in -e cpu_core/cycles/"),
	LONG("filter", NULL),
	LACK("group", 'g', "put braces round the events"),
	LONG("hybrid-merge", NULL),
	LONG("interval-clear", "try 'cgperf top'"),
	LONG("iostat", NULL),
	LONG("metric-no-group", NULL),
	LONG("metric-no-merge", NULL),
	LONG("metric-no-threshold", NULL),
	LONG("metric-only", NULL),
	LACK("metrics", 'M', NULL),
	LONG("no-csv-summary", NULL),
	LONG("no-merge", NULL),
	LONG("no-scale", NULL),
	LACK("null", 'n', "count -e duration_time"),
	LONG("per-cache", NULL),
	LONG("per-cluster", NULL),
	LONG("per-die", "use --per-core or --per-socket"),
	LONG("percore-show-thread", NULL),
	LONG("pfm-events", "give the names to -e"),
	LONG("post", NULL),
	LONG("pre", NULL),
	LACK("quiet", 'q', "use -o /dev/null"),
	LONG("record-tpebs", NULL),
	LONG("scale", "leave it out: counts are always scaled"),
	LONG("smi-cost", NULL),
	LACK("sync", 'S', "run sync first"),
	LONG("table", NULL),
	LONG("td-level", NULL),
	LONG("topdown", NULL),
	LACK("transaction", 'T', NULL),
	LACK("verbose", 'v', "'cgperf doctor' explains the set-up"),
	{}
};

static error_t refuse(int key, char *arg, struct argp_state *state)
{
	const struct argp_option *option = options;
	char letter[8] = "";

	while (option->name && option->key != key)
		option++;
	if (!option->name)
		return ARGP_ERR_UNKNOWN;
	if (key < FIRST_KEY)
		snprintf(letter, sizeof(letter), " (-%c)", key);
	die("perf's option --%s%s is not supported; %s", option->name, letter,
	    option->doc ?: "use perf stat for that");
}

const struct argp perf_only_argp = { .options = options, .parser = refuse };
