// SPDX-License-Identifier: GPL-2.0
/* Turns a reading into a row, and keeps track of which cgroups there are and of their names. */
#include <errno.h>
#include <libgen.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "cli/date.h"
#include "cli/message.h"
#include "history/backlog.h"
#include "history/writer.h"
#include "target/container.h"

/* A runtime may write a name down only after it has started the container. */
#define NAMING_ROUNDS	3
#define RENAME_NS	NSEC_PER_MIN
/* With so many bytes waiting for the disk, an interval runs on instead of ending. */
#define MAX_BACKLOG	(16 << 20)

struct living {
	struct cgroup_node node;	/* with the id of its instance in the file */
	int64_t first, last;		/* positions */
	int64_t ended_id;		/* of the instance that it had before this one, or 0 */
	int64_t named_at;
	unsigned int rounds;
	bool changed;
};

struct writer {
	char *path;
	struct history_limits limits;
	int64_t steady;			/* the steady clock at the end of @row, in microseconds */
	struct row row;			/* the last, or where the next begins */
	uint64_t elapsed, degradations;	/* of the whole run, as far as they are stored */
	bool judges;			/* it is told of incidents */
	struct stored_incident *incidents;	/* for the next interval */
	size_t nr_incidents;
	bool held_up;			/* the last warning said that it cannot write */
	size_t nr_lost;			/* intervals that came while no file was open */

	/* These are valid while the store is open. */
	struct store store;
	struct upkeep upkeep;
	struct catalog catalog;		/* only its columns */
	struct backlog backlog;
	struct cgroup_table living;
	int64_t last_id;
};

static void close_file(struct writer *writer)
{
	cgroup_table_free(&writer->living);
	backlog_free(&writer->backlog);
	catalog_free(&writer->catalog);
	store_close(&writer->store);
}

/* The instances that an earlier writer left open ended with its last interval. */
static void end_old_instances(struct writer *writer)
{
	sqlite3_stmt *open = store_query(&writer->store, "SELECT id FROM cgroups WHERE last = ?",
					 STILL_THERE);
	struct change *change = xcalloc(1, sizeof(*change));

	change->row = writer->row;
	while (store_step(&writer->store, open))
		*array_push(change->ended, change->nr_ended) =
			(struct ended_instance){ sqlite3_column_int64(open, 0), writer->row.last };
	backlog_add(&writer->backlog, change);
}

/*
 * Positions go on from the last one in the file. Only the wall clock could tell for how long no
 * logger ran, and it may be wrong by years, so that time does not age the data.
 */
static void open_file(struct writer *writer)
{
	struct store *store = &writer->store;

	store_open_writer(store, writer->path);
	writer->row.last = rows_between(store, 0, INT64_MAX).last;
	cgroup_table_init(&writer->living, sizeof(struct living));
	writer->last_id = store_number(store, 0, "SELECT seq FROM sqlite_sequence");
	catalog_init(&writer->catalog);
	catalog_load_columns(&writer->catalog, store);
	upkeep_init(&writer->upkeep, store, &writer->limits);
	backlog_init(&writer->backlog, &writer->upkeep, &writer->catalog);
	end_old_instances(writer);
	if (store->failure)
		close_file(writer);
	else
		backlog_write(&writer->backlog);
}

/* If this fails, opening the file will say why. */
static void make_folder_of(const char *path)
{
	char *copy = xstrdup(path);
	const char *folder = dirname(copy);

	if (mkdir(folder, 0700) && errno == ENOENT && strcmp(folder, path)) {
		make_folder_of(folder);
		mkdir(folder, 0700);
	}
	free(copy);
}

static void leave_file(struct writer *writer, enum store_fate fate)
{
	if (access(writer->path, F_OK))
		warning("%s was %s; starting a new history there", writer->path,
			fate == STORE_GONE ? "deleted" : "renamed");
	else
		warning("%s was replaced or changed by another program; going on with the file that is there",
			writer->path);
	if (writer->backlog.nr_intervals)
		warning("%zu intervals that were not written yet are lost with the old file",
			writer->backlog.nr_intervals);
	close_file(writer);
	make_folder_of(writer->path);
}

static bool can_write(const struct writer *writer)
{
	return writer->store.db && upkeep_can_write(&writer->upkeep);
}

