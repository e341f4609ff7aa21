/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The cgperf protocol: generic netlink family "cgperf", in every network
 * namespace. Numbers are never changed or reused. Skip attributes and records
 * that you do not know; the module refuses those that it does not know. Errors
 * come with an extended ack that names the cause. Times are nanoseconds, and
 * thread and process ids are those of the caller's pid namespace.
 *
 * An observer is a socket that has sent CGPERF_CMD_OBSERVE. The module keeps
 * rows for it: totals since then for one owner (a cgroup or a thread) on one
 * CPU under one label. Totals only grow, modulo 2^64; readers subtract. A label
 * is a word (enum cgperf_word) and perhaps a region. The module counts under
 * every label, and the reader chooses which rows to add up:
 *
 *	gate "ignore"	all rows
 *	gate "honor"	all but those with CGPERF_WORD_DISABLED
 *	gate "only"	those with CGPERF_WORD_ENABLED
 *
 * prctl(PR_TASK_PERF_EVENTS_ENABLE) and _DISABLE set the word of the calling
 * thread. A label is inherited by fork and clone, and kept over exec.
 *
 * CGPERF_CMD_INFO
 * ---------------
 * Needs no privilege. The reply has CGPERF_A_VERSION, CGPERF_A_FEATURES,
 * CGPERF_A_LIMITS, CGPERF_A_FLAGS (all that OBSERVE accepts) and, for a caller
 * who may observe, CGPERF_A_BYTES.
 *
 * CGPERF_CMD_OBSERVE
 * ------------------
 * Makes the socket an observer until it is closed. Needs CAP_PERFMON or
 * CAP_SYS_ADMIN in the initial user namespace; LEND, WATCH and READ then need
 * only the socket.
 *
 *	CGPERF_A_OWNER_KIND	default CGPERF_OWNER_CGROUP
 *	CGPERF_A_FLAGS		default none
 *	CGPERF_A_CPUS		default all possible CPUs; offline ones may be named
 *	CGPERF_A_NR_COUNTERS	slots for lent counters, default 0
 *
 * EPERM; EALREADY (it observes already); EUSERS (too many observers); ERANGE (a
 * CPU that cannot exist); EINVAL; ENOMEM.
 *
 * CGPERF_CMD_LEND
 * ---------------
 * Lends the counters of one CPU, in place of any lent for it before; rows keep
 * what they have. The module holds the files until the observer ends.
 *
 *	CGPERF_A_CPU
 *	CGPERF_A_COUNTER_FDS	one for each slot; -1 leaves a slot empty here
 *
 * Each is a counting event from perf_event_open(attr, -1, cpu, ...) of a core,
 * software or tracepoint PMU, lent together with its group's leader. Refused:
 * task, cgroup, inherited, sampling, AUX, uncore and topdown events, and
 * context-switches and cgroup-switches (use CGPERF_A_ROW_SWITCHES). Counts are
 * raw. To learn how long a multiplexed group ran for each owner, give it a
 * cpu-clock member and lend that too; it costs no clock read. The kernel turns
 * the counters of a CPU off for good when it goes offline: lend new ones.
 *
 * With NLM_F_ECHO, the error for a refused descriptor is preceded by a reply
 * that names its slot in CGPERF_A_SLOT.
 *
 * ENOTCONN (not an observer); EBADF; EINVAL; ENODEV (the CPU is offline or not
 * observed); ENOMEM.
 *
 * CGPERF_CMD_WATCH
 * ----------------
 * An observer of cgroups names one by CGPERF_A_CGROUP_ID or CGPERF_A_CGROUP_FD;
 * the reply has CGPERF_A_CGROUP_ID. All cgroups are counted in any case, but a
 * watched one keeps its rows after it is removed, and selects what is dumped.
 *
 * An observer of tasks or threads names CGPERF_A_TID (that thread) or
 * CGPERF_A_PID (all threads of that process, present and future); there is no
 * reply. With CGPERF_A_ON_EXEC, counting starts at the process's next exec.
 *
 * It may name cgroups instead, with the same reply as
 * above. From then on it counts every thread, present or future, while that is in
 * the subtree of such a cgroup, and no other. The moment between a thread's move
 * there and the module's hearing of it goes to CGPERF_TASKS_ID's own rows. Following
 * may have begun in part after ENOMEM, EINTR or ENOENT; close the socket then.
 *
 * ENOTCONN; ENOENT (no such cgroup); EBADF; ESRCH; EINVAL; ENOMEM.
 *
 * CGPERF_CMD_READ
 * ---------------
 * First brings the rows up to date, waits that are going on included. As a rule it
 * interrupts only a CPU that runs something for which the observer reads lent counters.
 *
 * Without NLM_F_DUMP, the reply has CGPERF_A_SUMMARY and one CGPERF_A_ROW: the
 * sum over the cgroup named by CGPERF_A_CGROUP_ID or _FD and all below it (by
 * default over all owners), over all labels, and over all CPUs or, without
 * CGPERF_F_SUM_CPUS, over CGPERF_A_CPU.
 *
 * With NLM_F_DUMP it covers the subtree of the named cgroup; by default those
 * of all watched cgroups or, if there are none, all owners. The dump is made
 * whole at the request, so it is consistent however slowly it is received. Each
 * message holds one record, in this order:
 *
 *	CGPERF_A_SUMMARY	once
 *	CGPERF_A_LENT		for each CPU that has counters
 *	CGPERF_A_OWNER		for each owner, parents before their children,
 *	CGPERF_A_ROW		  each followed by its rows in no order
 *
 * Owners under which nothing has run may be left out, and empty rows are. Rows
 * of one owner that agree in CPU, word, region and CGPERF_A_ROW_FOLDED add up.
 * An owner's rows hold its own share; its total is all its rows plus the totals
 * of its children, and never falls.
 *
 * A removed cgroup or a reaped thread is marked CGPERF_A_OWNER_REMOVED. Soon
 * after, unless it is a watched cgroup or above one, it leaves the dumps and
 * all its rows are added to its parent's rows marked CGPERF_A_ROW_FOLDED. So
 * what no dump has shown is the growth of the folded rows less the last figures
 * seen of the owners that vanished below.
 *
 * ENOTCONN; ENOENT; EBADF; EINVAL; ENOMEM. A dump has these in its NLMSG_DONE.
 *
 * CGPERF_CMD_LABEL
 * ----------------
 * Sets CGPERF_A_WORD for the calling thread or for one of CGPERF_A_TID,
 * CGPERF_A_PID (each of its threads), CGPERF_A_CGROUP_ID and CGPERF_A_CGROUP_FD
 * (it and all below, present and future). A thread's word beats its cgroup's.
 * CGPERF_WORD_NONE erases the word; it does not fall back to the parent cgroup's.
 * Outside the caller's process it needs the privilege of CGPERF_CMD_OBSERVE.
 *
 * EPERM; ESRCH; ENOENT; EBADF; EINVAL; ENOMEM.
 *
 * CGPERF_CMD_REGION_BEGIN, CGPERF_CMD_REGION_END
 * ----------------------------------------------
 * The calling thread enters the region CGPERF_A_NAME (1 to CGPERF_NAME_MAX
 * bytes, no '/'), or leaves the one it entered last. They need no privilege
 * and have no reply, so threads may share a socket and send without NLM_F_ACK.
 * Regions nest, and are known by their path, "outer/inner". Time belongs to the
 * innermost. Entering the outermost sets the word to enabled, and leaving it
 * restores the word. A BEGIN that fails with ENAMETOOLONG (the path), EDQUOT
 * (too many paths in use by this user in this container) or ENOMEM must still be
 * ended.
 *
 * EINVAL (a bad name); ENOENT (END outside any region).
 *
 * The ioctls CGPERF_IOC_REGION_BEGIN (the argument points to the name) and
 * CGPERF_IOC_REGION_END on CGPERF_REGION_FILE do the same at a third of the
 * cost. Once the module is unloaded, they fail with ENOTTY.
 *
 * CGPERF_CMD_WATCH_STALLS
 * -----------------------
 * An observer asks, once, for a record of each stall: a wait longer than
 * CGPERF_A_OVER that ends on one of its CPUs. An observer of tasks or threads
 * gets those of the threads that it watches; if it follows cgroups, also those of
 * any cgroup that is 16 or more levels deep.
 *
 *	CGPERF_A_OVER
 *	CGPERF_A_EVENT_FD	an eventfd, signalled when there is more to read
 *	CGPERF_A_CGROUP_ID, _FD	only in this subtree
 *	CGPERF_A_REGION, _NAME	with either, a stall is a call of a region that took
 *				longer. The region's path or its last name must be one
 *				of the two; "" is any
 *	CGPERF_A_WITH_SLICES	also tell all that the CPUs ran around each stall
 *	CGPERF_A_WITH_ONGOING	also tell of a wait that goes on, once it is a stall and
 *				a second long, and each time that it has doubled. Such a
 *				record has CGPERF_A_STALL_ONGOING; when the wait ends,
 *				another covers all of it
 *
 * A reader who waits for the eventfd gets at most CGPERF_STALL_RATE stalls a
 * second, and fewer if they hold many switches. CGPERF_MAX_STALLS are kept for it.
 * Beyond any of that, the shortest are dropped and, unless ongoing, counted.
 *
 * ENOTCONN; EALREADY; ENOENT; EBADF; EINVAL; ENOMEM.
 *
 * CGPERF_CMD_READ_STALLS
 * ----------------------
 * A dump, which takes all stalls that have ended and were not dropped. Each
 * message holds one record:
 *
 *	CGPERF_A_DROPPED, _DROPPED_TIME	once: totals since the watch began
 *	CGPERF_A_SLICES			any number, which belong to the next
 *	CGPERF_A_STALL			  stall; those come in the order of their ends
 *
 * A dump that fails takes none. ENOTCONN; EINVAL (no stalls are watched); ENOMEM.
 *
 * The tracepoint cgperf:cgperf_label
 * ----------------------------------
 * It fires on any CPU that has an observer whenever the label in force
 * there changes, be it by a switch to another task. It also fires on each of an
 * observer's CPUs at every READ, so that a listener can learn where it stands.
 * Fields: u8 word; u8 process_word (the word under CGPERF_F_PROCESS_SCOPE,
 * valid while an observer has that flag); __data_loc char[] region (the path,
 * or ""). An observer of CGPERF_OWNER_TASKS that watches nothing is the
 * cheapest way to keep it firing.
 */
