// SPDX-License-Identifier: GPL-2.0
/*
 * Reads figures from each cgroup's files. The files hold totals since each cgroup was made, so all
 * cgroups are read once at the start, and one that is met later counts from 0. No file stays open:
 * there may be tens of thousands.
 */
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "count/cgroupfs.h"
#include "target/target.h"

#define NO_PRESSURE \
	"the kernel keeps no pressure figures; it needs CONFIG_PSI, and psi=1 on its command line"

/* What a cgroup's files said last. */
struct record {
	uint64_t value[NR_FIGURES];
	uint32_t unknown;	/* figures that could not be read */
	uint32_t unchanged;	/* those that had not grown at the last collect */
	struct owner *owner;	/* or NULL if it is not shown */
};

struct cgroupfs {
	struct totals *totals;
	uint32_t figures;	/* a bit for each that is read */
	struct cgroup root;
	struct hash records;	/* by id and group: a cgroup can lie under two of the target's */
	/* Only to find the throttling of cgroups that are not shown. */
	struct cgroup_tree *trees;
	size_t nr_trees;
};

bool cgroupfs_read(int fd, const char *file, char *text, size_t size)
{
	ssize_t length = -1;

	fd = openat(fd, file, O_RDONLY | O_CLOEXEC);
	if (fd >= 0) {
		length = read(fd, text, size - 1);
		close(fd);
	}
	text[length < 0 ? 0 : length] = '\0';
	return length >= 0;
}

bool cgroupfs_field(const char *text, const char *field, uint64_t *value)
{
	const char *at = strstr(text, field);

	*value = at ? strtoull(at + strlen(field), NULL, 10) : 0;
	return at;
}

static void read_file(const struct cgroupfs *cgroupfs, const char *path, const char *file,
		      char *text, size_t size)
{
	const char *below = path_below(path, cgroupfs->root.path);
	char whole[PATH_MAX];

	*text = '\0';
	if (!below || strlen(below) + strlen(file) + sizeof("/") > sizeof(whole))
		return;
	stpcpy(stpcpy(stpcpy(whole, below), "/"), file);
	cgroupfs_read(cgroupfs->root.fd, whole + strspn(whole, "/"), text, size);
}

/* Brings @record up to date for the figures in @wanted, and puts what is new in totals->step. */
static void read_record(struct cgroupfs *cgroupfs, const char *path, uint32_t wanted,
			struct record *record)
{
	struct counts *step = cgroupfs->totals->step;
	const char *file = "";
	char text[1024];

	memset(step, 0, counts_size(cgroupfs->totals->reading.nr_events));
	record->unchanged = ~wanted;
	for (enum figure f = 0; f < NR_FIGURES; f++) {
		uint64_t usec;

		if (!(wanted & FIGURE_BIT(f)))
			continue;
		if (strcmp(file, figures[f].file))
			read_file(cgroupfs, path, figures[f].file, text, sizeof(text));
		file = figures[f].file;
		/* Without the cpu controller there is no such field, and no throttling. */
		if (!cgroupfs_field(text, figures[f].field, &usec) &&
		    !(f == FIGURE_THROTTLED && *text)) {
			record->unknown |= FIGURE_BIT(f);
			continue;
		}
		if (!(record->unknown & FIGURE_BIT(f)) && usec > record->value[f])
			step->figure[f] = (usec - record->value[f]) * 1000;
		else if (!(record->unknown & FIGURE_BIT(f)))
			record->unchanged |= FIGURE_BIT(f);
		record->value[f] = usec;
		record->unknown &= ~FIGURE_BIT(f);
	}
}

static struct record *record_of(struct cgroupfs *cgroupfs, uint64_t id, unsigned int group)
{
	const uint64_t key[] = { id, group };

	return hash_get(&cgroupfs->records, key, sizeof(key));
}

/* Unlike the rest of cpu.stat, a cgroup's throttled time leaves out that of its descendants. */
static void add_throttling(struct totals *totals, struct owner *owner, uint64_t time)
{
	memset(totals->step, 0, counts_size(totals->reading.nr_events));
	totals->step->figure[FIGURE_THROTTLED] = time;
	for (; time && owner; owner = owner->parent)
		totals_add(totals, owner, NO_CPU, totals->step);
}

/*
 * A cgroup can only have stalled if its parent has, and its times only grow while it runs. Since
 * the files hold totals, what is not read now is not lost.
 */
static uint32_t figures_to_read(struct cgroupfs *cgroupfs, const struct owner *owner,
				const struct record *record)
{
	const struct owner *parent = owner->parent;
	const uint32_t calm = parent ? record_of(cgroupfs, parent->id, parent->group)->unchanged : 0;
	const bool idle = !(cgroupfs->figures & FIGURE_BIT(FIGURE_TIME)) && !owner_has_news(owner);
	uint32_t wanted = cgroupfs->figures;

	if (!record->owner || !cgroupfs->totals->enabled)
		return wanted;
	for (enum figure f = 0; f < NR_FIGURES; f++)
		if (figures[f].whole_subtree ? calm & FIGURE_BIT(f) : idle)
			wanted &= ~FIGURE_BIT(f);
	return wanted;
}