/* Says when writing stops, and when it goes on. */
static void report(struct writer *writer)
{
	if (writer->held_up == !can_write(writer))
		return;
	writer->held_up = !writer->held_up;
	if (!writer->held_up)
		warning("%s is being written again", writer->path);
	else if (writer->store.failure)
		warning("cannot write %s: %s; keeping the figures in memory and trying again",
			writer->path, writer->store.failure);
	else
		warning("a program that reads %s is stuck; this interval lasts until it goes on",
			writer->path);
}

/* Writes what is waiting, and follows the path. A file that was moved is first made complete. */
static void catch_up(struct writer *writer)
{
	if (writer->store.db) {
		const enum store_fate fate = store_fate(&writer->store);

		if (fate != STORE_GONE)
			backlog_write(&writer->backlog);
		if (fate == STORE_GONE ||
		    (fate == STORE_MOVED && can_write(writer) && writer->store.whole))
			leave_file(writer, fate);
	}
	if (!writer->store.db)
		open_file(writer);
	report(writer);
}

struct writer *history_open(const char *path, const struct history_limits *limits,
			    struct moment now)
{
	struct writer *writer = xcalloc(1, sizeof(*writer));
	char *folder = *path == '/' ? NULL : getcwd(NULL, 0);

	/* The working folder may be renamed or deleted too. */
	writer->path = folder ? xasprintf("%s/%s", folder, path) : xstrdup(path);
	free(folder);
	writer->limits = *limits;
	writer->steady = now.steady / NSEC_PER_USEC;
	catch_up(writer);
	history_begin(writer, now);
	return writer;
}

static int64_t wall_of(struct moment now)
{
	return MIN(MAX(now.wall, 0), DATE_MAX) / NSEC_PER_USEC * NSEC_PER_USEC;
}

/* Moves the position on by the time that has passed, and by at least @least microseconds. */
static void advance(struct writer *writer, struct moment now, int64_t least)
{
	writer->row.last += MAX(now.steady / NSEC_PER_USEC - writer->steady, least);
	writer->steady = now.steady / NSEC_PER_USEC;
}

void history_begin(struct writer *writer, struct moment now)
{
	advance(writer, now, 0);
	writer->row.until = wall_of(now);
}

bool history_is_ready(struct writer *writer)
{
	catch_up(writer);
	return can_write(writer) ||
	       (writer->store.db && writer->store.failure && writer->backlog.bytes < MAX_BACKLOG);
}

/* It begins where the last one ended, unless the wall clock has stepped. */
static void next_row(struct writer *writer, struct moment now)
{
	struct row *row = &writer->row;
	int64_t length;

	row->first = row->last;
	advance(writer, now, 1);
	length = (row->last - row->first) * NSEC_PER_USEC;
	row->since = row->until;
	row->until = MAX(wall_of(now), length);
	if (llabs(row->until - row->since - length) > MIN(length / 2, NSEC_PER_SEC))
		row->since = row->until - length;
}

static bool same_text(const char *a, const char *b)
{
	return !strcmp(a ?: "", b ?: "");
}

/* Its earlier intervals keep the old name and settings. */
static void begin_instance(struct writer *writer, struct living *living)
{
	if (living->first == writer->row.first)
		return;
	living->ended_id = living->node.id;
	living->node.id = ++writer->last_id;
	living->first = writer->row.first;
}

static void update_settings(struct writer *writer, struct living *living, const char *settings)
{
	if (!settings || (living->node.settings && !strcmp(settings, living->node.settings)))
		return;
	if (living->node.settings)
		begin_instance(writer, living);
	free(living->node.settings);
	living->node.settings = xstrdup(settings);
	living->changed = true;
}

/* A runtime forgets a container before its cgroup is removed, so a name that has gone is kept. */
static void update_name(struct writer *writer, struct living *living)
{
	const struct container *old = &living->node.container;
	struct container new;

	living->named_at = writer->row.last;
	container_identify(&new, living->node.path);
	if ((same_text(new.label, old->label) && new.is_sandbox == old->is_sandbox) ||
	    (old->name && (!new.name || (new.is_sandbox && !old->is_sandbox))) ||
	    (old->pod && !new.pod)) {
		container_free(&new);
		return;
	}
	if (old->name && !old->is_sandbox && !same_text(new.name, old->name))
		begin_instance(writer, living);
	container_free(&living->node.container);
	living->node.container = new;
	living->changed = true;
}

