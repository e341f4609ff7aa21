// SPDX-License-Identifier: GPL-2.0
/* The list of perf stat's options that cgperf lacks. */
#include "cli/message.h"
#include "stat/perf_only.h"

#define FIRST_KEY		0x2000
#define LACK(name, key, cure)	{ name, key, "ARG", OPTION_HIDDEN | OPTION_ARG_OPTIONAL, cure, 0 }
#define LONG(name, cure)	LACK(name, FIRST_KEY + __COUNTER__, cure)
#define OTHER(name)		LONG(name, NULL)

static const struct argp_option options[] = {
	LONG("all-kernel", "add :k to the events"),
	LONG("all-user", "add :u to the events"),
	LONG("bpf-counters", "leave it out: the module shares counters by itself"),
	LACK("bpf-prog", 'b', NULL),
	LONG("cputype", "name the PMU, as in -e cpu_core/cycles/"),
	LACK("group", 'g', "put braces round the events"),
	LONG("interval-clear", "try 'cgperf top'"),
	LACK("metrics", 'M', NULL),
	LACK("null", 'n', "count -e duration_time"),
	LONG("per-die", "use --per-core or --per-socket"),
	LONG("pfm-events", "give the names to -e"),
	LACK("quiet", 'q', "use -o /dev/null"),
	LONG("scale", "leave it out: counts are always scaled"),
	LACK("sync", 'S', "run sync first"),
	LACK("transaction", 'T', NULL),
	LACK("verbose", 'v', "'cgperf doctor' explains the set-up"),
	OTHER("bpf-attr-map"), OTHER("filter"), OTHER("hybrid-merge"), OTHER("iostat"),
	OTHER("metric-no-group"), OTHER("metric-no-merge"), OTHER("metric-no-threshold"),
	OTHER("metric-only"), OTHER("no-csv-summary"), OTHER("no-merge"), OTHER("no-scale"),
	OTHER("per-cache"), OTHER("per-cluster"), OTHER("percore-show-thread"), OTHER("post"),
	OTHER("pre"), OTHER("record-tpebs"), OTHER("smi-cost"), OTHER("table"), OTHER("td-level"),
	OTHER("topdown"),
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
