// SPDX-License-Identifier: GPL-2.0
/* The source that asks the cgperf module. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "cli/clock.h"
#include "count/dump.h"
#include "count/source.h"
#include "internal/reason.h"
#include "target/target.h"
#include "target/tree.h"

struct module {
	struct source source;
	struct cgperf *cgperf;
	struct dump_reader reader;
	struct cgroup_tree *trees;
	size_t nr_trees;
	uint64_t degradations;	/* at the last read */
	/* Threads do not tell their cgroup, so each cgroup that is split up has an observer. */
	const struct cgroup *followed;
	struct module *next;
};

/* A dump leaves out the cgroups in which nothing has run, so a tree finds those in cgroupfs. */
static void list_tree(struct module *module, struct cgroup_tree *tree)
{
	if (!tree->fresh)
		cgroup_tree_scan(tree);
	cgroup_tree_expire(tree);
	cgroup_tree_prune(tree);
	for (size_t i = 1; i < tree->nr_nodes; i++) {
		const struct cgroup_node *node = tree->nodes[i];
		const struct cgperf_owner owner = {
			.id = node->id, .parent = node->parent->id, .name = node->base,
		};

		dump_visit(&owner, NULL, &module->reader);
	}
}

/* A dump is made whole before its first record arrives. */
static void visit(const struct cgperf_owner *owner, const struct cgperf_row *row, void *context)
{
	struct module *module = context;

	if (module->source.answered == module->source.asked)
		module->source.answered = monotonic_ns();
	dump_visit(owner, row, &module->reader);
}

static int read_dump(struct module *module)
{
	struct source *source = &module->source;
	struct totals *totals = module->reader.totals;
	const struct cgperf_summary *summary;
	uint64_t degradations;

	dump_begin(&module->reader);
	for (size_t i = 0; i < module->nr_trees; i++)
		list_tree(module, &module->trees[i]);
	source->asked = monotonic_ns();
	source->answered = source->asked;
	summary = cgperf_read(module->cgperf, visit, module);
	if (!summary)
		return cgperf_fail(errno, "cannot read from the module: %s", cgperf_reason());
	dump_end(&module->reader);

	degradations = summary->misplaced + summary->lost + summary->rebased + summary->overflow +
		       summary->unlent;
	if (totals->enabled)
		totals->reading.degradations += degradations - module->degradations;
	module->degradations = degradations;
	if (module->followed)
		module->reader.tasks.top->removed = cgroup_is_removed(module->followed->fd);
	return 0;
}

static int module_collect(struct source *source)
{
	struct module *module = (struct module *)source;
	int err = read_dump(module);

	while (!err && (module = module->next)) {
		err = read_dump(module);
		source->answered = module->source.answered;
	}
	return err;
}

static void module_close(struct source *source)
{
	struct module *module = (struct module *)source;

	if (module->next)
		module_close(&module->next->source);
	cgperf_close(module->cgperf);
	dump_free(&module->reader);
	for (size_t i = 0; i < module->nr_trees; i++)
		cgroup_tree_free(&module->trees[i]);
	free(module->trees);
	free(module);
}

static int watch_cgroups(struct module *module, struct totals *totals)
{
	const struct count_options *options = totals->options;
	const struct target *target = options->target;
	struct cgroup root;
	int err = 0;

	if (!target->nr_cgroups)
		module->reader.machine = totals_open(totals, OWNER_MACHINE, 0, "", NULL);
	for (size_t i = 0; i < target->nr_cgroups; i++) {
		const struct cgroup *cgroup = &target->cgroups[i];

		if (cgperf_watch(module->cgperf, CGPERF_CGROUP_FD, cgroup->fd, false))
			return cgperf_fail(errno, "cannot watch %s: %s", cgroup->path,
					   cgperf_reason());
		dump_pin(&module->reader, cgroup->id, cgroup->path, totals_open_named(totals, i));
		if (options->tree && (!options->live_only || options->idle_too))
			cgroup_tree_init(array_push(module->trees, module->nr_trees), cgroup);
	}
	if (!totals->reading.counted[FIGURE_WAIT])
		return 0;
	/* A neighbour can be anywhere, and only a dump tells its name. */
	cgroup_open_root(&root);
	dump_pin(&module->reader, root.id, root.path, NULL);
	if (target->nr_cgroups)
		err = cgperf_watch(module->cgperf, CGPERF_CGROUP_FD, root.fd, false);
	cgroup_close(&root);
	return err;
}

