// SPDX-License-Identifier: LGPL-2.1
/*
 * Vendors' names for events, from libpfm4. It is loaded only when such a name is used: linked in,
 * it would cost every program 2 MB and 580,000 instructions at its start to relocate the tables.
 */
#include <dlfcn.h>
#include <errno.h>
#include <perfmon/pfmlib.h>
#include <pthread.h>
#include <stdio.h>

#include "entry.h"
#include "internal/names.h"

/* pfm_perf_encode_arg_t, whose header brings a clashing copy of the kernel's. */
struct perf_encoding {
	struct perf_event_attr *attr;
	char **canonical_name;
	size_t size;
	int index, cpu, flags, reserved;
};

/* NULL unless it is loaded and initialized. Its soname vouches for the functions. */
static void *libpfm;

#define PFM(name) ((__typeof__(pfm_##name) *)dlsym(libpfm, "pfm_" #name))

static void load(void)
{
	libpfm = dlopen("libpfm.so.4", RTLD_LAZY);
	if (libpfm && PFM(initialize)() != PFM_SUCCESS)
		libpfm = NULL;
}

static bool pfm_ready(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, load);
	return libpfm;
}

/* libpfm4 also has made-up PMUs for generic and raw events, in spellings of its own. */
static bool describe_pmu(pfm_pmu_t id, pfm_pmu_info_t *pmu)
{
	*pmu = (pfm_pmu_info_t){ .size = sizeof(*pmu) };
	return PFM(get_pmu_info)(id, pmu) == PFM_SUCCESS && pmu->is_present &&
	       pmu->type != PFM_PMU_TYPE_OS_GENERIC;
}

int cgperf_vendor_encode(struct event_entry *entry, const char *name)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };
	struct perf_encoding encoding = { .attr = &attr, .size = sizeof(encoding) };
	pfm_event_info_t event = { .size = sizeof(event) };
	pfm_pmu_info_t pmu;

	if (!pfm_ready() ||
	    PFM(get_os_event_encoding)(name, PFM_PLM0 | PFM_PLM3 | PFM_PLMH, PFM_OS_PERF_EVENT,
				       &encoding) ||
	    PFM(get_event_info)(encoding.index, PFM_OS_PERF_EVENT, &event) ||
	    !describe_pmu(event.pmu, &pmu))
		return -ENOENT;
	attr.size = sizeof(attr);
	entry->attr = attr;
	entry->event.modified = attr.exclude_user || attr.exclude_kernel;
	return 0;
}

static int walk_event(const char *pmu, int index, cgperf_name_fn *visit, void *context)
{
	pfm_event_info_t event = { .size = sizeof(event) };
	int stop = 0, masks = 0;
	char name[256];

	if (PFM(get_event_info)(index, PFM_OS_PERF_EVENT, &event))
		return 0;
	for (int i = 0; !stop && i < event.nattrs; i++) {
		pfm_event_attr_info_t mask = { .size = sizeof(mask) };

		if (PFM(get_event_attr_info)(index, i, PFM_OS_PERF_EVENT, &mask) ||
		    mask.type != PFM_ATTR_UMASK)
			continue;
		snprintf(name, sizeof(name), "%s::%s.%s", pmu, event.name, mask.name);
		stop = visit(name, "vendor", mask.desc ?: "", context);
		masks++;
	}
	snprintf(name, sizeof(name), "%s::%s", pmu, event.name);
	return masks ? stop : visit(name, "vendor", event.desc ?: "", context);
}

int cgperf_vendor_walk(cgperf_name_fn *visit, void *context)
{
	pfm_pmu_info_t pmu;
	int stop = 0;

	for (int id = PFM_PMU_NONE; !stop && pfm_ready() && id < PFM_PMU_MAX; id++) {
		if (!describe_pmu(id, &pmu))
			continue;
		for (int i = pmu.first_event; !stop && i >= 0; i = PFM(get_event_next)(i))
			stop = walk_event(pmu.name, i, visit, context);
	}
	return stop;
}
