/* SPDX-License-Identifier: LGPL-2.1 */
#ifndef CGPERF_REASON_H
#define CGPERF_REASON_H

/* Sets errno and the text of cgperf_reason(), which may be an argument. Returns -@code. */
int cgperf_fail(int code, const char *format, ...) __attribute__((format(printf, 2, 3)));
int cgperf_no_memory(void);

#endif
