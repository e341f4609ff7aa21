// SPDX-License-Identifier: GPL-2.0
/* Turns a reading into a row, and keeps track of which cgroups there are and of their names. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/date.h"
#include "cli/message.h"
#include "history/writer.h"
#include "target/container.h"

/* A runtime may write a name down only after it has started the container. */
#define NAMING_ROUNDS	3
#define RENAME_NS	NSEC_PER_MIN

struct living {
	struct cgroup_node node;	/* with the id of its life in the file */
	struct container container;
	int64_t first, last;		/* positions */
	int64_t ended_id;		/* of the life that it had under another name, or 0 */
	int64_t named_at;
	unsigned int rounds;
	bool changed;
};

struct writer {
	struct store store;
	struct upkeep upkeep;
	struct catalog catalog;		/* only its columns */
	unsigned int nr_stored_columns;
	struct hash living;		/* by path */
	int64_t last_id;
	int64_t origin;			/* the position at which the steady clock was 0 */
	struct row row;			/* the last, or where the next begins */
	uint64_t elapsed, degradations;	/* of the session, as far as they are stored */
};

/* The lives that an earlier writer left open ended with its last interval. */
static void end_old_lives(struct writer *writer, int64_t last)
{
	do {
		store_begin(&writer->store);
		store_run(&writer->store,
			  "UPDATE cgroups SET last = ?\n"
			  "WHERE id IN (SELECT id FROM cgroups WHERE last = ? LIMIT ?)",
			  last, STILL_THERE, writer->upkeep.most_rows);
		upkeep_commit(&writer->upkeep);
	} while (sqlite3_changes(writer->store.db));
}

/*
 * The position moves on by the time that no writer ran, if the wall clock is ahead of all that is
 * stored. While one runs it follows the steady clock, so a step of the wall clock expires nothing.
 */
struct writer *history_open(const char *path, const struct history_limits *limits,
			    struct moment now)
{
	struct writer *writer = xcalloc(1, sizeof(*writer));
	struct store *store = &writer->store;
	struct row all;

	store_open_writer(store, path);
	all = rows_between(store, 0, INT64_MAX);
	catalog_init(&writer->catalog);
	catalog_load_columns(&writer->catalog, store);
	writer->nr_stored_columns = writer->catalog.nr_columns;
	writer->living.value_size = sizeof(struct living);
	writer->last_id = store_number(store, 0, "SELECT seq FROM sqlite_sequence");
	writer->origin = all.last + MAX(now.wall - all.until, 0) / NSEC_PER_USEC -
			 now.steady / NSEC_PER_USEC;
	upkeep_init(&writer->upkeep, store, limits);
	end_old_lives(writer, all.last);
	history_begin(writer, now);
	upkeep_run(&writer->upkeep, writer->row.last);
	return writer;
}

static int64_t wall_of(struct moment now)
{
	return MIN(MAX(now.wall, 0), DATE_MAX) / NSEC_PER_USEC * NSEC_PER_USEC;
}

void history_begin(struct writer *writer, struct moment now)
{
	writer->row.last = MAX(writer->row.last, writer->origin + now.steady / NSEC_PER_USEC);
	writer->row.until = wall_of(now);
	writer->elapsed = 0;
	writer->degradations = 0;
}

bool history_is_ready(struct writer *writer)
{
	return upkeep_can_write(&writer->upkeep);
}

