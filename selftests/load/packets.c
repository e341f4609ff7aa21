// SPDX-License-Identifier: GPL-2.0
/*
 * packets udp|tcp|unix ROUNDS: one thread sends a byte to and fro between two sockets. Prints the
 * nanoseconds of one send with its read, for the best batch. On loopback that is one packet and one
 * softirq, and there is no context switch.
 */
#include <arpa/inet.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/batch.h"

static int client, server;

static void pass(int from, int to)
{
	char byte = 0;

	if (write(from, &byte, 1) != 1 || read(to, &byte, 1) != 1)
		err(1, "passing a byte");
}

static void exchange(void)
{
	pass(client, server);
	pass(server, client);
}

/* The kernel chooses the address. */
static int bound_socket(int family, int type)
{
	const struct sockaddr_in any = { family, 0, { htonl(INADDR_LOOPBACK) }, {} };
	const int sock = socket(family, type, 0);

	if (bind(sock, (const void *)&any, family == AF_UNIX ? sizeof(sa_family_t) : sizeof(any)))
		err(1, "bind");
	return sock;
}

static void connect_to(int sock, int other)
{
	struct sockaddr_storage address;
	socklen_t size = sizeof(address);

	if (getsockname(other, (void *)&address, &size) || connect(sock, (void *)&address, size))
		err(1, "connect");
}

int main(int argc, char **argv)
{
	if (argc != 3)
		errx(2, "usage: packets udp|tcp|unix ROUNDS");
	if (!strcmp(argv[1], "udp")) {
		client = bound_socket(AF_INET, SOCK_DGRAM);
		server = bound_socket(AF_INET, SOCK_DGRAM);
		connect_to(client, server);
		connect_to(server, client);
	} else {
		const int family = strcmp(argv[1], "unix") ? AF_INET : AF_UNIX;
		const int listener = bound_socket(family, SOCK_STREAM);

		client = socket(family, SOCK_STREAM, 0);
		if (listen(listener, 1))
			err(1, "listen");
		connect_to(client, listener);
		server = accept(listener, NULL, NULL);
	}
	/* The kernel sets much up at the first packets, and finishes some of that later. */
	exchange();
	usleep(200000);
	printf("%.1f\n", best_batch(exchange, atoi(argv[2])) / 2);
	return 0;
}
