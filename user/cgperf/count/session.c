// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <time.h>

#include "cli/alloc.h"
#include "count/source.h"
#include "reason.h"
#include "target/target.h"

struct count_session {
	struct count_options options;
	struct cgperf_cpus *cpus;
	struct ledger ledger;
	struct source *source;
	char *notice;
	uint64_t collected;	/* when */
	bool enabled, interval_ended;
};

static uint64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

/* Sources never stop. What they count while the session is disabled is thrown away. */
static int collect(struct count_session *session)
{
	const uint64_t time = now();
	int err;

	if (session->interval_ended)
		ledger_next_interval(&session->ledger);
	session->interval_ended = false;
	err = session->source->collect(session->source);
	if (err)
		return err;
	ledger_settle(&session->ledger, session->enabled);
	for (int span = 0; session->enabled && span < NR_SPANS; span++)
		session->ledger.reading.elapsed[span] += time - session->collected;
	session->collected = time;
	return 0;
}

static int choose_cpus(struct count_session *session)
{
	const char *list = session->options.target->cpu_list;
	struct cgperf_cpus *online;

	session->cpus = list ? cgperf_cpus_parse(list) : cgperf_cpus_possible();
	online = session->cpus ? cgperf_cpus_online() : NULL;
	if (!online)
		return -errno;
	for (unsigned int i = 0; i < online->nr; i++)
		if (cgperf_cpus_index(session->cpus, online->cpu[i]) >= 0)
			ledger_add_cpu(&session->ledger, online->cpu[i]);
	cgperf_cpus_free(online);
	return 0;
}

static int open_source(struct count_session *session)
{
	if (session->options.need_module)
		return cgperf_fail(ENOENT, "the cgperf module is not loaded");
	session->ledger.reading.fallback = true;
	session->source = stock_open(&session->ledger, session->cpus);
	return session->source ? 0 : -errno;
}

struct count_session *count_open(const struct count_options *options)
{
	struct count_session *session = xcalloc(1, sizeof(*session));
	int err;

	session->options = *options;
	ledger_init(&session->ledger, &session->options);
	err = choose_cpus(session) ?: open_source(session) ?: collect(session);
	session->enabled = !options->disabled;
	if (!err)
		return session;
	count_close(session);
	errno = -err;
	return NULL;
}

const char *count_notice(const struct count_session *session)
{
	return session->notice;
}

int count_enable(struct count_session *session, bool enable)
{
	const int err = enable == session->enabled ? 0 : collect(session);

	if (!err)
		session->enabled = enable;
	return err;
}

const struct reading *count_read(struct count_session *session)
{
	const int err = collect(session);

	if (err) {
		errno = -err;
		return NULL;
	}
	session->interval_ended = true;
	return ledger_reading(&session->ledger);
}

void count_close(struct count_session *session)
{
	if (!session)
		return;
	if (session->source)
		session->source->close(session->source);
	ledger_free(&session->ledger);
	cgperf_cpus_free(session->cpus);
	free(session->notice);
	free(session);
}
