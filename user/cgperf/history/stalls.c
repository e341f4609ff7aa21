// SPDX-License-Identifier: GPL-2.0
/* Chooses the stalls to keep, turns them into bytes, and makes stalls of such bytes. */
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "cli/date.h"
#include "history/numbers.h"
#include "history/stalls.h"

#define KEPT_CULPRITS	8	/* the time of the others stays, without a name */
#define KEPT_QUOTAS	4	/* the last has the time of any more */
#define KEPT_SLEEPS	8	/* the time of any more is plain sleep */

enum { FLAG_CALL = 1, FLAG_THROTTLED_UNKNOWN = 2, FLAG_SLEEPS = 4, ALL_FLAGS = 7 };

struct kept_stall {
	struct stall stall;	/* its lists are those below */
	struct stall_culprit culprits[KEPT_CULPRITS];
	struct stall_quota quotas[KEPT_QUOTAS];
	struct sleep_part sleeps[KEPT_SLEEPS];
	size_t rank;		/* among those of its cgroup and kind */
};

struct encoder {
	FILE *out;
	uint64_t (*id_of)(const char *path, void *context);
	void *context;
};

void stall_batch_init(struct stall_batch *batch, uint64_t over, size_t most)
{
	*batch = (struct stall_batch){
		.over = over, .most = most, .left_out.value_size = sizeof(struct left_out),
	};
}

void stall_batch_clear(struct stall_batch *batch)
{
	free(batch->kept);
	hash_free(&batch->texts);
	hash_free(&batch->left_out);
	stall_batch_init(batch, batch->over, batch->most);
}

static const char *keep_text(struct stall_batch *batch, const char *text)
{
	return text ? hash_intern(&batch->texts, text) : NULL;
}

static void leave_out(struct stall_batch *batch, const struct left_out *part)
{
	const uintptr_t key[] = { (uintptr_t)part->cgroup, part->is_call };
	struct left_out *sum = hash_get(&batch->left_out, key, sizeof(key));

	*sum = (struct left_out){ part->cgroup, part->is_call, sum->count + part->count,
				  sum->time + part->time, MAX(sum->longest, part->longest) };
}

