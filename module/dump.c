// SPDX-License-Identifier: GPL-2.0
/*
 * The worker encodes a dump whole, and netlink hands it out from a queue. So a slow or
 * stopped reader sees no change half done, and holds nothing up. The queue is not charged
 * to the reader's memory cgroup, whose limits would then put the worker to sleep; a socket
 * can have only one dump under way.
 */

#include <linux/slab.h>

#include "dump.h"

int cgperf_put_nest(struct sk_buff *skb, int type, cgperf_put_fn *put, const void *subject)
{
	struct nlattr *nest = nla_nest_start(skb, type);

	if (!nest || put(skb, subject))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

static int put_message(const struct cgperf_dump *dump, struct sk_buff *skb, int nest,
		       cgperf_put_fn *put, const void *subject)
{
	const struct netlink_callback *cb = dump->cb;
	const struct genlmsghdr *request = nlmsg_data(cb->nlh);
	void *header = genlmsg_put(skb, NETLINK_CB(cb->skb).portid, cb->nlh->nlmsg_seq,
				   dump->family, NLM_F_MULTI, request->cmd);

	/* Any buffer that netlink offers a dump must take one of ours whole. */
	if (!header || (nest ? cgperf_put_nest(skb, nest, put, subject) : put(skb, subject)) ||
	    skb->len > CGPERF_MESSAGE_SIZE) {
		genlmsg_cancel(skb, header);
		return -EMSGSIZE;
	}
	genlmsg_end(skb, header);
	return 0;
}

/* Appends a message. Its attributes go inside one of type @nest, unless that is 0. */
int cgperf_dump_message(struct cgperf_dump *dump, int nest, cgperf_put_fn *put, const void *subject)
{
	struct sk_buff *skb = skb_peek_tail(&dump->queue);

	if (skb && !put_message(dump, skb, nest, put, subject))
		return 0;
	cond_resched();
	skb = alloc_skb(CGPERF_MESSAGE_SIZE, GFP_KERNEL | __GFP_NOWARN);
	if (!skb)
		return -ENOMEM;
	__skb_queue_tail(&dump->queue, skb);
	return put_message(dump, skb, nest, put, subject);
}

int cgperf_dump_start(struct netlink_callback *cb)
{
	cb->min_dump_alloc = CGPERF_MESSAGE_SIZE;
	return 0;
}

/* The first call has @encode make the dump; a start callback lacks an extack in some kernels. */
int cgperf_dump_next(struct sk_buff *skb, struct netlink_callback *cb,
		     const struct genl_family *family, int (*encode)(struct cgperf_dump *dump))
{
	struct cgperf_dump *dump = (struct cgperf_dump *)cb->args[0];
	struct sk_buff *part;
	int err;

	if (!dump) {
		dump = kmalloc(sizeof(*dump), GFP_KERNEL);
		if (!dump)
			return -ENOMEM;
		dump->family = family;
		dump->cb = cb;
		__skb_queue_head_init(&dump->queue);
		cb->args[0] = (long)dump;
		err = encode(dump);
		if (err)
			return err;
	}
	while ((part = skb_peek(&dump->queue)) && part->len <= skb_tailroom(skb)) {
		skb_put_data(skb, part->data, part->len);
		consume_skb(__skb_dequeue(&dump->queue));
	}
	return part ? skb->len : 0;
}

int cgperf_dump_done(struct netlink_callback *cb)
{
	struct cgperf_dump *dump = (struct cgperf_dump *)cb->args[0];

	if (dump)
		__skb_queue_purge(&dump->queue);
	kfree(dump);
	return 0;
}
