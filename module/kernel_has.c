// SPDX-License-Identifier: GPL-2.0
/*
 * Questions to the kernel's headers, for compat.h. This is not part of the module: Kbuild
 * compiles each part TRY_X by itself, and defines CGPERF_HAS_X if that succeeds.
 */

#ifdef TRY_CGROUP_ANCESTOR_IDS
#include <linux/cgroup.h>
size_t has = offsetof(struct cgroup, ancestor_ids);
#endif

#ifdef TRY_CGROUP_GET_FROM_ID
#include <linux/cgroup.h>
void *has = cgroup_get_from_id;
#endif

#ifdef TRY_EVENTFD_SIGNAL_COUNT
#include <linux/eventfd.h>
size_t has = sizeof((eventfd_signal(NULL, 1), 0));
#endif

#ifdef TRY_KMALLOC_SIZE_ROUNDUP
#include <linux/slab.h>
void *has = kmalloc_size_roundup;
#endif

#ifdef TRY_LLIST_ADD_UNLOCKED
#include <linux/llist.h>
void *has = __llist_add;
#endif

#ifdef TRY_RB_ADD
#include <linux/rbtree.h>
void *has = rb_add;
#endif

#ifdef TRY_SCHED_DELAYED
#include <linux/sched.h>
size_t has = offsetof(struct sched_entity, sched_delayed);
#endif

#ifdef TRY_TASK_THROTTLED
#include <linux/sched.h>
size_t has = offsetof(struct task_struct, throttle_node);
#endif

#ifdef TRY_SWITCH_STATE
#include <trace/events/sched.h>
static_assert(!__same_type(check_trace_callback_type_sched_switch,
			   void(void (*)(void *, bool, struct task_struct *,
					 struct task_struct *))));
#endif
