// SPDX-License-Identifier: GPL-2.0
/* A history may come from anywhere: any bytes are tried as an interval, and as its stalls. */
#include <stdlib.h>
#include <string.h>

#include "history/interval.h"
#include "history/stalls.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void take_stall(const struct stall *stall, void *context)
{
	for (unsigned int i = 0; i < stall->nr_culprits; i++)
		if (strlen(stall->culprits[i].thread.comm) >= STALL_COMM_SIZE)
			abort();
}

static void take_left_out(const struct left_out *left_out, void *context)
{
	if (left_out->cgroup && *left_out->cgroup != '/')
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const paths[] = { "/", "/a", "/a/b", "/c" };
	struct interval interval;
	struct catalog catalog;

	catalog_init(&catalog);
	for (int i = 0; i < 4; i++) {
		catalog_add_column(&catalog, &(struct stored_column){ "figure", "", i, 1 });
		catalog_add_instance(&catalog, paths[i], &(struct instance){ .id = i + 1 });
	}
	stalls_decode(&catalog, data, size, &(struct stall_visitor){
		.stall = take_stall, .left_out = take_left_out,
	});
	interval_init(&interval, &catalog);
	if (interval_decode(&interval, data, size))
		free(interval_encode(&interval, &size));
	interval_free(&interval);
	catalog_free(&catalog);
	return 0;
}
