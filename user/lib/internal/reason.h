/* SPDX-License-Identifier: LGPL-2.1 */
/*
 * The headers of internal/ are what the library shares with cgperf(1), which links it statically.
 * They are not installed, their functions are not exported, and they may change at any time.
 */
#ifndef CGPERF_INTERNAL_REASON_H
#define CGPERF_INTERNAL_REASON_H

#define REASON_SIZE 384

/* Sets errno and the text of cgperf_reason(), which may be an argument. Returns -@code. */
int cgperf_fail(int code, const char *format, ...) __attribute__((format(printf, 2, 3)));
int cgperf_no_memory(void);

#endif
