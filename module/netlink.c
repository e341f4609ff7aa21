// SPDX-License-Identifier: GPL-2.0
/* The generic netlink family: requests are checked here. uapi/linux/cgperf.h is the manual. */

#include <linux/module.h>

#include "assign.h"
#include "compat.h"
#include "label.h"
#include "memory.h"
#include "netlink.h"
#include "observer.h"
#include "reply.h"
#include "throttle.h"

#define ALL_FLAGS (2 * CGPERF_F_DEPENDENCIES - 1)

#define fail(extack, err, why) ({ NL_SET_ERR_MSG(extack, why); -(err); })

static struct genl_family family;

static const struct nla_policy empty_policy[CGPERF_A_PAD + 1];

static const struct nla_policy observe_policy[] = {
	[CGPERF_A_OWNER_KIND] = NLA_POLICY_MAX(NLA_U32, CGPERF_OWNER_THREAD),
	[CGPERF_A_FLAGS] = NLA_POLICY_MASK(NLA_U32, ALL_FLAGS),
	[CGPERF_A_CPUS] = { .type = NLA_BINARY },
	[CGPERF_A_NR_COUNTERS] = NLA_POLICY_MAX(NLA_U32, CGPERF_MAX_COUNTERS),
};

static const struct nla_policy lend_policy[] = {
	[CGPERF_A_CPU] = { .type = NLA_U32 },
	[CGPERF_A_COUNTER_FDS] = NLA_POLICY_MIN_LEN(sizeof(s32)),
};

#define CGROUP_POLICY					\
	[CGPERF_A_PAD] = { .type = NLA_FLAG },		\
	[CGPERF_A_CGROUP_ID] = { .type = NLA_U64 },	\
	[CGPERF_A_CGROUP_FD] = { .type = NLA_S32 }

#define TASK_POLICY					\
	[CGPERF_A_PID] = NLA_POLICY_MIN(NLA_U32, 1),	\
	[CGPERF_A_TID] = NLA_POLICY_MIN(NLA_U32, 1)

static const struct nla_policy watch_policy[] = {
	CGROUP_POLICY,
	TASK_POLICY,
	[CGPERF_A_ON_EXEC] = { .type = NLA_FLAG },
};

static const struct nla_policy read_policy[] = {
	CGROUP_POLICY,
	[CGPERF_A_CPU] = { .type = NLA_U32 },
};

static const struct nla_policy label_policy[] = {
	CGROUP_POLICY,
	TASK_POLICY,
	[CGPERF_A_WORD] = NLA_POLICY_MAX(NLA_U32, CGPERF_WORD_DISABLED),
};

static const struct nla_policy begin_policy[] = {
	[CGPERF_A_NAME] = { .type = NLA_NUL_STRING, .len = CGPERF_NAME_MAX },
};

static const struct nla_policy stalls_policy[] = {
	CGROUP_POLICY,
	[CGPERF_A_OVER] = { .type = NLA_U64 },
	[CGPERF_A_EVENT_FD] = { .type = NLA_S32 },
	[CGPERF_A_REGION] = { .type = NLA_NUL_STRING, .len = CGPERF_PATH_MAX },
	[CGPERF_A_NAME] = { .type = NLA_NUL_STRING, .len = CGPERF_NAME_MAX },
	[CGPERF_A_WITH_SLICES] = { .type = NLA_FLAG },
	[CGPERF_A_WITH_ONGOING] = { .type = NLA_FLAG },
};

static bool may_observe(const struct sk_buff *skb)
{
	return netlink_capable(skb, CAP_PERFMON) || netlink_capable(skb, CAP_SYS_ADMIN);
}

/* Names the cause of the errors that come up from the lower layers. */
static int explain(struct netlink_ext_ack *extack, int err)
{
	switch (err) {
	case -ENOMEM:
		return fail(extack, ENOMEM, "out of memory, or over the module's max_bytes");
	case -ENOENT:
		return fail(extack, ENOENT, "no such cgroup");
	case -ESRCH:
		return fail(extack, ESRCH, "no such thread or process");
	case -ENOTCONN:
		return fail(extack, ENOTCONN, "the socket is not an observer");
	case -EPERM:
		return fail(extack, EPERM, "needs CAP_PERFMON in the initial user namespace");
	case -EALREADY:
		return fail(extack, EALREADY, "the socket observes already; use another");
	case -EUSERS:
		return fail(extack, EUSERS, "there are " __stringify(CGPERF_MAX_OBSERVERS)
					    " observers already; end one");
	case -EDQUOT:
		return fail(extack, EDQUOT,
			    "this user has too many regions in use in this container");
	case -ENAMETOOLONG:
		return fail(extack, ENAMETOOLONG, "the nested regions' path is too long");
	default:
		return err;
	}
}

