/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The SQLite file that holds a history; Documentation/history.rst describes its format.
 *
 * A failure ends the program, with a line that names the cause and the cure. The exception is a
 * writer's failure that may pass, such as a full disk. That sets @failure, and until store_retry()
 * every statement does nothing and finds nothing, so a caller need check only at its end.
 */
#ifndef CGPERF_HISTORY_STORE_H
#define CGPERF_HISTORY_STORE_H

#include <sqlite3.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

#include "cli/hash.h"

#define HISTORY_FOLDER	"/var/lib/cgperf"
#define HISTORY_PATH	HISTORY_FOLDER "/history.db"
#define HISTORY_VERSION	2

/* The files that SQLite keeps beside a database. */
enum { SIDE_WAL, SIDE_SHM, NR_SIDE_FILES };

struct store {
	const char *path;
	sqlite3 *db;
	struct hash statements;	/* by the address of their text */
	bool writes;
	bool immutable;		/* a reader that found no writer */

	/* The rest is a writer's. */
	int lock;		/* its descriptor of the file, or -1 */
	const char *failure;	/* the cause, or NULL */
	bool whole;		/* the file itself has every commit */
	struct stat written;	/* the file, as the writer last left it */
	struct stat side[NR_SIDE_FILES];
};

/* What other programs have done to a writer's file. */
enum store_fate {
	STORE_IN_PLACE,
	STORE_MOVED,	/* it is intact, but it or a side file is not at its path */
	STORE_GONE,	/* deleted or overwritten, and not to be written */
};

void store_open_reader(struct store *store, const char *path);
/* Creates the file if there is none. It changes nothing in a file that it refuses. */
void store_open_writer(struct store *store, const char *path);
void store_close(struct store *store);

/* Forgets the failure, and the transaction that it cut short. */
void store_retry(struct store *store);
enum store_fate store_fate(const struct store *store);

/* What lies between these sees one state of the file, and is written wholly or not at all. */
void store_begin(struct store *store);
void store_commit(struct store *store);
/* Moves all commits into the file itself. Returns the bytes that a reader keeps in the WAL. */
int64_t store_checkpoint(struct store *store, int wait_ms);

/*
 * The statement for @sql, which must be a constant, with its first parameters set to numbers.
 * It is prepared once, so two runs of the same text cannot nest.
 */
#define store_query(store, sql, ...)							\
	store_query_array(store, sql, (const int64_t[]){ 0, ##__VA_ARGS__ } + 1,	\
			  sizeof((int64_t[]){ 0, ##__VA_ARGS__ }) / sizeof(int64_t) - 1)
sqlite3_stmt *store_query_array(struct store *store, const char *sql, const int64_t *numbers,
				int count);
/* False at the end. */
bool store_step(struct store *store, sqlite3_stmt *statement);
/* Runs it to its end. Returns the first column of its last row, or @otherwise for none or NULL. */
int64_t store_finish(struct store *store, sqlite3_stmt *statement, int64_t otherwise);

#define store_number(store, otherwise, ...) \
	store_finish(store, store_query(store, __VA_ARGS__), otherwise)
#define store_run(store, ...) store_number(store, 0, __VA_ARGS__)

/* For a pragma, which takes no parameters. */
void store_set(struct store *store, const char *pragma, int64_t value);
void store_damaged(const struct store *store, const char *what) __attribute__((noreturn));

#endif
