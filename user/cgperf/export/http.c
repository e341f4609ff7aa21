// SPDX-License-Identifier: GPL-2.0
/* Serves /metrics with libmicrohttpd, on one thread. */
#include <errno.h>
#include <microhttpd.h>
#include <netdb.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>
#include <zlib.h>

#include "cli/alloc.h"
#include "cli/clock.h"
#include "cli/message.h"
#include "cli/options.h"
#include "export/http.h"
#include "target/run.h"

/*
 * No number of clients that say or read nothing may lock a scrape out. When all places are taken,
 * the oldest connection gives way to a new one, once it has had a moment to send its request.
 */
#define MAX_CONNECTIONS	256
#define MAX_PAGES	16	/* that are held in memory while their clients read */
#define GRACE_MS	250
#define IDLE_SECONDS	5
#define TOTAL_SECONDS	30	/* for a client that trickles its bytes */

struct client {
	struct MHD_Connection *connection;	/* NULL for a free place */
	int64_t since;
	bool answered, dropped;
};

struct server {
	void (*write)(FILE *out, void *context);
	void *context;
	struct client clients[MAX_CONNECTIONS];
};

#define for_each_client(c, server) \
	for (struct client *c = (server)->clients; c < (server)->clients + MAX_CONNECTIONS; c++)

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
	    bind(fd, found->ai_addr, found->ai_addrlen) || listen(fd, SOMAXCONN))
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

/* With NULL: a free place, if there is one. */
static struct client *find_client(struct server *server, const struct MHD_Connection *connection)
{
	for_each_client(client, server)
		if (client->connection == connection)
			return client;
	return NULL;
}

static void track(void *context, struct MHD_Connection *connection, void **unused,
		  enum MHD_ConnectionNotificationCode code)
{
	const bool started = code == MHD_CONNECTION_NOTIFY_STARTED;

	*find_client(context, started ? NULL : connection) = (struct client){
		.connection = started ? connection : NULL, .since = monotonic_ns(),
	};
}

/* The library closes the connection when it next runs. */
static void drop_if_older(struct client *client, int64_t ms)
{
	const union MHD_ConnectionInfo *info;

	if (!client || !client->connection || monotonic_ns() - client->since < ms * NSEC_PER_MSEC)
		return;
	info = MHD_get_connection_info(client->connection, MHD_CONNECTION_INFO_CONNECTION_FD);
	shutdown(info->connect_fd, SHUT_RDWR);
	client->dropped = true;
}

/* Of the clients that have been answered, or of the others. */
static struct client *find_oldest(struct server *server, bool answered, unsigned int *count)
{
	struct client *oldest = NULL;

	*count = 0;
	for_each_client(client, server) {
		if (!client->connection || client->dropped || client->answered != answered)
			continue;
		++*count;
		if (!oldest || client->since < oldest->since)
			oldest = client;
	}
	return oldest;
}

/* Returns false if a client has to wait for a place. */
static bool admit(struct server *server, struct MHD_Daemon *daemon, int listener)
{
	struct sockaddr_storage address;
	socklen_t size = sizeof(address);
	struct client *oldest;
	unsigned int count;

	if (find_client(server, NULL)) {
		const int fd = accept4(listener, (struct sockaddr *)&address, &size,
				       SOCK_CLOEXEC | SOCK_NONBLOCK);

		if (fd >= 0)
			MHD_add_connection(daemon, fd, (struct sockaddr *)&address, size);
		if (fd >= 0 || errno == EAGAIN)
			return true;
	}
	oldest = find_oldest(server, false, &count);
	drop_if_older(oldest, GRACE_MS);
	return oldest && oldest->dropped;
}

static void make_room_for_page(struct server *server, const struct MHD_Connection *connection)
{
	unsigned int count;
	struct client *oldest = find_oldest(server, true, &count);

	if (count >= MAX_PAGES)
		drop_if_older(oldest, 0);
	find_client(server, connection)->answered = true;
}