#ifndef _UAPI_LINUX_CGPERF_H
#define _UAPI_LINUX_CGPERF_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define CGPERF_GENL_NAME	"cgperf"
#define CGPERF_GENL_VERSION	1

#define CGPERF_NAME_MAX		63	/* a region's name, without the NUL */
#define CGPERF_PATH_MAX		255	/* a region's path, without the NUL */

#define CGPERF_REGION_FILE	"/proc/cgperf"
#define CGPERF_IOC_REGION_BEGIN	_IO(0xce, 0xc0)
#define CGPERF_IOC_REGION_END	_IO(0xce, 0xc1)

enum cgperf_cmd {
	CGPERF_CMD_UNSPEC,
	CGPERF_CMD_INFO,
	CGPERF_CMD_OBSERVE,
	CGPERF_CMD_LEND,
	CGPERF_CMD_WATCH,
	CGPERF_CMD_READ,
	CGPERF_CMD_LABEL,
	CGPERF_CMD_REGION_BEGIN,
	CGPERF_CMD_REGION_END,
	CGPERF_CMD_WATCH_STALLS,
	CGPERF_CMD_READ_STALLS,

	__CGPERF_CMD_MAX
};

#define CGPERF_CMD_MAX (__CGPERF_CMD_MAX - 1)

