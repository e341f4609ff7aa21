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
	for (const struct blame *blame = waits->blame; blame < waits->blame + NR_CAUSES; blame++) {
		put(out, blame->nr);
		for (unsigned int i = 0; i < blame->nr; i++) {
			put(out, blame->culprits[i].cgroup->id);
			put_time(out, blame->culprits[i].time);
		}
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

void *interval_encode(struct interval *interval, size_t *size)
{
	unsigned int nr_counted = 0;
	char *bytes;
	FILE *out = xopen_memstream(&bytes, size);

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

static void take_value(struct bytes *cursor, struct stored_value *value, uint64_t unit)
{
	uint64_t number = take(cursor, UINT64_MAX);

	if (!number)
		return;
	cursor->failed |= __builtin_mul_overflow(number - 1, unit, &number);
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

static void take_waits(struct bytes *cursor, const struct interval *interval,
		       struct record *record)
{
	static struct culprit culprits[NR_CAUSES][MAX_CULPRITS];
	const unsigned int first = take(cursor, WAIT_BUCKETS);
	const unsigned int end = first + take(cursor, WAIT_BUCKETS - first);
	struct waits waits = {};

	for (unsigned int i = first; i < end; i++)
		waits.bucket[i] = take(cursor, UINT64_MAX);
	for (enum cause cause = 0; cause < NR_CAUSES; cause++) {
		waits.blame[cause] = (struct blame){ culprits[cause], take(cursor, MAX_CULPRITS) };
		for (unsigned int i = 0; i < waits.blame[cause].nr; i++) {
			culprits[cause][i].cgroup = cgroup_of(cursor, interval,
							      take(cursor, UINT64_MAX));
			culprits[cause][i].time = take_time(cursor, UINT64_MAX);
		}
	}
	waits_add(&record->waits, &waits, record->cgroup->id);
}

bool interval_decode(struct interval *interval, const void *bytes, size_t size)
{
	struct bytes cursor = { bytes, (const unsigned char *)bytes + size, false };
	const int64_t since = take_time(&cursor, DATE_MAX);
	const int64_t until = since + take_time(&cursor, DATE_MAX - since);
	const uint64_t elapsed = take_time(&cursor, DATE_MAX);
	unsigned int columns[MAX_COLUMNS], nr_columns;
	uint64_t id = 0, nr_cpus;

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
				   unit_of(interval, columns[i]));
		take_waits(&cursor, interval, record);
	}
	return !cursor.failed;
}