void stall_batch_add_dropped(struct stall_batch *batch, const struct stalls_dropped *dropped,
			     bool calls)
{
	if (dropped->count)
		leave_out(batch, &(struct left_out){ NULL, calls, dropped->count, dropped->time,
						     dropped->time });
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_groups(const struct stall *a, const struct stall *b)
{
	return ORDER((uintptr_t)a->thread.cgroup, (uintptr_t)b->thread.cgroup) ?:
	       ORDER(a->is_call, b->is_call);
}

static int by_group(const void *left, const void *right)
{
	const struct kept_stall *a = left, *b = right;

	return compare_groups(&a->stall, &b->stall) ?: ORDER(b->stall.length, a->stall.length);
}

static int by_rank(const void *left, const void *right)
{
	const struct kept_stall *a = left, *b = right;

	return ORDER(a->rank, b->rank) ?: ORDER(b->stall.length, a->stall.length);
}

static int by_time(const void *left, const void *right)
{
	const struct kept_stall *a = left, *b = right;

	return ORDER(a->stall.time, b->stall.time);
}

void stall_batch_thin(struct stall_batch *batch, size_t most)
{
	struct kept_stall *kept = batch->kept;

	if (batch->nr_kept <= most)
		return;
	qsort(kept, batch->nr_kept, sizeof(*kept), by_group);
	for (size_t i = 0; i < batch->nr_kept; i++)
		kept[i].rank = i && !compare_groups(&kept[i - 1].stall, &kept[i].stall) ?
			       kept[i - 1].rank + 1 : 0;
	qsort(kept, batch->nr_kept, sizeof(*kept), by_rank);
	while (batch->nr_kept > most) {
		const struct stall *s = &kept[--batch->nr_kept].stall;

		leave_out(batch, &(struct left_out){ s->thread.cgroup, s->is_call, 1, s->length,
						     s->length });
	}
}

void stall_batch_add(const struct stall *stall, void *context)
{
	struct stall_batch *batch = context;
	struct kept_stall *kept = array_push(batch->kept, batch->nr_kept);

	kept->stall = *stall;
	kept->stall.thread.cgroup = keep_text(batch, stall->thread.cgroup);
	kept->stall.region = keep_text(batch, stall->region);
	kept->stall.nr_culprits = MIN(stall->nr_culprits, KEPT_CULPRITS);
	kept->stall.nr_quotas = MIN(stall->nr_quotas, KEPT_QUOTAS);
	for (unsigned int i = 0; i < kept->stall.nr_culprits; i++) {
		kept->culprits[i] = stall->culprits[i];
		kept->culprits[i].thread.cgroup = keep_text(batch, stall->culprits[i].thread.cgroup);
	}
	for (unsigned int i = KEPT_CULPRITS; i < stall->nr_culprits; i++)
		kept->stall.others += stall->culprits[i].time;
	for (unsigned int i = 0; i < stall->nr_quotas; i++) {
		struct stall_quota *quota = &kept->quotas[MIN(i, KEPT_QUOTAS - 1)];

		quota->cgroup = i < KEPT_QUOTAS ? keep_text(batch, stall->quotas[i].cgroup) : NULL;
		quota->time += stall->quotas[i].time;
	}
	kept->stall.nr_sleeps = MIN(stall->nr_sleeps, KEPT_SLEEPS);
	for (unsigned int i = 0; i < kept->stall.nr_sleeps; i++) {
		kept->sleeps[i] = stall->sleeps[i];
		kept->sleeps[i].cgroup = keep_text(batch, stall->sleeps[i].cgroup);
	}
	if (batch->nr_kept >= 2 * batch->most)
		stall_batch_thin(batch, batch->most);
}

static void put_cgroup(const struct encoder *e, const char *path)
{
	put(e->out, path ? e->id_of(path, e->context) : 0);
}

static void put_thread(const struct encoder *e, const struct stall_thread *thread)
{
	put_cgroup(e, thread->cgroup);
	put(e->out, thread->pid);
	put(e->out, thread->tid);
	put_text(e->out, thread->comm);
}

static void put_stall(const struct encoder *e, const struct kept_stall *kept, int64_t after)
{
	const struct stall *s = &kept->stall;
	const uint64_t times[] = { s->length, s->run, s->wait, s->others, s->idle, s->unexplained };

	put(e->out, MAX(s->time, 0) / NSEC_PER_USEC - MAX(after, 0) / NSEC_PER_USEC);
	put(e->out, (s->is_call ? FLAG_CALL : 0) |
			    (s->throttled_unknown ? FLAG_THROTTLED_UNKNOWN : 0) |
			    (s->nr_sleeps ? FLAG_SLEEPS : 0));
	put(e->out, s->cpu);
	put_thread(e, &s->thread);
	put_text(e->out, s->region ?: "");
	for (size_t i = 0; i < ARRAY_SIZE(times); i++)
		put_time(e->out, times[i]);
	put(e->out, s->nr_culprits);
	for (unsigned int i = 0; i < s->nr_culprits; i++) {
		put_thread(e, &kept->culprits[i].thread);
		put_time(e->out, kept->culprits[i].time);
	}
	put(e->out, s->nr_quotas);
	for (unsigned int i = 0; i < s->nr_quotas; i++) {
		put_cgroup(e, kept->quotas[i].cgroup);
		put_time(e->out, kept->quotas[i].time);
	}
	if (s->nr_sleeps)
		put(e->out, s->nr_sleeps);
	for (unsigned int i = 0; i < s->nr_sleeps; i++) {
		put(e->out, kept->sleeps[i].kind);
		put_cgroup(e, kept->sleeps[i].cgroup);
		put_time(e->out, kept->sleeps[i].time);
	}
}

void *stalls_encode(struct stall_batch *batch, uint64_t (*id_of)(const char *path, void *context),
		    void *context, size_t *size)
{
	char *bytes;
	const struct encoder e = { xopen_memstream(&bytes, size), id_of, context };
	const struct left_out *left;

	if (batch->nr_kept)
		qsort(batch->kept, batch->nr_kept, sizeof(*batch->kept), by_time);
	put_time(e.out, batch->over);
	put(e.out, batch->nr_kept);
	for (size_t i = 0; i < batch->nr_kept; i++)
		put_stall(&e, &batch->kept[i], i ? batch->kept[i - 1].stall.time : 0);
	hash_for_each(&batch->left_out, left) {
		put_cgroup(&e, left->cgroup);
		put(e.out, left->is_call);
		put(e.out, left->count);
		put_time(e.out, left->time);
		put_time(e.out, left->longest);
	}
	xclose_memstream(e.out);
	return bytes;
}

static const char *take_cgroup(struct bytes *bytes, const struct catalog *catalog)
{
	const uint64_t id = take(bytes, UINT64_MAX);
	const struct stored_cgroup *cgroup = catalog_find_id(catalog, id);

	bytes->failed |= id && !cgroup;
	return cgroup ? cgroup->node.path : NULL;
}

static void take_thread(struct bytes *bytes, const struct catalog *catalog,
			struct stall_thread *thread)
{
	thread->cgroup = take_cgroup(bytes, catalog);
	thread->pid = take(bytes, UINT32_MAX);
	thread->tid = take(bytes, UINT32_MAX);
	take_text(bytes, thread->comm, sizeof(thread->comm));
}

static void take_stall(struct bytes *bytes, const struct catalog *catalog, struct kept_stall *kept,
		       char region[MAX_TEXT + 1])
{
	struct stall *s = &kept->stall;
	uint64_t *const times[] = { &s->length, &s->run, &s->wait, &s->others, &s->idle,
				    &s->unexplained };
	unsigned int flags;

	s->time += take_time(bytes, DATE_MAX - s->time);
	flags = take(bytes, ALL_FLAGS);
	s->is_call = flags & FLAG_CALL;
	s->throttled_unknown = flags & FLAG_THROTTLED_UNKNOWN;
	s->cpu = take(bytes, UINT32_MAX);
	take_thread(bytes, catalog, &s->thread);
	take_text(bytes, region, MAX_TEXT + 1);
	s->region = *region ? region : NULL;
	for (size_t i = 0; i < ARRAY_SIZE(times); i++)
		*times[i] = take_time(bytes, DATE_MAX);
	s->nr_culprits = take(bytes, KEPT_CULPRITS);
	for (unsigned int i = 0; i < s->nr_culprits; i++) {
		take_thread(bytes, catalog, &kept->culprits[i].thread);
		kept->culprits[i].time = take_time(bytes, DATE_MAX);
	}
	s->nr_quotas = take(bytes, KEPT_QUOTAS);
	s->throttled = 0;
	for (unsigned int i = 0; i < s->nr_quotas; i++) {
		kept->quotas[i].cgroup = take_cgroup(bytes, catalog);
		kept->quotas[i].time = take_time(bytes, DATE_MAX);
		s->throttled += kept->quotas[i].time;
	}
	s->nr_sleeps = flags & FLAG_SLEEPS ? take(bytes, KEPT_SLEEPS) : 0;
	for (unsigned int i = 0; i < s->nr_sleeps; i++) {
		kept->sleeps[i].kind = take(bytes, NR_SLEEP_KINDS - 1);
		kept->sleeps[i].cgroup = take_cgroup(bytes, catalog);
		kept->sleeps[i].time = take_time(bytes, DATE_MAX);
	}
}

bool stalls_decode(const struct catalog *catalog, const void *data, size_t size,
		   struct stall_visitor *visitor)
{
	struct bytes bytes = { data, (const unsigned char *)data + size, false };
	struct kept_stall kept = {
		.stall = { .culprits = kept.culprits, .quotas = kept.quotas, .sleeps = kept.sleeps },
	};
	char region[MAX_TEXT + 1];

	visitor->over = take_time(&bytes, DATE_MAX);
	for (size_t left = take(&bytes, size); left && !bytes.failed; left--) {
		take_stall(&bytes, catalog, &kept, region);
		if (!bytes.failed)
			visitor->stall(&kept.stall, visitor->context);
	}
	while (bytes.at < bytes.end && !bytes.failed) {
		struct left_out left = { .cgroup = take_cgroup(&bytes, catalog) };

		left.is_call = take(&bytes, 1);
		left.count = take(&bytes, UINT64_MAX);
		left.time = take_time(&bytes, UINT64_MAX);
		left.longest = take_time(&bytes, UINT64_MAX);
		if (!bytes.failed)
			visitor->left_out(&left, visitor->context);
	}
	return !bytes.failed;
}
