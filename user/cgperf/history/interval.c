// SPDX-License-Identifier: GPL-2.0
/* Turns an interval into a list of numbers of variable length, and adds such a list to one. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/alloc.h"
#include "cli/date.h"
#include "history/interval.h"

#define MAX_CPUS	65536
#define MAX_CULPRITS	1024	/* far more than waits_rank() leaves */
#define MAX_RELATIONS	64

/* The relations that a row has, in its order. NR_RELATIONS stands for one that we do not know. */
struct stored_relations {
	unsigned int nr;
	bool has_parties;
	enum relation relation[MAX_RELATIONS];
	unsigned char flags[MAX_RELATIONS];
};

enum { FLAG_COUNT = 1, FLAG_BYTES = 2, ALL_FLAGS = 3 };

static unsigned int flags_of(enum relation relation)
{
	return (relations[relation].has_count ? FLAG_COUNT : 0) |
	       (figures[relations[relation].part_of].is_time ? 0 : FLAG_BYTES);
}

void interval_init(struct interval *interval, const struct catalog *catalog)
{
	*interval = (struct interval){
		.catalog = catalog, .nr_columns = catalog->nr_columns,
		.counted = xcalloc(catalog->nr_columns, sizeof(uint64_t)),
		.records.value_size = sizeof(struct record) +
				      catalog->nr_columns * sizeof(struct stored_value),
	};
}

void interval_free(struct interval *interval)
{
	struct record *record;

	hash_for_each(&interval->records, record)
		waits_clear(&record->waits);
	hash_free(&interval->records);
	free(interval->counted);
	*interval = (struct interval){};
}

struct record *interval_record(struct interval *interval, const struct cgroup_node *cgroup)
{
	struct record *record = hash_get(&interval->records, &cgroup, sizeof(cgroup));

	record->cgroup = cgroup;
	return record;
}

const struct record *interval_find(const struct interval *interval,
				   const struct cgroup_node *cgroup)
{
	return hash_find(&interval->records, &cgroup, sizeof(cgroup));
}

/* What 1 in the file is in memory. */
static uint64_t unit_of(const struct interval *interval, unsigned int column)
{
	const enum column_kind kind = interval->catalog->columns[column].kind;

	return kind == COLUMN_OF_TIMES || kind == COLUMN_OF_MISSED ? NSEC_PER_USEC : 1;
}

static void put_value(FILE *out, const struct stored_value *value, uint64_t unit)
{
	put(out, value->counted ? rounded(value->sum, unit) + 1 : 0);
}

static void put_culprit(FILE *out, const struct culprit *culprit, unsigned int flags)
{
	put(out, culprit->cgroup->id);
	if (!culprit->cgroup->id)
		put_text(out, culprit->cgroup->path ?: "");
	put(out, rounded(culprit->time, flags & FLAG_BYTES ? 1 : NSEC_PER_USEC));
	if (flags & FLAG_COUNT)
		put(out, culprit->count);
}

static void put_waits(FILE *out, const struct waits *waits)
{
	int first = 0, end = WAIT_BUCKETS;

	while (end && !waits->bucket[end - 1])
		end--;
	while (first < end && !waits->bucket[first])
		first++;
	put(out, first);
	put(out, end - first);
	for (int i = first; i < end; i++)
		put(out, waits->bucket[i]);
	for (enum relation relation = 0; relation < NR_RELATIONS; relation++) {
		put(out, waits->blame[relation].nr);
		for (unsigned int i = 0; i < waits->blame[relation].nr; i++)
			put_culprit(out, &waits->blame[relation].culprits[i], flags_of(relation));
	}
}

static int compare_records(const void *left, const void *right)
{
	const struct record *a = *(struct record **)left, *b = *(struct record **)right;

	return a->cgroup->id < b->cgroup->id ? -1 : 1;
}

static void put_records(FILE *out, struct interval *interval)
{
	struct record **sorted = xcalloc(interval->records.count + 1, sizeof(*sorted)), *record;
	size_t count = 0;

	hash_for_each(&interval->records, record)
		sorted[count++] = record;
	qsort(sorted, count, sizeof(*sorted), compare_records);
	for (size_t i = 0; i < count; i++) {
		record = sorted[i];
		put(out, record->cgroup->id - (i ? sorted[i - 1]->cgroup->id : 0));
		for (unsigned int column = 0; column < interval->nr_columns; column++)
			if (interval->counted[column])
				put_value(out, &record->value[column], unit_of(interval, column));
		waits_rank(&record->waits, record->cgroup->id);
		put_waits(out, &record->waits);
	}
	free(sorted);
}

/* A row of version 1 begins with its start and its length, which is never 0. */
static void put_version(FILE *out)
{
	put(out, 0);
	put(out, 0);
	put(out, HISTORY_VERSION);
	put(out, NR_RELATIONS);
	for (enum relation relation = 0; relation < NR_RELATIONS; relation++) {
		put_text(out, relations[relation].name);
		put(out, flags_of(relation));
	}
}

void *interval_encode(struct interval *interval, size_t *size)
{
	unsigned int nr_counted = 0;
	char *bytes;
	FILE *out = xopen_memstream(&bytes, size);

	put_version(out);
	put_time(out, interval->since);
	put_time(out, interval->until - interval->since);
	put_time(out, interval->elapsed);
	put(out, interval->degradations);
	put(out, interval->nr_cpus);
	for (unsigned int column = 0; column < interval->nr_columns; column++)
		nr_counted += !!interval->counted[column];
	put(out, nr_counted);
	for (unsigned int column = 0; column < interval->nr_columns; column++) {
		if (!interval->counted[column])
			continue;
		put(out, column);
		put_time(out, interval->elapsed - interval->counted[column]);
	}
	put_records(out, interval);
	xclose_memstream(out);
	return bytes;
}

