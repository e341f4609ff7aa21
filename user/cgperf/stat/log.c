// SPDX-License-Identifier: GPL-2.0
/* Opens the output of stat, and prints each reading to it. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "cli/file.h"
#include "cli/message.h"
#include "output/records.h"
#include "stat/log.h"

static void __attribute__((noreturn)) fail(const struct log *log)
{
	die("cannot write the counts to %s: %m", log->name);
}

static bool is_table(const struct stat_options *options)
{
	return !options->json && !options->separator;
}

void log_open(struct log *log, const struct stat_options *options)
{
	const int given = options->log_fd >= 0 ? options->log_fd : STDERR_FILENO;
	struct stat status;
	int fd;

	*log = (struct log){ .options = options };
	if (options->output) {
		log->name = options->output;
		fd = open(log->name, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
	} else {
		log->name = options->log_fd >= 0 ? "the --log-fd descriptor" : "standard error";
		fd = fcntl(given, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	}
	/* A device that refuses everything also refuses an empty write. */
	if (fd < 0 || fstat(fd, &status) || (S_ISCHR(status.st_mode) && write(fd, "", 0) < 0))
		fail(log);
	log->out = fdopen(fd, options->append ? "a" : "w");
	if (!log->out) {
		errno = errno == EINVAL ? EBADF : errno;
		fail(log);
	}
	setvbuf(log->out, NULL, _IOFBF, 0);
	log->quiet = !is_table(options) && file_is_same(fd, STDERR_FILENO) && !isatty(fd);
	log->table.plain_numbers = options->plain_numbers;
	columns_init(&log->table.columns, log->out);
	if (is_table(options))
		log->notes = (struct notes){ .out = log->out, .prefix = "  " };
	else if (!log->quiet)
		log->notes = (struct notes){ .out = stderr, .prefix = "cgperf: " };
}

void log_begin(struct log *log)
{
	const struct stat_options *options = log->options;
	const time_t now = time(NULL);

	if (log->begun || !options->output)
		return;
	log->begun = true;
	/* Only regular files have a length. */
	if (!options->append && ftruncate(fileno(log->out), 0) && errno != EINVAL)
		fail(log);
	if (is_table(options))
		fprintf(log->out, "# started on %s", ctime(&now));
	if (fflush(log->out))
		fail(log);
}

void log_notice(const struct log *log, const char *text)
{
	if (text && !log->quiet)
		warning("%s", text);
}

void log_print(struct log *log, const struct results *results)
{
	const bool table = is_table(log->options);

	/* Intervals have no end under which the notes could stand. */
	if (!table || results->span == SPAN_INTERVAL)
		notes_print(&log->notes, results);
	if (table)
		table_print(&log->table, results);
	else
		records_print(log->out, results, log->options->separator);
	if (table && results->span == SPAN_RUN) {
		putc('\n', log->out);
		notes_print(&log->notes, results);
	}
	if (fflush(log->out) || ferror(log->out))
		fail(log);
}

void log_close(struct log *log)
{
	columns_clear(&log->table.columns);
	if (fclose(log->out))
		fail(log);
}
