/* SPDX-License-Identifier: GPL-2.0 */
/* The table of connections, and the requests that are open on them. */
#ifndef _CGPERF_REQUEST_H
#define _CGPERF_REQUEST_H

#include <linux/cgperf.h>
#include <linux/cgroup.h>

/* A connection, as the side that opened it sees it. */
struct cgperf_client {
	u64 key;		/* not 0, the same at both ends, and odd only for TCP */
	struct cgroup *cgroup;
	struct cgperf_peer server;	/* the best guess: its id, or its address and port */
};

/* Open requests that were pushed out of the table. */
extern atomic_long_t cgperf_requests_missed;
/* Set if a Unix socket was closed unseen. The next visit forgets all requests on such sockets. */
extern int cgperf_unix_close_missed;

/* In any context but NMI. Times are CLOCK_MONOTONIC. */
void cgperf_request_name_server(u64 key, u64 id);
void cgperf_request_open(const struct cgperf_client *client, u64 sent, bool replace);
void cgperf_request_answer(struct cgperf_client *client, u64 sent);
void cgperf_request_close(struct cgperf_client *client);

/* For the worker. */
void cgperf_requests_visit(bool (*visit)(u64 client, const struct cgperf_peer *server));

/* Outside the worker. No probe may use the table before the first or after the second. */
int cgperf_requests_create(void);
void cgperf_requests_destroy(void);

#endif
