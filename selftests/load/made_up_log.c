// SPDX-License-Identifier: GPL-2.0
/*
 * made_up_log FILE [NAME=NUMBER...]: logs a made-up machine as "cgperf log" would, but without
 * waiting, so that a week takes minutes. It has the container "web", a hog that holds it up for a
 * while and is then removed, and many more cgroups, all with figures that vary.
 *
 * Once an interval is stored, it prints: its end in seconds since 1970; web's time, its wait and
 * the hog's part in that, in microseconds; the bytes of the files; and its own memory in KiB.
 */
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/date.h"
#include "cli/message.h"
#include "count/totals.h"
#include "history/writer.h"
#include "log/incidents.h"
#include "target/container.h"

static struct {
	long start, intervals, seconds;	/* since 1970; how many; how long each is */
	long active, idle, fleeting;	/* further cgroups; the last are new in each interval */
	long hog_from, hog_to;		/* intervals */
	long web;			/* the number in its id */
	long stalls;			/* for each interval, of the further cgroups */
	long step_at, step;		/* the wall clock steps by so many seconds */
	long keep, size;		/* in seconds and MiB */
	long module;
	long pause_at;			/* after so many intervals, it stops until SIGCONT */
	long judge;			/* it looks for incidents */
	long calm;			/* so many of the further cgroups are never held back */
	long mutual;			/* the hog also waits behind web, and longer */
	long pod;			/* web is in a Burstable pod that requests one CPU */
	long limit, burst, hidden;	/* web's cpu.max and demands, in thousandths of a CPU */
	long throttled;			/* all of web's wait is for that limit */
	long woken;			/* web sleeps until the hog wakes it, which waits for others */
} set = {
	1798254000, 12, 5, .web = 1, .keep = 7 * 86400, .size = 1024, .module = 1, .judge = 1,
};

enum { ROOT, SYSTEM, WEB, BATCH, HOG, MANY, FURTHER };

static struct cgroup_node *nodes;
static long nr_nodes;

static void parse(const char *arg)
{
	static const char *const names[] = { "start", "intervals", "seconds", "active", "idle",
		"fleeting", "hog_from", "hog_to", "web", "stalls", "step_at", "step", "keep", "size",
		"module", "pause_at", "judge", "calm", "mutual", "pod", "limit", "burst", "hidden",
		"throttled", "woken" };
	const size_t length = strcspn(arg, "=");

	for (size_t i = 0; arg[length] && i < ARRAY_SIZE(names); i++) {
		if (!strncmp(arg, names[i], length) && !names[i][length]) {
			((long *)&set)[i] = atol(arg + length + 1);
			return;
		}
	}
	die("no setting '%s'", arg);
}

static void name_container(struct container *container, const char *path, void *context)
{
	if (strcmp(path, nodes[WEB].path))
		return;
	*container = (struct container){
		.id = xasprintf("%064lx", set.web),
		.name = xstrdup("web"),
		.pod = set.pod ? xstrdup("cart") : NULL,
		.namespace = set.pod ? xstrdup("shop") : NULL,
		.label = xstrdup(set.pod ? "shop/cart/web" : "web"),
	};
}

static void set_node(long index, long parent, char *path)
{
	free(nodes[index].path);
	nodes[index] = (struct cgroup_node){
		.id = index + 1, .path = path, .parent = index ? &nodes[parent] : NULL,
		.depth = index ? nodes[parent].depth + 1 : 0,
	};
	nodes[parent].has_children = true;
}