static void add(uint64_t *sum, uint64_t part)
{
	if (__builtin_add_overflow(*sum, part, sum))
		*sum = UINT64_MAX;
}

static void take_value(struct bytes *cursor, struct stored_value *value, uint64_t unit,
		       bool is_peak)
{
	uint64_t number = take(cursor, UINT64_MAX);

	if (!number)
		return;
	cursor->failed |= __builtin_mul_overflow(number - 1, unit, &number);
	if (is_peak)
		value->sum = MAX(value->sum, number);
	else
		add(&value->sum, number);
	value->counted = true;
}

static const struct cgroup_node *cgroup_of(struct bytes *cursor, const struct interval *interval,
					   uint64_t id)
{
	const struct stored_cgroup *cgroup = catalog_find_id(interval->catalog, id);

	cursor->failed |= id && !cgroup;
	return cgroup ? &cgroup->node : &unknown_cgroup;
}

static void take_version(struct bytes *cursor, struct stored_relations *stored)
{
	char name[MAX_TEXT + 1];

	if (cursor->end - cursor->at < 2 || cursor->at[0] || cursor->at[1]) {
		*stored = (struct stored_relations){
			.nr = 2, .relation = { RELATION_NEIGHBOR, RELATION_QUOTA }
		};
		return;
	}
	cursor->at += 2;
	take(cursor, HISTORY_VERSION);
	stored->has_parties = true;
	stored->nr = take(cursor, MAX_RELATIONS);
	for (unsigned int i = 0; i < stored->nr; i++) {
		take_text(cursor, name, sizeof(name));
		stored->relation[i] = relation_find(name);
		stored->flags[i] = take(cursor, ALL_FLAGS);
	}
}

static struct culprit take_culprit(struct bytes *cursor, const struct interval *interval,
				   bool may_be_party, unsigned int flags)
{
	struct culprit culprit = { .cgroup = cgroup_of(cursor, interval, take(cursor, UINT64_MAX)) };
	char name[MAX_TEXT + 1];

	if (may_be_party && !culprit.cgroup->path) {
		take_text(cursor, name, sizeof(name));
		if (*name && *name != '/')
			culprit.cgroup = party_get(interval->catalog->parties, name);
	}
	culprit.time = flags & FLAG_BYTES ? take(cursor, UINT64_MAX) : take_time(cursor, UINT64_MAX);
	culprit.count = flags & FLAG_COUNT ? take(cursor, UINT64_MAX) : 0;
	return culprit;
}

static void take_waits(struct bytes *cursor, const struct interval *interval,
		       const struct stored_relations *stored, struct record *record)
{
	static struct culprit room[NR_RELATIONS + 1][MAX_CULPRITS];
	const unsigned int first = take(cursor, WAIT_BUCKETS);
	const unsigned int end = first + take(cursor, WAIT_BUCKETS - first);
	struct waits waits = {};

	for (unsigned int i = first; i < end; i++)
		waits.bucket[i] = take(cursor, UINT64_MAX);
	for (unsigned int n = 0; n < stored->nr; n++) {
		const enum relation relation = stored->relation[n];
		const struct blame blame = { room[relation], take(cursor, MAX_CULPRITS) };

		for (unsigned int i = 0; i < blame.nr; i++)
			blame.culprits[i] = take_culprit(cursor, interval, stored->has_parties,
							 stored->flags[n]);
		if (relation < NR_RELATIONS)
			waits.blame[relation] = blame;
	}
	waits_add(&record->waits, &waits, record->cgroup->id);
}

bool interval_decode(struct interval *interval, const void *bytes, size_t size)
{
	struct bytes cursor = { bytes, (const unsigned char *)bytes + size, false };
	unsigned int columns[MAX_COLUMNS], nr_columns;
	struct stored_relations stored;
	uint64_t id = 0, nr_cpus, elapsed;
	int64_t since, until;

	take_version(&cursor, &stored);
	since = take_time(&cursor, DATE_MAX);
	until = since + take_time(&cursor, DATE_MAX - since);
	elapsed = take_time(&cursor, DATE_MAX);
	interval->since = interval->until ? MIN(interval->since, since) : since;
	interval->until = MAX(interval->until, until);
	add(&interval->elapsed, elapsed);
	add(&interval->degradations, take(&cursor, UINT64_MAX));
	nr_cpus = take(&cursor, MAX_CPUS);
	interval->nr_cpus = MAX(interval->nr_cpus, nr_cpus);
	nr_columns = take(&cursor, interval->nr_columns);
	for (unsigned int i = 0; i < nr_columns; i++) {
		columns[i] = take(&cursor, interval->nr_columns - 1);
		cursor.failed |= i && columns[i] <= columns[i - 1];
		add(&interval->counted[columns[i]], elapsed - take_time(&cursor, elapsed));
	}
	while (cursor.at < cursor.end && !cursor.failed) {
		const struct cgroup_node *cgroup;
		struct record *record;

		id += take(&cursor, UINT64_MAX);
		cgroup = cgroup_of(&cursor, interval, id);
		if (!cgroup->path)
			return false;
		record = interval_record(interval, cgroup);
		for (unsigned int i = 0; i < nr_columns; i++)
			take_value(&cursor, &record->value[columns[i]],
				   unit_of(interval, columns[i]),
				   interval->catalog->columns[columns[i]].kind == COLUMN_OF_PEAKS);
		take_waits(&cursor, interval, &stored, record);
	}
	return !cursor.failed;
}
