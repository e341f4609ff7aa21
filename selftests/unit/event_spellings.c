// SPDX-License-Identifier: GPL-2.0
/* Events and CPU lists, against a made-up sysfs. */
#include <cgperf.h>
#include <ftw.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <sys/stat.h>

#include "kselftest_harness.h"
#include "sample/event.h"

#define PMU "bus/event_source/devices/"

FIXTURE(sysfs) {
	char root[32];
	struct cgperf_events *events;
};

static void put(const char *file, const char *text)
{
	char path[PATH_MAX];
	FILE *out;

	snprintf(path, sizeof(path), "%s/%s", getenv("SYSFS_PATH"), file);
	for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(path, 0700);
	}
	out = fopen(path, "w");
	fprintf(out, "%s\n", text);
	fclose(out);
}

static void make_hybrid(void)
{
	put(PMU "cpu_core/type", "4");
	put(PMU "cpu_core/cpus", "0-3");
	put(PMU "cpu_core/format/event", "config:0-7");
	put(PMU "cpu_core/events/slots", "event=0x4");
	put(PMU "cpu_atom/type", "10");
	put(PMU "cpu_atom/cpus", "4-5");
}

FIXTURE_SETUP(sysfs)
{
	snprintf(self->root, sizeof(self->root), "/tmp/sysfs.XXXXXX");
	ASSERT_NE(mkdtemp(self->root), NULL);
	setenv("SYSFS_PATH", self->root, 1);
	put(PMU "cpu/type", "4");
	put(PMU "cpu/format/event", "config:0-7,32-35");
	put(PMU "cpu/format/umask", "config:8-15");
	put(PMU "cpu/format/edge", "config:18");
	put(PMU "cpu/format/ldlat", "config1:0-15");
	put(PMU "cpu/events/mem-loads", "event=0xcd,umask=0x1,ldlat=3");
	put(PMU "cpu/events/open-ended", "event=1,umask=?");
	put(PMU "power/type", "20");
	put(PMU "power/cpumask", "0,8");
	put(PMU "power/format/event", "config:0-7");
	put(PMU "power/events/energy-pkg", "event=0x02");
	put(PMU "power/events/energy-pkg.scale", "2.5e-10");
	put(PMU "power/events/energy-pkg.unit", "Joules");
	put("kernel/tracing/events/sched/sched_switch/id", "316");
	put("kernel/tracing/events/sched/sched_wakeup/id", "318");
	put("kernel/tracing/events/sched/enable", "0");
	self->events = cgperf_events_new();
}

static int remove_one(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	return remove(path);
}

