// SPDX-License-Identifier: GPL-2.0
/*
 * Reads figures from each cgroup's files. The files hold totals since each cgroup was made, so all
 * cgroups are read once at the start, and one that is met later counts from 0.
 *
 * A file is read only if it can have changed. Since it holds totals, what is skipped by mistake is
 * counted late, and never lost.
 */
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "count/cgroupfs.h"
#include "internal/fds.h"
#include "target/mount.h"
#include "target/target.h"

#define ALL_FIGURES (FIGURE_BIT(NR_FIGURES) - 1)
/* A file is kept open only with a descriptor below this, and below half of the limit. */
#define MAX_KEPT_FD 4096

struct cgroupfs {
	struct totals *totals;
	uint64_t figures;		/* a bit for each that is read */
	uint64_t pressures;		/* those of them that are in the pressure files */
	uint64_t in_file[NR_FIGURES];	/* for each, all of them that are in its file */
	bool tells_who_ran;
	bool starting;			/* this is the first collect */
	int max_kept_fd;
	struct cgroup root;
	struct counted_cgroup machine;	/* the root, if its owner is the machine */
};

static bool has_throttled(int fd)
{
	uint64_t quota, periods;
	char text[1024];

	cgroup_read(fd, "cpu.max", text, sizeof(text));
	cgroup_field(text, "", &quota);
	cgroup_read(fd, "cpu.stat", text, sizeof(text));
	cgroup_field(text, "nr_throttled ", &periods);
	return quota && periods;
}

/* As cgroupfs_may_throttle(), but only for the cgroups above @path. */
static bool ancestor_may_throttle(const char *path)
{
	char *parent = xstrndup(path, MAX(strrchr(path, '/') - path, 1));
	const bool may = strcmp(path, cgroup_mount()->root) && cgroupfs_may_throttle(parent);

	free(parent);
	return may;
}

bool cgroupfs_may_throttle(const char *path)
{
	const int fd = path ? cgroup_open_directory(path) : -1;
	bool has;

	if (fd < 0)
		return true;
	has = has_throttled(fd);
	close(fd);
	return has || ancestor_may_throttle(path);
}

static int open_file(const struct cgroupfs *cgroupfs, const char *path, const char *file)
{
	const char *below = path_below(path, cgroupfs->root.path);
	char whole[PATH_MAX];

	if (!below || strlen(below) + strlen(file) + sizeof("/") > sizeof(whole))
		return -1;
	stpcpy(stpcpy(stpcpy(whole, below), "/"), file);
	return openat(cgroupfs->root.fd, whole + strspn(whole, "/"), O_RDONLY | O_CLOEXEC);
}

/* Reads the file that has the figure. Opening it costs about as much as reading it. */
static void read_file(const struct cgroupfs *cgroupfs, struct counted_cgroup *cgroup, enum figure f,
		      char *text, size_t size)
{
	const bool is_stat = !figures[f].whole_subtree;
	const int fd = is_stat && cgroup->files.stat_fd ? cgroup->files.stat_fd :
		       open_file(cgroupfs, cgroup->node.path, figures[f].file);
	const ssize_t length = fd < 0 ? 0 : pread(fd, text, size - 1, 0);

	text[MAX(length, 0)] = '\0';
	if (is_stat && fd > 0 && fd < cgroupfs->max_kept_fd)
		cgroup->files.stat_fd = fd;
	else if (fd >= 0)
		close(fd);
}

static void close_kept_file(struct file_totals *files)
{
	if (files->stat_fd)
		close(files->stat_fd);
	files->stat_fd = 0;
}

static bool find_figure(const char *text, enum figure f, uint64_t *usec)
{
	const char *line = figures[f].line ? strstr(text, figures[f].line) : text;

	/* Without the cpu controller there is no such field, and no throttling. */
	return cgroup_field(line ?: "", figures[f].field, usec) || (f == FIGURE_THROTTLED && *text);
}