static u32 get_u32(const struct nlattr *attr)
{
	return attr ? nla_get_u32(attr) : 0;
}

static bool names_cgroup(struct nlattr *const *attrs)
{
	return attrs[CGPERF_A_CGROUP_ID] || attrs[CGPERF_A_CGROUP_FD];
}

static int count_targets(struct nlattr *const *attrs)
{
	return !!attrs[CGPERF_A_CGROUP_ID] + !!attrs[CGPERF_A_CGROUP_FD] + !!attrs[CGPERF_A_PID] +
	       !!attrs[CGPERF_A_TID];
}

static struct cgroup *get_cgroup(struct nlattr *const *attrs, struct netlink_ext_ack *extack)
{
	struct cgroup *cgroup;

	if (attrs[CGPERF_A_CGROUP_ID]) {
		cgroup = cgroup_get_from_id(nla_get_u64(attrs[CGPERF_A_CGROUP_ID]));
		return IS_ERR_OR_NULL(cgroup) ? ERR_PTR(-ENOENT) : cgroup;
	}
	cgroup = cgroup_get_from_fd(nla_get_s32(attrs[CGPERF_A_CGROUP_FD]));
	if (IS_ERR(cgroup) && PTR_ERR(cgroup) != -ENOENT)
		return ERR_PTR(fail(extack, EBADF, "the descriptor is not a cgroup v2 directory"));
	return cgroup;
}

static int assign_task(struct nlattr *const *attrs, const struct cgperf_assignment *what)
{
	if (attrs[CGPERF_A_PID])
		return cgperf_assign_process(nla_get_u32(attrs[CGPERF_A_PID]), what);
	return cgperf_assign_thread(get_u32(attrs[CGPERF_A_TID]), what);
}

static bool observes_cpu(const struct cgperf_totals *totals, u32 cpu)
{
	return cpu < nr_cpu_ids && cpumask_test_cpu(cpu, &totals->cpus);
}

static struct sk_buff *new_reply(struct genl_info *info, void **header)
{
	struct sk_buff *reply = alloc_skb(CGPERF_MESSAGE_SIZE, GFP_KERNEL);

	if (reply)
		*header = genlmsg_put_reply(reply, info, &family, 0, info->genlhdr->cmd);
	return reply;
}

static int send_reply(struct genl_info *info, struct sk_buff *reply, void *header, int err)
{
	if (err) {
		nlmsg_free(reply);
		return explain(info->extack, err);
	}
	genlmsg_end(reply, header);
	return genlmsg_reply(reply, info);
}

static u32 features(void)
{
	return CGPERF_FEATURE_VOLUNTARY | CGPERF_FEATURE_FOLLOW | CGPERF_FEATURE_WAITS |
	       CGPERF_FEATURE_STALLS | (cgperf_sees_prctl ? CGPERF_FEATURE_PRCTL : 0) |
	       (cgperf_sees_throttles ? CGPERF_FEATURE_UNTHROTTLE : 0) |
	       (IS_ENABLED(CONFIG_SOCK_CGROUP_DATA) ? CGPERF_FEATURE_REPLIES : 0);
}

static int put_limits(struct sk_buff *reply)
{
	struct nlattr *nest = nla_nest_start(reply, CGPERF_A_LIMITS);

	if (!nest ||
	    nla_put_u64_64bit(reply, CGPERF_A_LIMIT_BYTES, READ_ONCE(cgperf_max_bytes),
			      CGPERF_A_LIMIT_PAD) ||
	    nla_put_u32(reply, CGPERF_A_LIMIT_OBSERVERS, CGPERF_MAX_OBSERVERS) ||
	    nla_put_u32(reply, CGPERF_A_LIMIT_COUNTERS, CGPERF_MAX_COUNTERS) ||
	    nla_put_u32(reply, CGPERF_A_LIMIT_REMOVED, CGPERF_MAX_REMOVED) ||
	    nla_put_u32(reply, CGPERF_A_LIMIT_REGIONS, CGPERF_REGIONS_PER_USER))
		return -EMSGSIZE;
	nla_nest_end(reply, nest);
	return 0;
}

