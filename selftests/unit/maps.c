// SPDX-License-Identifier: GPL-2.0
#include <kselftest_harness.h>

#include "symbol/maps.h"

#define SPACES 4
#define ADDRESSES 64

/* The witness keeps one bias for each address, and 0 where nothing is mapped. */
TEST(forked_address_spaces_agree_with_plain_arrays)
{
	uint64_t witness[SPACES][ADDRESSES] = {};
	struct maps *spaces[SPACES] = {};

	for (uint64_t step = 1; step < 20000; step++) {
		const int space = random() % SPACES, parent = random() % SPACES;
		const bool unmaps = random() % 5 == 0;
		struct map map = { .start = random() % ADDRESSES, .bias = step };

		map.end = map.start + random() % (ADDRESSES + 1 - map.start) / (1 + random() % 8);
		map.object = unmaps ? NULL : (struct object *)witness;
		if (step % 7 == 0 && parent != space) {
			maps_release(spaces[space]);
			spaces[space] = maps_share(spaces[parent]);
			memcpy(witness[space], witness[parent], sizeof(witness[0]));
		}
		maps_insert(&spaces[space], &map);
		for (uint64_t address = map.start; address < map.end; address++)
			witness[space][address] = unmaps ? 0 : step;
		for (int i = 0; i < SPACES * ADDRESSES; i++) {
			const struct map *found = maps_find(spaces[i / ADDRESSES], i % ADDRESSES);

			ASSERT_EQ(witness[i / ADDRESSES][i % ADDRESSES], found ? found->bias : 0);
		}
	}
	for (int i = 0; i < SPACES; i++)
		maps_release(spaces[i]);
}

TEST_HARNESS_MAIN
