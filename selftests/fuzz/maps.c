// SPDX-License-Identifier: GPL-2.0
#include <assert.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "sample/mapping.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *line = strndup((const char *)data, size);
	struct mapping mapping;

	if (mapping_parse(&mapping, line)) {
		assert(mapping.start < mapping.end);
		assert(*mapping.name && strlen(mapping.name) < PATH_MAX);
	}
	free(line);
	return 0;
}