enum cgperf_owner_kind {
	CGPERF_OWNER_CGROUP,	/* every cgroup of the v2 hierarchy, under its id */
	CGPERF_OWNER_TASKS,	/* all watched threads as one, CGPERF_TASKS_ID */
	CGPERF_OWNER_THREAD,	/* each watched thread, a child of CGPERF_TASKS_ID */
};

#define CGPERF_TASKS_ID		1

enum cgperf_word {
	CGPERF_WORD_NONE,
	CGPERF_WORD_ENABLED,
	CGPERF_WORD_DISABLED,
};

/* Tell regions apart. Without it, no row names a region. */
#define CGPERF_F_REGIONS	(1U << 0)
/* Outside regions, a process's last prctl or CGPERF_A_PID label holds for all its threads. */
#define CGPERF_F_PROCESS_SCOPE	(1U << 1)
/* Also watch every thread and process that a watched thread starts. */
#define CGPERF_F_INHERIT	(1U << 2)
/* Fold a removed owner only after a dump, up to CGPERF_A_LIMIT_REMOVED owners. */
#define CGPERF_F_KEEP_REMOVED	(1U << 3)
/* Account for waits: the time in which a task is runnable and not running. */
#define CGPERF_F_WAITS		(1U << 4)
/* Keep one row for each owner and label, over all CPUs. It names no CPU. */
#define CGPERF_F_SUM_CPUS	(1U << 5)
/* With CGPERF_F_SUM_CPUS: still keep each row's time by CPU, in CGPERF_A_ROW_CPU_TIMES. */
#define CGPERF_F_CPU_TIMES	(1U << 6)
/*
 * Read lent counters only at switches into or out of a watched cgroup's subtree, or
 * a watched thread; for a cgroup, from the READ after its WATCH on. The rows of other
 * cgroups get no counts.
 */
