/* SPDX-License-Identifier: GPL-2.0 */
/* A server that tells the time, and its client, as actions for workers. A process is one of them. */
#ifndef SERVICE_H
#define SERVICE_H

#include <netinet/in.h>
#include <sys/un.h>

#define MAX_CONNECTIONS 8

struct endpoint {
	union {
		struct sockaddr any;
		struct sockaddr_in ipv4;
		struct sockaddr_in6 ipv6;
		struct sockaddr_un local;
	};
	socklen_t size;
};

/* Where the actions listen and connect. A worker inherits it when it is started. */
extern struct endpoint endpoint;

/* @address is one of IPv4 or IPv6, or "unix". */
void endpoint_set(const char *address, int port);
/* Moves the caller to a new network namespace, in which the loopback device is up. */
long enter_new_network(long unused);

long listen_with_backlog(long backlog);
/* Never returns. Each answer takes that much CPU time. */
long answer_requests(long milliseconds);

/* Makes the number of its connections that many. */
long connect_up_to(long connections);
/*
 * Asks that many times on each connection, and returns the sum of the waits by its own clock. With
 * one connection it blocks in read(), and with more it is an event loop.
 */
long ask_server(long rounds);
/* The part of that sum which came after the server had begun to send its answers. */
long time_in_transit(long unused);

#endif