static int watch_tasks(struct module *module, struct totals *totals)
{
	const struct target *target = totals->options->target;
	const bool alone = target->kind == TARGET_COMMAND ? target->no_inherit :
							    target->kind == TARGET_THREADS;
	const enum cgperf_subject subject = alone ? CGPERF_THREAD : CGPERF_PROCESS;

	dump_pin_tasks(&module->reader, totals_open(totals, OWNER_TASKS, 0, "", NULL));
	if (count_is_per_task(totals->options))
		task_owners_list_target(&module->reader.tasks);
	if (target->kind == TARGET_COMMAND)
		return cgperf_watch(module->cgperf, subject, totals->options->command, true);
	for (size_t i = 0; i < target->nr_pids; i++) {
		const int err = cgperf_watch(module->cgperf, subject, target->pids[i], false);

		if (err && err != -ESRCH)
			return cgperf_fail(-err, "cannot watch %d: %s", target->pids[i],
					   cgperf_reason());
	}
	return 0;
}

static int follow_cgroup(struct module *module, struct totals *totals)
{
	const struct cgroup *cgroup = module->followed;

	dump_pin_tasks(&module->reader,
		       totals_open_named(totals, cgroup - totals->options->target->cgroups));
	if (cgperf_watch(module->cgperf, CGPERF_CGROUP_FD, cgroup->fd, false))
		return cgperf_fail(errno, "cannot watch %s: %s", cgroup->path, cgperf_reason());
	task_owners_list_cgroup(&module->reader.tasks, cgroup);
	return 0;
}

/* Says why the module will not count @figure, or returns NULL. */
static const char *lack_of(const struct figure_info *figure, const struct count_options *options,
			   uint32_t features)
{
	if (figure->feature & ~features)
		return "this version of the module does not count it; install a newer one";
	if (figure == &figures[FIGURE_UNATTRIBUTED] && options->blame_on_request)
		return "blame was not asked for";
	if (figure->source != FROM_MODULE_WAITS)
		return NULL;
	if (target_is_tasks(options->target) && !(features & CGPERF_FEATURE_FOLLOW))
		return "this version of the module has waits for cgroups only; install a newer one";
	if (!(features & CGPERF_FEATURE_WAITS))
		return "the kernel lacks CONFIG_SCHED_INFO";
	return options->waits ? NULL : "waits were not asked for";
}

/* Rows over all CPUs take far less of the module's memory than one for each. */
static uint32_t row_flags(const struct totals *totals)
{
	const struct count_options *options = totals->options;
	bool cpu_times = options->per_cpu;

	if (options->per_cpu && !options->only_time_per_cpu)
		return 0;
	/* An event that only some CPUs have is scaled by the time on those. */
	for (unsigned int i = 0; i < totals->reading.nr_events; i++)
		cpu_times |= !!totals->reading.events[i].cpus;
	return CGPERF_F_SUM_CPUS | (cpu_times ? CGPERF_F_CPU_TIMES : 0);
}

