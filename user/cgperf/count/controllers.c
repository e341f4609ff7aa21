// SPDX-License-Identifier: GPL-2.0
/*
 * The files hold totals, so a cgroup's first reading only notes where they stand. On a small host
 * all are read at the start, and on a large one each when it is first active. A cgroup that is
 * made later counts from 0. A file is missing where its controller is off.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "count/controllers.h"
#include "target/cgroup.h"

#define MAX_EARLY_CGROUPS	256
#define DISK_FIGURES		(FIGURE_BIT(FIGURE_READ_BYTES) | FIGURE_BIT(FIGURE_WRITTEN_BYTES))

struct disk {
	char name[24];		/* "8:0" */
	uint64_t bytes[2], requests[2];	/* read, and written */
};

/* Where a cgroup's files stood at its last reading. */
struct counters {
	uint64_t value[NR_FIGURES];
	uint64_t memory_events;		/* the sum of all, those of its descendants included */
	struct disk *disks;
	size_t nr_disks;
	bool counts;			/* or else this reading only notes the totals */
	unsigned int memory_grew, disks_grew;	/* the last collect in which they did */
};

struct controllers {
	struct totals *totals;
	struct hash by_inode;		/* of struct counters */
	uint64_t last_inode;		/* at the start */
	uint64_t nr_ended;
	unsigned int collects;
	char text[64 << 10];		/* enough for io.stat with some hundred disks */
};

/* One cgroup that is being read. */
struct visit {
	struct controllers *controllers;
	struct owner *owner;
	struct counters *counters;
	const struct counters *above;	/* its parent's, if that has such files */
	int fd;
};

/* NULL if there is no such file. */
static char *text_of(const struct visit *visit, const char *file)
{
	char *text = visit->controllers->text;

	return cgroup_read(visit->fd, file, text, sizeof(visit->controllers->text)) ? text : NULL;
}

static uint64_t number_after(const char *text, const char *field)
{
	uint64_t value;

	cgroup_field(text ?: "", field, &value);
	return value;
}

/* A counter starts again when its controller is turned off and on. */
static uint64_t gain(const struct visit *visit, uint64_t *last, uint64_t now)
{
	const uint64_t step = visit->counters->counts && now > *last ? now - *last : 0;

	*last = now;
	return step;
}

static void add(const struct visit *visit, enum figure f, uint64_t step, bool is_own)
{
	struct totals *totals = visit->controllers->totals;

	if (!step)
		return;
	memset(totals->step, 0, counts_size(totals->reading.nr_events));
	totals->step->figure[f] = step;
	if (is_own)
		totals_add_upwards(totals, visit->owner, totals->step);
	else
		totals_add(totals, visit->owner, NO_CPU, totals->step);
}

/* Unless the total @is_own, it includes the cgroup's descendants. */
static void update(const struct visit *visit, enum figure f, uint64_t total, bool is_own)
{
	add(visit, f, gain(visit, &visit->counters->value[f], total), is_own);
}

static void read_memory_events(const struct visit *visit)
{
	const char *text = text_of(visit, "memory.events");
	const uint64_t kills = number_after(text, "\noom_kill ");
	const uint64_t sum = number_after(text, "\nhigh ") + number_after(text, "\nmax ") + kills;

	if (sum == visit->counters->memory_events)
		return;
	visit->counters->memory_events = sum;
	visit->counters->memory_grew = visit->controllers->collects;
	update(visit, FIGURE_OOM_KILLS, kills, false);
	text = text_of(visit, "memory.events.local");
	update(visit, FIGURE_OOMS, number_after(text, "\noom "), true);
	update(visit, FIGURE_MEMORY_HIGH_HITS, number_after(text, "\nhigh "), true);
	update(visit, FIGURE_MEMORY_MAX_HITS, number_after(text, "\nmax "), true);
}

static void read_refaults(const struct visit *visit)
{
	const char *text = text_of(visit, "memory.stat");

	update(visit, FIGURE_REFAULTED, getpagesize() * (number_after(text, "workingset_refault_anon ") +
		number_after(text, "workingset_refault_file ")), false);
}

static struct disk *disk_named(struct counters *counters, const char *name)
{
	struct disk *disk;

	for (size_t i = 0; i < counters->nr_disks; i++)
		if (!strcmp(counters->disks[i].name, name))
			return &counters->disks[i];
	disk = array_push(counters->disks, counters->nr_disks);
	snprintf(disk->name, sizeof(disk->name), "%s", name);
	return disk;
}

/* For a line such as "8:0 rbytes=4096 wbytes=0 rios=1 wios=0". */
static void read_disk(const struct visit *visit, char *line, struct waits *step)
{
	static const char *const fields[2][2] = { { "rbytes=", "rios=" }, { "wbytes=", "wios=" } };
	struct disk *disk = disk_named(visit->counters, strsep(&line, " "));

	for (int i = 0; i < 2; i++) {
		const uint64_t bytes =
			gain(visit, &disk->bytes[i], number_after(line, fields[i][0]));
		const uint64_t requests = gain(visit, &disk->requests[i],
					       number_after(line, fields[i][1]));

		if (!bytes)
			continue;
		add(visit, FIGURE_READ_BYTES + i, bytes, false);
		blame_add(&step->blame[RELATION_READS + i],
			  party_get(&visit->controllers->totals->parties, disk->name), bytes, requests);
		visit->counters->disks_grew = visit->controllers->collects;
	}
}

