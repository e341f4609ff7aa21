// SPDX-License-Identifier: GPL-2.0
/* Opens a history, refuses what is none, and puts SQLite's errors into words. */
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "cli/message.h"
#include "history/store.h"

#define APPLICATION_ID	0x63677068	/* "cgph" */
#define BUSY_MS		10000
#define WAL_FRAME_SIZE	(4096 + 24)
#define DISK_IS_FULL	"the disk is full (free some space, or lower --max-size)"

#define INCIDENTS_SCHEMA \
	"CREATE TABLE incidents (since INTEGER NOT NULL, until INTEGER NOT NULL,\n" \
	"  last INTEGER NOT NULL, lost INTEGER NOT NULL, minor INTEGER NOT NULL,\n" \
	"  cgroup TEXT NOT NULL, data BLOB);\n" \
	"CREATE UNIQUE INDEX incidents_by_time ON incidents (since, cgroup);\n"

static const char schema[] =
	"CREATE TABLE columns (id INTEGER PRIMARY KEY, name TEXT NOT NULL, kind INTEGER NOT NULL,\n"
	"  unit TEXT NOT NULL, scale REAL NOT NULL);\n"
	"CREATE TABLE cgroups (id INTEGER PRIMARY KEY AUTOINCREMENT, first INTEGER NOT NULL,\n"
	"  last INTEGER NOT NULL, path TEXT NOT NULL, container_id TEXT, container TEXT,\n"
	"  pod TEXT, namespace TEXT, label TEXT, settings TEXT);\n"
	"CREATE INDEX cgroups_by_position ON cgroups (last, first);\n"
	"CREATE TABLE intervals (id INTEGER PRIMARY KEY, level INTEGER NOT NULL,\n"
	"  first INTEGER NOT NULL, last INTEGER NOT NULL, since INTEGER NOT NULL,\n"
	"  until INTEGER NOT NULL, data BLOB NOT NULL);\n"
	"CREATE INDEX intervals_by_position ON intervals (level, last, first, since, until);\n"
	INCIDENTS_SCHEMA;

/* The start of every SQLite file. */
struct header {
	char magic[16];
	uint32_t before[11], user_version, between, application_id;
};

void store_damaged(const struct store *store, const char *what)
{
	die("%s is damaged: %s; %s", store->path, what, !store->writes ?
	    "try another range, or a new copy if it is one" :
	    "move it away, and a new history will be started");
}

static bool means_full_disk(int error)
{
	return error == ENOSPC || error == EDQUOT;
}

/* SQLite reports a read that failed with EIO as damage, so callers clear errno to tell them apart. */
static void fail(struct store *store)
{
	const int code = errno == EIO ? SQLITE_IOERR : sqlite3_errcode(store->db);
	const int error = code == SQLITE_IOERR || code == SQLITE_CANTOPEN ? errno : 0;
	const char *cause = error ? strerror(error) : sqlite3_errstr(code);

	if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR ||
	    code == SQLITE_CONSTRAINT)
		store_damaged(store, sqlite3_errmsg(store->db));
	if (!store->writes || code == SQLITE_READONLY)
		die("cannot %s %s: %s", store->writes ? "write" : "read", store->path, cause);
	store->failure = code == SQLITE_FULL || means_full_disk(error) ? DISK_IS_FULL : cause;
}

static void execute(struct store *store, const char *sql)
{
	errno = 0;
	if (!store->failure && sqlite3_exec(store->db, sql, NULL, NULL, NULL))
		fail(store);
}

void store_set(struct store *store, const char *pragma, int64_t value)
{
	char *sql = xasprintf("PRAGMA %s = %lld", pragma, (long long)value);

	execute(store, sql);
	free(sql);
}

/* Looks at the file before SQLite does, which would recover another program's database. */
static void check_header(const struct store *store, int fd)
{
	struct header header = {};
	struct stat status;

	if (fstat(fd, &status) || !S_ISREG(status.st_mode))
		die("%s is not a regular file; a history is one file, such as " HISTORY_PATH,
		    store->path);
	if (!status.st_size && store->writes)
		return;
	if (!status.st_size)
		die("%s is empty; 'cgperf log' keeps a history", store->path);
	if (pread(fd, &header, sizeof(header), 0) < 0)
		die("cannot read %s: %m", store->path);
	if (memcmp(header.magic, "SQLite format 3", sizeof(header.magic)) ||
	    be32toh(header.application_id) != APPLICATION_ID)
		die("%s is not a history of cgperf's; name another file with --history",
		    store->path);
	if (be32toh(header.user_version) > HISTORY_VERSION)
		die("%s has version %u of the format, and cgperf %s knows only up to %d; use a newer cgperf",
		    store->path, be32toh(header.user_version), CGPERF_VERSION, HISTORY_VERSION);
}

