// SPDX-License-Identifier: GPL-2.0
/* The source that asks the cgperf module. */
#include <errno.h>
#include <stdlib.h>

#include "cli/alloc.h"
#include "cli/clock.h"
#include "count/mirror.h"
#include "count/source.h"
#include "internal/reason.h"
#include "target/target.h"
#include "target/tree.h"

struct module {
	struct source source;
	struct cgperf *cgperf;
	struct mirror mirror;
	struct cgroup_tree *trees;
	size_t nr_trees;
	uint64_t mishaps;	/* at the last read */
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

		mirror_visit(&owner, NULL, &module->mirror);
	}
}

/* A dump is made whole before its first record arrives. */
static void visit(const struct cgperf_owner *owner, const struct cgperf_row *row, void *context)
{
	struct module *module = context;

	if (module->source.answered == module->source.asked)
		module->source.answered = monotonic_ns();
	mirror_visit(owner, row, &module->mirror);
}

static int module_collect(struct source *source)
{
	struct module *module = (struct module *)source;
	struct ledger *ledger = module->mirror.ledger;
	const struct cgperf_summary *summary;
	uint64_t mishaps;

	mirror_begin(&module->mirror);
	for (size_t i = 0; i < module->nr_trees; i++)
		list_tree(module, &module->trees[i]);
	source->asked = monotonic_ns();
	source->answered = source->asked;
	summary = cgperf_read(module->cgperf, visit, module);
	if (!summary)
		return cgperf_fail(errno, "cannot read from the module: %s", cgperf_reason());
	mirror_end(&module->mirror);

	mishaps = summary->misplaced + summary->lost + summary->rebased + summary->overflow +
		  summary->unlent;
	if (ledger->keeping)
		ledger->reading.mishaps += mishaps - module->mishaps;
	module->mishaps = mishaps;
	return 0;
}

static void module_close(struct source *source)
{
	struct module *module = (struct module *)source;

	cgperf_close(module->cgperf);
	mirror_free(&module->mirror);
	for (size_t i = 0; i < module->nr_trees; i++)
		cgroup_tree_free(&module->trees[i]);
	free(module->trees);
	free(module);
}

static int watch_cgroups(struct module *module, struct ledger *ledger)
{
	const struct count_options *options = ledger->options;
	const struct target *target = options->target;
	struct cgroup root;
	int err = 0;

	if (!target->nr_cgroups)
		module->mirror.machine = ledger_open(ledger, OWNER_MACHINE, 0, "", NULL);
	for (size_t i = 0; i < target->nr_cgroups; i++) {
		const struct cgroup *cgroup = &target->cgroups[i];

		if (cgperf_watch(module->cgperf, CGPERF_CGROUP_FD, cgroup->fd, false))
			return cgperf_fail(errno, "cannot watch %s: %s", cgroup->path,
					   cgperf_reason());
		mirror_anchor(&module->mirror, cgroup->id, cgroup->path,
			      ledger_open_named(ledger, i));
		if (options->tree && !options->live_only)
			cgroup_tree_init(array_push(module->trees, module->nr_trees), cgroup);
	}
	if (!ledger->reading.has_waits)
		return 0;
	/* A neighbour can be anywhere, and only a dump tells its name. */
	cgroup_open_root(&root);
	mirror_anchor(&module->mirror, root.id, root.path, NULL);
	if (target->nr_cgroups)
		err = cgperf_watch(module->cgperf, CGPERF_CGROUP_FD, root.fd, false);
	cgroup_close(&root);
	return err;
}

static int watch_tasks(struct module *module, struct ledger *ledger)
{
	const struct target *target = ledger->options->target;
	const bool alone = target->kind == TARGET_COMMAND ? target->no_inherit :
							    target->kind == TARGET_THREADS;
	const enum cgperf_subject subject = alone ? CGPERF_THREAD : CGPERF_PROCESS;

	mirror_anchor(&module->mirror, CGPERF_TASKS_ID, NULL,
		      ledger_open(ledger, OWNER_TASKS, 0, "", NULL));
	if (target->kind == TARGET_COMMAND)
		return cgperf_watch(module->cgperf, subject, ledger->options->command, true);
	for (size_t i = 0; i < target->nr_pids; i++) {
		const int err = cgperf_watch(module->cgperf, subject, target->pids[i], false);

		if (err && err != -ESRCH)
			return cgperf_fail(-err, "cannot watch %d: %s", target->pids[i],
					   cgperf_reason());
	}
	return 0;
}

/* Says why waits cannot be had, or returns NULL. */
static const char *waits_lack(const struct target *target, uint32_t features)
{
	if (target_is_tasks(target))
		return "waits are measured for cgroups only";
	return features & CGPERF_FEATURE_WAITS ? NULL : "the kernel lacks CONFIG_SCHED_INFO";
}

static int observe(struct module *module, struct ledger *ledger, const struct cgperf_cpus *cpus,
		   uint32_t features)
{
	const struct count_options *options = ledger->options;
	const struct target *target = options->target;
	const bool tasks = target_is_tasks(target);
	const bool has_waits = options->waits && !waits_lack(target, features);
	uint32_t flags = 0;
	int err;

	if (options->per_region)
		flags |= CGPERF_F_REGIONS;
	if (target->gate_process)
		flags |= CGPERF_F_PROCESS_SCOPE;
	if (target->kind == TARGET_COMMAND && !target->no_inherit)
		flags |= CGPERF_F_INHERIT;
	if (tasks ? options->per_thread : options->tree && !options->live_only)
		flags |= CGPERF_F_KEEP_REMOVED;
	if (has_waits)
		flags |= CGPERF_F_WAITS;
	err = cgperf_observe(module->cgperf, !tasks ? CGPERF_OWNER_CGROUP : options->per_thread ?
			     CGPERF_OWNER_THREAD : CGPERF_OWNER_TASKS, flags,
			     target->cpu_list ? cpus : NULL, options->events);
	if (err)
		return err;

	for (unsigned int i = 0; i < ledger->reading.nr_events; i++) {
		if (cgperf_unsupported(module->cgperf, i))
			ledger_unsupported(ledger, i, cgperf_unsupported(module->cgperf, i));
		else if (ledger->events[i].figure == CGPERF_FIGURE_WAIT && !has_waits)
			ledger_unsupported(ledger, i, waits_lack(target, features));
	}
	ledger->reading.source = "module";
	ledger->reading.has_waits = has_waits;
	ledger->reading.gated = target->gate != GATE_IGNORE;
	return tasks ? watch_tasks(module, ledger) : watch_cgroups(module, ledger);
}

struct source *module_open(struct ledger *ledger, const struct cgperf_cpus *cpus,
			   uint32_t *features)
{
	struct module *module = xcalloc(1, sizeof(*module));
	const struct cgperf_info *info;
	int err;

	module->source = (struct source){ .collect = module_collect, .close = module_close };
	mirror_init(&module->mirror, ledger);
	module->cgperf = cgperf_open();
	info = module->cgperf ? cgperf_info(module->cgperf) : NULL;
	*features = info ? info->features : 0;
	err = info ? observe(module, ledger, cpus, *features) : -errno;
	if (!err)
		return &module->source;
	module_close(&module->source);
	errno = -err;
	return NULL;
}