static int do_info(struct sk_buff *skb, struct genl_info *info)
{
	void *header;
	struct sk_buff *reply = new_reply(info, &header);
	int err;

	if (!reply)
		return explain(info->extack, -ENOMEM);
	err = nla_put_string(reply, CGPERF_A_VERSION, CGPERF_VERSION) ?:
	      nla_put_u32(reply, CGPERF_A_FEATURES, features()) ?:
	      nla_put_u32(reply, CGPERF_A_FLAGS, ALL_FLAGS) ?: put_limits(reply);
	if (!err && may_observe(skb)) {
		cgperf_observers_flush();
		err = nla_put_u64_64bit(reply, CGPERF_A_BYTES, cgperf_bytes(), CGPERF_A_PAD);
	}
	return send_reply(info, reply, header, err);
}

static int parse_cpus(const struct nlattr *attr, struct cpumask *cpus,
		      struct netlink_ext_ack *extack)
{
	const u32 *words;

	if (!attr) {
		cpumask_copy(cpus, cpu_possible_mask);
		return 0;
	}
	if (nla_len(attr) % sizeof(*words))
		return fail(extack, EINVAL, "the set of CPUs is not a whole number of words");
	words = nla_data(attr);
	for (unsigned int cpu = 0; cpu < nla_len(attr) * BITS_PER_BYTE; cpu++) {
		if (!(words[cpu / 32] & BIT(cpu % 32)))
			continue;
		if (cpu >= nr_cpu_ids || !cpu_possible(cpu))
			return fail(extack, ERANGE, "this machine cannot have such a CPU");
		cpumask_set_cpu(cpu, cpus);
	}
	return cpumask_empty(cpus) ? fail(extack, EINVAL, "the set of CPUs is empty") : 0;
}

static int do_observe(struct sk_buff *skb, struct genl_info *info)
{
	struct cgperf_config config = {
		.kind = get_u32(info->attrs[CGPERF_A_OWNER_KIND]),
		.flags = get_u32(info->attrs[CGPERF_A_FLAGS]),
		.nr_counters = get_u32(info->attrs[CGPERF_A_NR_COUNTERS]),
	};
	cpumask_var_t cpus;
	int err;

	if (!may_observe(skb))
		return explain(info->extack, -EPERM);
	if (config.flags & CGPERF_F_BLAME && !(config.flags & CGPERF_F_WAITS))
		return fail(info->extack, EINVAL, "CGPERF_F_BLAME needs CGPERF_F_WAITS");
	if (config.flags & CGPERF_F_CALL_TIMES &&
	    ~config.flags & (CGPERF_F_REGIONS | CGPERF_F_WAITS))
		return fail(info->extack, EINVAL,
			    "CGPERF_F_CALL_TIMES needs CGPERF_F_REGIONS and CGPERF_F_WAITS");
	if (config.flags & CGPERF_F_ACCOUNT && !(config.flags & CGPERF_F_WAITS))
		return fail(info->extack, EINVAL, "CGPERF_F_ACCOUNT needs CGPERF_F_WAITS");
	if (config.flags & CGPERF_F_DEPENDENCIES && !(config.flags & CGPERF_F_ACCOUNT))
		return fail(info->extack, EINVAL, "CGPERF_F_DEPENDENCIES needs CGPERF_F_ACCOUNT");
	if (config.flags & CGPERF_F_CPU_TIMES && !(config.flags & CGPERF_F_SUM_CPUS))
		return fail(info->extack, EINVAL, "CGPERF_F_CPU_TIMES needs CGPERF_F_SUM_CPUS");
	if (!zalloc_cpumask_var(&cpus, GFP_KERNEL))
		return explain(info->extack, -ENOMEM);
	err = parse_cpus(info->attrs[CGPERF_A_CPUS], cpus, info->extack) ?:
	      cgperf_observer_create(skb, &config, cpus);
	free_cpumask_var(cpus);
	return explain(info->extack, err);
}

static void name_refused_slot(struct genl_info *info, u32 slot)
{
	void *header;
	struct sk_buff *reply = new_reply(info, &header);

	if (reply)
		send_reply(info, reply, header, nla_put_u32(reply, CGPERF_A_SLOT, slot));
}

