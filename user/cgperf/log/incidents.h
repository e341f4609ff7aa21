/* SPDX-License-Identifier: GPL-2.0 */
/* Judges each interval as cgperf why would, and tells the history of the incidents. */
#ifndef CGPERF_LOG_INCIDENTS_H
#define CGPERF_LOG_INCIDENTS_H

#include "history/writer.h"

struct incidents;

/* Unless it @looks, it reads nothing but the readings that it is given. */
struct incidents *incidents_open(bool looks);
/* Before history_add() of the same reading. It also notes the demands in the reading's peaks. */
void incidents_add(struct incidents *incidents, const struct reading *reading,
		   struct writer *writer);
void incidents_close(struct incidents *incidents);

#endif
