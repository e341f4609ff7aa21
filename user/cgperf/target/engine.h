/* SPDX-License-Identifier: GPL-2.0 */
/* The names that Docker, Podman and nerdctl have given to one user's containers. */
#ifndef CGPERF_TARGET_ENGINE_H
#define CGPERF_TARGET_ENGINE_H

#include <sys/types.h>

/* NULL if @user's engines do not know the id. Untrusted text, good until engine_expire(). */
const char *engine_name(uid_t user, const char *id);
/* Forgets all that was read. */
void engine_expire(void);

#endif