/* Those that the module does not know are left out: the same reading then costs more. */
static uint32_t choose_flags(const struct totals *totals, uint32_t known)
{
	const struct count_options *options = totals->options;
	const struct target *target = options->target;
	const bool tasks = target_is_tasks(target) || count_is_per_task(options);
	uint32_t flags = row_flags(totals);

	if (options->per_region)
		flags |= CGPERF_F_REGIONS;
	if (target->gate_process)
		flags |= CGPERF_F_PROCESS_SCOPE;
	if (target->kind == TARGET_COMMAND && !target->no_inherit)
		flags |= CGPERF_F_INHERIT;
	if (tasks ? count_is_per_task(options) : options->tree && !options->live_only)
		flags |= CGPERF_F_KEEP_REMOVED;
	/* For the waits of cgroups the root is watched, so no switch could be skipped. */
	if (totals->reading.counted[FIGURE_WAIT])
		flags |= CGPERF_F_WAITS | CGPERF_F_BLAME;
	if (tasks || (!(flags & CGPERF_F_WAITS) && target->nr_cgroups &&
		      strcmp(target->cgroups->path, "/")))
		flags |= CGPERF_F_WATCHED_COUNTS;
	if (totals->reading.calls_timed)
		flags |= CGPERF_F_WAITS | CGPERF_F_CALL_TIMES;
	return flags & known;
}

static int observe(struct module *module, struct totals *totals, const struct cgperf_cpus *cpus,
		   const struct cgperf_info *info)
{
	const struct count_options *options = totals->options;
	const struct target *target = options->target;
	const bool tasks = target_is_tasks(target);
	int err;

	for (enum figure f = 0; f < NR_FIGURES; f++)
		if (figures[f].source != FROM_FILES)
			totals_set_figure(totals, f, lack_of(&figures[f], options, info->features));
	totals->reading.calls_timed = options->per_region && info->flags & CGPERF_F_CALL_TIMES &&
				      info->features & CGPERF_FEATURE_WAITS;
	if (module->followed && !(info->features & CGPERF_FEATURE_FOLLOW))
		return cgperf_fail(EOPNOTSUPP, "this version of the module cannot tell %s",
				   "a cgroup's tasks apart; install a newer one");
	err = cgperf_observe(module->cgperf, count_is_per_task(options) ? CGPERF_OWNER_THREAD :
			     tasks ? CGPERF_OWNER_TASKS : CGPERF_OWNER_CGROUP,
			     choose_flags(totals, info->flags), target->cpu_list ? cpus : NULL,
			     options->events);
	if (err)
		return err;
	for (unsigned int i = 0; i < totals->reading.nr_events; i++)
		if (cgperf_unsupported(module->cgperf, i))
			totals_unsupported(totals, i, cgperf_unsupported(module->cgperf, i));
	totals->reading.source = "module";
	totals->reading.find_blame = options->blame_on_request ? dump_find_blame : NULL;
	totals->reading.context = &module->reader;
	totals->reading.gated = target->gate != GATE_IGNORE;
	if (module->followed)
		return follow_cgroup(module, totals);
	return tasks ? watch_tasks(module, totals) : watch_cgroups(module, totals);
}

static struct module *open_observer(struct totals *totals, const struct cgperf_cpus *cpus,
				    const struct cgroup *followed, uint32_t *features)
{
	struct module *module = xcalloc(1, sizeof(*module));
	const struct cgperf_info *info;
	int err;

	module->source = (struct source){ .collect = module_collect, .close = module_close };
	module->followed = followed;
	dump_init(&module->reader, totals);
	module->cgperf = cgperf_open();
	info = module->cgperf ? cgperf_info(module->cgperf) : NULL;
	*features = info ? info->features : 0;
	err = info ? observe(module, totals, cpus, info) : -errno;
	if (!err)
		return module;
	module_close(&module->source);
	errno = -err;
	return NULL;
}

struct source *module_open(struct totals *totals, const struct cgperf_cpus *cpus,
			   uint32_t *features)
{
	const struct target *target = totals->options->target;
	const size_t nr_followed = count_is_per_task(totals->options) ? target->nr_cgroups : 0;
	struct module *first = open_observer(totals, cpus, nr_followed ? target->cgroups : NULL,
					     features), *last = first;

	for (size_t i = 1; last && i < nr_followed; i++, last = last->next)
		last->next = open_observer(totals, cpus, &target->cgroups[i], features);
	if (first && !last) {
		const int err = errno;

		module_close(&first->source);
		errno = err;
	}
	return last ? &first->source : NULL;
}
