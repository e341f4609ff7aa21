// SPDX-License-Identifier: GPL-2.0
#include <arpa/inet.h>
#include <net/if.h>
#include <poll.h>
#include <sched.h>
#include <stddef.h>
#include <string.h>
#include <sys/ioctl.h>

#include "actions.h"
#include "guest.h"
#include "service.h"

struct endpoint endpoint;

/* A server's first is its listener. */
static struct pollfd sockets[1 + MAX_CONNECTIONS];
static int nr_sockets;
static __u64 in_transit;

void endpoint_set(const char *address, int port)
{
	endpoint = (struct endpoint){ .size = sizeof(endpoint.ipv6) };
	if (!strcmp(address, "unix")) {
		endpoint.any.sa_family = AF_UNIX;
		endpoint.size = offsetof(struct sockaddr_un, sun_path) + 1 +
				sprintf(endpoint.local.sun_path + 1, "service %d", port);
	} else if (strchr(address, ':')) {
		endpoint.ipv6 = (struct sockaddr_in6){ AF_INET6, htons(port) };
		must(inet_pton(AF_INET6, address, &endpoint.ipv6.sin6_addr));
	} else {
		endpoint.ipv4 = (struct sockaddr_in){ AF_INET, htons(port) };
		must(inet_pton(AF_INET, address, &endpoint.ipv4.sin_addr));
	}
}

long enter_new_network(long unused)
{
	struct ifreq loopback = { .ifr_name = "lo", .ifr_flags = IFF_UP };
	int sock;

	must(!unshare(CLONE_NEWNET));
	sock = socket(AF_INET, SOCK_DGRAM, 0);
	must(!ioctl(sock, SIOCSIFFLAGS, &loopback));
	return close(sock);
}

static int add_socket(int sock)
{
	must(sock >= 0 && nr_sockets <= MAX_CONNECTIONS);
	sockets[nr_sockets++] = (struct pollfd){ sock, POLLIN };
	return sock;
}

long listen_with_backlog(long backlog)
{
	const int sock = add_socket(socket(endpoint.any.sa_family, SOCK_STREAM, 0));

	must(!setsockopt(sock, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)));
	must(!bind(sock, &endpoint.any, endpoint.size) && !listen(sock, backlog));
	return sock;
}

long answer_requests(long milliseconds)
{
	char byte;

	for (;;) {
		must(poll(sockets, nr_sockets, -1) > 0);
		for (int i = 1; i < nr_sockets; i++) {
			if (!sockets[i].revents)
				continue;
			if (read(sockets[i].fd, &byte, 1) != 1) {
				sockets[i].fd = -1;
				continue;
			}
			if (milliseconds)
				burn(milliseconds);
			send(sockets[i].fd, &(__u64){ now() }, sizeof(__u64), MSG_NOSIGNAL);
		}
		if (sockets[0].revents)
			add_socket(accept(sockets[0].fd, NULL, NULL));
	}
}

long connect_up_to(long connections)
{
	while (nr_sockets < connections)
		must(!connect(add_socket(socket(endpoint.any.sa_family, SOCK_STREAM, 0)),
			      &endpoint.any, endpoint.size));
	return 0;
}

static __u64 send_request(int sock)
{
	const __u64 time = now();

	must(write(sock, "?", 1) == 1);
	return time;
}

long ask_server(long rounds)
{
	__u64 sent[MAX_CONNECTIONS], answered, waited = 0;
	long answers[MAX_CONNECTIONS] = {};

	in_transit = 0;
	for (int i = 0; i < nr_sockets; i++)
		sent[i] = send_request(sockets[i].fd);
	for (long left = rounds * nr_sockets; left;) {
		must(nr_sockets == 1 || poll(sockets, nr_sockets, -1) > 0);
		for (int i = 0; i < nr_sockets; i++) {
			if (nr_sockets > 1 && !sockets[i].revents)
				continue;
			must(read(sockets[i].fd, &answered, sizeof(answered)) == sizeof(answered));
			waited += now() - sent[i];
			in_transit += now() - answered;
			left--;
			if (++answers[i] < rounds)
				sent[i] = send_request(sockets[i].fd);
		}
	}
	return waited;
}

long time_in_transit(long unused)
{
	return in_transit;
}