/* Brings the cgroup's totals up to date for the figures in @wanted; what is new goes to @step. */
static void read_figures(const struct cgroupfs *cgroupfs, struct counted_cgroup *cgroup,
			 uint64_t wanted, struct counts *step)
{
	struct file_totals *files = &cgroup->files;
	uint64_t in_text = 0;
	char text[1024];

	for (uint64_t left = wanted; left; left &= left - 1) {
		const enum figure f = __builtin_ctzll(left);
		const bool was_known = !(files->unknown & FIGURE_BIT(f));
		uint64_t usec;

		if (!(in_text & FIGURE_BIT(f)))
			read_file(cgroupfs, cgroup, f, text, sizeof(text));
		in_text = cgroupfs->in_file[f];
		if (!find_figure(text, f, &usec)) {
			files->unknown |= FIGURE_BIT(f);
			continue;
		}
		if (usec > files->value[f] || !was_known)
			files->grew |= in_text;
		if (usec > files->value[f] && was_known)
			step->figure[f] = (usec - files->value[f]) * 1000;
		files->value[f] = usec;
		files->unknown &= ~FIGURE_BIT(f);
	}
}

/*
 * A cgroup's figures include its descendants', so they can only have grown if those above it have.
 * The root's cpu.stat is no guide to that, as it grows by whole ticks.
 */
static uint64_t allowed_from_above(const struct cgroupfs *cgroupfs,
				   const struct counted_cgroup *cgroup)
{
	const struct owner *above = cgroup->level ? nearest_owner(cgroup->node.parent) : NULL;
	const struct file_totals *files = above ? &counted(above->cgroup)->files : NULL;

	if (!above || above->removed)
		return ALL_FIGURES;
	if (!above->cgroup->depth || (cgroupfs->tells_who_ran && !cgroupfs->starting) ||
	    !(cgroupfs->figures & FIGURE_BIT(FIGURE_USER)))
		return files->grew | files->unknown | ~cgroupfs->pressures;
	return files->grew | files->unknown;
}

/*
 * An idle cgroup can only be under pressure if it was at the last look: a task that blocks has run
 * to get there. Of a cgroup that is not shown, only the throttled time is needed.
 */
static uint64_t figures_to_read(const struct cgroupfs *cgroupfs,
				const struct counted_cgroup *cgroup, bool is_new)
{
	uint64_t wanted = cgroupfs->figures & (cgroup->owner ? ALL_FIGURES :
							       FIGURE_BIT(FIGURE_THROTTLED));

	if (cgroupfs->tells_who_ran && !cgroup->ran && !is_new)
		wanted &= cgroup->files.grew & cgroupfs->pressures;
	return wanted ? wanted & allowed_from_above(cgroupfs, cgroup) : 0;
}

/* Unlike the rest of cpu.stat, a cgroup's throttled time leaves out that of its descendants. */
static void add_throttling(struct totals *totals, struct owner *owner, uint64_t time)
{
	memset(totals->step, 0, counts_size(totals->reading.nr_events));
	totals->step->figure[FIGURE_THROTTLED] = time;
	totals_add_upwards(totals, owner, totals->step);
}

static void add_figures(const struct cgroupfs *cgroupfs, struct counted_cgroup *cgroup,
			uint64_t wanted)
{
	struct totals *totals = cgroupfs->totals;
	struct owner *owner = cgroup->owner;

	memset(totals->step, 0, counts_size(totals->reading.nr_events));
	read_figures(cgroupfs, cgroup, wanted, totals->step);
	if (owner)
		totals_add(totals, owner, NO_CPU, totals->step);
	if (totals->step->figure[FIGURE_THROTTLED])
		add_throttling(totals, owner ? owner->parent : nearest_owner(&cgroup->node),
			       totals->step->figure[FIGURE_THROTTLED]);
	/* Its cpu.stat has nothing of a throttle above it. */
	if (totals->reading.throttles_unseen)
		cgroup->files.throttled_above = cgroup == &cgroupfs->machine ||
						ancestor_may_throttle(cgroup->node.path);
}

static void collect_cgroup(const struct cgroupfs *cgroupfs, struct counted_cgroup *cgroup)
{
	struct file_totals *files = &cgroup->files;
	struct owner *owner = cgroup->owner;
	const bool is_new = cgroupfs->starting || files->inode != cgroup->node.inode;
	/* The last figures of a removed directory went with it. The exporter's parent has them. */
	const bool lost = cgroup->node.removed ||
			  (is_new && files->inode && !cgroupfs->totals->options->for_export);
	uint64_t wanted, unknown;

	if (is_new) {
		close_kept_file(files);
		*files = (struct file_totals){ .inode = cgroup->node.inode };
	}
	wanted = cgroup->node.removed ? 0 : figures_to_read(cgroupfs, cgroup, is_new);
	if (owner && owner->skips_files) {
		files->unknown |= wanted;
		wanted = 0;
	} else {
		wanted |= cgroup->node.removed ? 0 : files->unknown;
	}
	unknown = files->unknown;
	files->grew = 0;
	cgroup->ran = false;
	if (wanted)
		add_figures(cgroupfs, cgroup, wanted);
	if (!wanted || is_new)
		close_kept_file(files);
	if (owner)
		owner->uncounted = lost ? cgroupfs->figures : unknown | files->unknown |
				   (files->throttled_above ? FIGURE_BIT(FIGURE_THROTTLED) : 0);
}

