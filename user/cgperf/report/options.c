// SPDX-License-Identifier: GPL-2.0
/* The options of cgperf report, and those of perf report that it refuses. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "cli/message.h"
#include "cli/options.h"
#include "cli/refuse.h"
#include "report/options.h"
#include "report/query.h"

enum {
	OPTION_CALLERS = 0x100, OPTION_CALLEES, OPTION_FOLDED, OPTION_FLAMEGRAPH, OPTION_WEIGHT,
	OPTION_HEADER, OPTION_HEADER_ONLY, OPTION_PPROF, OPTION_ALWAYS_SO,
};

static const struct argp_option argp_options[] = {
	{ "input", 'i', "FILE", 0, "the recording (default perf.data); - is standard input", 0 },
	{ 0, 0, 0, 0, "Which samples:", 1 },
	{ "comms", 'c', "NAME,...", 0, "those of threads with these names", 0 },
	{ "cpu", 'C', "LIST", 0, "those of these CPUs", 0 },
	{ "exclude-other", 'x', 0, 0, "those that have a --parent", 0 },
	{ 0, 0, 0, 0, "Rows (by default one for each comm, dso and symbol):", 2 },
	{ "parent", 'p', "REGEX", 0, "the parent is the innermost function that matches", 0 },
	{ "callers", OPTION_CALLERS, 0, 0, "show who called each row", 0 },
	{ "callees", OPTION_CALLEES, 0, 0, "show what each row called; implies --children", 0 },
	{ "call-graph", 'g', "HOW", OPTION_ARG_OPTIONAL,
	  "call trees in perf's terms, such as none or graph,0.5,caller", 0 },
	{ "show-nr-samples", 'n', 0, 0, "show the number of samples, as always", 0 },
	{ "header", OPTION_HEADER, 0, 0, "first show where and how it was recorded", 0 },
	{ 0, 0, 0, 0, "Instead of the table:", 3 },
	{ "header-only", OPTION_HEADER_ONLY, 0, 0, "only what --header shows", 0 },
	{ "json", 'j', 0, 0, "one JSON object for each row", 0 },
	{ "folded", OPTION_FOLDED, 0, 0, "one line for each stack, as in \"a;b;c 12\"", 0 },
	{ "weight", OPTION_WEIGHT, "BY", 0, "the number of --folded: samples or period", 0 },
	{ "flamegraph", OPTION_FLAMEGRAPH, "FILE", 0, "a flame graph in SVG", 0 },
	{ "pprof", OPTION_PPROF, "FILE", 0, "a profile for go tool pprof", 0 },
	{ "demangle", OPTION_ALWAYS_SO, 0, OPTION_HIDDEN, 0, 0 },
	{ "no-inline", OPTION_ALWAYS_SO, 0, OPTION_HIDDEN, 0, 0 },
	{ "skip-empty", OPTION_ALWAYS_SO, 0, OPTION_HIDDEN, 0, 0 },
	{}
};

static const struct refusal refusals[] = {
	{ "tui gtk", "use --flamegraph, or perf report, which opens the same file" },
	{ "F:fields t:field-separator w:column-widths show-total-period",
	  "-j has every field, and --sort chooses the keys" },
	{ "G:inverted", "use --callees" },
	{ "T:threads", "use --sort tid" },
	{ "symbol-filter", "use --symbols or --parent" },
	{ "I:show-info", "use --header" },
	{ "D:dump-raw-trace ns raw-trace time-quantum", "perf script opens the same file" },
	{ "M:disassembler-style asm-raw source objdump percent-type prefix prefix-strip",
	  "perf annotate opens the same file" },
	{ "k:vmlinux kallsyms symfs m:modules ignore-vmlinux",
	  "files are found by build id; add them with perf buildid-cache" },
	{ "b:branch-stack H:hierarchy U:hide-unresolved v:verbose addr2line addr2line-style\n"
	  "branch-history no-demangle demangle-kernel disable-order full-source-path group\n"
	  "no-group group-sort-idx ignore-callees inline itrace latency max-stack mem-mode mmaps\n"
	  "parallelism pretty samples show-cpu-utilization show-on-off-events show-ref-call-graph\n"
	  "socket-filter stats stdio-color stitch-lbr switch-off switch-on tasks total-cycles\n"
	  "unwind-style showcpuutilization",
	  "use perf report for that; it opens the same file" },
	{}
};

static void set_parent(struct report_options *options, const char *pattern)
{
	if (options->query.parent)
		regfree(&options->parent);
	option_regex("--parent", pattern, &options->parent);
	options->query.parent = &options->parent;
}

static void parse_call_graph_word(struct report_options *options, const char *word)
{
	enum { GRAPH, FRACTAL, FOLDED, NONE, CALLER, CALLEE, FUNCTION, PERCENT, COUNT, PERIOD };
	static const char *const words[] = {
		"graph", "fractal", "folded", "none", "caller", "callee", "function", "percent",
		"count", "period", NULL
	};
	const int choice = option_choice("-g", word, words);

	if (choice <= NONE) {
		options->tree = choice == GRAPH || choice == FRACTAL;
		options->query.fractal = choice == FRACTAL;
		options->folded |= choice == FOLDED;
	} else if (choice == CALLER || choice == CALLEE) {
		options->order = choice == CALLER ? ORDER_CALLER : ORDER_CALLEE;
	} else if (choice == COUNT || choice == PERIOD) {
		options->weighting = choice == COUNT ? BY_SAMPLES : BY_PERIOD;
	}
}

/* As in perf, the argument may also be the next word. */
static void parse_call_graph(struct report_options *options, const char *arg,
			     struct argp_state *state)
{
	bool has_threshold = false;
	char *copy, *rest;