FIXTURE_TEARDOWN(sysfs)
{
	cgperf_events_free(self->events);
	nftw(self->root, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

#define ADD(list) ASSERT_STREQ(cgperf_events_add(self->events, list) ? cgperf_reason() : "", "")
#define EVENT(index) cgperf_events_get(self->events, index)

TEST_F(sysfs, each_spelling_has_its_encoding)
{
	static const struct {
		const char *text;
		uint32_t type;
		uint64_t config, config1;
	} rows[] = {
		{ "cycles", 0, 0, 0 },
		{ "branch-instructions", 0, 4, 0 },
		{ "faults", 1, 2, 0 },
		{ "cpu-clock/period=5/", 1, 0, 0 },
		{ "L1-dcache-load-misses", 3, 0x10000, 0 },
		{ "LLC-stores", 3, 0x102, 0 },
		{ "branch-load-misses", 3, 0x10005, 0 },
		{ "l1d-speculative-read-miss", 3, 0x10200, 0 },
		{ "r1a8", 4, 0x1a8, 0 },
		{ "cpu/event=0x3c,umask=1,edge/", 4, 0x4013c, 0 },
		{ "cpu/event=0x1c0/", 4, 0x1000000c0, 0 },
		{ "cpu/config=010,config1=7/", 4, 10, 7 },
		{ "cpu/r1a8/", 4, 0x1a8, 0 },
		{ "cpu/mem-loads/", 4, 0x1cd, 3 },
		{ "cpu/mem-loads,ldlat=30/", 4, 0x1cd, 30 },
		{ "cpu/open-ended,umask=2/", 4, 0x201, 0 },
		{ "mem-loads", 4, 0x1cd, 3 },
		{ "sched:sched_switch", 2, 316, 0 },
		{ "sched:sched_switch:k", 2, 316, 0 },
	};

	for (unsigned int i = 0; i < ARRAY_SIZE(rows); i++) {
		ADD(rows[i].text);
		ASSERT_EQ(cgperf_events_count(self->events), i + 1);
		EXPECT_STREQ(EVENT(i)->name, rows[i].text);
		EXPECT_EQ(EVENT(i)->attr->type, rows[i].type);
		EXPECT_EQ(EVENT(i)->attr->config, rows[i].config);
		EXPECT_EQ(EVENT(i)->attr->config1, rows[i].config1);
	}
}

TEST_F(sysfs, groups_pass_their_modifiers_on)
{
	ADD("cs, {cycles,cpu/event=1,umask=2/k}:uD,instructions:k");
	ASSERT_EQ(cgperf_events_count(self->events), 4);
	EXPECT_EQ(EVENT(0)->figure, CGPERF_FIGURE_SWITCHES);
	EXPECT_FALSE(EVENT(0)->modified);
	EXPECT_EQ(EVENT(2)->leader, 1);
	EXPECT_EQ(EVENT(3)->leader, 3);
	EXPECT_TRUE(EVENT(1)->attr->exclude_kernel && EVENT(1)->attr->pinned);
	EXPECT_FALSE(EVENT(2)->attr->exclude_kernel || EVENT(2)->attr->exclude_user);
	EXPECT_FALSE(!!EVENT(2)->attr->pinned);
	EXPECT_TRUE(EVENT(3)->attr->exclude_user && !EVENT(3)->attr->exclude_kernel);
}

TEST_F(sysfs, guests_are_left_out_unless_asked_for)
{
	static const struct {
		const char *text;
		bool host, guest;
	} rows[] = {
		{ "cycles", true, false },
		{ "cycles:k", true, false },
		{ "cycles:P", true, false },
		{ "r1a8:u", true, false },
		{ "LLC-stores", true, false },
		{ "cpu/event=0x3c/", true, false },
		{ "armv8_pmuv3/config=8/", true, false },
		{ "inst_retired.any_p", true, false },
		{ "cycles:H", true, false },
		{ "cycles:G", false, true },
		{ "{cycles}:G", false, true },
		{ "cycles:GH", true, true },
		{ "power/energy-pkg/", true, true },
		{ "power/energy-pkg/H", true, false },
	};

	setenv("LIBPFM_FORCE_PMU", "skl", 1);
	put(PMU "armv8_pmuv3/type", "8");
	put(PMU "armv8_pmuv3/cpus", "0-3");
	for (unsigned int i = 0; i < ARRAY_SIZE(rows); i++) {
		ADD(rows[i].text);
		EXPECT_TRUE(EVENT(i)->attr->exclude_host != rows[i].host &&
			    EVENT(i)->attr->exclude_guest != rows[i].guest)
			TH_LOG("%s", rows[i].text);
	}
}

TEST_F(sysfs, capitals_keep_the_unit_and_the_scale)
{
	ADD("power/ENERGY-PKG/");
	EXPECT_STREQ(EVENT(0)->unit, "Joules");
	EXPECT_TRUE(EVENT(0)->scale == 2.5e-10);
}

TEST_F(sysfs, only_its_own_term_fills_an_open_value)
{
	put(PMU "cpu/events/by-umask", "event=1,umask=?");
	EXPECT_EQ(cgperf_events_add(self->events, "cpu/by-umask/"), -EINVAL);
	EXPECT_EQ(cgperf_events_add(self->events, "cpu/open-ended,name=umask/"), -EINVAL);
	ADD("cpu/by-umask, umask=2/,cpu/umask,by-umask/");
}

TEST_F(sysfs, sampling_takes_a_pmu_whose_cpus_are_all_offline)
{
	struct sample_events chosen;

	make_hybrid();
	put(PMU "cpu_atom/cpus", "");
	ADD("cpu_atom/cycles/");
	ASSERT_EQ(EVENT(0)->cpus->nr, 0);
	EXPECT_EQ(sample_events_choose(&chosen, &(struct sampling){ .events = self->events }), 0);
	sample_events_free(&chosen);
}

TEST_F(sysfs, names_units_and_cpus_are_kept)
{
	ADD("power/energy-pkg/,cpu/event=1,name=mine/,sched:*");
	ASSERT_EQ(cgperf_events_count(self->events), 4);
	EXPECT_STREQ(EVENT(0)->unit, "Joules");
	EXPECT_TRUE(EVENT(0)->scale == 2.5e-10);
	EXPECT_EQ(cgperf_cpus_index(EVENT(0)->cpus, 8), 1);
	EXPECT_STREQ(EVENT(1)->name, "mine");
	EXPECT_EQ(EVENT(1)->cpus, NULL);
	EXPECT_STREQ(EVENT(3)->name, "sched:sched_wakeup");
}

TEST_F(sysfs, a_hybrid_cpu_has_an_event_and_a_group_for_each_kind_of_core)
{
	static const char *const names[] = {
		"cpu_atom/cycles/", "cpu_atom/r3c/u", "cpu_core/cycles/", "cpu_core/r3c/u",
		"cpu_atom/instructions/", "cpu_core/slots/", "page-faults",
	};
	static const unsigned int leaders[] = { 0, 0, 2, 2, 4, 5, 6 };

	make_hybrid();
	ADD("{cycles,r3c:u},cpu_atom/instructions/,slots,page-faults");
	ASSERT_EQ(cgperf_events_count(self->events), ARRAY_SIZE(names));
	for (unsigned int i = 0; i < ARRAY_SIZE(names); i++) {
		EXPECT_STREQ(EVENT(i)->name, names[i]);
		EXPECT_EQ(EVENT(i)->leader, leaders[i]);
	}
	EXPECT_EQ(EVENT(0)->attr->config, 10ULL << 32);
	EXPECT_EQ(EVENT(0)->cpus->cpu[0], 4);
	EXPECT_EQ(EVENT(1)->attr->type, 10);
	EXPECT_EQ(EVENT(2)->cpus->nr, 4);
	EXPECT_EQ(EVENT(4)->attr->config, 10ULL << 32 | PERF_COUNT_HW_INSTRUCTIONS);
}

TEST_F(sysfs, a_bad_list_adds_nothing_and_names_the_cause)
{
	static const char *const rows[][2] = {
		{ "cs,cycels", "unknown event 'cycels'" },
		{ "cs,", "name is missing" },
		{ "iTLB-stores", "unknown event" },
		{ "sched:nothing", "/sys/kernel/tracing" },
		{ "cpu/event=0x1000/", "must fit 12 bits" },
		{ "cpu/event=-1/", "takes a number" },
		{ "cpu/colour=1/", "unknown term 'colour'" },
		{ "cpu/open-ended/", "needs a value for 'umask'" },
		{ "cpu/event=1", "pmu/term=value/" },
		{ "cpu/event=1/x", "modifiers" },
		{ "{cs,faults", "bad group" },
		{ "{cs,{faults}}", "bad group" },
	};

	for (unsigned int i = 0; i < ARRAY_SIZE(rows); i++) {
		EXPECT_LT(cgperf_events_add(self->events, rows[i][0]), 0);
		EXPECT_NE(strstr(cgperf_reason(), rows[i][1]), NULL)
			TH_LOG("%s: %s", rows[i][0], cgperf_reason());
		EXPECT_EQ(cgperf_events_count(self->events), 0);
	}
}

static bool libpfm_is_loaded(void)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	bool found = false;
	char line[512];

	while (fgets(line, sizeof(line), maps))
		found |= !!strstr(line, "libpfm");
	fclose(maps);
	return found;
}

TEST_F(sysfs, libpfm_is_loaded_for_a_vendors_name_only)
{
	setenv("LIBPFM_FORCE_PMU", "skl", 1);
	ADD("cycles,mem-loads,sched:sched_switch");
	EXPECT_FALSE(libpfm_is_loaded());
	ADD("inst_retired.any_p,BR_MISP_RETIRED:CONDITIONAL:u");
	EXPECT_TRUE(libpfm_is_loaded());
	EXPECT_EQ(EVENT(3)->attr->type, PERF_TYPE_RAW);
	EXPECT_EQ(EVENT(3)->attr->config & 0xffff, 0xc0);
	EXPECT_FALSE(EVENT(3)->attr->exclude_kernel || EVENT(3)->attr->exclude_user);
	EXPECT_EQ(EVENT(4)->attr->config & 0xffff, 0x1c5);
	EXPECT_TRUE(EVENT(4)->attr->exclude_kernel && EVENT(4)->modified);
}

TEST(cpu_lists_are_sorted_or_refused)
{
	static const char *const bad[] = {
		"", "1,", "3-1", "-1", "1-", "0x1", "1 2", "99999999999",
	};
	struct cgperf_cpus *cpus = cgperf_cpus_parse("511,2-4,3,0");

	ASSERT_NE(cpus, NULL);
	EXPECT_EQ(cpus->nr, 5);
	EXPECT_EQ(cgperf_cpus_index(cpus, 511), 4);
	EXPECT_EQ(cgperf_cpus_index(cpus, 1), -1);
	cgperf_cpus_free(cpus);
	for (unsigned int i = 0; i < ARRAY_SIZE(bad); i++)
		EXPECT_EQ(cgperf_cpus_parse(bad[i]), NULL);
}

TEST_HARNESS_MAIN