#define CGPERF_F_WATCHED_COUNTS	(1U << 7)
/* With CGPERF_F_WAITS: tell who caused them, in CGPERF_A_ROW_BLAME and _QUOTAS. */
#define CGPERF_F_BLAME		(1U << 8)
/* With CGPERF_F_REGIONS and CGPERF_F_WAITS: time each call of a region. */
#define CGPERF_F_CALL_TIMES	(1U << 9)
/* With CGPERF_F_WAITS: keep the items of enum cgperf_item that come before CGPERF_ITEM_LOCK. */
#define CGPERF_F_ACCOUNT	(1U << 10)
/* With CGPERF_F_ACCOUNT: keep the other items too, which are waits for others. */
#define CGPERF_F_DEPENDENCIES	(1U << 11)

/* Three depend on the kernel. The first two need kprobes. */
#define CGPERF_FEATURE_PRCTL	(1U << 0)	/* the prctl is seen */
/*
 * Throttles are seen. Without it, rows have no CGPERF_A_ROW_WAIT_THROTTLED, and time
 * behind cpu.max is blamed like any other wait, on whoever had the CPU.
 */
#define CGPERF_FEATURE_UNTHROTTLE (1U << 3)
/* Requests are seen. It needs CONFIG_SOCK_CGROUP_DATA, and for Unix sockets kprobes too. */
#define CGPERF_FEATURE_REPLIES	(1U << 6)
/* These are always there. */
#define CGPERF_FEATURE_WAITS	(1U << 1)
#define CGPERF_FEATURE_VOLUNTARY (1U << 2)
#define CGPERF_FEATURE_FOLLOW	(1U << 4)
#define CGPERF_FEATURE_STALLS	(1U << 5)