/* As a URI, so that no name means anything special. */
static void connect_to(struct store *store, int flags)
{
	char *path = realpath(store->path, NULL), *uri;
	size_t size;
	FILE *out = xopen_memstream(&uri, &size);

	fputs("file:", out);
	for (const char *c = path ?: store->path; *c; c++)
		fprintf(out, "%%%02x", (unsigned char)*c);
	fputs(store->immutable ? "?immutable=1" : "", out);
	xclose_memstream(out);
	errno = 0;
	if (sqlite3_open_v2(uri, &store->db, flags | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL))
		fail(store);
	free(uri);
	free(path);
	if (store->failure)
		return;
	sqlite3_busy_timeout(store->db, BUSY_MS);
	/* The file may come from anywhere, and nothing in it is to be run. */
	sqlite3_db_config(store->db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
	sqlite3_db_config(store->db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
	sqlite3_db_config(store->db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
	execute(store, "PRAGMA cell_size_check = ON; PRAGMA temp_store = MEMORY");
}

static void disconnect(struct store *store)
{
	sqlite3_stmt **statement;

	hash_for_each(&store->statements, statement)
		sqlite3_finalize(*statement);
	hash_free(&store->statements);
	store->statements = (struct hash){ .value_size = sizeof(sqlite3_stmt *) };
	sqlite3_close(store->db);
	store->db = NULL;
}

/* Allocated. */
static char *side_path(const struct store *store, int side)
{
	char *real = realpath(store->path, NULL);
	char *path = xasprintf("%s-%s", real ?: store->path, side == SIDE_WAL ? "wal" : "shm");

	free(real);
	return path;
}

/* All zero if there is none. */
static struct stat side_status(const struct store *store, int side)
{
	char *path = side_path(store, side);
	struct stat status = {};

	stat(path, &status);
	free(path);
	return status;
}

void store_open_reader(struct store *store, const char *path)
{
	const int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	*store = (struct store){ .path = path, .lock = -1 };
	if (fd < 0)
		die("cannot open the history %s: %m%s", path,
		    errno == ENOENT ? "; 'cgperf log' keeps one, and --history names another" :
		    errno == EACCES ? "; it is private to its owner, so try sudo" : "");
	check_header(store, fd);
	close(fd);
}

/* In one transaction, so that a failure leaves an empty file and not a foreign one. */
static void create_tables(struct store *store)
{
	store_set(store, "page_size", 4096);
	execute(store, "BEGIN; PRAGMA auto_vacuum = INCREMENTAL");
	store_set(store, "application_id", APPLICATION_ID);
	store_set(store, "user_version", HISTORY_VERSION);
	execute(store, schema);
	execute(store, "COMMIT");
}

/* The rows of version 1 stay as they are, since each row says which version it has. */
static void upgrade_tables(struct store *store)
{
	execute(store, "BEGIN; ALTER TABLE cgroups ADD COLUMN settings TEXT;\n" INCIDENTS_SCHEMA);
	store_set(store, "user_version", HISTORY_VERSION);
	execute(store, "COMMIT");
}

static void check_pages(struct store *store)
{
	sqlite3_stmt *check = store_query(store, "PRAGMA quick_check(1)");
	const char *verdict = store_step(store, check) ? (char *)sqlite3_column_text(check, 0) : "";

	if (!store->failure && strcmp(verdict, "ok")) {
		if (errno != EIO)
			store_damaged(store, "SQLite finds its pages out of order");
		fail(store);
	}
	store_finish(store, check, 0);
}

void store_open_writer(struct store *store, const char *path)
{
	*store = (struct store){
		.path = path, .writes = true, .statements.value_size = sizeof(sqlite3_stmt *),
	};
	store->lock = open(path, O_RDWR | O_CREAT | O_NONBLOCK | O_CLOEXEC, 0600);
	if (store->lock < 0 && (means_full_disk(errno) || errno == EIO)) {
		store->failure = errno == EIO ? strerror(errno) : DISK_IS_FULL;
		return;
	}
	if (store->lock < 0)
		die("cannot open the history %s: %m; --history names another", path);
	check_header(store, store->lock);
	if (flock(store->lock, LOCK_EX | LOCK_NB))
		die(errno == EWOULDBLOCK ?
		    "another 'cgperf log' is writing %s; stop it, or name another with --history" :
		    "cannot lock %s: %m", path);
	connect_to(store, SQLITE_OPEN_READWRITE);
	if (!store_number(store, 0, "PRAGMA user_version"))
		create_tables(store);
	check_pages(store);
	/* The cache is small because each page is used about once. */
	execute(store, "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
		"PRAGMA wal_autocheckpoint = 0; PRAGMA secure_delete = OFF; PRAGMA cache_size = 64");
	if (store_number(store, HISTORY_VERSION, "PRAGMA user_version") < HISTORY_VERSION)
		upgrade_tables(store);
	/* A read makes SQLite create the side files. */
	store_run(store, "PRAGMA user_version");
	for (int side = 0; side < NR_SIDE_FILES; side++)
		store->side[side] = side_status(store, side);
	fstat(store->lock, &store->written);
}

void store_retry(struct store *store)
{
	sqlite3_stmt **statement;

	hash_for_each(&store->statements, statement)
		sqlite3_reset(*statement);
	store->failure = NULL;
	if (!sqlite3_get_autocommit(store->db))
		execute(store, "ROLLBACK");
}

static bool same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool side_is_in_place(const struct store *store, int side)
{
	const struct stat status = side_status(store, side);

	return same_file(&status, &store->side[side]);
}

/* A mere touch(1) also changes the time. So that counts only while the WAL holds nothing new. */
static bool is_overwritten(const struct store *store, const struct stat *now)
{
	return now->st_size < store->written.st_size ||
	       (store->whole &&
		memcmp(&now->st_mtim, &store->written.st_mtim, sizeof(now->st_mtim)));
}

enum store_fate store_fate(const struct store *store)
{
	struct stat ours, there;

	if (!fstat(store->lock, &ours) && (!ours.st_nlink || is_overwritten(store, &ours)))
		return STORE_GONE;
	if (stat(store->path, &there))
		return errno == ENOENT || errno == ENOTDIR ? STORE_MOVED : STORE_IN_PLACE;
	return same_file(&there, &store->written) && side_is_in_place(store, SIDE_WAL) &&
	       side_is_in_place(store, SIDE_SHM) ? STORE_IN_PLACE : STORE_MOVED;
}

/* SQLite would apply a WAL that is left behind to the next file at that path, and ruin it. */
static void remove_stale_side_files(struct store *store)
{
	const enum store_fate fate = store_fate(store);

	if (fate == STORE_IN_PLACE || (fate == STORE_MOVED && !store->whole))
		return;
	sqlite3_db_config(store->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
	for (int side = 0; side < NR_SIDE_FILES; side++) {
		char *path = side_path(store, side);

		if (side_is_in_place(store, side))
			unlink(path);
		free(path);
	}
}

void store_close(struct store *store)
{
	if (store->writes && store->db)
		remove_stale_side_files(store);
	disconnect(store);
	/* Not before: closing any descriptor of the file gives up SQLite's locks. */
	if (store->lock >= 0)
		close(store->lock);
	store->lock = -1;
}

/*
 * Without a WAL beside it the file is whole and has no writer. It is then read as immutable, which
 * works in a folder that cannot be written and leaves nothing there. Such a connection would not
 * notice a later writer, so it lasts for one transaction.
 */
void store_begin(struct store *store)
{
	if (!store->writes && (!store->db || store->immutable)) {
		disconnect(store);
		store->immutable = !side_status(store, SIDE_WAL).st_nlink;
		connect_to(store, SQLITE_OPEN_READONLY);
	}
	store_run(store, "BEGIN");
}

void store_commit(struct store *store)
{
	store_run(store, "COMMIT");
}

int64_t store_checkpoint(struct store *store, int wait_ms)
{
	int frames = 0, code;

	if (store->failure)
		return INT32_MAX;
	sqlite3_busy_timeout(store->db, wait_ms);
	errno = 0;
	code = sqlite3_wal_checkpoint_v2(store->db, NULL, SQLITE_CHECKPOINT_RESTART, &frames, NULL);
	if (code && code != SQLITE_BUSY)
		fail(store);
	sqlite3_busy_timeout(store->db, BUSY_MS);
	store->whole = !code;
	fstat(store->lock, &store->written);
	return !code ? 0 : frames < 0 ? INT32_MAX : (int64_t)frames * WAL_FRAME_SIZE;
}

sqlite3_stmt *store_query_array(struct store *store, const char *sql, const int64_t *numbers,
				int count)
{
	sqlite3_stmt **statement = hash_get(&store->statements, &sql, sizeof(sql));

	/* SQLite takes NULL for a statement, and does nothing with it. */
	if (store->failure)
		return NULL;
	errno = 0;
	if (!*statement && sqlite3_prepare_v2(store->db, sql, -1, statement, NULL))
		fail(store);
	sqlite3_reset(*statement);
	for (int i = 0; i < count; i++)
		sqlite3_bind_int64(*statement, i + 1, numbers[i]);
	return *statement;
}

bool store_step(struct store *store, sqlite3_stmt *statement)
{
	int code;

	if (store->failure)
		return false;
	errno = 0;
	code = sqlite3_step(statement);
	if (code != SQLITE_ROW && code != SQLITE_DONE)
		fail(store);
	return code == SQLITE_ROW;
}

int64_t store_finish(struct store *store, sqlite3_stmt *statement, int64_t otherwise)
{
	while (store_step(store, statement))
		if (sqlite3_column_type(statement, 0) != SQLITE_NULL)
			otherwise = sqlite3_column_int64(statement, 0);
	return otherwise;
}
