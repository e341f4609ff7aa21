// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "report/print.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void print_all(const struct profile *profile)
{
	FILE *out = fopen("/dev/null", "w");
	struct rows rows;

	print_header(out, profile);
	rows_make(&rows, profile);
	print_table(out, &rows, ALL_EVENTS);
	rows_free(&rows);
	rows_make(&rows, profile);
	print_json(out, &rows, ALL_EVENTS);
	rows_free(&rows);
	if (profile->nr_events) {
		print_folded(out, profile, 0, true);
		print_pprof(out, profile, 0);
		print_flamegraph(out, profile, 0);
	}
	machine_warn(profile->machine);
	fclose(out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct query query = {
		.keys = { KEY_CGROUP, KEY_COMM, KEY_PID, KEY_TID, KEY_CPU, KEY_DSO, KEY_SYMBOL },
		.nr_keys = size % 2 ? 7 : 6,
		.children = true, .callers = true, .callees = true, .chains = true,
		.min_branch_percent = 0.5,
	};
	struct profile profile = { .query = &query };
	const int fd = memfd_create("recording", 0);

	if (pwrite(fd, data, size, 0) != (ssize_t)size)
		abort();
	if (profile_read(&profile, fd))
		print_all(&profile);
	else if (!strstr(profile.recording.error, "offset"))
		abort();
	profile_free(&profile);
	close(fd);
	return 0;
}
