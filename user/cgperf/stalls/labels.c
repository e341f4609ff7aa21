// SPDX-License-Identifier: GPL-2.0
/*
 * Names cgroups for people. Naming a container reads its runtime's files, so the names are kept for
 * a few seconds.
 */
#include <stdlib.h>
#include <string.h>

#include "cli/clock.h"
#include "cli/hash.h"
#include "count/waits.h"
#include "stalls/labels.h"
#include "target/container.h"

#define KEEP_MS		5000
#define MAX_LABELS	4096

static struct hash labels = { .value_size = sizeof(char *) };
static int64_t forgotten_ms;

static void forget(void)
{
	char **label;

	hash_for_each(&labels, label)
		free(*label);
	hash_free(&labels);
	container_expire();
	forgotten_ms = monotonic_ms();
}

const char *cgroup_label(const char *path)
{
	char **label;

	if (!path)
		return UNKNOWN_CGROUP_NAME;
	if (labels.count >= MAX_LABELS || monotonic_ms() - forgotten_ms > KEEP_MS)
		forget();
	label = hash_get(&labels, path, strlen(path) + 1);
	if (!*label)
		*label = container_long_label(path, path[0] && path[1] ? path + 1 : path);
	return *label;
}