static void read_disks(const struct visit *visit)
{
	const struct totals *totals = visit->controllers->totals;
	char *text = text_of(visit, "io.stat"), *line;
	struct waits step = {};

	if (!text)
		visit->owner->uncounted |= DISK_FIGURES;
	while ((line = strsep(&text, "\n")) && *line)
		read_disk(visit, line, &step);
	if (totals->enabled && visit->counters->disks_grew == visit->controllers->collects)
		totals_add_waits(totals, visit->owner, &step, false);
	waits_clear(&step);
}

/* Reading back what was evicted always blocks. */
static bool was_blocked(const struct owner *owner)
{
	const uint64_t *figure = owner->total[SPAN_INTERVAL].sum->figure;

	return figure[FIGURE_DISK_WAIT] || figure[FIGURE_MEMORY_WAIT] || figure[FIGURE_IO_STALL] ||
	       figure[FIGURE_MEMORY_STALL];
}

static void read_files(const struct visit *visit)
{
	const unsigned int now = visit->controllers->collects;
	const bool all = !visit->counters->counts || !visit->above;
	/* From Linux 6.11 on, pids.events includes the descendants. */
	const char *pids = text_of(visit, "pids.events.local") ?: text_of(visit, "pids.events");

	update(visit, FIGURE_REFUSED_FORKS, number_after(pids, "max "), true);
	if (visit->controllers->totals->enabled)
		owner_note_peak(visit->owner, PEAK_MEMORY,
				number_after(text_of(visit, "memory.current"), ""));
	if (all || visit->above->memory_grew == now)
		read_memory_events(visit);
	if (!visit->counters->counts || was_blocked(visit->owner))
		read_refaults(visit);
	if (all || was_blocked(visit->owner) || visit->above->disks_grew == now)
		read_disks(visit);
}

static struct counters *counters_of(const struct controllers *controllers,
				    const struct owner *owner)
{
	return hash_find(&controllers->by_inode, &owner->cgroup->inode, sizeof(uint64_t));
}

static bool can_wait(const struct visit *visit)
{
	const struct owner *owner = visit->owner;

	return owner->defers_controllers && !owner->skips_files && visit->counters->counts &&
	       visit->above && visit->above->memory_grew != visit->controllers->collects &&
	       !was_blocked(owner);
}

static void collect_cgroup(struct controllers *controllers, struct owner *owner)
{
	const uint64_t inode = owner->cgroup->inode;
	struct visit visit = { controllers, owner, counters_of(controllers, owner), NULL, -1 };

	if (!visit.counters) {
		visit.counters = hash_get(&controllers->by_inode, &inode, sizeof(inode));
		visit.counters->counts = inode > controllers->last_inode;
	}
	if (owner->parent && owner->parent->cgroup->depth && !owner->parent->skips_files)
		visit.above = counters_of(controllers, owner->parent);
	if (can_wait(&visit))
		return;
	visit.fd = owner->skips_files ? -1 : cgroup_open_directory(owner->name);
	if (visit.fd < 0) {
		visit.counters->counts = false;
		return;
	}
	read_files(&visit);
	visit.counters->counts = true;
	close(visit.fd);
}

static void forget_removed(struct controllers *controllers)
{
	const struct cgroup_table *table = &controllers->totals->cgroups;
	struct counters *counters = hash_next(&controllers->by_inode, NULL), *next;

	for (; table->nr_ended != controllers->nr_ended && counters; counters = next) {
		const uint64_t inode =
			*(const uint64_t *)hash_key(&controllers->by_inode, counters);
		const struct cgroup_node *node = cgroup_table_find(table, inode);

		next = hash_next(&controllers->by_inode, counters);
		if (node && !node->removed && node->inode == inode)
			continue;
		free(counters->disks);
		hash_remove(&controllers->by_inode, counters);
	}
	controllers->nr_ended = table->nr_ended;
}

void controllers_collect(struct controllers *controllers)
{
	const struct totals *totals = controllers->totals;
	const bool all = !controllers->collects++ && totals->nr_owners <= MAX_EARLY_CGROUPS;

	forget_removed(controllers);
	for (size_t i = 0; i < totals->nr_owners; i++) {
		struct owner *owner = totals->owners[i];

		if (owner->cgroup && !owner->removed &&
		    (all || (owner->touched && owner_is_active(owner, SPAN_INTERVAL))))
			collect_cgroup(controllers, owner);
	}
}

struct controllers *controllers_open(struct totals *totals)
{
	struct controllers *controllers = xcalloc(1, sizeof(*controllers));

	controllers->totals = totals;
	controllers->by_inode.value_size = sizeof(struct counters);
	for (size_t i = 0; i < totals->cgroups.nr_nodes; i++)
		controllers->last_inode = MAX(controllers->last_inode, totals->cgroups.nodes[i]->inode);
	for (enum figure f = 0; f < NR_FIGURES; f++)
		if (figures[f].source == FROM_CONTROLLERS)
			totals_set_figure(totals, f, NULL);
	return controllers;
}

void controllers_close(struct controllers *controllers)
{
	struct counters *counters;

	if (!controllers)
		return;
	hash_for_each(&controllers->by_inode, counters)
		free(counters->disks);
	hash_free(&controllers->by_inode);
	free(controllers);
}