enum cgperf_attr {
	CGPERF_A_UNSPEC,
	CGPERF_A_PAD,
	CGPERF_A_VERSION,	/* string: the module's release */
	CGPERF_A_FEATURES,	/* u32: CGPERF_FEATURE_* */
	CGPERF_A_LIMITS,	/* nest: enum cgperf_limit_attr */
	CGPERF_A_BYTES,		/* u64: memory that the module holds */
	CGPERF_A_OWNER_KIND,	/* u32: enum cgperf_owner_kind */
	CGPERF_A_FLAGS,		/* u32: CGPERF_F_* */
	CGPERF_A_CPUS,		/* u32[]: CPU n is bit n % 32 of word n / 32 */
	CGPERF_A_NR_COUNTERS,	/* u32 */
	CGPERF_A_CPU,		/* u32 */
	CGPERF_A_COUNTER_FDS,	/* s32[] */
	CGPERF_A_CGROUP_ID,	/* u64: the inode number of its directory */
	CGPERF_A_CGROUP_FD,	/* s32: its open directory */
	CGPERF_A_PID,		/* u32 */
	CGPERF_A_TID,		/* u32 */
	CGPERF_A_ON_EXEC,	/* flag */
	CGPERF_A_WORD,		/* u32: enum cgperf_word */
	CGPERF_A_NAME,		/* string */
	CGPERF_A_SUMMARY,	/* nest: enum cgperf_summary_attr */
	CGPERF_A_LENT,		/* nest: enum cgperf_lent_attr */
	CGPERF_A_OWNER,		/* nest: enum cgperf_owner_attr */
	CGPERF_A_ROW,		/* nest: enum cgperf_row_attr */
	CGPERF_A_SLOT,		/* u32: an index into CGPERF_A_COUNTER_FDS */
	CGPERF_A_OVER,		/* u64 */
	CGPERF_A_EVENT_FD,	/* s32 */
	CGPERF_A_REGION,	/* string: a path */
	CGPERF_A_WITH_SLICES,	/* flag */
	CGPERF_A_DROPPED,	/* u64: stalls that got no record */
	CGPERF_A_DROPPED_TIME,	/* u64: the sum of their lengths */
	CGPERF_A_SLICES,	/* struct cgperf_slice[] */
	CGPERF_A_STALL,		/* nest: enum cgperf_stall_attr */
	CGPERF_A_WITH_ONGOING,	/* flag */

	__CGPERF_A_MAX
};

#define CGPERF_A_MAX (__CGPERF_A_MAX - 1)

enum cgperf_limit_attr {
	CGPERF_A_LIMIT_UNSPEC,
	CGPERF_A_LIMIT_PAD,
	CGPERF_A_LIMIT_BYTES,		/* u64: the parameter max_bytes */
	CGPERF_A_LIMIT_OBSERVERS,	/* u32 */
	CGPERF_A_LIMIT_COUNTERS,	/* u32: slots of one observer */
	CGPERF_A_LIMIT_REMOVED,		/* u32: removed owners kept for one observer */
	CGPERF_A_LIMIT_REGIONS,		/* u32: paths in use by one user in one container */

	__CGPERF_A_LIMIT_MAX
};

#define CGPERF_A_LIMIT_MAX (__CGPERF_A_LIMIT_MAX - 1)

/* All u64. If any but the clock has grown, the figures are degraded. */
enum cgperf_summary_attr {
	CGPERF_A_SUMMARY_UNSPEC,
	CGPERF_A_SUMMARY_PAD,
	CGPERF_A_SUMMARY_CLOCK,		/* CLOCK_MONOTONIC, up to which the rows reach */
	CGPERF_A_SUMMARY_MISPLACED,	/* times that there was no room, so that an ancestor
					 * was charged, or a region or some blame left out;
					 * that a throttle may have gone unseen; or that
					 * kprobes were found switched off
					 */
	CGPERF_A_SUMMARY_LOST,		/* labels, watches and new threads, anyone's, that
					 * were not recorded for want of memory
					 */
	CGPERF_A_SUMMARY_REBASED,	/* times that a lent counter stepped back */
	CGPERF_A_SUMMARY_OVERFLOW,	/* owners folded unseen despite KEEP_REMOVED */

	__CGPERF_A_SUMMARY_MAX
};

#define CGPERF_A_SUMMARY_MAX (__CGPERF_A_SUMMARY_MAX - 1)

enum cgperf_counter_state {
	CGPERF_COUNTER_EMPTY,	/* nothing was lent for the slot */
	CGPERF_COUNTER_ON,	/* counting, or waiting for its turn on the PMU */
	CGPERF_COUNTER_OFF,	/* it or its leader is disabled, or its CPU went offline */
	CGPERF_COUNTER_ERROR,	/* its pinned group did not fit the PMU */
};

enum cgperf_lent_attr {
	CGPERF_A_LENT_UNSPEC,
	CGPERF_A_LENT_CPU,		/* u32 */
	CGPERF_A_LENT_STATES,		/* u8[]: enum cgperf_counter_state, by slot */

	__CGPERF_A_LENT_MAX
};

#define CGPERF_A_LENT_MAX (__CGPERF_A_LENT_MAX - 1)

