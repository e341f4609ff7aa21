/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The perf.data format, in the byte order of the machine that wrote it.
 *
 * A file is a struct file_header that points to the events' attributes and to
 * the records. Right after the records comes one struct file_section for each
 * bit set in the header's features. A header whose data.size is 0 was never
 * finished: its records run to the end of the file, and it has no features.
 *
 * A pipe has only the header's magic and size, then records, among them the
 * attributes and features.
 */
#ifndef CGPERF_PERFDATA_FORMAT_H
#define CGPERF_PERFDATA_FORMAT_H

#include <linux/perf_event.h>
#include <stdint.h>

#define PERFDATA_MAGIC 0x32454c4946524550ULL /* "PERFILE2" */
#define PERFDATA_MAGIC_V1 0x454c494646524550ULL /* "PERFFILE" */
#define BUILD_ID_MAX 20

/* Names of mappings. The kernel's is followed by a symbol, whose address is the pgoff. */
#define KERNEL_NAME "[kernel.kallsyms]"
#define VDSO_NAME "[vdso]"

struct file_section {
	uint64_t offset;
	uint64_t size;
};

struct file_header {
	uint64_t magic;
	uint64_t size;
	uint64_t attr_size; /* of an entry in attrs: a perf_event_attr, then a section of u64 ids */
	struct file_section attrs;
	struct file_section data;
	struct file_section unused;
	uint64_t features[4];
};

/* A string in a feature is a u32 length, then that many bytes padded with NULs. */
enum feature {
	FEATURE_TRACING_DATA = 1,
	FEATURE_BUILD_ID = 2, /* a run of struct build_id_record */
	FEATURE_HOSTNAME = 3,
	FEATURE_OSRELEASE = 4,
	FEATURE_VERSION = 5,
	FEATURE_ARCH = 6,
	FEATURE_NRCPUS = 7, /* u32 possible, u32 online */
	FEATURE_CPUDESC = 8,
	FEATURE_CMDLINE = 11,
	FEATURE_EVENT_DESC = 12, /* u32 events, u32 attr size; each: attr, u32 ids, name, the ids */
	FEATURE_CLOCKID = 23, /* u64 resolution in ns */
	FEATURE_DIR_FORMAT = 24,
	/* U32 each: version, 1 for zstd, level, ratio, room to unpack in. */
	FEATURE_COMPRESSED = 27,
	FEATURE_CLOCK_DATA = 29, /* u32 version, u32 clock; one moment in real time and by that */
};

/* Records that the recorder writes, beside the kernel's PERF_RECORD_*. */
enum {
	RECORD_ATTR = 64,
	RECORD_TRACING_DATA = 66,
	RECORD_BUILD_ID = 67,
	RECORD_FINISHED_ROUND = 68, /* every ring was drained once since the last one */
	RECORD_AUXTRACE = 71,
	RECORD_EVENT_UPDATE = 78,
	RECORD_FEATURE = 80,
	RECORD_COMPRESSED = 81,
	RECORD_FINISHED_INIT = 82,
	RECORD_COMPRESSED2 = 83, /* u64 size, that many bytes, and padding */
	RECORD_BPF_METADATA = 84,
};

/* The kernel's ABI, where it is newer than the oldest headers that cgperf builds with. */
#define RECORD_CALLCHAIN_DEFERRED	22	/* u64 cookie, u64 count, the user's frames */
#define CONTEXT_USER_DEFERRED		((uint64_t)-640)	/* in a chain; a cookie follows */
#define BRANCH_COUNTERS			(1U << 19)
#define REGS_ABI_SIMD			(1U << 2)

#define EVENT_UPDATE_NAME 2	/* RECORD_EVENT_UPDATE: u64 this, u64 id, the name */
#define OFF_CPU_EVENT "offcpu-time"

/*
 * The format has no place for a sample's region, and perf refuses records that it does not know. So
 * cgperf puts a number, from 1, into the 32 reserved bits after the sample's CPU. An earlier
 * PERF_RECORD_CGROUP, whose id is that number plus this, gives the path: "" outside any region.
 */
#define REGION_ID_BASE 0xce00000000000000ULL

/*
 * In the kernel's records a name is NUL-padded to a multiple of 8 bytes, and
 * with attr.sample_id_all the sample's identifying fields follow at the end.
 */
struct mmap_record {
	struct perf_event_header header;
	uint32_t pid, tid;
	uint64_t start, length, pgoff;
	char name[];
};

struct mmap2_record {
	struct perf_event_header header;
	uint32_t pid, tid;
	uint64_t start, length, pgoff;
	union {
		struct {
			uint32_t major, minor;
			uint64_t inode, generation;
		};
		struct { /* with PERF_RECORD_MISC_MMAP_BUILD_ID */
			uint8_t build_id_size, reserved[3];
			uint8_t build_id[BUILD_ID_MAX];
		};
	};
	uint32_t prot, flags;
	char name[];
};

struct comm_record {
	struct perf_event_header header;
	uint32_t pid, tid;
	char name[];
};

/* PERF_RECORD_FORK and PERF_RECORD_EXIT */
struct task_record {
	struct perf_event_header header;
	uint32_t pid, ppid, tid, ptid;
	uint64_t time;
};

struct cgroup_record {
	struct perf_event_header header;
	uint64_t id;
	char name[];
};

struct ksymbol_record {
	struct perf_event_header header;
	uint64_t start;
	uint32_t length;
	uint16_t type, flags;
	char name[];
};

struct lost_record {
	struct perf_event_header header;
	uint64_t id, lost;
};

struct lost_samples_record {
	struct perf_event_header header;
	uint64_t lost;
};

#define RECORD_MISC_BUILD_ID_SIZE (1 << 15)

struct build_id_record {
	struct perf_event_header header;
	int32_t pid;
	uint8_t build_id[BUILD_ID_MAX];
	uint8_t build_id_size; /* with RECORD_MISC_BUILD_ID_SIZE */
	uint8_t reserved[3];
	char name[];
};

#endif
