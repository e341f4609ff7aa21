/* SPDX-License-Identifier: GPL-2.0 */
/* Netlink dumps that are encoded whole at the request. */
#ifndef _CGPERF_DUMP_H
#define _CGPERF_DUMP_H

#include <net/genetlink.h>

/*
 * The longest message. It is what NLMSG_GOODSIZE comes to on most kernels, but that shrinks as
 * CONFIG_MAX_SKB_FRAGS grows.
 */
#define CGPERF_MESSAGE_SIZE 3776

struct cgperf_dump {
	const struct genl_family *family;
	struct netlink_callback *cb;
	struct sk_buff_head queue;
};

/* Puts attributes about @subject, and returns 0 unless they do not fit. */
typedef int cgperf_put_fn(struct sk_buff *skb, const void *subject);

int cgperf_put_nest(struct sk_buff *skb, int type, cgperf_put_fn *put, const void *subject);
int cgperf_dump_message(struct cgperf_dump *dump, int nest, cgperf_put_fn *put,
			const void *subject);

/* For an operation's start, dumpit and done. */
int cgperf_dump_start(struct netlink_callback *cb);
int cgperf_dump_next(struct sk_buff *skb, struct netlink_callback *cb,
		     const struct genl_family *family, int (*encode)(struct cgperf_dump *dump));
int cgperf_dump_done(struct netlink_callback *cb);

#endif