enum cgperf_owner_attr {
	CGPERF_A_OWNER_UNSPEC,
	CGPERF_A_OWNER_PAD,
	CGPERF_A_OWNER_ID,		/* u64: never reused */
	CGPERF_A_OWNER_PARENT,		/* u64: absent at the root */
	CGPERF_A_OWNER_NAME,		/* string: the comm, or the directory's name,
					 * cut to 255 bytes
					 */
	CGPERF_A_OWNER_REMOVED,		/* flag */
	CGPERF_A_OWNER_PID,		/* u32: threads only; 0 outside the namespace */
	CGPERF_A_OWNER_TID,		/* u32: likewise; as it was when the watch began */

	__CGPERF_A_OWNER_MAX
};

#define CGPERF_A_OWNER_MAX (__CGPERF_A_OWNER_MAX - 1)

/*
 * A share of a row's wait since the last dump that held the row; it is not a
 * total. In CGPERF_A_ROW_BLAME the cgroup held the CPU meanwhile, and the time is
 * estimated from samples; a cgroup can wait behind itself. In CGPERF_A_ROW_QUOTAS
 * its cpu.max held the tasks back. No nanosecond stands in two shares, and what
 * stands in none is unattributed.
 *
 * A cgroup also stands for those below it that were removed and have left the dumps,
 * or that were among the smallest when the row had more than CGPERF_MAX_BLAMED shares.
 * If the reader does not know it, or finds it removed, the parent can take its place.
 */
struct cgperf_blame {
	__u64 id;
	__u64 parent;		/* 0 for the root */
	__u64 time;
};

#define CGPERF_MAX_BLAMED	32
#define CGPERF_MAX_CPU_TIMES	32	/* at most, in one message */

struct cgperf_cpu_time {
	__u32 cpu;
	__u32 reserved;
	__u64 time;
};

/* More of the account of a row's thread time. All but the count of replies are times. */
enum cgperf_item {
	/* Parts of the time on a CPU: */
	CGPERF_ITEM_IRQ,		/* in devices' interrupt handlers, and in softirqs */
	CGPERF_ITEM_OWN_IRQ,		/* the part of that for packets that it had just sent */
	CGPERF_ITEM_STEAL,		/* its share, by time, of its CPUs' steal time */
	/* Parts of the wait for a CPU, estimated as blame is. Blame has them under the root. */
	CGPERF_ITEM_BEHIND_IRQ,		/* behind ksoftirqd, and the threads of interrupts */
	CGPERF_ITEM_BEHIND_KERNEL,	/* behind other kernel threads */
	/* Sleeps, which are booked as far as they have come: */
	CGPERF_ITEM_DISK,		/* uninterruptible, for I/O or in fsync() and the like */
	CGPERF_ITEM_MEMORY,		/* uninterruptible, for memory; it needs psi */
	CGPERF_ITEM_KERNEL,		/* uninterruptible otherwise */
	CGPERF_ITEM_STOPPED,		/* frozen, or stopped by a signal or a debugger */
	/*
	 * Sleeps that another cgroup ended. They are booked then, but reach back no further than
	 * a second before anybody's last read. A wait for a file lock that lasts longer than a
	 * second is booked as it goes on, without a peer.
	 */
	CGPERF_ITEM_LOCK,		/* for a futex, a file lock or a semaphore */
	CGPERF_ITEM_WOKEN,		/* any other, of a millisecond or more */
	/*
	 * Requests: data sent on a TCP or Unix stream connection by the side that opened it. They
	 * belong to the socket's cgroup and have no label. Many may be open at once.
	 */
	CGPERF_ITEM_REPLY,		/* from each request to the first byte of its answer */
	CGPERF_ITEM_REPLIES,		/* how many of those there were */
	CGPERF_ITEM_UNANSWERED,		/* for how long those were open that a read found
					 * open, or that were closed without an answer
					 */

	CGPERF_NR_ITEMS
};

/*
 * The other side's share of an item, since the last dump that held the row. It is the sender
 * of the packets, the waker, or the server. If it is no cgroup of this machine that is known,
 * @id is 0 and it has an address. A row has up to CGPERF_MAX_PEERS, and drops the smallest.
 */
