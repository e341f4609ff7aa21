// SPDX-License-Identifier: GPL-2.0
/*
 * Drives the history's writer through random events: the wall clock steps, the logger restarts, the
 * machine reboots, and the disk fills up or fails. A plain list of the intervals is the witness.
 * The file must hold every one of them that --keep and --max-size allow, and no older one.
 *
 * SEED=NUMBER chooses other events.
 */
#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "cli/date.h"
#include "count/totals.h"
#include "history/writer.h"
#include "kselftest_harness.h"

#define ROUNDS	3
#define STEPS	400
#define YEAR	(365 * NSEC_PER_DAY)

/* The disk that SQLite sees. */
static struct {
	int64_t room;	/* the bytes by which files may still grow */
	int odds;	/* one in so many reads and writes fails, unless this is 0 */
} disk;

struct logged {
	int64_t until;		/* by the wall clock */
	int64_t length;		/* by the steady clock */
	uint64_t switches;	/* of the root cgroup */
};

struct run {
	struct __test_metadata *test;
	char *path;
	struct history_limits limits;
	int64_t interval;
	int nr_cgroups;
	struct cgperf_events *events;
	struct writer *writer;
	struct moment now;
	int64_t started, last_read;	/* by the steady clock */
	struct logged *logged;
	size_t nr_logged;
	size_t nr_safe;		/* of those, how many a sound disk has had the chance to take */
	bool reached_size;	/* the file has been large enough for --max-size to drop data */
};

static bool one_in(int odds)
{
	return odds && !(lrand48() % odds);
}

static int64_t any_of(const int64_t *values, size_t count)
{
	return values[lrand48() % count];
}

#define ANY_OF(...)                              \
	any_of((const int64_t[]){ __VA_ARGS__ }, \
	       sizeof((int64_t[]){ __VA_ARGS__ }) / sizeof(int64_t))

static ssize_t fail_with(int error)
{
	errno = error;
	return -1;
}

static ssize_t disk_write(int fd, const void *bytes, size_t size, off_t offset)
{
	struct stat status;
	int64_t growth;

	fstat(fd, &status);
	growth = MAX(offset + (off_t)size - status.st_size, 0);
	if (one_in(disk.odds))
		return fail_with(EIO);
	if (growth > disk.room)
		return fail_with(ENOSPC);
	disk.room -= growth;
	return pwrite(fd, bytes, size, offset);
}

static ssize_t disk_read(int fd, void *bytes, size_t size, off_t offset)
{
	return one_in(disk.odds) ? fail_with(EIO) : pread(fd, bytes, size, offset);
}

/* Which of the names SQLite uses depends on how it was built. */
static void use_made_up_disk(void)
{
	sqlite3_vfs *vfs = sqlite3_vfs_find(NULL);

	vfs->xSetSystemCall(vfs, "pwrite", (sqlite3_syscall_ptr)disk_write);
	vfs->xSetSystemCall(vfs, "pwrite64", (sqlite3_syscall_ptr)disk_write);
	vfs->xSetSystemCall(vfs, "pread", (sqlite3_syscall_ptr)disk_read);
	vfs->xSetSystemCall(vfs, "pread64", (sqlite3_syscall_ptr)disk_read);
}

static void mend_disk(void)
{
	disk.room = INT64_MAX;
	disk.odds = 0;
}

static bool disk_is_sound(void)
{
	return disk.room > INT32_MAX && !disk.odds;
}

static void break_disk(void)
{
	if (one_in(3))
		disk.odds = ANY_OF(1, 10, 100);
	else
		disk.room = ANY_OF(0, 0, 5000, 40000, 100000);
}

static void step_clock(struct run *run)
{
	const int64_t step = ANY_OF(2 * NSEC_PER_SEC, NSEC_PER_HOUR, 8 * NSEC_PER_DAY, YEAR,
				    30 * YEAR);
	const int64_t wall = run->now.wall + (one_in(2) ? step : -step);

	run->now.wall = MIN(MAX(wall, YEAR), DATE_MAX - 10 * YEAR);
}

/* Calls @visit for the file and for those that SQLite keeps beside it, and adds up the results. */
static int64_t sum_over_files(const struct run *run, int64_t (*visit)(const char *path))
{
	static const char *const suffixes[] = { "", "-wal", "-shm", "-journal" };
	int64_t sum = 0;

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		char *path = xasprintf("%s%s", run->path, suffixes[i]);

		sum += visit(path);
		free(path);
	}
	return sum;
}

static int64_t size_of(const char *path)
{
	struct stat status;

	return stat(path, &status) ? 0 : status.st_size;
}

static int64_t remove_file(const char *path)
{
	return unlink(path);
}