static void make_nodes(void)
{
	nr_nodes = FURTHER + set.active + set.fleeting + set.idle;
	nodes = xcalloc(nr_nodes, sizeof(*nodes));
	set_node(ROOT, ROOT, xstrdup("/"));
	set_node(SYSTEM, ROOT,
		 xstrdup(set.pod ? "/kubepods-burstable-pod1.slice" : "/system.slice"));
	set_node(WEB, SYSTEM, xasprintf("%s/docker-%064lx.scope", nodes[SYSTEM].path, set.web));
	if (set.pod)
		nodes[SYSTEM].settings = xstrdup("cpu.weight 39\n");
	if (set.limit)
		nodes[WEB].settings =
			xasprintf("cpu.weight 100\ncpu.max %ld 100000\n", set.limit * 100);
	set_node(BATCH, ROOT, xstrdup("/batch"));
	set_node(HOG, BATCH, xstrdup("/batch/hog"));
	set_node(MANY, ROOT, xstrdup("/many"));
	for (long i = FURTHER; i < nr_nodes; i++)
		set_node(i, MANY,
			 xasprintf("/many/%s-%ld.service",
				   i < FURTHER + set.active ? "job" : "spare", i - FURTHER));
}

/* Spread evenly over the orders of magnitude. */
static uint64_t between(double least, double most)
{
	return least * pow(most / least, drand48());
}

static uint64_t usec_between(double least, double most)
{
	return between(least * set.seconds, most * set.seconds) * NSEC_PER_USEC;
}

static void make_figures(uint64_t *figure, long index, bool hog)
{
	const uint64_t time = index == WEB ? usec_between(2e5, 3e5) :
			      index == HOG ? usec_between(7e5, 8e5) : usec_between(100, 1e5);

	figure[FIGURE_TIME] = time;
	figure[FIGURE_WAIT] = index != WEB ? usec_between(10, 1e5) :
			      hog && !set.woken ? usec_between(6e5, 7e5) : usec_between(1e3, 3e3);
	figure[FIGURE_WOKEN] = index == WEB && hog && set.woken ? usec_between(6e5, 7e5) : 0;
	if (index == HOG && (set.mutual || set.woken))
		figure[FIGURE_WAIT] = usec_between(8e5, 9e5);
	if (index >= FURTHER && index < FURTHER + set.calm)
		figure[FIGURE_WAIT] = figure[FIGURE_WAIT] / 10000 * NSEC_PER_USEC;
	figure[FIGURE_THROTTLED] = index == WEB && set.throttled ? figure[FIGURE_WAIT] : 0;
	figure[FIGURE_VOLUNTARY] = between(1, 5000 * set.seconds);
	figure[FIGURE_INVOLUNTARY] = between(1, 500 * set.seconds);
	figure[FIGURE_SWITCHES] = figure[FIGURE_VOLUNTARY] + figure[FIGURE_INVOLUNTARY];
	figure[FIGURE_USER] = time / NSEC_PER_USEC * between(30, 99) / 100 * NSEC_PER_USEC;
	figure[FIGURE_SYSTEM] = time - figure[FIGURE_USER];
	figure[FIGURE_CPU_STALL] = figure[FIGURE_WAIT] / 2000 * NSEC_PER_USEC + usec_between(1, 5);
	figure[FIGURE_MEMORY_STALL] = lrand48() % 4 ? 0 : usec_between(1, 1e3);
	figure[FIGURE_IO_STALL] = lrand48() % 2 ? 0 : usec_between(1, 1e3);
}

/* Twelve buckets, and six neighbours of which the first takes the most. */
static void make_waits(struct waits *waits, const uint64_t *figure, long index, bool hog)
{
	const int first = 9 + lrand48() % 4;

	for (int i = 0; i < 12; i++)
		waits->bucket[first + i] = figure[FIGURE_SWITCHES] / between(6, 60);
	if (figure[FIGURE_THROTTLED])
		blame_add(&waits->blame[RELATION_QUOTA], &nodes[index], figure[FIGURE_THROTTLED],
			  0);
	if (figure[FIGURE_WOKEN])
		blame_add(&waits->blame[RELATION_WAKER], &nodes[HOG], figure[FIGURE_WOKEN], 0);
	for (int i = 0; i < 6 && !figure[FIGURE_THROTTLED]; i++) {
		const long rival = index == WEB && hog ? HOG : index == HOG && set.mutual ? WEB : 0;
		const long other = set.active ? FURTHER + lrand48() % set.active : SYSTEM;
		const uint64_t usec = figure[FIGURE_WAIT] / NSEC_PER_USEC *
				      (i ? between(5, 20) : 900) / 1000;

		blame_add(&waits->blame[RELATION_NEIGHBOR], &nodes[rival && !i ? rival : other],
			  usec * NSEC_PER_USEC, 0);
	}
}

