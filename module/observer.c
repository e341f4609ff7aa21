// SPDX-License-Identifier: GPL-2.0
/*
 * The life of an observer: from CGPERF_CMD_OBSERVE until its socket is released.
 * Requests and dumps run only in system calls on that socket, which hold it open,
 * so they need no reference to the observer. The observer holds the module.
 *
 * Starting and stopping one patches code and waits for grace periods. That is done in
 * the background, where it delays neither drains nor the release of other sockets.
 */

#include <linux/module.h>
#include <net/sock.h>

#include "assign.h"
#include "drain.h"
#include "memory.h"
#include "observer.h"
#include "switch.h"
#include "worker.h"

struct observer {
	struct list_head list;
	struct sock *sk;	/* held, since a port id is free again before we hear of it */
	u32 portid;
	unsigned long released;
	struct cgperf_totals *totals;
};

/* The arguments of a request that a workqueue carries out. */
struct arguments {
	const struct sk_buff *skb;
	const struct cgperf_config *config;
	const struct cpumask *cpus;
	struct cgperf_totals *totals;
	struct cgroup *cgroup;
	struct cgperf_counters *counters;
	unsigned int cpu;
};

struct stalls_job {
	struct cgperf_totals *totals;
	const struct cgperf_stall_filter *filter;
	struct eventfd_ctx *event;
	struct pid_namespace *pid_ns;
};

static DEFINE_MUTEX(lock);	/* for the coming and going of observers; only workers take it */
static LIST_HEAD(observers);	/* read under RCU */
u64 cgperf_observer_bits, cgperf_inheriting_bits;
atomic64_t cgperf_following_bits;

/* The totals of the socket that sent @request, or NULL. Its sender may read the config. */
struct cgperf_totals *cgperf_observer_totals(const struct sk_buff *request)
{
	struct cgperf_totals *totals = NULL;
	const struct observer *observer;

	rcu_read_lock();
	list_for_each_entry_rcu(observer, &observers, list)
		if (observer->sk == NETLINK_CB(request).sk)
			totals = observer->totals;
	rcu_read_unlock();
	return totals;
}

static int add_totals(void *totals)
{
	return cgperf_drain_add(totals);
}

static int remove_totals(void *totals)
{
	cgperf_drain_remove(totals);
	return 0;
}

static int start(struct observer *observer, const struct arguments *request)
{
	struct cgperf_config config = *request->config;
	int err;

	lockdep_assert_held(&lock);
	config.bit = BIT_ULL(ffz(cgperf_observer_bits));
	observer->totals = cgperf_totals_create(&config, request->cpus);
	if (!observer->totals)
		return -ENOMEM;
	err = cgperf_switch_get(config.flags);
	if (err)
		goto destroy;
	/* Removals must be noted from before it has an entry. */
	WRITE_ONCE(cgperf_observer_bits, cgperf_observer_bits | config.bit);
	err = cgperf_call(cgperf_worker, add_totals, observer->totals);
	if (err)
		goto put;

	if (config.flags & CGPERF_F_INHERIT)
		WRITE_ONCE(cgperf_inheriting_bits, cgperf_inheriting_bits | config.bit);
	observer->sk = NETLINK_CB(request->skb).sk;
	observer->portid = NETLINK_CB(request->skb).portid;
	sock_hold(observer->sk);
	list_add_rcu(&observer->list, &observers);
	return 0;

put:
	WRITE_ONCE(cgperf_observer_bits, cgperf_observer_bits & ~config.bit);
	cgperf_switch_put(config.flags);
destroy:
	cgperf_totals_destroy(observer->totals);
	return err;
}

/* A watch for stalls needs the probes of such an observer, but none of its rows. */
static u32 probes_for(const struct cgperf_stall_filter *filter)
{
	return CGPERF_F_WAITS |
	       (filter->of_calls ? CGPERF_F_CALL_TIMES | CGPERF_F_ACCOUNT | CGPERF_F_DEPENDENCIES : 0);
}

static int start_stalls(const struct stalls_job *job)
{
	const u32 probes = probes_for(job->filter);
	struct cgperf_stall_watch *watch;
	int err;

	lockdep_assert_held(&lock);
	err = job->totals->stalls ? -EALREADY : cgperf_switch_get(probes);
	if (err)
		return err;
	watch = cgperf_stalls_start(job->filter, job->event, job->pid_ns);
	if (!watch) {
		cgperf_switch_put(probes);
		return -ENOMEM;
	}
	/* Pairs with encode_stalls(), for another thread with the same socket. */
	smp_store_release(&job->totals->stalls, watch);
	return 0;
}

static void stop_stalls(struct cgperf_stall_watch *watch)
{
	const u32 probes = probes_for(cgperf_stalls_filter(watch));

	cgperf_stalls_stop(watch);
	cgperf_switch_put(probes);
}

static void stop(struct observer *observer)
{
	const struct cgperf_config config = observer->totals->config;

	lockdep_assert_held(&lock);
	list_del_rcu(&observer->list);
	if (observer->totals->stalls)
		stop_stalls(observer->totals->stalls);
	cgperf_call(cgperf_worker, remove_totals, observer->totals);
	cgperf_totals_destroy(observer->totals);
	WRITE_ONCE(cgperf_observer_bits, cgperf_observer_bits & ~config.bit);
	atomic64_andnot(config.bit, &cgperf_following_bits);
	WRITE_ONCE(cgperf_inheriting_bits, cgperf_inheriting_bits & ~config.bit);
	cgperf_switch_put(config.flags);

	/* Afterwards no request sees the observer, and no fork hands its bit on. */
	synchronize_rcu();
	cgperf_tags_unwatch(config.bit);
	sock_put(observer->sk);
	cgperf_free(observer, sizeof(*observer));
	cgperf_regions_trim();
}