/* The link that names a pod's container may come late, and a sandbox is known by lacking one. */
static bool may_get_name(const struct container *container)
{
	return container->pod && container->id && (!container->name || container->is_sandbox);
}

static struct living *find_living(const struct writer *writer, const char *path)
{
	return (struct living *)cgroup_table_find_path(&writer->living, path);
}

/* Returns about how many bytes its names will add to the file. */
static size_t notice_cgroup(struct writer *writer, const struct owner *owner)
{
	struct living *living = find_living(writer, owner->name);

	if (!living) {
		living = (struct living *)cgroup_table_add(&writer->living, ++writer->last_id,
							   owner->name);
		living->first = writer->row.first;
		living->changed = true;
	}
	living->last = writer->row.last;
	if (living->rounds++ < NAMING_ROUNDS || may_get_name(&living->node.container) ||
	    (living->last - living->named_at >= RENAME_NS / NSEC_PER_USEC &&
	     owner_is_active(owner, SPAN_INTERVAL)))
		update_name(writer, living);
	update_settings(writer, living, owner->cgroup ? owner->cgroup->settings : NULL);
	if (!living->changed)
		return 0;
	return 64 + strlen(owner->name) + 2 * strlen(living->node.container.label ?: "") +
	       strlen(living->node.container.id ?: "") + strlen(living->node.settings ?: "");
}

static void note_names(struct change *change, struct living *living)
{
	*array_push(change->named, change->nr_named) = (struct named_instance){
		.path = xstrdup(living->node.path),
		.instance = {
			.id = living->node.id, .first = living->first,
			.container = container_copy(&living->node.container),
			.settings = xstrdup(living->node.settings),
		},
	};
	if (living->ended_id)
		*array_push(change->ended, change->nr_ended) =
			(struct ended_instance){ living->ended_id, living->first };
	living->ended_id = 0;
	living->changed = false;
}

/* Puts the instances that began, were renamed or ended in this interval into @change. */
static void note_instances(struct writer *writer, struct change *change)
{
	for (size_t i = 0; i < writer->living.nr_nodes; i++) {
		struct living *living = (struct living *)writer->living.nodes[i];

		if (living->changed)
			note_names(change, living);
		if (living->last == writer->row.last)
			continue;
		*array_push(change->ended, change->nr_ended) =
			(struct ended_instance){ living->node.id, living->last };
		cgroup_table_end(&writer->living, living->node.inode);
	}
	cgroup_table_prune(&writer->living, 0);
}

static int column_for(struct writer *writer, const char *name, enum column_kind kind,
		      const char *unit, double scale)
{
	struct catalog *catalog = &writer->catalog;
	const int found = catalog_find_column(catalog, name, kind);

	if (found >= 0)
		return found;
	if (catalog->nr_columns == MAX_COLUMNS)
		die("%s has no room for another event, such as %s; start a new history",
		    writer->store.path, name);
	catalog_add_column(catalog,
			   &(struct stored_column){ (char *)name, (char *)unit, kind, scale });
	return catalog->nr_columns - 1;
}

/* Where a reading's numbers go: a column, or -1 for what is not stored. */
struct mapping {
	int figure[NR_FIGURES], peak[NR_PEAKS], judged;
	struct {
		int count, missed;
	} *event;
};

/* Whether an earlier event is the same one under the same name, and so has the same column. */
static bool is_repeated(const struct reading *reading, unsigned int index)
{
	const struct cgperf_event *event = &reading->events[index];
	const struct perf_event_attr *attr = event->attr;

	for (unsigned int i = 0; i < index; i++) {
		const struct perf_event_attr *other = reading->events[i].attr;

		if (other && !reading->unsupported[i] &&
		    !strcmp(reading->events[i].name, event->name) && other->type == attr->type &&
		    other->config == attr->config && other->config1 == attr->config1 &&
		    other->config2 == attr->config2)
			return true;
	}
	return false;
}