struct cgperf_peer {
	__u64 id;
	__u64 parent;		/* as in struct cgperf_blame */
	__u64 time;
	__u64 count;		/* of replies or sleeps */
	__u8 address[16];	/* IPv6, or IPv4 as ::ffff:a.b.c.d */
	__u16 port;
	__u16 item;		/* enum cgperf_item */
	__u32 reserved;
};

#define CGPERF_MAX_PEERS	48

enum cgperf_row_attr {
	CGPERF_A_ROW_UNSPEC,
	CGPERF_A_ROW_PAD,
	CGPERF_A_ROW_CPU,		/* u32: absent in a sum, and with CGPERF_F_SUM_CPUS */
	CGPERF_A_ROW_WORD,		/* u32: absent for CGPERF_WORD_NONE */
	CGPERF_A_ROW_REGION,		/* string: the path; absent outside regions */
	CGPERF_A_ROW_FOLDED,		/* flag: the share of removed children */
	CGPERF_A_ROW_FIRST_ENABLE,	/* flag: a process with no word said ENABLE */
	CGPERF_A_ROW_TIME,		/* u64: time on the CPU */
	CGPERF_A_ROW_SWITCHES,		/* u64: times that a task left the CPU */
	CGPERF_A_ROW_CALLS,		/* u64: times the region was begun; absent if 0 */
	CGPERF_A_ROW_COUNTS,		/* u64[]: by slot; absent without slots */
	/*
	 * With CGPERF_F_WAITS. A wait is booked as far as it has come, on the CPUs in whose
	 * queues it was spent. The histogram counts it whole, where and when it ends.
	 */
	CGPERF_A_ROW_WAIT,		/* u64: time runnable but not running */
	CGPERF_A_ROW_WAIT_THROTTLED,	/* u64: the part of that behind cpu.max */
	CGPERF_A_ROW_WAIT_HISTOGRAM,	/* u64[]: element n counts waits from 2^n to
					 * 2^(n+1) ns, n < CGPERF_WAIT_BUCKETS; the
					 * ends are open, and trailing zeros left out
					 */
	/* With CGPERF_F_BLAME, in the own and the folded rows of a dump: */
	CGPERF_A_ROW_BLAME = 15,	/* struct cgperf_blame[]: of the unthrottled wait */
	CGPERF_A_ROW_QUOTAS,		/* struct cgperf_blame[]: of the throttled wait */

	CGPERF_A_ROW_VOLUNTARY,		/* u64: the switches in which the task went to sleep */
	CGPERF_A_ROW_CPU_TIMES,		/* struct cgperf_cpu_time[], by rising CPU: in a dump.
					 * Those that do not fit the message follow in rows of
					 * the same label whose other figures are 0
					 */
	/*
	 * With CGPERF_F_CALL_TIMES, in a dump: the region's calls that have ended, with the
	 * regions inside them. Each is booked where it ends; one that began before the OBSERVE
	 * may be left out. They follow in a row of the same label whose other figures are 0.
	 */
	CGPERF_A_ROW_CALL_WALL,		/* u64: from begin to end */
	CGPERF_A_ROW_CALL_RUN,		/* u64: the part of that on a CPU */
	CGPERF_A_ROW_CALL_WAIT,		/* u64: the part runnable; the rest was asleep */
	CGPERF_A_ROW_CALL_THROTTLED,	/* u64: the part of the wait behind cpu.max */
	CGPERF_A_ROW_CALL_LONGEST,	/* u64: of those since the last dump that held the row */
	CGPERF_A_ROW_CALL_HISTOGRAM,	/* u64[]: element n counts calls that took at least
					 * (4 + n % 4) << (6 + n / 4) ns, up to the next bound;
					 * n < CGPERF_CALL_BUCKETS, otherwise as for waits
					 */
	CGPERF_A_ROW_WAIT_LONGEST,	/* u64: in a dump, since the last that held the row */
	/* With CGPERF_F_ACCOUNT, in a dump. Peers follow in a row of their own, as call times do. */
	CGPERF_A_ROW_ITEMS,		/* u64[]: by enum cgperf_item; trailing zeros are left out */
	CGPERF_A_ROW_PEERS,		/* struct cgperf_peer[] */

	__CGPERF_A_ROW_MAX
};

