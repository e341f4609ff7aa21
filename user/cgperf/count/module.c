// SPDX-License-Identifier: GPL-2.0
/* The source that asks the cgperf module. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "count/cgroupfs.h"
#include "count/dump.h"
#include "count/source.h"
#include "internal/reason.h"
#include "target/connect.h"
#include "target/target.h"

struct module {
	struct source source;
	struct cgperf *cgperf;
	struct dump_reader reader;
	uint64_t degradations;	/* at the last read */
	/* Threads do not tell their cgroup, so each cgroup that is split up has an observer. */
	const struct cgroup *followed;
	struct module *next;
};

static int read_dump(struct module *module)
{
	struct source *source = &module->source;
	struct totals *totals = module->reader.totals;
	const struct cgperf_summary *summary;
	uint64_t degradations;

	dump_begin(&module->reader);
	summary = cgperf_read(module->cgperf, dump_visit, &module->reader);
	if (!summary)
		return cgperf_fail(errno, "cannot read from the module: %s", cgperf_reason());
	dump_end(&module->reader);
	source->asked = summary->clock;
	source->answered = summary->clock;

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
	free(module);
}

static int watch_cgroups(struct module *module, struct totals *totals)
{
	const struct target *target = totals->options->target;
	int err = module_watch_target(module->cgperf, target, 0);
	struct cgroup root;

	if (!target->nr_cgroups)
		module->reader.machine = totals_open(totals, OWNER_MACHINE, 0, "", NULL);
	for (size_t i = 0; i < target->nr_cgroups; i++)
		dump_pin(&module->reader, target->cgroups[i].id, target->cgroups[i].path);
	if (err || !any_relation_is_counted(&totals->reading))
		return err;
	/* A neighbour can be anywhere, and only a dump tells its name. */
	cgroup_open_root(&root);
	dump_pin(&module->reader, root.id, root.path);
	if (target->nr_cgroups)
		err = cgperf_watch(module->cgperf, CGPERF_CGROUP_FD, root.fd, false);
	cgroup_close(&root);
	return err;
}

static int watch_tasks(struct module *module, struct totals *totals)
{
	dump_pin_tasks(&module->reader, totals_open(totals, OWNER_TASKS, 0, "", NULL));
	if (count_is_per_task(totals->options))
		task_owners_list_target(&module->reader.tasks);
	return module_watch_target(module->cgperf, totals->options->target,
				   totals->options->command);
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

static const char *lack_of_replies(const struct count_options *options, uint32_t features)
{
	const struct target *target = options->target;

	if (!(features & CGPERF_FEATURE_REPLIES))
		return "the kernel lacks CONFIG_SOCK_CGROUP_DATA";
	if (target_is_tasks(target) || count_is_per_task(options))
		return "a request belongs to a cgroup, and to no task; use --cgroup alone";
	if (target->cpu_list)
		return "a request belongs to no CPU; leave out -C";
	return target->gate == GATE_IGNORE ? NULL : "a request has no gate; use --gate ignore";
}

/* Says why the module will not count @figure, or returns NULL. */
static const char *lack_of(const struct figure_info *figure, const struct count_options *options,
			   uint32_t features)
{
	if (figure == &figures[FIGURE_UNATTRIBUTED] && options->without_blame)
		return "blame was not asked for";
	if (figure->source < FROM_MODULE_WAITS)
		return NULL;
	if (figure == &figures[FIGURE_THROTTLED] && !(features & CGPERF_FEATURE_UNTHROTTLE))
		return "the module has no kprobes";
	if (figure->source > options->detail)
		return figure->source == FROM_MODULE_WAITS ? "waits were not asked for" :
							     "it was not asked for";
	if (figure == &figures[FIGURE_MEMORY_WAIT] && access("/proc/pressure/memory", F_OK))
		return NO_PRESSURE;
	return figure->source == FROM_MODULE_DEPENDENCIES && figure->item >= CGPERF_ITEM_REPLY ?
	       lack_of_replies(options, features) : NULL;
}

/* Rows over all CPUs take far less of the module's memory than one for each. */
static uint32_t row_flags(const struct totals *totals)
{
	const struct count_options *options = totals->options;
	bool cpu_times = options->per_cpu;

	if (options->per_cpu == CPUS_APART)
		return 0;
	/* An event that only some CPUs have is scaled by the time on those. */
	for (unsigned int i = 0; i < totals->reading.nr_events; i++)
		cpu_times |= !!totals->reading.events[i].cpus;
	return CGPERF_F_SUM_CPUS | (cpu_times ? CGPERF_F_CPU_TIMES : 0);
}

static uint32_t choose_flags(const struct totals *totals)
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
	if (tasks ? count_is_per_task(options) : options->tree && !options->for_export)
		flags |= CGPERF_F_KEEP_REMOVED;
	/* For the waits of cgroups the root is watched, so no switch could be skipped. */
	if (count_has_waits(options))
		flags |= CGPERF_F_WAITS | CGPERF_F_BLAME;
	if (options->detail >= FROM_MODULE_ACCOUNT)
		flags |= CGPERF_F_ACCOUNT;
	if (options->detail >= FROM_MODULE_DEPENDENCIES)
		flags |= CGPERF_F_DEPENDENCIES;
	if (tasks || (!(flags & CGPERF_F_WAITS) && target->nr_cgroups &&
		      strcmp(target->cgroups->path, "/")))
		flags |= CGPERF_F_WATCHED_COUNTS;
	if (options->per_region)
		flags |= CGPERF_F_WAITS | CGPERF_F_CALL_TIMES;
	return flags;
}

static int observe(struct module *module, struct totals *totals, const struct cgperf_cpus *cpus,
		   uint32_t features)
{
	const struct count_options *options = totals->options;
	const struct target *target = options->target;
	const bool tasks = target_is_tasks(target);
	int err;

	err = cgperf_observe(module->cgperf, count_is_per_task(options) ? CGPERF_OWNER_THREAD :
			     tasks ? CGPERF_OWNER_TASKS : CGPERF_OWNER_CGROUP,
			     choose_flags(totals), target->cpu_list ? cpus : NULL, options->events);
	if (err)
		return err;
	totals_set_source(totals, "module");
	for (enum figure f = 0; f < NR_FIGURES; f++)
		if (figures[f].source < FROM_FILES)
			totals_set_figure(totals, f, lack_of(&figures[f], options, features));
	totals->reading.calls_timed = options->per_region;
	totals->reading.throttles_unseen = !(features & CGPERF_FEATURE_UNTHROTTLE) &&
					   (count_has_waits(options) || options->per_region);
	for (unsigned int i = 0; i < totals->reading.nr_events; i++)
		if (cgperf_unsupported(module->cgperf, i))
			totals_unsupported(totals, i, cgperf_unsupported(module->cgperf, i));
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

	module->source = (struct source){
		.collect = module_collect, .close = module_close, .tells_who_ran = true,
	};
	module->followed = followed;
	dump_init(&module->reader, totals);
	module->cgperf = module_connect();
	info = module->cgperf ? cgperf_info(module->cgperf) : NULL;
	*features = info ? info->features : 0;
	err = info ? observe(module, totals, cpus, *features) : -errno;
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
