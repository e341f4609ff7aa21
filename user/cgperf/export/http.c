// SPDX-License-Identifier: GPL-2.0
/* Serves /metrics with libmicrohttpd, on one thread. */
#include <dlfcn.h>
#include <microhttpd.h>
#include <netdb.h>
#include <poll.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "cli/clock.h"
#include "cli/message.h"
#include "cli/options.h"
#include "cli/signals.h"
#include "export/http.h"

#define MAX_CONNECTIONS	16
#define IDLE_SECONDS	5
#define TOTAL_SECONDS	30	/* for a client that trickles its bytes */

struct server {
	void (*write)(FILE *out, void *context);
	void *context;
	struct client {
		struct MHD_Connection *connection;
		int64_t deadline;
	} clients[MAX_CONNECTIONS];
};

/* Linking it would start its TLS library in every command, for 9 million instructions. */
static void *find(const char *name)
{
	static void *library;
	void *function;

	library = library ?: dlopen("libmicrohttpd.so.12", RTLD_LAZY);
	function = library ? dlsym(library, name) : NULL;
	if (!function)
		die("%s; install libmicrohttpd, or use --textfile", dlerror());
	return function;
}

#define MHD(name) ((__typeof__(MHD_##name) *)find("MHD_" #name))

static struct addrinfo *resolve(const char *address)
{
	const struct addrinfo hints = { .ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV };
	const char *colon = strrchr(address, ':'), *port = colon ? colon + 1 : address;
	const bool bracketed = colon && *address == '[' && colon[-1] == ']';
	char *host = colon && colon > address ?
		     xstrndup(address + bracketed, colon - address - 2 * bracketed) : NULL;
	struct addrinfo *found;
	int err;

	option_number("the port of --listen", port, 0, 65535);
	err = getaddrinfo(host ?: "127.0.0.1", port, &hints, &found);
	if (err)
		die("cannot listen on %s: %s", address, gai_strerror(err));
	free(host);
	return found;
}

int http_listen(const char *address)
{
	struct addrinfo *found = resolve(address);
	const int fd = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	const int on = 1;

	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) ||
	    bind(fd, found->ai_addr, found->ai_addrlen) || listen(fd, 4 * MAX_CONNECTIONS))
		die("cannot listen on %s: %m; choose another address with --listen", address);
	freeaddrinfo(found);
	return fd;
}

static void announce(int listener)
{
	char host[NI_MAXHOST], port[NI_MAXSERV];
	struct sockaddr_storage address;
	socklen_t size = sizeof(address);

	if (!getsockname(listener, (struct sockaddr *)&address, &size) &&
	    !getnameinfo((struct sockaddr *)&address, size, host, sizeof(host), port, sizeof(port),
			 NI_NUMERICHOST | NI_NUMERICSERV))
		warning(strchr(host, ':') ? "serving http://[%s]:%s/metrics" :
					    "serving http://%s:%s/metrics", host, port);
}

static void track(void *context, struct MHD_Connection *connection, void **unused,
		  enum MHD_ConnectionNotificationCode code)
{
	struct MHD_Connection *before = code == MHD_CONNECTION_NOTIFY_STARTED ? NULL : connection;
	struct server *server = context;

	for (struct client *c = server->clients; c < server->clients + MAX_CONNECTIONS; c++) {
		if (c->connection == before) {
			c->connection = before ? NULL : connection;
			c->deadline = monotonic_ns() + TOTAL_SECONDS * NSEC_PER_SEC;
			return;
		}
	}
}

static void drop_slow_clients(const struct server *server)
{
	for (const struct client *c = server->clients; c < server->clients + MAX_CONNECTIONS; c++) {
		const union MHD_ConnectionInfo *info;

		if (!c->connection || monotonic_ns() <= c->deadline)
			continue;
		info = MHD(get_connection_info)(c->connection, MHD_CONNECTION_INFO_CONNECTION_FD);
		shutdown(info->connect_fd, SHUT_RDWR);
	}
}

static enum MHD_Result send_text(struct MHD_Connection *connection, unsigned int status,
				 char *text, size_t size)
{
	struct MHD_Response *response = MHD(create_response_from_buffer)(size, text,
									 MHD_RESPMEM_MUST_FREE);
	enum MHD_Result result;

	if (!response) {
		free(text);
		return MHD_NO;
	}
	MHD(add_response_header)(response, "Content-Type",
				 "text/plain; version=0.0.4; charset=utf-8");
	MHD(add_response_header)(response, "Connection", "close");
	if (status == MHD_HTTP_METHOD_NOT_ALLOWED)
		MHD(add_response_header)(response, "Allow", "GET, HEAD");
	result = MHD(queue_response)(connection, status, response);
	MHD(destroy_response)(response);
	return result;
}

static enum MHD_Result answer(void *context, struct MHD_Connection *connection, const char *path,
			      const char *method, const char *version, const char *upload,
			      size_t *upload_size, void **state)
{
	const struct server *server = context;
	unsigned int status = MHD_HTTP_OK;
	size_t size;
	char *text;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		return MHD_NO;
	if (strcmp(method, "GET") && strcmp(method, "HEAD"))
		status = MHD_HTTP_METHOD_NOT_ALLOWED;
	else if (strcmp(path, "/metrics"))
		status = MHD_HTTP_NOT_FOUND;
	if (status == MHD_HTTP_OK)
		server->write(out, server->context);
	else
		fputs("cgperf answers GET /metrics\n", out);
	if (ferror(out) | fclose(out)) {
		free(text);
		return MHD_NO;
	}
	return send_text(connection, status, text, size);
}

void http_serve(int listener, void (*write)(FILE *out, void *context), void *context)
{
	struct pollfd fds[2] = { { .fd = signals_open(), .events = POLLIN }, { .events = POLLIN } };
	struct server server = { .write = write, .context = context };
	struct MHD_Daemon *daemon;

	daemon = MHD(start_daemon)(MHD_USE_EPOLL, 0, NULL, NULL, answer, &server,
				   MHD_OPTION_LISTEN_SOCKET, listener,
				   MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS,
				   MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS,
				   MHD_OPTION_NOTIFY_CONNECTION, track, &server, MHD_OPTION_END);
	if (!daemon)
		die("cannot start the HTTP server: %m");
	fds[1].fd = MHD(get_daemon_info)(daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
	announce(listener);
	while (!signals_stop_requested()) {
		MHD_UNSIGNED_LONG_LONG timeout = 1000;

		drop_slow_clients(&server);
		MHD(run)(daemon);
		MHD(get_timeout)(daemon, &timeout);
		poll(fds, ARRAY_SIZE(fds), timeout < 1000 ? timeout : 1000);
	}
	MHD(stop_daemon)(daemon);
}
