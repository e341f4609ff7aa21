// SPDX-License-Identifier: GPL-2.0
#include <assert.h>
#include <cgperf.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *list = strndup((const char *)data, size);
	struct cgperf_cpus *cpus = cgperf_cpus_parse(list);

	for (unsigned int i = 0; cpus && i < cpus->nr; i++)
		assert(cgperf_cpus_index(cpus, cpus->cpu[i]) == (int)i);
	assert(!cpus || cpus->nr);
	cgperf_cpus_free(cpus);
	free(list);
	return 0;
}