static int do_lend(struct sk_buff *skb, struct genl_info *info)
{
	struct cgperf_totals *totals = cgperf_observer_totals(skb);
	const struct nlattr *fds = info->attrs[CGPERF_A_COUNTER_FDS];
	const u32 cpu = get_u32(info->attrs[CGPERF_A_CPU]);
	struct cgperf_counters *counters;
	int err, refused = -1;

	if (!totals)
		return explain(info->extack, -ENOTCONN);
	if (!fds || !info->attrs[CGPERF_A_CPU])
		return fail(info->extack, EINVAL, "lending needs a CPU and descriptors");
	if (nla_len(fds) != totals->config.nr_counters * sizeof(s32))
		return fail(info->extack, EINVAL, "there must be one descriptor for each slot");
	if (!observes_cpu(totals, cpu))
		return fail(info->extack, ENODEV, "the CPU is not observed");

	counters = cgperf_counters_borrow(nla_data(fds), totals->config.nr_counters, cpu, &refused,
					  info->extack);
	if (refused >= 0 && info->nlhdr->nlmsg_flags & NLM_F_ECHO)
		name_refused_slot(info, refused);
	err = PTR_ERR_OR_ZERO(counters) ?: cgperf_observer_lend(totals, cpu, counters);
	if (err == -ENODEV)
		return fail(info->extack, ENODEV, "the CPU is offline");
	return explain(info->extack, err);
}

static int watch_cgroup(struct cgperf_totals *totals, struct genl_info *info)
{
	struct cgroup *cgroup = get_cgroup(info->attrs, info->extack);
	struct sk_buff *reply;
	int err = -ENOMEM;
	void *header;

	if (IS_ERR(cgroup))
		return explain(info->extack, PTR_ERR(cgroup));
	reply = new_reply(info, &header);
	if (reply)
		err = nla_put_u64_64bit(reply, CGPERF_A_CGROUP_ID, cgroup_id(cgroup), CGPERF_A_PAD) ?:
			      cgperf_observer_watch(totals, cgroup);
	cgroup_put(cgroup);
	return send_reply(info, reply, header, err);
}

static int do_watch(struct sk_buff *skb, struct genl_info *info)
{
	struct cgperf_assignment what = { .on_exec = info->attrs[CGPERF_A_ON_EXEC] };
	struct cgperf_totals *totals = cgperf_observer_totals(skb);

	if (!totals)
		return explain(info->extack, -ENOTCONN);
	if (count_targets(info->attrs) != 1)
		return fail(info->extack, EINVAL, "name one cgroup, process or thread");
	if (names_cgroup(info->attrs) && what.on_exec)
		return fail(info->extack, EINVAL, "only a task's watch can wait for an exec");
	if (names_cgroup(info->attrs))
		return watch_cgroup(totals, info);
	if (totals->config.kind == CGPERF_OWNER_CGROUP)
		return fail(info->extack, EINVAL, "this observer watches only cgroups");
	what.watch = totals->config.bit;
	return explain(info->extack, assign_task(info->attrs, &what));
}

static int parse_query(const struct cgperf_totals *totals, struct nlattr *const *attrs,
		       struct cgperf_query *query, struct netlink_ext_ack *extack)
{
	struct cgroup *cgroup;

	*query = (struct cgperf_query){ .cpu = -1 };
	if (!totals)
		return -ENOTCONN;
	if (attrs[CGPERF_A_CPU]) {
		query->cpu = nla_get_u32(attrs[CGPERF_A_CPU]);
		if (!observes_cpu(totals, query->cpu))
			return fail(extack, EINVAL, "the CPU is not observed");
		if (totals->config.flags & CGPERF_F_SUM_CPUS)
			return fail(extack, EINVAL, "this observer's rows are sums over its CPUs");
	}
	if (!names_cgroup(attrs))
		return 0;
	if (totals->config.kind != CGPERF_OWNER_CGROUP)
		return fail(extack, EINVAL, "this observer counts tasks, not cgroups");
	if (attrs[CGPERF_A_CGROUP_ID] && attrs[CGPERF_A_CGROUP_FD])
		return fail(extack, EINVAL, "name the cgroup by id or by descriptor, not both");

	cgroup = get_cgroup(attrs, extack);
	if (!IS_ERR(cgroup)) {
		query->cgroup = cgroup;
		query->id = cgroup_id(cgroup);
	} else if (attrs[CGPERF_A_CGROUP_ID]) {
		query->id = nla_get_u64(attrs[CGPERF_A_CGROUP_ID]);
	}
	return query->id ? 0 : PTR_ERR(cgroup);
}