static void map_columns(struct writer *writer, const struct reading *reading, struct mapping *map)
{
	for (enum figure f = 0; f < NR_FIGURES; f++)
		map->figure[f] = !reading->counted[f] || !figure_is_stored(f) ? -1 :
				 column_for(writer, figures[f].name, figure_column_kind(f), "", 1);
	for (enum peak peak = 0; peak < NR_PEAKS; peak++)
		map->peak[peak] = column_for(writer, peak_names[peak], COLUMN_OF_PEAKS, "", 1);
	map->judged = writer->judges ? column_for(writer, JUDGED_COLUMN, COLUMN_OF_NUMBERS, "", 1) : -1;
	map->event = xcalloc(reading->nr_events, sizeof(*map->event));
	for (unsigned int i = 0; i < reading->nr_events; i++) {
		const struct cgperf_event *event = &reading->events[i];
		const enum figure f = figure_of(event);

		map->event[i].count = -1;
		if (reading->unsupported[i] || !event->attr || is_repeated(reading, i) ||
		    (f != NO_FIGURE && reading->counted[f]))
			continue;
		map->event[i].count = column_for(writer, event->name, COLUMN_OF_EVENTS, event->unit,
						 event->scale);
		map->event[i].missed = column_for(writer, event->name, COLUMN_OF_MISSED, "", 1);
	}
}

static const struct cgroup_node *culprit_for(const struct writer *writer,
					     const struct cgroup_node *cgroup)
{
	if (is_party(cgroup))
		return cgroup;
	for (; cgroup && cgroup->path; cgroup = cgroup->parent) {
		const struct living *living = find_living(writer, cgroup->path);

		if (living && living->last == writer->row.last)
			return &living->node;
	}
	return &unknown_cgroup;
}

static void add_waits(const struct writer *writer, struct waits *sum, const struct waits *part)
{
	for (int i = 0; i < WAIT_BUCKETS; i++)
		sum->bucket[i] += part->bucket[i];
	for (enum relation relation = 0; relation < NR_RELATIONS; relation++) {
		const struct blame *blame = &part->blame[relation];

		for (unsigned int i = 0; i < blame->nr; i++)
			blame_add(&sum->blame[relation],
				  culprit_for(writer, blame->culprits[i].cgroup),
				  blame->culprits[i].time, blame->culprits[i].count);
	}
}

static bool is_idle(const struct reading *reading, const struct mapping *map,
		    const struct counts *counts)
{
	uint64_t any = 0;

	for (enum figure f = 0; f < NR_FIGURES; f++)
		any |= map->figure[f] < 0 ? 0 : counts->figure[f];
	for (unsigned int i = 0; i < reading->nr_events; i++)
		any |= map->event[i].count < 0 ? 0 : counts->event[i].value;
	return !any;
}

static void add_value(struct stored_value *value, uint64_t part)
{
	*value = (struct stored_value){ value->sum + part, true };
}

static void add_owner(const struct writer *writer, struct interval *interval,
		      const struct reading *reading, const struct mapping *map,
		      const struct owner *owner)
{
	const struct share *share = &owner->total[SPAN_INTERVAL];
	struct record *record;

	if (is_idle(reading, map, share->sum))
		return;
	record = interval_record(interval, &find_living(writer, owner->name)->node);
	for (enum figure f = 0; f < NR_FIGURES; f++)
		if (map->figure[f] >= 0 && figure_is_counted(reading, owner, f))
			add_value(&record->value[map->figure[f]], share->sum->figure[f]);
	for (enum peak peak = 0; peak < NR_PEAKS; peak++)
		add_value(&record->value[map->peak[peak]], peak != PEAK_CPUS ? share->peak[peak] :
			  1000.0 * share->sum->figure[FIGURE_TIME] / interval->elapsed);
	for (unsigned int i = 0; i < reading->nr_events; i++) {
		const struct count *count = &share->sum->event[i];

		if (map->event[i].count < 0)
			continue;
		add_value(&record->value[map->event[i].count], count->value);
		add_value(&record->value[map->event[i].missed],
			  count->enabled - MIN(count->running, count->enabled));
	}
	if (share->waits)
		add_waits(writer, &record->waits, share->waits);
}