static void collect_owner(struct cgroupfs *cgroupfs, struct owner *owner)
{
	const bool machine = owner->kind == OWNER_MACHINE;
	const uint64_t id = machine ? cgroupfs->root.id : owner->id;
	struct totals *totals = cgroupfs->totals;
	struct record *record = record_of(cgroupfs, id, owner->group);
	const uint32_t unknown = record->unknown;

	/* Its last figures went with it, and its path may be another's by now. */
	if (owner->removed) {
		owner->uncounted |= cgroupfs->figures;
		hash_remove(&cgroupfs->records, record);
		return;
	}
	read_record(cgroupfs, machine ? cgroupfs->root.path : owner->name,
		    figures_to_read(cgroupfs, owner, record), record);
	record->owner = owner;
	owner->uncounted = unknown | record->unknown;
	totals_add(totals, owner, NO_CPU, totals->step);
	add_throttling(totals, owner->parent, totals->step->figure[FIGURE_THROTTLED]);
}

/* A node's data becomes its owner or the nearest above. */
static void collect_unshown(struct cgroupfs *cgroupfs, struct cgroup_tree *tree)
{
	struct totals *totals = cgroupfs->totals;

	cgroup_tree_scan(tree);
	for (size_t i = 0; i < tree->nr_nodes; i++) {
		struct cgroup_node *node = tree->nodes[i];
		struct record *record = record_of(cgroupfs, node->id, tree - cgroupfs->trees);

		node->data = record->owner ?: node->parent ? node->parent->data : NULL;
		if (node->removed) {
			hash_remove(&cgroupfs->records, record);
		} else if (!record->owner) {
			read_record(cgroupfs, node->path, FIGURE_BIT(FIGURE_THROTTLED), record);
			add_throttling(totals, node->data, totals->step->figure[FIGURE_THROTTLED]);
		}
	}
	cgroup_tree_prune(tree);
}

void cgroupfs_collect(struct cgroupfs *cgroupfs)
{
	const struct totals *totals = cgroupfs->totals;

	for (size_t i = 0; i < totals->nr_owners; i++)
		if (totals->owners[i]->kind == OWNER_CGROUP ||
		    totals->owners[i]->kind == OWNER_MACHINE)
			collect_owner(cgroupfs, totals->owners[i]);
		else
			totals->owners[i]->uncounted |= cgroupfs->figures;
	for (size_t i = 0; i < cgroupfs->nr_trees; i++)
		collect_unshown(cgroupfs, &cgroupfs->trees[i]);
}

/* Says why the files cannot give @figure for this session, or returns NULL. */
static const char *lack_of(const struct cgroupfs *cgroupfs, const struct figure_info *figure)
{
	const struct count_options *options = cgroupfs->totals->options;
	char text[1024];

	if (options->target->cpu_list)
		return "the kernel keeps it for all CPUs together; leave out -C";
	if (options->target->gate != GATE_IGNORE)
		return "the kernel keeps it whatever the gate says; use --gate ignore";
	if (count_is_per_task(options))
		return "the kernel keeps it for a whole cgroup; count that in a run of its own";
	if (!cgroupfs_read(cgroupfs->root.fd, figure->file, text, sizeof(text)))
		return figure->whole_subtree ? NO_PRESSURE : "cpu.stat cannot be read";
	return NULL;
}

/* Where the module is missing, the files stand in for its time and waits as well as they can. */
static bool is_wanted(const struct totals *totals, enum figure f)
{
	const struct reading *reading = &totals->reading;

	if (!figures[f].file || reading->counted[f])
		return false;
	if (totals->options->all_figures && (reading->fallback || !figures[f].stands_in))
		return true;
	return figures[f].source == FROM_FILES && totals_names_figure(totals, f);
}

static void choose_figures(struct cgroupfs *cgroupfs)
{
	struct totals *totals = cgroupfs->totals;

	for (enum figure f = 0; f < NR_FIGURES; f++) {
		if (!is_wanted(totals, f))
			continue;
		if (!cgroupfs->root.path)
			cgroup_open_root(&cgroupfs->root);
		totals_set_figure(totals, f, lack_of(cgroupfs, &figures[f]));
		if (totals->reading.counted[f])
			cgroupfs->figures |= FIGURE_BIT(f);
	}
}

static void read_start(struct cgroupfs *cgroupfs, unsigned int group)
{
	struct cgroup_tree tree;

	cgroup_tree_init(&tree, &cgroupfs->totals->options->target->cgroups[group]);
	for (size_t i = 0; i < tree.nr_nodes; i++)
		read_record(cgroupfs, tree.nodes[i]->path, cgroupfs->figures,
			    record_of(cgroupfs, tree.nodes[i]->id, group));
	if (cgroupfs->figures & FIGURE_BIT(FIGURE_THROTTLED) && cgroupfs->totals->options->shows)
		*array_push(cgroupfs->trees, cgroupfs->nr_trees) = tree;
	else
		cgroup_tree_free(&tree);
}

struct cgroupfs *cgroupfs_open(struct totals *totals)
{
	const struct target *target = totals->options->target;
	struct cgroupfs *cgroupfs = xcalloc(1, sizeof(*cgroupfs));

	cgroupfs->totals = totals;
	cgroupfs->records.value_size = sizeof(struct record);
	choose_figures(cgroupfs);
	if (!cgroupfs->figures) {
		cgroupfs_close(cgroupfs);
		return NULL;
	}
	/* Those that are named have owners already, and the first collect is thrown away. */
	for (size_t i = 0; totals->options->tree && i < target->nr_cgroups; i++)
		read_start(cgroupfs, i);
	return cgroupfs;
}

void cgroupfs_close(struct cgroupfs *cgroupfs)
{
	if (!cgroupfs)
		return;
	for (size_t i = 0; i < cgroupfs->nr_trees; i++)
		cgroup_tree_free(&cgroupfs->trees[i]);
	free(cgroupfs->trees);
	hash_free(&cgroupfs->records);
	if (cgroupfs->root.path)
		cgroup_close(&cgroupfs->root);
	free(cgroupfs);
}