void cgroupfs_collect(struct cgroupfs *cgroupfs)
{
	const struct totals *totals = cgroupfs->totals;

	cgroupfs->machine.ran = true;
	if (cgroupfs->machine.owner)
		collect_cgroup(cgroupfs, &cgroupfs->machine);
	for (size_t i = 0; i < totals->cgroups.nr_nodes; i++)
		if (counted(totals->cgroups.nodes[i])->in_target)
			collect_cgroup(cgroupfs, counted(totals->cgroups.nodes[i]));
	for (size_t i = 0; totals->nr_regions && i < totals->nr_owners; i++)
		if (totals->owners[i]->kind == OWNER_REGION)
			totals->owners[i]->uncounted |= cgroupfs->figures;
	cgroupfs->starting = false;
}

/* Says why the files cannot give the figure for these options, or returns NULL. */
static const char *lack_of(const struct cgroupfs *cgroupfs, enum figure f)
{
	const struct count_options *options = cgroupfs->totals->options;
	char text[1024];
	uint64_t usec;

	if (options->target->cpu_list)
		return "the kernel keeps it for all CPUs together; leave out -C";
	if (options->target->gate != GATE_IGNORE)
		return "the kernel keeps it whatever the gate says; use --gate ignore";
	if (count_is_per_task(options))
		return "the kernel keeps it for a whole cgroup; count that in a run of its own";
	if (!cgroup_read(cgroupfs->root.fd, figures[f].file, text, sizeof(text)) ||
	    !find_figure(text, f, &usec))
		return figures[f].whole_subtree ? NO_PRESSURE : "cpu.stat cannot be read";
	return NULL;
}

/* Where the module is missing, the files stand in for its time and waits as well as they can. */
static bool is_wanted(const struct totals *totals, enum figure f)
{
	const struct reading *reading = &totals->reading;

	if (!figures[f].file || reading->counted[f])
		return false;
	if (f == FIGURE_THROTTLED && reading->counted[FIGURE_WAIT])
		return true;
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
		totals_set_figure(totals, f, lack_of(cgroupfs, f));
		if (!totals->reading.counted[f])
			continue;
		cgroupfs->figures |= FIGURE_BIT(f);
		cgroupfs->pressures |= figures[f].whole_subtree ? FIGURE_BIT(f) : 0;
		for (enum figure other = 0; other < NR_FIGURES; other++)
			if (!strcmp(figures[other].file ?: "", figures[f].file))
				cgroupfs->in_file[other] |= FIGURE_BIT(f);
	}
}

struct cgroupfs *cgroupfs_open(struct totals *totals, bool tells_who_ran)
{
	struct cgroupfs *cgroupfs = xcalloc(1, sizeof(*cgroupfs));

	cgroupfs->totals = totals;
	cgroupfs->tells_who_ran = tells_who_ran;
	cgroupfs->starting = true;
	choose_figures(cgroupfs);
	if (!cgroupfs->figures) {
		cgroupfs_close(cgroupfs);
		return NULL;
	}
	if (totals->options->keeps_files_open) {
		const uint64_t limit = cgperf_fds_allow(2 * MAX_KEPT_FD);

		cgroupfs->max_kept_fd = MIN(limit / 2, MAX_KEPT_FD);
	}
	cgroupfs->machine.node.path = cgroupfs->root.path;
	if (totals->nr_owners && totals->owners[0]->kind == OWNER_MACHINE)
		cgroupfs->machine.owner = totals->owners[0];
	cgroupfs_collect(cgroupfs);
	return cgroupfs;
}

void cgroupfs_close(struct cgroupfs *cgroupfs)
{
	if (!cgroupfs)
		return;
	for (size_t i = 0; i < cgroupfs->totals->cgroups.nr_nodes; i++)
		close_kept_file(&counted(cgroupfs->totals->cgroups.nodes[i])->files);
	close_kept_file(&cgroupfs->machine.files);
	if (cgroupfs->root.path)
		cgroup_close(&cgroupfs->root);
	free(cgroupfs);
}