/* Two of the cgroups are new in each interval. Returns the root's switches. */
static uint64_t make_cgroups(const struct run *run, struct totals *totals)
{
	struct owner *root = totals_open(totals, OWNER_CGROUP, 1, "/", NULL);
	uint64_t sum = 0;

	for (int i = 0; i < run->nr_cgroups; i++) {
		char *path = xasprintf("/job-%d-%zu", i, i < 2 ? run->nr_logged : 0);
		struct owner *owner = totals_open(totals, OWNER_CGROUP, i + 2, path, root);

		for (enum figure f = 0; f < NR_FIGURES; f++)
			totals->step->figure[f] = lrand48() + 1;
		sum += totals->step->figure[FIGURE_SWITCHES];
		totals_add(totals, owner, NO_CPU, totals->step);
		totals_add(totals, root, NO_CPU, totals->step);
		free(path);
	}
	return sum;
}

static void add_interval(struct run *run)
{
	const struct count_options options = { .events = run->events, .tree = true };
	struct logged logged = { run->now.wall, run->now.steady - run->last_read, 0 };
	struct __test_metadata *_metadata = run->test;
	struct totals totals;

	totals_init(&totals, &options);
	totals.enabled = true;
	for (enum figure f = 0; f < NR_FIGURES; f++)
		totals_set_figure(&totals, f, NULL);
	logged.switches = make_cgroups(run, &totals);
	totals.reading.elapsed[SPAN_RUN] = run->now.steady - run->started;
	totals_scale(&totals);
	history_add(run->writer, totals_reading(&totals), NULL, run->now);
	totals_free(&totals);
	run->last_read = run->now.steady;
	*array_push(run->logged, run->nr_logged) = logged;
	if (disk_is_sound())
		run->nr_safe = run->nr_logged;
	ASSERT_LE(sum_over_files(run, size_of), run->limits.max_size);
	/* At the smallest --max-size, half is set aside for the WAL and for the next writes. */
	run->reached_size |= size_of(run->path) > run->limits.max_size * 45 / 100;
}

static void pass_time(struct run *run)
{
	run->now.wall += run->interval;
	run->now.steady += run->interval;
}

/* What a reader finds, from the oldest to the newest. */
struct found {
	struct logged *rows;
	size_t nr_rows;
};

static int by_position(const void *a, const void *b)
{
	return ((const struct row *)a)->last < ((const struct row *)b)->last ? -1 : 1;
}

/* In rows that are no longer than @longest, where it has those. */
static struct found read_file(const struct run *run, int64_t longest)
{
	struct row_list list = {};
	struct found found = {};
	struct catalog catalog;
	struct store store;

	store_open_reader(&store, run->path);
	store_begin(&store);
	catalog_init(&catalog);
	catalog_load(&catalog, &store, 0, INT64_MAX);
	rows_find(&store, &list, 0, INT64_MAX, longest);
	if (list.nr)
		qsort(list.row, list.nr, sizeof(*list.row), by_position);
	for (size_t i = 0; i < list.nr; i++) {
		const int column = catalog_find_column(&catalog, figures[FIGURE_SWITCHES].name,
						       COLUMN_OF_NUMBERS);
		struct interval sum;

		interval_init(&sum, &catalog);
		row_add_to(&store, &list.row[i], &sum);
		*array_push(found.rows, found.nr_rows) = (struct logged){
			sum.until, sum.elapsed,
			interval_find(&sum, catalog.cgroups.nodes[0])->value[column].sum,
		};
		interval_free(&sum);
	}
	store_commit(&store);
	store_close(&store);
	catalog_free(&catalog);
	free(list.row);
	return found;
}

/* A logger that is stopped while the disk fails loses what it could not write, and only that. */
static void forget_unwritten(struct run *run)
{
	struct __test_metadata *_metadata = run->test;
	const struct found found = size_of(run->path) ? read_file(run, 0) : (struct found){};
	const struct logged *last = found.nr_rows ? &found.rows[found.nr_rows - 1] : NULL;

	while (run->nr_logged && (!last || run->logged[run->nr_logged - 1].until != last->until))
		run->nr_logged--;
	ASSERT_GE(run->nr_logged, run->nr_safe);
	free(found.rows);
}