static void stop_released(void)
{
	struct observer *observer, *next;

	list_for_each_entry_safe(observer, next, &observers, list)
		if (test_bit(0, &observer->released))
			stop(observer);
}

static int create(void *data)
{
	const struct arguments *request = data;
	struct observer *observer = NULL;
	int err;

	mutex_lock(&lock);
	stop_released();
	if (cgperf_observer_totals(request->skb)) {
		err = -EALREADY;
	} else if (cgperf_observer_bits == U64_MAX) {
		err = -EUSERS;
	} else {
		observer = cgperf_alloc(sizeof(*observer));
		err = observer ? start(observer, request) : -ENOMEM;
	}
	mutex_unlock(&lock);
	if (err)
		cgperf_free(observer, sizeof(*observer));
	return err;
}

/* Makes an observer of the socket that sent @request. */
int cgperf_observer_create(const struct sk_buff *request, const struct cgperf_config *config,
			   const struct cpumask *cpus)
{
	int err;

	if (!try_module_get(THIS_MODULE))
		return -ENODEV;
	err = cgperf_call(cgperf_background, create, &(struct arguments){ request, config, cpus });
	if (err)
		module_put(THIS_MODULE);
	return err;
}

static int watch(void *data)
{
	const struct arguments *request = data;

	/* What the CPUs have gathered before is not for a follower. */
	if (request->totals->config.kind != CGPERF_OWNER_CGROUP)
		cgperf_drain_read(request->totals);
	return cgperf_totals_watch(request->totals, request->cgroup);
}

int cgperf_observer_watch(struct cgperf_totals *totals, struct cgroup *cgroup)
{
	const struct cgperf_config *config = &totals->config;
	const bool follow = config->kind != CGPERF_OWNER_CGROUP;
	int err = 0;

	if (follow)
		atomic64_or(config->bit, &cgperf_following_bits);
	/* A tag tells the CPUs where to read counters, and new threads who follows them. */
	if (follow || (config->flags & CGPERF_F_WATCHED_COUNTS && config->nr_counters))
		err = cgperf_assign_cgroup_watch(cgroup, config->bit);
	if (follow && !err)
		err = cgperf_assign_members_watch(cgroup, config->bit);
	return err ?: cgperf_call(cgperf_worker, watch,
				  &(struct arguments){ .totals = totals, .cgroup = cgroup });
}

static int watch_stalls(void *job)
{
	int err;

	mutex_lock(&lock);
	err = start_stalls(job);
	mutex_unlock(&lock);
	return err;
}

/* Takes over @event, unless it fails. */
int cgperf_observer_watch_stalls(struct cgperf_totals *totals,
				 const struct cgperf_stall_filter *filter,
				 struct eventfd_ctx *event)
{
	struct stalls_job job = { totals, filter, event, task_active_pid_ns(current) };

	return cgperf_call(cgperf_background, watch_stalls, &job);
}

static int lend(void *data)
{
	struct arguments *request = data;

	return cgperf_drain_lend(request->totals, request->cpu, &request->counters);
}

/* Takes over @counters, even if it fails. */
int cgperf_observer_lend(struct cgperf_totals *totals, unsigned int cpu,
			 struct cgperf_counters *counters)
{
	struct arguments request = { .totals = totals, .counters = counters, .cpu = cpu };
	const int err = cgperf_call(cgperf_worker, lend, &request);

	cgperf_counters_return(request.counters);
	return err;
}

static void release(struct work_struct *work)
{
	mutex_lock(&lock);
	stop_released();
	mutex_unlock(&lock);
}

static DECLARE_WORK(release_work, release);

/* Every netlink socket of the machine is released through this chain, so it does not wait. */
static int on_release(struct notifier_block *block, unsigned long event, void *data)
{
	const struct netlink_notify *notify = data;
	struct observer *observer;

	if (event != NETLINK_URELEASE || notify->protocol != NETLINK_GENERIC)
		return NOTIFY_DONE;
	rcu_read_lock();
	list_for_each_entry_rcu(observer, &observers, list) {
		if (observer->portid != notify->portid || !sock_flag(observer->sk, SOCK_DEAD) ||
		    test_and_set_bit(0, &observer->released))
			continue;
		queue_work(cgperf_background, &release_work);
		/* The module can be unloaded as soon as close() returns, and then waits. */
		module_put(THIS_MODULE);
	}
	rcu_read_unlock();
	return NOTIFY_DONE;
}

static struct notifier_block notifier = { .notifier_call = on_release };

int __init cgperf_observers_init(void)
{
	return netlink_register_notifier(&notifier);
}

/* Waits until the observers whose sockets are closed have given up their memory. */
void cgperf_observers_flush(void)
{
	flush_work(&release_work);
}

void cgperf_observers_exit(void)
{
	/* This waits for the on_release() that dropped the last reference to the module. */
	netlink_unregister_notifier(&notifier);
	cgperf_observers_flush();
}
