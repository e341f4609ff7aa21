/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What every test of the module includes. A test runs on CPU 0 and in the root cgroup, and
 * need not clean up. It fails if the module is still in use once its processes are gone.
 */
#ifndef FIXTURE_H
#define FIXTURE_H

#include <kselftest_harness.h>

#include "actions.h"
#include "cgroup.h"
#include "observer.h"
#include "worker.h"

#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT setting("TEST_SECONDS", 120 * setting("PATIENCE", 1))

#define NO_WORD		BIT(CGPERF_WORD_NONE)
#define ENABLED		BIT(CGPERF_WORD_ENABLED)
#define DISABLED	BIT(CGPERF_WORD_DISABLED)

#define EXPECT_BETWEEN(value, least, most) do {	\
	const __u64 got = (value);		\
						\
	EXPECT_GE(got, least);			\
	EXPECT_LE(got, most);			\
} while (0)

#define EXPECT_NEAR(value, wanted, percent, slack) do {					\
	const __u64 witness = (wanted), margin = witness * (percent) / 100 + (slack);	\
											\
	EXPECT_BETWEEN(value, witness > margin ? witness - margin : 0, witness + margin); \
} while (0)

/* The request fails with that error, and its extended ack holds that text. */
#define EXPECT_REFUSED(request, error, text) do {		\
	EXPECT_EQ(request, -(error));				\
	EXPECT_TRUE(*reason && strcasestr(reason, text))	\
		TH_LOG("the reason was '%s'", reason);		\
} while (0)

/* The units of an owner, by word. */
#define EXPECT_WORDS(reply, owner, none, enabled, disabled) do {		\
	EXPECT_EQ(sum(reply, owner, .words = NO_WORD).units, none);		\
	EXPECT_EQ(sum(reply, owner, .words = ENABLED).units, enabled);		\
	EXPECT_EQ(sum(reply, owner, .words = DISABLED).units, disabled);	\
} while (0)

FIXTURE(module) {
	struct reply reply;
};

FIXTURE_SETUP(module)
{
	need_guest();
	ASSERT_EQ(sysconf(_SC_NPROCESSORS_CONF), GUEST_CPUS);
	ASSERT_EQ(pin(0, 0), 0);
}

FIXTURE_TEARDOWN_PARENT(module)
{
	guest_reset();
}

#endif