/* Going back from the newest, each row must be the sum of the next intervals in the list. */
static void check_file(const struct run *run, int64_t longest)
{
	struct __test_metadata *_metadata = run->test;
	const struct found found = read_file(run, longest);
	size_t left = run->nr_logged;
	int64_t age = 0, early = 0;

	for (size_t i = found.nr_rows; i--;) {
		const struct logged *row = &found.rows[i];
		const size_t before = left;
		struct logged sum = {};

		ASSERT_LT(age, run->limits.keep);
		ASSERT_NE(left, 0);
		ASSERT_EQ(row->until, run->logged[left - 1].until);
		while (left && sum.length < row->length) {
			sum.length += run->logged[--left].length;
			sum.switches += run->logged[left].switches;
		}
		ASSERT_EQ(row->length, sum.length);
		ASSERT_EQ(row->switches, sum.switches);
		if (!longest && !run->reached_size && age < NSEC_PER_DAY)
			ASSERT_EQ(before - left, 1);
		age += row->length;
	}
	/* After a day only sums are left, and one of those expires as a whole. */
	for (size_t i = 0; run->limits.keep > NSEC_PER_DAY && i < run->nr_logged; i++)
		early = MAX(early, NSEC_PER_HOUR + run->logged[i].length);
	if (left && !run->reached_size)
		ASSERT_GE(age, run->limits.keep - early);
	ASSERT_NE(found.nr_rows, 0);
	free(found.rows);
}

static void start_logger(struct run *run)
{
	run->writer = history_open(run->path, &run->limits, run->now);
	run->started = run->now.steady;
	run->last_read = run->now.steady;
}

/* The file is then checked on a sound disk. */
static void stop_logger(struct run *run)
{
	struct __test_metadata *_metadata = run->test;
	const bool sound = disk_is_sound();
	const typeof(disk) before = disk;
	bool written;

	pass_time(run);
	add_interval(run);
	written = history_close(run->writer);
	mend_disk();
	if (sound) {
		ASSERT_TRUE(written);
		check_file(run, 0);
		check_file(run, INT64_MAX);
	} else if (!written) {
		forget_unwritten(run);
	}
	disk = before;
}

static void restart(struct run *run)
{
	stop_logger(run);
	/* The odd microseconds keep two intervals from ending at the same time. */
	run->now.wall += ANY_OF(0, NSEC_PER_MIN, 30 * NSEC_PER_DAY) + NSEC_PER_USEC;
	run->now.steady = one_in(2) ? run->now.steady + lrand48() % 100 * NSEC_PER_DAY : 0;
	if (one_in(2))
		step_clock(run);
	start_logger(run);
}

static void play(struct run *run)
{
	mend_disk();
	if (one_in(4))
		break_disk();
	start_logger(run);
	for (int step = 0; step < STEPS; step++) {
		if (one_in(40))
			restart(run);
		if (one_in(30))
			step_clock(run);
		if (disk_is_sound() && one_in(40))
			break_disk();
		else if (one_in(12))
			mend_disk();
		pass_time(run);
		if (history_is_ready(run->writer))
			add_interval(run);
	}
	mend_disk();
	stop_logger(run);
}

static void play_rounds(struct __test_metadata *_metadata, int64_t interval, int64_t keep,
			int64_t max_size, int nr_cgroups)
{
	const long seed = atol(getenv("SEED") ?: "1");
	/* The writer syncs thousands of times, which would take minutes on a busy disk. */
	char folder[] = "/dev/shm/history-XXXXXX";

	ASSERT_NE(mkdtemp(folder), NULL);
	use_made_up_disk();
	for (long round = seed; round < seed + ROUNDS; round++) {
		struct run run = {
			.test = _metadata, .path = xasprintf("%s/history.db", folder),
			.limits = { keep, max_size }, .interval = interval,
			.nr_cgroups = nr_cgroups, .events = figure_new_events(),
			.now.wall = 57 * YEAR,
		};

		TH_LOG("SEED=%ld", round);
		srand48(round);
		play(&run);
		EXPECT_EQ(run.reached_size, max_size == MIN_HISTORY_SIZE);
		sum_over_files(&run, remove_file);
		cgperf_events_free(run.events);
		free(run.logged);
		free(run.path);
	}
	rmdir(folder);
}

TEST(nothing_is_old_enough_to_go)
{
	play_rounds(_metadata, 5 * NSEC_PER_SEC, 7 * NSEC_PER_DAY, 1 << 30, 3);
}

TEST(keep_drops_single_intervals)
{
	play_rounds(_metadata, 5 * NSEC_PER_SEC, 10 * NSEC_PER_MIN, 1 << 30, 3);
}

TEST(keep_drops_sums)
{
	play_rounds(_metadata, 20 * NSEC_PER_MIN, 3 * NSEC_PER_DAY, 1 << 30, 3);
}

TEST(max_size_drops_the_oldest)
{
	play_rounds(_metadata, 20 * NSEC_PER_SEC, 7 * NSEC_PER_DAY, MIN_HISTORY_SIZE, 30);
}

TEST_HARNESS_MAIN