/* These follow from the rest, and vary with it. */
static void add_peaks(const struct owner *owner, const uint64_t *figure)
{
	owner_note_peak(owner, PEAK_WAIT, figure[FIGURE_WAIT] / set.seconds / 50);
	owner_note_peak(owner, PEAK_MEMORY, (50000 + figure[FIGURE_VOLUNTARY]) * 4096);
	if (owner != nodes[WEB].data)
		return;
	owner_note_peak(owner, PEAK_DEMAND, set.burst);
	owner_note_peak(owner, PEAK_HIDDEN_DEMAND, set.hidden);
}

static void run_cgroup(struct totals *totals, long index, bool hog)
{
	struct waits waits = {};

	make_figures(totals->step->figure, index, hog);
	make_waits(&waits, totals->step->figure, index, hog);
	for (const struct cgroup_node *node = &nodes[index]; node; node = node->parent) {
		totals_add(totals, node->data, NO_CPU, totals->step);
		totals_add_waits(totals, node->data, &waits, false);
		add_peaks(node->data, totals->step->figure);
	}
	waits_clear(&waits);
}

static const struct reading *make_reading(struct totals *totals, long interval, bool hog)
{
	const long first_fleeting = FURTHER + set.active;

	totals->enabled = true;
	for (enum figure f = 0; f < NR_FIGURES; f++)
		totals_set_figure(totals, f, set.module || f == FIGURE_TIME ||
				  figures[f].source == FROM_FILES ? NULL : "no module");
	for (int cpu = 0; cpu < 4; cpu++)
		totals_add_cpu(totals, cpu);
	for (long i = 0; i < set.fleeting; i++)
		set_node(first_fleeting + i, MANY,
			 xasprintf("/many/run-%ld-%ld.scope", interval, i));
	for (long i = 0; i < nr_nodes; i++) {
		if (i == HOG && !hog)
			continue;
		nodes[i].data = totals_open(totals, OWNER_CGROUP, nodes[i].id, nodes[i].path,
					    i ? nodes[i].parent->data : NULL);
		((struct owner *)nodes[i].data)->cgroup = &nodes[i];
	}
	for (long i = 0; i < first_fleeting + set.fleeting; i++)
		if (i == WEB || (i == HOG && hog) || i >= FURTHER)
			run_cgroup(totals, i, hog);
	totals->reading.elapsed[SPAN_INTERVAL] = set.seconds * NSEC_PER_SEC;
	totals->reading.elapsed[SPAN_RUN] = (interval + 1) * set.seconds * NSEC_PER_SEC;
	totals_scale(totals);
	return totals_reading(totals);
}

static void add_stall(struct stall_batch *batch, int64_t time, long victim, uint64_t length,
		      long culprit, const char *region)
{
	struct stall_culprit behind = { { nodes[culprit].path, 900, 901, "tar" }, length };

	stall_batch_add(&(struct stall){
		.time = time, .length = length, .wait = length, .cpu = 2, .region = region,
		.is_call = region, .thread = { nodes[victim].path, 812, 813, "nginx" },
		.nr_culprits = 1, .culprits = &behind,
	}, batch);
}