static void put_query(const struct cgperf_query *query)
{
	if (query->cgroup)
		cgroup_put(query->cgroup);
}

static int do_read(struct sk_buff *skb, struct genl_info *info)
{
	struct cgperf_totals *totals = cgperf_observer_totals(skb);
	struct cgperf_query query;
	struct sk_buff *reply;
	void *header;
	int err;

	err = parse_query(totals, info->attrs, &query, info->extack);
	if (err)
		return explain(info->extack, err);
	reply = new_reply(info, &header);
	err = reply ? cgperf_reply_sum(totals, &query, reply) : -ENOMEM;
	put_query(&query);
	return send_reply(info, reply, header, err);
}

static int encode_read(struct cgperf_dump *dump)
{
	const struct netlink_callback *cb = dump->cb;
	struct cgperf_totals *totals = cgperf_observer_totals(cb->skb);
	struct nlattr *attrs[ARRAY_SIZE(read_policy)];
	struct cgperf_query query;
	int err;

	err = genlmsg_parse(cb->nlh, &family, attrs, ARRAY_SIZE(attrs) - 1, read_policy,
			    cb->extack);
	if (err)
		return err;
	if (totals && attrs[CGPERF_A_CPU])
		return fail(cb->extack, EINVAL, "a dump covers all of the observer's CPUs");
	err = parse_query(totals, attrs, &query, cb->extack) ?:
	      cgperf_reply_dump(totals, &query, dump);
	put_query(&query);
	return err;
}

static int dump_read(struct sk_buff *skb, struct netlink_callback *cb)
{
	return explain(cb->extack, cgperf_dump_next(skb, cb, &family, encode_read));
}

static int parse_stall_filter(struct nlattr *const *attrs, struct cgperf_stall_filter *filter,
			      struct netlink_ext_ack *extack)
{
	const struct nlattr *path = attrs[CGPERF_A_REGION], *name = attrs[CGPERF_A_NAME];
	struct cgroup *cgroup;

	if (!attrs[CGPERF_A_OVER] || !attrs[CGPERF_A_EVENT_FD])
		return fail(extack, EINVAL, "a watch for stalls needs a length and an eventfd");
	filter->over = nla_get_u64(attrs[CGPERF_A_OVER]);
	filter->with_slices = attrs[CGPERF_A_WITH_SLICES];
	filter->of_calls = path || name;
	filter->with_ongoing = attrs[CGPERF_A_WITH_ONGOING] && !filter->of_calls;
	if (filter->of_calls) {
		strscpy(filter->regions[0], nla_data(path ?: name), sizeof(filter->regions[0]));
		strscpy(filter->regions[1], nla_data(name ?: path), sizeof(filter->regions[1]));
	}
	filter->cgroup = cgroup_id(&cgrp_dfl_root.cgrp);
	if (!names_cgroup(attrs))
		return 0;
	if (attrs[CGPERF_A_CGROUP_ID] && attrs[CGPERF_A_CGROUP_FD])
		return fail(extack, EINVAL, "name the cgroup by id or by descriptor, not both");
	cgroup = get_cgroup(attrs, extack);
	if (IS_ERR(cgroup))
		return PTR_ERR(cgroup);
	filter->cgroup = cgroup_id(cgroup);
	filter->level = cgroup->level;
	cgroup_put(cgroup);
	return 0;
}

static int do_watch_stalls(struct sk_buff *skb, struct genl_info *info)
{
	struct cgperf_totals *totals = cgperf_observer_totals(skb);
	struct cgperf_stall_filter filter = {};
	struct eventfd_ctx *event;
	int err;

	err = totals ? parse_stall_filter(info->attrs, &filter, info->extack) : -ENOTCONN;
	if (err)
		return explain(info->extack, err);
	event = eventfd_ctx_fdget(nla_get_s32(info->attrs[CGPERF_A_EVENT_FD]));
	if (IS_ERR(event))
		return fail(info->extack, EBADF, "the descriptor is not an eventfd");
	filter.cpus = &totals->cpus;
	filter.watcher = totals->config.kind == CGPERF_OWNER_CGROUP ? 0 : totals->config.bit;
	err = cgperf_observer_watch_stalls(totals, &filter, event);
	if (err)
		eventfd_ctx_put(event);
	if (err == -EALREADY)
		return fail(info->extack, EALREADY,
			    "the socket watches stalls already; use another");
	return explain(info->extack, err);
}

