// SPDX-License-Identifier: GPL-2.0
/* What a diagnosis says. */
#include <string.h>
#include <sys/param.h>

#include "judge/diagnosis.h"

#define LOW_WEIGHT 10

const char *const io_keys[NR_IO_KINDS] = { "rbps", "wbps", "riops", "wiops" };

void finding_add_party(struct finding *finding, const char *name, uint64_t amount)
{
	unsigned int i = finding->nr_largest;

	finding->total += amount;
	if (!amount || (i == MAX_LARGEST && amount <= finding->largest[--i].amount))
		return;
	finding->nr_largest = i + 1;
	for (; i && finding->largest[i - 1].amount < amount; i--)
		finding->largest[i] = finding->largest[i - 1];
	finding->largest[i] = (struct party){ .name = name, .amount = amount };
}

struct hop diagnosis_root(const struct diagnosis *d)
{
	const struct chain *chain = d->nr_findings ? finding_chain(d, d->findings) : NULL;

	if (chain)
		return *chain_last(chain);
	return (struct hop){ .name = d->account->path, .verdict = diagnosis_verdict(d) };
}

/* The logger notes processes for the victims that it sees, such as the containers of a pod. */
const struct process_note *diagnosis_process(const struct diagnosis *d, const char *cgroup)
{
	for_each_in_subtree(victim, d->evidence, d->account->path) {
		const struct process_note *process = account_process(*victim, cgroup);

		if (process)
			return process;
	}
	return NULL;
}

uint64_t diagnosis_lost(const struct diagnosis *d)
{
	uint64_t lost = 0;

	for (unsigned int i = 0; i < d->nr_findings; i++)
		lost += finding_is_certain(&d->findings[i]) ? d->findings[i].time : 0;
	return MIN(lost, d->spent);
}

double diagnosis_severity(const struct diagnosis *d)
{
	return (double)diagnosis_lost(d) / d->spent;
}

bool diagnosis_is_held_back(const struct diagnosis *d)
{
	return d->nr_findings && finding_is_certain(d->findings);
}

/* The kubelet gives low weights to all pods with small requests, so there only its class tells. */
static bool has_low_priority(const struct account *account)
{
	if (strstr(account->path, "kubepods"))
		return strstr(account->path, "besteffort");
	for (; account; account = account->parent)
		if (account_setting(account, "cpu.idle", "") ||
		    account_setting(account, "cpu.weight", "") - 1 < LOW_WEIGHT)
			return true;
	return false;
}

bool diagnosis_is_minor(const struct diagnosis *d)
{
	const struct finding *first = d->findings;

	switch (diagnosis_verdict(d)) {
	case VERDICT_NEIGHBOR:
		return has_low_priority(d->account);
	case VERDICT_IO:
		return !first->culprit;
	case VERDICT_STOPPED:
		return !first->culprit && d->state[STATE_RUNNING];
	case VERDICT_DEPENDENCY:
		return diagnosis_root(d).verdict >= VERDICT_UNEXPLAINED;
	case VERDICT_ITSELF:
	case VERDICT_UNEXPLAINED:
	case VERDICT_NONE:
		return true;
	default:
		return false;
	}
}