/* Behind the hog, web has a wait of 52 ms and a call of 60 ms. The others' waits are longer. */
static void make_stalls(struct stall_batch *batch, int64_t end, bool hog)
{
	if (hog) {
		add_stall(batch, end - NSEC_PER_SEC / 2, WEB, 52 * NSEC_PER_MSEC, HOG, NULL);
		add_stall(batch, end - NSEC_PER_SEC / 4, WEB, 60 * NSEC_PER_MSEC, HOG, "api/get");
	}
	for (long i = 0; set.active && i < set.stalls; i++)
		add_stall(batch, end - between(1, set.seconds * 1e6) * NSEC_PER_USEC,
			  FURTHER + lrand48() % set.active, between(1e5, 3e5) * NSEC_PER_USEC,
			  FURTHER + lrand48() % set.active, NULL);
}

static long bytes_of(const char *path)
{
	static const char *const suffixes[] = { "", "-wal", "-shm" };
	long bytes = 0;

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		char *name = xasprintf("%s%s", path, suffixes[i]);
		struct stat status;

		bytes += stat(name, &status) ? 0 : status.st_size;
		free(name);
	}
	return bytes;
}

static long anonymous_kib(void)
{
	FILE *statm = fopen("/proc/self/statm", "re");
	long resident, shared;

	if (!statm || fscanf(statm, "%*d %ld %ld", &resident, &shared) != 2)
		die("cannot read /proc/self/statm");
	fclose(statm);
	return (resident - shared) * getpagesize() >> 10;
}

static void report(const char *path, struct moment now, bool hog)
{
	const struct owner *web = nodes[WEB].data;
	const uint64_t *figure = web->total[SPAN_INTERVAL].sum->figure;
	const uint64_t wait = figure[FIGURE_WAIT] / NSEC_PER_USEC;

	printf("%lld %llu %llu %llu %ld %ld\n", (long long)(now.wall / NSEC_PER_SEC),
	       (unsigned long long)figure[FIGURE_TIME] / NSEC_PER_USEC, (unsigned long long)wait,
	       hog ? wait * 900ULL / 1000 : 0, bytes_of(path), anonymous_kib());
	fflush(stdout);
}

int main(int argc, char **argv)
{
	const struct count_options options = { .events = figure_new_events(), .tree = true };
	struct incidents *incidents = incidents_open(false);
	struct stall_batch stalls;
	struct writer *writer;
	struct moment now;

	if (argc < 2)
		die("usage: made_up_log FILE [NAME=NUMBER...]");
	for (int i = 2; i < argc; i++)
		parse(argv[i]);
	srand48(set.start);
	make_nodes();
	container_set_source(name_container, NULL);
	stall_batch_init(&stalls, 10 * NSEC_PER_MSEC, 20 * set.seconds);
	now = (struct moment){ set.start * NSEC_PER_SEC, 0 };
	writer = history_open(argv[1], &(struct history_limits){ set.keep * NSEC_PER_SEC,
								 set.size << 20 }, now);
	for (long i = 0; i < set.intervals; i++) {
		const bool hog = i >= set.hog_from && i < set.hog_to;
		const struct reading *reading;
		struct totals totals;

		now.steady += set.seconds * NSEC_PER_SEC;
		now.wall += (set.seconds + (i == set.step_at ? set.step : 0)) * NSEC_PER_SEC;
		while (!history_is_ready(writer))
			nanosleep(&(struct timespec){ 0, NSEC_PER_MSEC }, NULL);
		totals_init(&totals, &options);
		make_stalls(&stalls, now.wall, hog);
		totals.reading.until = now.wall;
		totals.reading.source = "module";
		reading = make_reading(&totals, i, hog);
		if (set.judge)
			incidents_add(incidents, reading, writer);
		history_add(writer, reading, set.module ? &stalls : NULL, now);
		report(argv[1], now, hog);
		stall_batch_clear(&stalls);
		totals_free(&totals);
		if (i + 1 == set.pause_at)
			raise(SIGSTOP);
	}
	incidents_close(incidents);
	return history_close(writer) ? EXIT_SUCCESS : EXIT_FAILURE;
}