static int encode_stalls(struct cgperf_dump *dump)
{
	const struct cgperf_totals *totals = cgperf_observer_totals(dump->cb->skb);
	struct cgperf_stall_watch *watch;

	if (!totals)
		return -ENOTCONN;
	/* Pairs with start_stalls(). */
	watch = smp_load_acquire(&totals->stalls);
	if (!watch)
		return fail(dump->cb->extack, EINVAL, "the socket watches no stalls");
	return cgperf_reply_stalls(watch, dump);
}

static int dump_stalls(struct sk_buff *skb, struct netlink_callback *cb)
{
	return explain(cb->extack, cgperf_dump_next(skb, cb, &family, encode_stalls));
}

static int do_label(struct sk_buff *skb, struct genl_info *info)
{
	struct cgperf_assignment what = { .word = get_u32(info->attrs[CGPERF_A_WORD]) };
	struct cgroup *cgroup;
	int err;

	if (!info->attrs[CGPERF_A_WORD])
		return fail(info->extack, EINVAL, "a label needs a word");
	if (count_targets(info->attrs) > 1)
		return fail(info->extack, EINVAL, "name at most one cgroup, process or thread");
	what.only_own_process = !count_targets(info->attrs) || !may_observe(skb);
	if (!names_cgroup(info->attrs))
		return explain(info->extack, assign_task(info->attrs, &what));

	cgroup = what.only_own_process ? ERR_PTR(-EPERM) : get_cgroup(info->attrs, info->extack);
	if (IS_ERR(cgroup))
		return explain(info->extack, PTR_ERR(cgroup));
	err = cgperf_assign_cgroup(cgroup, &what);
	cgroup_put(cgroup);
	return explain(info->extack, err);
}

static int do_region_begin(struct sk_buff *skb, struct genl_info *info)
{
	const struct nlattr *name = info->attrs[CGPERF_A_NAME];
	const int err = cgperf_label_begin(name ? nla_data(name) : "");

	if (err == -EINVAL)
		return fail(info->extack, EINVAL, "a region needs a name, without a slash");
	return explain(info->extack, err);
}

static int do_region_end(struct sk_buff *skb, struct genl_info *info)
{
	return cgperf_label_end() ? fail(info->extack, ENOENT, "the thread is in no region") : 0;
}

#define POLICY(table) .policy = (table), .maxattr = ARRAY_SIZE(table) - 1
#define DUMP(fn) .start = cgperf_dump_start, .dumpit = (fn), .done = cgperf_dump_done

static const struct genl_ops ops[] = {
	{ .cmd = CGPERF_CMD_INFO, .doit = do_info, POLICY(empty_policy) },
	{ .cmd = CGPERF_CMD_OBSERVE, .doit = do_observe, POLICY(observe_policy) },
	{ .cmd = CGPERF_CMD_LEND, .doit = do_lend, POLICY(lend_policy) },
	{ .cmd = CGPERF_CMD_WATCH, .doit = do_watch, POLICY(watch_policy) },
	{ .cmd = CGPERF_CMD_READ, .doit = do_read, DUMP(dump_read), POLICY(read_policy) },
	{ .cmd = CGPERF_CMD_LABEL, .doit = do_label, POLICY(label_policy) },
	{ .cmd = CGPERF_CMD_REGION_BEGIN, .doit = do_region_begin, POLICY(begin_policy) },
	{ .cmd = CGPERF_CMD_REGION_END, .doit = do_region_end, POLICY(empty_policy) },
	{ .cmd = CGPERF_CMD_WATCH_STALLS, .doit = do_watch_stalls, POLICY(stalls_policy) },
	{ .cmd = CGPERF_CMD_READ_STALLS, DUMP(dump_stalls), POLICY(empty_policy) },
};

static struct genl_family family __ro_after_init = {
	.name = CGPERF_GENL_NAME,
	.version = CGPERF_GENL_VERSION,
	.module = THIS_MODULE,
	.netnsok = true,
	.parallel_ops = true,
	.ops = ops,
	.n_ops = ARRAY_SIZE(ops),
};

int __init cgperf_netlink_init(void)
{
	return genl_register_family(&family);
}

void cgperf_netlink_exit(void)
{
	genl_unregister_family(&family);
}

MODULE_ALIAS_GENL_FAMILY(CGPERF_GENL_NAME);