/* Whether a list such as "br, gzip;q=0.5" names gzip, with a weight above 0. */
static bool accepts_gzip(const char *list)
{
	while (list && *list) {
		const char *name = list + strspn(list, ", \t"), *weight;
		const size_t length = strcspn(name, ",; \t");

		list = strchrnul(name, ',');
		weight = memchr(name, '=', list - name);
		if (length == strlen("gzip") && !strncasecmp(name, "gzip", length))
			return !weight || strtod(weight + 1, NULL) > 0;
	}
	return false;
}

/* Replaces the text with its gzip form. On failure it returns false, and leaves the text. */
static bool compress_text(char **text, size_t *size)
{
	enum { GZIP_FORMAT = 16, MEMORY_LEVEL = 8 };
	z_stream stream = { .next_in = (Bytef *)*text, .avail_in = *size };
	char *packed;
	bool done;

	if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + GZIP_FORMAT, MEMORY_LEVEL,
			 Z_DEFAULT_STRATEGY) != Z_OK)
		return false;
	stream.avail_out = deflateBound(&stream, *size);
	packed = malloc(stream.avail_out);
	stream.next_out = (Bytef *)packed;
	done = packed && deflate(&stream, Z_FINISH) == Z_STREAM_END && stream.total_in == *size;
	deflateEnd(&stream);
	free(done ? *text : packed);
	if (done) {
		*text = packed;
		*size = stream.total_out;
	}
	return done;
}

static enum MHD_Result send_text(struct MHD_Connection *connection, unsigned int status,
				 char *text, size_t size)
{
	const char *accepted = MHD_lookup_connection_value(connection, MHD_HEADER_KIND,
							   "Accept-Encoding");
	const bool compressed = accepts_gzip(accepted) && compress_text(&text, &size);
	struct MHD_Response *response = MHD_create_response_from_buffer(size, text,
									MHD_RESPMEM_MUST_FREE);
	enum MHD_Result result;

	if (!response) {
		free(text);
		return MHD_NO;
	}
	if (compressed)
		MHD_add_response_header(response, "Content-Encoding", "gzip");
	MHD_add_response_header(response, "Vary", "Accept-Encoding");
	MHD_add_response_header(response, "Content-Type",
				"text/plain; version=0.0.4; charset=utf-8");
	MHD_add_response_header(response, "Connection", "close");
	if (status == MHD_HTTP_METHOD_NOT_ALLOWED)
		MHD_add_response_header(response, "Allow", "GET, HEAD");
	result = MHD_queue_response(connection, status, response);
	MHD_destroy_response(response);
	return result;
}

static enum MHD_Result answer(void *context, struct MHD_Connection *connection, const char *path,
			      const char *method, const char *version, const char *upload,
			      size_t *upload_size, void **state)
{
	struct server *server = context;
	unsigned int status = MHD_HTTP_OK;
	size_t size;
	char *text;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		return MHD_NO;
	make_room_for_page(server, connection);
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
	enum { CLIENTS, LISTENER };
	struct pollfd fds[] = {
		[CLIENTS] = { .events = POLLIN },
		[LISTENER] = { .fd = listener, .events = POLLIN },
	};
	struct server server = { .write = write, .context = context };
	struct MHD_Daemon *daemon;

	daemon = MHD_start_daemon(MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET, 0, NULL, NULL, answer,
				  &server, MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS,
				  MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS,
				  MHD_OPTION_NOTIFY_CONNECTION, track, &server, MHD_OPTION_END);
	if (!daemon)
		die("cannot start the HTTP server: %m");
	fds[CLIENTS].fd = MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
	announce(listener);
	for (enum wake wake = WAKE_READY; wake != WAKE_OVER;) {
		const bool crowded = fds[LISTENER].revents && !admit(&server, daemon, listener);
		const unsigned int longest = crowded ? GRACE_MS / 10 : 1000;
		MHD_UNSIGNED_LONG_LONG timeout = longest;

		for_each_client(client, &server)
			drop_if_older(client, TOTAL_SECONDS * 1000);
		MHD_run(daemon);
		MHD_get_timeout(daemon, &timeout);
		fds[LISTENER].fd = crowded ? -1 : listener;
		wake = run_wait(NULL, monotonic_ns() + MIN(timeout, longest) * NSEC_PER_MSEC, fds,
				ARRAY_SIZE(fds));
	}
	MHD_stop_daemon(daemon);
	close(listener);
}