/* It begins where the last one ended, unless the wall clock has stepped. */
static void next_row(struct writer *writer, struct moment now)
{
	struct row *row = &writer->row;
	int64_t length;

	row->first = row->last;
	row->last = MAX(row->first + 1, writer->origin + now.steady / NSEC_PER_USEC);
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

/* A name that has gone stays: the runtime forgets a container before its cgroup is removed. */
static void update_name(struct writer *writer, struct living *living)
{
	const struct container *old = &living->container;
	struct container new;

	living->named_at = writer->row.last;
	container_identify(&new, living->node.path);
	if (same_text(new.label, old->label) || (old->name && !new.name) || (old->pod && !new.pod)) {
		container_free(&new);
		return;
	}
	if (old->name && !same_text(new.name, old->name)) {
		living->ended_id = living->node.id;
		living->node.id = ++writer->last_id;
		living->first = writer->row.first;
	}
	container_free(&living->container);
	living->container = new;
	living->changed = true;
}

static struct living *find_living(const struct writer *writer, const char *path)
{
	return hash_find(&writer->living, path, strlen(path));
}

/* Returns about how many bytes its names will add to the file. */
static size_t notice_cgroup(struct writer *writer, const struct owner *owner)
{
	struct living *living = hash_get(&writer->living, owner->name, strlen(owner->name));
	struct living *parent = owner->parent ? find_living(writer, owner->parent->name) : NULL;

	if (living->last == writer->row.last)
		return 0;
	if (!living->node.path)
		*living = (struct living){
			.node = { .id = ++writer->last_id, .path = xstrdup(owner->name) },
			.first = writer->row.first, .changed = true,
		};
	living->node.parent = parent ? &parent->node : NULL;
	living->node.depth = parent ? parent->node.depth + 1 : 0;
	living->last = writer->row.last;
	if (living->rounds++ < NAMING_ROUNDS ||
	    living->last - living->named_at >= RENAME_NS / NSEC_PER_USEC)
		update_name(writer, living);
	if (!living->changed)
		return 0;
	return 64 + strlen(owner->name) + 2 * strlen(living->container.label ?: "") +
	       strlen(living->container.id ?: "");
}

static void store_life(struct writer *writer, struct living *living)
{
	const struct container *c = &living->container;
	const char *const texts[] = { living->node.path, c->id, c->name, c->pod, c->namespace,
				      c->label };
	sqlite3_stmt *insert = store_query(&writer->store,
		"INSERT OR REPLACE INTO cgroups VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
		living->node.id, living->first, STILL_THERE);

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		sqlite3_bind_text(insert, 4 + i, texts[i], -1, SQLITE_STATIC);
	store_finish(&writer->store, insert, 0);
	if (living->ended_id)
		store_run(&writer->store, "UPDATE cgroups SET last = ? WHERE id = ?", living->first,
			  living->ended_id);
	living->ended_id = 0;
	living->changed = false;
}

static void forget_living(struct writer *writer, struct living *living)
{
	container_free(&living->container);
	free(living->node.path);
	hash_remove(&writer->living, living);
}

static void end_lives(struct writer *writer)
{
	struct living *living = hash_next(&writer->living, NULL), *next;
	int64_t pending = 0;

	for (; living && (pending || upkeep_can_write(&writer->upkeep)); living = next) {
		next = hash_next(&writer->living, living);
		if (living->last != writer->row.last) {
			if (!pending++)
				store_begin(&writer->store);
			store_run(&writer->store, "UPDATE cgroups SET last = ? WHERE id = ?",
				  living->last, living->node.id);
			forget_living(writer, living);
		}
		if (pending == writer->upkeep.most_rows || (pending && !next)) {
			upkeep_commit(&writer->upkeep);
			pending = 0;
		}
	}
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

static void store_columns(struct writer *writer)
{
	while (writer->nr_stored_columns < writer->catalog.nr_columns) {
		const unsigned int id = writer->nr_stored_columns++;
		const struct stored_column *column = &writer->catalog.columns[id];
		sqlite3_stmt *insert = store_query(&writer->store,
			"INSERT INTO columns (id, kind, name, unit, scale) VALUES (?, ?, ?, ?, ?)",
			id, column->kind);

		sqlite3_bind_text(insert, 3, column->name, -1, SQLITE_STATIC);
		sqlite3_bind_text(insert, 4, column->unit, -1, SQLITE_STATIC);
		sqlite3_bind_double(insert, 5, column->scale);
		store_finish(&writer->store, insert, 0);
	}
}

/* Where a reading's numbers go: a column, or -1 for what is not stored. */
struct mapping {
	int figure[NR_FIGURES];
	struct {
		int count, missed;
	} *event;
};

static void map_columns(struct writer *writer, const struct reading *reading, struct mapping *map)
{
	for (enum figure f = 0; f < NR_FIGURES; f++)
		map->figure[f] = !reading->counted[f] || !figure_is_stored(f) ? -1 :
				 column_for(writer, figures[f].name, figure_column_kind(f), "", 1);
	map->event = xcalloc(reading->nr_events, sizeof(*map->event));
	for (unsigned int i = 0; i < reading->nr_events; i++) {
		const struct cgperf_event *event = &reading->events[i];
		const enum figure f = figure_of(event);

		map->event[i].count = -1;
		if (reading->unsupported[i] || !event->attr ||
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
	for (enum cause cause = 0; cause < NR_CAUSES; cause++) {
		const struct blame *blame = &part->blame[cause];

		for (unsigned int i = 0; i < blame->nr; i++)
			blame_add(&sum->blame[cause], culprit_for(writer, blame->culprits[i].cgroup),
				  blame->culprits[i].time);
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
		const struct living *living = hash_find(&writer->living, path, MAX(end - path, 1));

		if (living && living->last == writer->row.last)
			return living->node.id;
	}
	return 0;
}

static void store_stalls(struct writer *writer, struct stall_batch *stalls, size_t room)
{
	struct row row = writer->row;
	void *data = NULL;
	size_t size;

	for (size_t most = stalls->most; !data || (size > room && stalls->nr_kept); most /= 2) {
		free(data);
		stall_batch_thin(stalls, most);
		data = row_compress(stalls_encode(stalls, id_of_path, writer, &size), &size);
	}
	row.level = STALL_LEVEL;
	if (size <= room)
		upkeep_insert(&writer->upkeep, &row, data, size);
	free(data);
}

void history_add(struct writer *writer, const struct reading *reading, struct stall_batch *stalls,
		 struct moment now)
{
	struct living *living;
	size_t size, names = 0;
	void *data;

	next_row(writer, now);
	container_expire();
	for (size_t i = 0; i < reading->nr_owners; i++)
		names += notice_cgroup(writer, reading->owners[i]);
	data = pack_reading(writer, reading, &size);
	if ((int64_t)(size + names) > writer->upkeep.most_bytes)
		die("--max-size is too small for %zu cgroups; give it at least %zuM",
		    reading->nr_owners, ((size + names) * 128 >> 20) + 2);
	store_begin(&writer->store);
	store_columns(writer);
	for (size_t i = 0; i < reading->nr_owners; i++) {
		living = find_living(writer, reading->owners[i]->name);
		if (living->changed)
			store_life(writer, living);
	}
	upkeep_insert(&writer->upkeep, &writer->row, data, size);
	if (stalls)
		store_stalls(writer, stalls, writer->upkeep.most_bytes - size - names);
	upkeep_commit(&writer->upkeep);
	free(data);
	end_lives(writer);
	upkeep_run(&writer->upkeep, writer->row.last);
}

void history_close(struct writer *writer)
{
	for (struct living *living = hash_next(&writer->living, NULL), *next; living; living = next) {
		next = hash_next(&writer->living, living);
		forget_living(writer, living);
	}
	hash_free(&writer->living);
	catalog_free(&writer->catalog);
	store_close(&writer->store);
	free(writer);
}
