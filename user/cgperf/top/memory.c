// SPDX-License-Identifier: GPL-2.0
/* The memory of an idle cgroup changes only by reclaim, so it is remembered and seldom read. */
#include <unistd.h>

#include "cli/clock.h"
#include "target/cgroup.h"
#include "top/memory.h"

#define FRESH_MS 30000

struct memory {
	uint64_t bytes;
	int64_t read_ms;
};

/* 0 where the memory controller is off. */
static uint64_t read_bytes(const char *path)
{
	const int fd = cgroup_open_directory(path);
	uint64_t bytes = 0;
	char text[32];

	if (fd < 0)
		return 0;
	if (cgroup_read(fd, "memory.current", text, sizeof(text)))
		cgroup_field(text, "", &bytes);
	close(fd);
	return bytes;
}

static void fill(struct memories *memories, const struct owner *owner, int64_t now_ms)
{
	struct memory *memory = hash_get(&memories->by_id, &owner->id, sizeof(owner->id));
	const uint64_t bytes = owner->total[SPAN_INTERVAL].peak[PEAK_MEMORY];

	if (bytes)
		*memory = (struct memory){ bytes, now_ms };
	else if ((!memory->read_ms || now_ms - memory->read_ms > FRESH_MS) &&
		 !owner_is_active(owner, SPAN_INTERVAL))
		*memory = (struct memory){ read_bytes(owner->name), now_ms };
	owner_note_peak(owner, PEAK_MEMORY, memory->bytes);
}

void memories_fill(struct memories *memories, const struct reading *reading)
{
	const int64_t now_ms = monotonic_ms();

	/* This forgets the cgroups that were removed. */
	if (memories->by_id.count > 2 * reading->nr_owners)
		memories_free(memories);
	memories->by_id.value_size = sizeof(struct memory);
	for (size_t i = 0; !reading->is_past && i < reading->nr_owners; i++) {
		const struct owner *owner = reading->owners[i];

		if (owner->cgroup && !owner->removed && !owner->skips_files)
			fill(memories, owner, now_ms);
	}
}

void memories_free(struct memories *memories)
{
	hash_free(&memories->by_id);
}
