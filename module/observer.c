// SPDX-License-Identifier: GPL-2.0
/*
 * The life of an observer: from CGPERF_CMD_OBSERVE until its socket is released.
 * Requests and dumps run only in system calls on that socket, which hold it open,
 * so they need no reference to the observer. The observer holds the module.
 */

#include <linux/module.h>
#include <net/sock.h>
#include <trace/events/cgroup.h>

#include "hook.h"
#include "memory.h"
#include "observer.h"
#include "slice.h"

struct observer {
	struct list_head list;
	struct sock *sk;	/* held, since a port id is free again before we hear of it */
	u32 portid;
	struct cgperf_ledger *ledger;
};

static DEFINE_MUTEX(lock);	/* for the coming and going of observers */
static LIST_HEAD(observers);	/* read under RCU */
u64 cgperf_observer_bits, cgperf_inheriting_bits;

/* The ledger of the socket that sent @request, or NULL. */
struct cgperf_ledger *cgperf_observer_ledger(const struct sk_buff *request)
{
	struct cgperf_ledger *ledger = NULL;
	const struct observer *observer;

	rcu_read_lock();
	list_for_each_entry_rcu(observer, &observers, list)
		if (observer->sk == NETLINK_CB(request).sk)
			ledger = observer->ledger;
	rcu_read_unlock();
	return ledger;
}

void cgperf_observers_note_removal(enum cgperf_owner_kind kind, u64 id)
{
	const struct observer *observer;

	rcu_read_lock();
	list_for_each_entry_rcu(observer, &observers, list)
		if (observer->ledger->terms.kind == kind)
			cgperf_ledger_note_removal(observer->ledger, id);
	rcu_read_unlock();
}

static void on_rmdir(void *unused, struct cgroup *cgroup, const char *path)
{
	if (cgroup->root == &cgrp_dfl_root)
		cgperf_observers_note_removal(CGPERF_OWNER_CGROUP, cgroup_id(cgroup));
}

static struct cgperf_hook hooks[] = {
	CGPERF_HOOK(cgroup_rmdir, on_rmdir),
	{}
};

static int start(struct observer *observer)
{
	struct cgperf_ledger *ledger = observer->ledger;
	unsigned int cpu;
	int err;

	lockdep_assert_held(&lock);
	err = cgperf_slices_get(&ledger->terms);
	if (err)
		return err;

	WRITE_ONCE(cgperf_observer_bits, cgperf_observer_bits | ledger->terms.bit);
	if (ledger->terms.flags & CGPERF_F_INHERIT)
		WRITE_ONCE(cgperf_inheriting_bits, cgperf_inheriting_bits | ledger->terms.bit);

	/* Removals must reach it before it has rows, and requests only once it has taps. */
	mutex_lock(&ledger->lock);
	list_add_rcu(&observer->list, &observers);
	for_each_cpu(cpu, &ledger->cpus)
		cgperf_slice_add_tap(ledger->taps[cpu]);
	cgperf_ledger_update(ledger);
	cgperf_ledger_unlock(ledger);
	return 0;
}

static void stop(struct observer *observer)
{
	struct cgperf_ledger *ledger = observer->ledger;
	unsigned int cpu;

	lockdep_assert_held(&lock);
	cgperf_ledger_close(ledger);
	list_del_rcu(&observer->list);
	for_each_cpu(cpu, &ledger->cpus)
		cgperf_slice_remove_tap(ledger->taps[cpu]);
	WRITE_ONCE(cgperf_observer_bits, cgperf_observer_bits & ~ledger->terms.bit);
	WRITE_ONCE(cgperf_inheriting_bits, cgperf_inheriting_bits & ~ledger->terms.bit);
	cgperf_slices_put(&ledger->terms);
}

static void destroy(struct observer *observer)
{
	if (observer->ledger)
		cgperf_ledger_destroy(observer->ledger);
	sock_put(observer->sk);
	cgperf_free(observer, sizeof(*observer));
	module_put(THIS_MODULE);
}

static int create(const struct sk_buff *request, struct cgperf_terms *terms,
		  const struct cpumask *cpus, struct netlink_ext_ack *extack)
{
	struct observer *observer;
	int err;

	if (cgperf_observer_ledger(request)) {
		NL_SET_ERR_MSG(extack, "the socket observes already; use another");
		return -EALREADY;
	}
	if (cgperf_observer_bits == U64_MAX) {
		NL_SET_ERR_MSG(extack, "there are " __stringify(CGPERF_MAX_OBSERVERS)
				       " observers already; end one");
		return -EUSERS;
	}
	if (!try_module_get(THIS_MODULE)) {
		NL_SET_ERR_MSG(extack, "the module is being unloaded");
		return -ENODEV;
	}
	observer = cgperf_alloc(sizeof(*observer));
	if (!observer) {
		module_put(THIS_MODULE);
		return -ENOMEM;
	}
	observer->sk = NETLINK_CB(request).sk;
	observer->portid = NETLINK_CB(request).portid;
	sock_hold(observer->sk);

	terms->bit = BIT_ULL(ffz(cgperf_observer_bits));
	observer->ledger = cgperf_ledger_create(terms, cpus);
	err = observer->ledger ? start(observer) : -ENOMEM;
	if (err)
		destroy(observer);
	return err;
}

/* Makes an observer of the socket that sent @request, and fills in terms->bit. */
int cgperf_observer_create(const struct sk_buff *request, struct cgperf_terms *terms,
			   const struct cpumask *cpus, struct netlink_ext_ack *extack)
{
	int err;

	mutex_lock(&lock);
	err = create(request, terms, cpus, extack);
	mutex_unlock(&lock);
	return err;
}

/* The result stays valid only for a holder of the lock. */
static struct observer *find_released(u32 portid)
{
	struct observer *observer, *found = NULL;

	rcu_read_lock();
	list_for_each_entry_rcu(observer, &observers, list)
		if (observer->portid == portid && sock_flag(observer->sk, SOCK_DEAD))
			found = observer;
	rcu_read_unlock();
	return found;
}

/* Hears of every netlink socket of the machine, so strangers must not wait for the lock. */
static int on_release(struct notifier_block *block, unsigned long event, void *data)
{
	const struct netlink_notify *notify = data;
	struct observer *observer;

	if (event != NETLINK_URELEASE || notify->protocol != NETLINK_GENERIC ||
	    !find_released(notify->portid))
		return NOTIFY_DONE;

	mutex_lock(&lock);
	while ((observer = find_released(notify->portid))) {
		stop(observer);
		destroy(observer);
	}
	mutex_unlock(&lock);
	cgperf_regions_trim();
	return NOTIFY_DONE;
}

static struct notifier_block notifier = { .notifier_call = on_release };

int __init cgperf_observers_init(void)
{
	int err = netlink_register_notifier(&notifier);

	if (err)
		return err;
	err = cgperf_hooks_attach(hooks);
	if (err)
		netlink_unregister_notifier(&notifier);
	return err;
}

void cgperf_observers_exit(void)
{
	cgperf_hooks_detach(hooks);
	/* This waits for the on_release() that dropped the last reference to the module. */
	netlink_unregister_notifier(&notifier);
	tracepoint_synchronize_unregister();
}
