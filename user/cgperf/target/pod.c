// SPDX-License-Identifier: GPL-2.0
/*
 * Takes apart the names that Kubernetes generates:
 *
 *	Deployment	NAME-HASH-RANDOM
 *	CronJob		NAME-MINUTES-RANDOM
 *	DaemonSet, Job	NAME-RANDOM
 *	StatefulSet	NAME-ORDINAL
 *
 * What comes before RANDOM is cut at 58 bytes, even in the middle of NAME or HASH.
 */
#include <string.h>

#include "target/pod.h"

#define DIGITS		"0123456789"
#define RANDOM_LETTERS	"bcdfghjklmnpqrstvwxz2456789"
#define RANDOM_LENGTH	5
#define MAX_PREFIX	58
/* A hash is a 32-bit number in decimal, with these for the digits. Few are shorter than six. */
#define HASH_LETTERS	"456789bcdf"
#define MIN_HASH	6
#define MAX_HASH	10
#define MINUTES_LENGTH	8

/* The length of what follows the last dash in @length bytes of @pod, if it is all @letters. */
static size_t last_part(const char *pod, size_t length, const char *letters)
{
	size_t start = length;

	while (start && strchr(letters, pod[start - 1]))
		start--;
	return start > 1 && pod[start - 1] == '-' ? length - start : 0;
}

/* The length of the hash or the time that ends the name of a ReplicaSet or Job; or 0. */
static size_t revision_length(const char *pod, size_t owner)
{
	const size_t hash = last_part(pod, owner, HASH_LETTERS);
	const size_t time = last_part(pod, owner, DIGITS);
	const bool is_cut = owner == MAX_PREFIX;

	if (hash >= (is_cut ? 1 : MIN_HASH) && hash <= MAX_HASH)
		return hash;
	/* Minutes since 1970 passed 25000000 in 2017, so a date such as 20261230 is not taken. */
	if ((time == MINUTES_LENGTH || (is_cut && time > 1 && time < MINUTES_LENGTH)) &&
	    strncmp(pod + owner - time, "25", 2) >= 0)
		return time;
	return 0;
}

/* Whether a name is as long as one that was cut, and ends as that would. */
static bool is_cut_pod(const char *name, size_t length)
{
	return length == MAX_PREFIX + RANDOM_LENGTH &&
	       strspn(name + MAX_PREFIX, RANDOM_LETTERS) == RANDOM_LENGTH;
}

struct pod_name pod_name_parse(const char *pod)
{
	const size_t length = strlen(pod), ordinal = last_part(pod, length, DIGITS);
	struct pod_name name = { length, length, length, false };
	size_t revision;

	if (last_part(pod, length, RANDOM_LETTERS) == RANDOM_LENGTH || is_cut_pod(pod, length)) {
		name.is_random = true;
		name.replica = length - RANDOM_LENGTH;
		name.owner = name.replica - (pod[name.replica - 1] == '-');
		revision = revision_length(pod, name.owner);
		name.workload = name.owner - (revision ? revision + 1 : 0);
	} else if (ordinal && (ordinal == 1 || pod[length - ordinal] != '0')) {
		name.replica = length - ordinal;
		name.workload = name.replica - 1;
		name.owner = name.workload;
	}
	return name;
}

bool pod_is_of(const char *pod, const char *name, size_t length)
{
	const struct pod_name parts = pod_name_parse(pod);

	/* The name of another replica begins in the same way, but is not the workload's. */
	if (is_cut_pod(pod, strlen(pod)) && length >= MAX_PREFIX)
		return !strncmp(pod, name, MAX_PREFIX) && !is_cut_pod(name, length);
	return (length == parts.workload || length == parts.owner) && !strncmp(pod, name, length);
}
