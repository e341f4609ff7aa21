/* SPDX-License-Identifier: GPL-2.0 */
/* The host's files, which cgperf finds under $CGPERF_HOST_ROOT when it runs in a container. */
#ifndef CGPERF_TARGET_HOST_H
#define CGPERF_TARGET_HOST_H

#include <stdio.h>

#define HOST_ROOT_VARIABLE "CGPERF_HOST_ROOT"

/* What to put before a path of the host's: mostly "". */
const char *host_root(void);
/* Opens @folder/@name, which may be another user's. NULL unless it is a regular file, not huge. */
FILE *host_open(const char *folder, const char *name);
/* The value of the last line KEY=VALUE, as the shell and TOML write it. Allocated, or NULL. */
char *host_setting(const char *folder, const char *name, const char *key);

#endif
