/* SPDX-License-Identifier: GPL-2.0 */
/* What why says of top's rows: one word for the last interval, and its whole answer for a few. */
#ifndef CGPERF_TOP_VERDICTS_H
#define CGPERF_TOP_VERDICTS_H

#include "judge/evidence.h"
#include "session/session.h"

#define JUDGED_INTERVALS 5

/* Starts zeroed. */
struct verdicts {
	struct evidence intervals[JUDGED_INTERVALS];	/* the latest first */
	size_t nr;
	int64_t added_ms;
};

/* Takes the next reading. Earlier ones are kept only if they are live, and if it @may_explain. */
void verdicts_add(struct verdicts *verdicts, const struct reading *reading, bool may_explain);
/* The verdict's name, "?" for a doubt, "-" in a gap; or NULL if nothing held the cgroup back. */
const char *verdicts_word(const struct verdicts *verdicts, const struct owner *owner);
/* Lines of text, allocated. @reading is the last that was added; @history is NULL if that is live. */
char *verdicts_explain(const struct verdicts *verdicts, const struct reading *reading,
		       struct session *history, const char *path);
void verdicts_free(struct verdicts *verdicts);

#endif