	if (!arg && state->next < state->argc && *state->argv[state->next] != '-')
		arg = state->argv[state->next++];
	options->tree = true;
	copy = arg ? xstrdup(arg) : NULL;
	for (rest = copy; rest;) {
		const char *word = strsep(&rest, ",");

		if (!isdigit((unsigned char)*word) && *word != '.') {
			parse_call_graph_word(options, word);
			continue;
		}
		if (has_threshold)
			die("-g takes no limit on the number of branches; raise the threshold");
		options->query.min_branch_percent = query_parse_percent("-g", word);
		has_threshold = true;
	}
	free(copy);
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	static const char *const weights[] = { "samples", "period", NULL };
	struct report_options *options = state->input;
	struct query *query = &options->query;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = query;
		break;
	case 'i':
		options->input = arg;
		break;
	case 'c':
		filter_add_names(&query->filter.comms, arg);
		break;
	case 'C':
		filter_add_cpus(&query->filter, arg);
		break;
	case 'x':
		query->exclude_other = true;
		break;
	case 'p':
		set_parent(options, arg);
		break;
	case OPTION_CALLERS:
		query->callers = true;
		break;
	case OPTION_CALLEES:
		query->callees = true;
		break;
	case 'g':
		parse_call_graph(options, arg, state);
		break;
	case OPTION_HEADER:
	case OPTION_HEADER_ONLY:
		options->header = true;
		options->header_only |= key == OPTION_HEADER_ONLY;
		break;
	case 'j':
		options->json = true;
		break;
	case OPTION_FOLDED:
		options->folded = true;
		break;
	case OPTION_WEIGHT:
		options->weighting = BY_SAMPLES + option_choice("--weight", arg, weights);
		break;
	case OPTION_FLAMEGRAPH:
		options->flamegraph = arg;
		break;
	case OPTION_PPROF:
		options->pprof = arg;
		break;
	case 'n':
	case OPTION_ALWAYS_SO:
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static void finish_options(struct report_options *options)
{
	struct query *query = &options->query;
	const bool stacks = report_needs_stacks(options);

	if (options->json && options->folded)
		die("-j and --folded both write to standard output; choose one");
	if (options->header && (options->json || options->folded))
		die("--header goes with the table; ask for it apart, with --header-only");
	if (options->weighting && !options->folded)
		die("only --folded can be weighed by samples or period; -j has both for a tree");
	if (!query->parent && (query->exclude_other || query_has(query, KEY_PARENT)))
		die("%s needs --parent REGEX", query->exclude_other ? "-x" : "--sort parent");
	if (options->pprof && (options->json || options->folded || options->flamegraph))
		die("--pprof groups the samples by its own labels; ask for other formats apart");
	if (options->pprof)
		query_add_keys(query, "cgroup,comm,pid");
	if (!query->nr_keys)
		query_add_keys(query, query->parent && !stacks ? "parent,comm,dso,symbol" :
								 "comm,dso,symbol");
	/* perf's order "caller" puts callers first, which is its default under --children. */
	if (options->tree && !query->no_children &&
	    (options->order ? options->order == ORDER_CALLER : query->children))
		query->callees = true;
	else if (options->tree)
		query->callers = true;
	query->children |= query->callees;
	query->chains = stacks || query->children || query->callers;
}

void report_options_parse(struct report_options *options, int argc, char **argv)
{
	static const struct argp_child children[] = { { .argp = &query_argp }, {} };
	static const struct argp argp = {
		.options = argp_options,
		.parser = parse_option,
		.doc = "Show where the samples of a recording fell.",
		.children = children,
	};

	*options = (struct report_options){ .query.min_branch_percent = 0.5 };
	options_parse_refusing(&argp, refusals, argc, argv, options);
	finish_options(options);
}

void report_options_free(struct report_options *options)
{
	filter_free(&options->query.filter);
	if (options->query.parent)
		regfree(&options->parent);
}
