/* SPDX-License-Identifier: GPL-2.0 */
/* The exporter's HTTP server. */
#ifndef CGPERF_EXPORT_HTTP_H
#define CGPERF_EXPORT_HTTP_H

#include <stdio.h>

#define HTTP_DEFAULT_ADDRESS "127.0.0.1:9747"

/* A listening socket for "[HOST:]PORT". Exits if there can be none. */
int http_listen(const char *address);
/* Answers GET /metrics with what @write writes, until a signal asks to stop. */
void http_serve(int listener, void (*write)(FILE *out, void *context), void *context);

#endif