static void *pack_reading(struct writer *writer, const struct reading *reading, size_t *size)
{
	struct interval interval;
	struct mapping map;
	void *data;

	map_columns(writer, reading, &map);
	interval_init(&interval, &writer->catalog);
	interval.since = writer->row.since;
	interval.until = writer->row.until;
	/* The intervals of a reading overlap by the time that it takes; the run's does not. */
	interval.elapsed = MAX(reading->elapsed[SPAN_RUN] - writer->elapsed, NSEC_PER_USEC);
	interval.degradations = reading->degradations - writer->degradations;
	interval.nr_cpus = reading->cpus.nr;
	writer->elapsed = reading->elapsed[SPAN_RUN];
	writer->degradations = reading->degradations;
	for (enum figure f = 0; f < NR_FIGURES; f++)
		if (map.figure[f] >= 0)
			interval.counted[map.figure[f]] = interval.elapsed;
	for (enum peak peak = 0; peak < NR_PEAKS; peak++)
		interval.counted[map.peak[peak]] = interval.elapsed;
	if (map.judged >= 0)
		interval.counted[map.judged] = interval.elapsed;
	for (unsigned int i = 0; i < reading->nr_events; i++) {
		if (map.event[i].count < 0)
			continue;
		interval.counted[map.event[i].count] = interval.elapsed;
		interval.counted[map.event[i].missed] = interval.elapsed;
	}
	for (size_t i = 0; i < reading->nr_owners; i++)
		add_owner(writer, &interval, reading, &map, reading->owners[i]);
	data = row_compress(interval_encode(&interval, size), size);
	interval_free(&interval);
	free(map.event);
	return data;
}

/* A cgroup that the reading lacks goes by the nearest above it. */
static uint64_t id_of_path(const char *path, void *context)
{
	const struct writer *writer = context;

	for (const char *end = strchr(path, '\0'); end; end = memrchr(path, '/', end - path)) {
		const struct living *living = hash_find(&writer->living.by_path, path,
							MAX(end - path, 1));

		if (living && living->last == writer->row.last)
			return living->node.id;
	}
	return 0;
}

/* Keeps as many as fit into @room bytes. */
static struct packed pack_stalls(struct writer *writer, struct stall_batch *stalls, size_t room)
{
	void *data = NULL;
	size_t size;

	for (size_t most = stalls->most; !data || (size > room && stalls->nr_kept); most /= 2) {
		free(data);
		stall_batch_thin(stalls, most);
		data = row_compress(stalls_encode(stalls, id_of_path, writer, &size), &size);
	}
	if (size <= room)
		return (struct packed){ data, size };
	free(data);
	return (struct packed){};
}

void history_note_incidents(struct writer *writer, struct stored_incident *incidents, size_t count)
{
	incidents_free(writer->incidents, writer->nr_incidents);
	for (size_t i = 0; i < count; i++)
		incident_pack(&incidents[i]);
	writer->judges = true;
	writer->incidents = incidents;
	writer->nr_incidents = count;
}

void history_add(struct writer *writer, const struct reading *reading, struct stall_batch *stalls,
		 struct moment now)
{
	struct change *change;
	size_t size;

	catch_up(writer);
	if (!writer->store.db) {
		writer->nr_lost++;
		return;
	}
	next_row(writer, now);
	change = xcalloc(1, sizeof(*change));
	change->row = writer->row;
	container_expire();
	for (size_t i = 0; i < reading->nr_owners; i++)
		change->bytes += notice_cgroup(writer, reading->owners[i]);
	change->figures.data = pack_reading(writer, reading, &change->figures.size);
	size = change->bytes + change->figures.size;
	if ((int64_t)size > writer->upkeep.most_bytes)
		die("--max-size is too small for %zu cgroups; give it at least %zuM",
		    reading->nr_owners, (size * 128 >> 20) + 2);
	if (stalls)
		change->stalls = pack_stalls(writer, stalls, writer->upkeep.most_bytes - size);
	note_instances(writer, change);
	change->incidents = writer->incidents;
	change->nr_incidents = writer->nr_incidents;
	writer->incidents = NULL;
	writer->nr_incidents = 0;
	backlog_add(&writer->backlog, change);
	catch_up(writer);
}

bool history_close(struct writer *writer)
{
	size_t lost = writer->nr_lost;

	if (writer->store.db) {
		backlog_write_last(&writer->backlog);
		lost += writer->backlog.nr_intervals;
		close_file(writer);
	}
	if (lost)
		warning("the last %zu intervals are lost, as %s could not be written", lost,
			writer->path);
	incidents_free(writer->incidents, writer->nr_incidents);
	free(writer->path);
	free(writer);
	return !lost;
}