#define CGPERF_A_ROW_MAX (__CGPERF_A_ROW_MAX - 1)

#define CGPERF_WAIT_BUCKETS	36
#define CGPERF_CALL_BUCKETS	120

#define CGPERF_STALL_RATE	500
#define CGPERF_MAX_STALLS	128
#define CGPERF_MAX_STRETCHES	30	/* of one stall; likewise the next two */
#define CGPERF_MAX_CULPRITS	48
#define CGPERF_MAX_SLICES	2048
#define CGPERF_MAX_SLEEPS	8

/* A stretch of a stall in which the thread was runnable. Times are CLOCK_MONOTONIC. */
struct cgperf_stretch {
	__u64 start;
	__u64 end;
	__u64 quota;		/* if throttled: the cgroup whose cpu.max it was, or 0 */
	__u32 cpu;		/* in whose queue */
	__u32 throttled;	/* 0 or 1 */
};

/*
 * A thread that held the CPU during the unthrottled stretches. Here and below, pid and
 * tid are 0 outside the pid namespace of who asked for stalls. Unless that is the initial
 * one, they are also 0 for a thread that is gone when the stall is explained,
 * which may be a quarter of a second after it has ended.
 */
struct cgperf_culprit {
	__u64 cgroup;
	__u64 time;
	__u32 pid;
	__u32 tid;
	char comm[16];		/* ends in a NUL */
};

/*
 * A thread's stay on a CPU, under its last name and cgroup. Idle time has no slices. A stall
 * that has CGPERF_MAX_SLICES may lack some: the earliest, and those of other CPUs.
 */
struct cgperf_slice {
	__u64 start;
	__u64 end;
	__u64 cgroup;
	__u32 cpu;
	__u32 number;		/* on that CPU; two stalls may share a slice */
	__u32 pid;
	__u32 tid;
	char comm[16];
};

/* Some of a call's time asleep that was spent on one thing. Two may agree in item and cgroup. */
struct cgperf_call_sleep {
	__u64 cgroup;		/* that ended it, for CGPERF_ITEM_LOCK and _WOKEN; or 0 */
	__u64 time;
	__u32 item;		/* enum cgperf_item */
	__u32 reserved;
};

/*
 * length = run + wait + the time asleep
 * wait = throttled + the culprits' times + others + idle + unexplained
 */
enum cgperf_stall_attr {
	CGPERF_A_STALL_UNSPEC,
	CGPERF_A_STALL_PAD,
	CGPERF_A_STALL_END,		/* u64: CLOCK_MONOTONIC */
	CGPERF_A_STALL_LENGTH,		/* u64 */
	CGPERF_A_STALL_CGROUP,		/* u64: this and the next four are as at its end */
	CGPERF_A_STALL_CPU,		/* u32 */
	CGPERF_A_STALL_PID,		/* u32 */
	CGPERF_A_STALL_TID,		/* u32 */
	CGPERF_A_STALL_COMM,		/* string */
	CGPERF_A_STALL_REGION,		/* string: the path; absent outside regions */
	CGPERF_A_STALL_RUN,		/* u64: 0 unless it is a call */
	CGPERF_A_STALL_WAIT,		/* u64 */
	CGPERF_A_STALL_THROTTLED,	/* u64 */
	CGPERF_A_STALL_OTHERS,		/* u64: behind threads too many to name */
	CGPERF_A_STALL_IDLE,		/* u64: the CPU was idle, as while it wakes up */
	CGPERF_A_STALL_UNEXPLAINED,	/* u64: older than what the module keeps, or in
					 * stretches too many to keep
					 */
	CGPERF_A_STALL_STRETCHES,	/* struct cgperf_stretch[], in no order */
	CGPERF_A_STALL_CULPRITS,	/* struct cgperf_culprit[], the longest first */
	CGPERF_A_STALL_ONGOING,		/* flag: the wait goes on; END is how far it has come */
	CGPERF_A_STALL_SLEEPS,		/* struct cgperf_call_sleep[]: the longest, in no order */

	__CGPERF_A_STALL_MAX
};

#define CGPERF_A_STALL_MAX (__CGPERF_A_STALL_MAX - 1)

#endif
