// SPDX-License-Identifier: GPL-2.0
/* Walks the fields of a record in the order that the kernel writes them. */
#include "perfdata/decode.h"
#include "perfdata/cursor.h"

#define TRAILER_FIELDS (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | \
			PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)

static const struct {
	uint8_t size;
	bool named;
} layouts[PERF_RECORD_MAX] = {
	[PERF_RECORD_MMAP] = { sizeof(struct mmap_record), true },
	[PERF_RECORD_MMAP2] = { sizeof(struct mmap2_record), true },
	[PERF_RECORD_COMM] = { sizeof(struct comm_record), true },
	[PERF_RECORD_CGROUP] = { sizeof(struct cgroup_record), true },
	[PERF_RECORD_KSYMBOL] = { sizeof(struct ksymbol_record), true },
	[PERF_RECORD_FORK] = { sizeof(struct task_record), false },
	[PERF_RECORD_EXIT] = { sizeof(struct task_record), false },
	[PERF_RECORD_LOST] = { sizeof(struct lost_record), false },
	[PERF_RECORD_LOST_SAMPLES] = { sizeof(struct lost_samples_record), false },
};

/* Few bits are set, so this beats a call to a software popcount. */
static unsigned int count_bits(uint64_t bits)
{
	unsigned int count = 0;

	for (; bits; bits &= bits - 1)
		count++;
	return count;
}

static void skip_words(struct cursor *in, uint64_t fields)
{
	cursor_take(in, count_bits(fields), 8);
}

static void decode_identity(struct cursor *in, uint64_t fields, struct sample *sample)
{
	if (fields & PERF_SAMPLE_TID) {
		sample->pid = cursor_u32(in);
		sample->tid = cursor_u32(in);
	}
	if (fields & PERF_SAMPLE_TIME)
		sample->time = cursor_u64(in);
	skip_words(in, fields & PERF_SAMPLE_ADDR);
	if (fields & PERF_SAMPLE_ID)
		sample->id = cursor_u64(in);
	skip_words(in, fields & PERF_SAMPLE_STREAM_ID);
	if (fields & PERF_SAMPLE_CPU) {
		sample->cpu = cursor_u32(in);
		sample->region = cursor_u32(in);
	}
}

static void decode_counts(struct cursor *in, uint64_t format, struct sample *sample)
{
	uint64_t events;

	sample->counts = cursor_take(in, 0, 0);
	events = format & PERF_FORMAT_GROUP ? cursor_u64(in) : 1;
	skip_words(in, format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
	cursor_take(in, events, 8 + 8 * count_bits(format & (PERF_FORMAT_ID | PERF_FORMAT_LOST)));
}

static void skip_vector_registers(struct cursor *in, uint64_t abi)
{
	const uint64_t *sizes = abi & REGS_ABI_SIMD ? cursor_take(in, 4, 8) : NULL;

	if (sizes)
		cursor_take(in, sizes[0] * sizes[1] + sizes[2] * sizes[3], 8);
}

static void decode_user_state(struct cursor *in, const struct perf_event_attr *attr,
			      struct sample *sample)
{
	uint64_t size;

	if (attr->sample_type & PERF_SAMPLE_REGS_USER)
		sample->regs_abi = cursor_u64(in);
	if (sample->regs_abi) {
		sample->regs_mask = attr->sample_regs_user;
		sample->regs = cursor_take(in, count_bits(sample->regs_mask), 8);
		skip_vector_registers(in, sample->regs_abi);
		sample->regs_abi &= ~(uint64_t)REGS_ABI_SIMD;
	}
	size = attr->sample_type & PERF_SAMPLE_STACK_USER ? cursor_u64(in) : 0;
	if (size) {
		sample->stack = cursor_take(in, 1, size);
		sample->stack_size = cursor_u64(in);
		in->overrun |= sample->stack_size > size || size % 8;
	}
}

static bool decode_sample(struct cursor *in, const struct perf_event_attr *attr,
			  struct sample *sample)
{
	const uint64_t fields = attr->sample_type;

	if (fields & PERF_SAMPLE_IDENTIFIER)
		sample->id = cursor_u64(in);
	if (fields & PERF_SAMPLE_IP)
		sample->ip = cursor_u64(in);
	decode_identity(in, fields, sample);
	sample->period = fields & PERF_SAMPLE_PERIOD ? cursor_u64(in) : attr->sample_period;
	if (fields & PERF_SAMPLE_READ)
		decode_counts(in, attr->read_format, sample);
	if (fields & PERF_SAMPLE_CALLCHAIN) {
		sample->chain_length = cursor_u64(in);
		sample->chain = cursor_take(in, sample->chain_length, 8);
		if (sample->chain && sample->chain_length >= 2 &&
		    sample->chain[sample->chain_length - 2] == CONTEXT_USER_DEFERRED) {
			sample->cookie = sample->chain[sample->chain_length - 1];
			sample->chain_length -= 2;
		}
	}
	if (fields & PERF_SAMPLE_RAW) {
		sample->raw_size = cursor_u32(in);
		sample->raw = cursor_take(in, 1, sample->raw_size);
		in->overrun |= sample->raw_size % 8 != 4;
	}
	if (fields & PERF_SAMPLE_BRANCH_STACK) {
		const uint64_t branches = cursor_u64(in);

		skip_words(in, attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX);
		cursor_take(in, branches, sizeof(struct perf_branch_entry));
		if (attr->branch_sample_type & BRANCH_COUNTERS)
			cursor_take(in, branches, 8);
	}
	decode_user_state(in, attr, sample);
	skip_words(in, fields & (PERF_SAMPLE_WEIGHT_TYPE | PERF_SAMPLE_DATA_SRC |
				 PERF_SAMPLE_TRANSACTION));
	if (fields & PERF_SAMPLE_REGS_INTR) {
		const uint64_t abi = cursor_u64(in);

		skip_words(in, abi ? attr->sample_regs_intr : 0);
		skip_vector_registers(in, abi);
	}
	skip_words(in, fields & PERF_SAMPLE_PHYS_ADDR);
	if (fields & PERF_SAMPLE_CGROUP)
		sample->cgroup = cursor_u64(in);
	skip_words(in, fields & (PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CODE_PAGE_SIZE));
	if (fields & PERF_SAMPLE_AUX)
		cursor_take(in, 1, cursor_u64(in));
	sample->has_more = in->left >= 8;
	return !in->overrun;
}

static bool decode_other(const struct perf_event_attr *attr,
			 const struct perf_event_header *record, struct sample *sample)
{
	const uint64_t fields = attr->sample_id_all ? attr->sample_type & TRAILER_FIELDS : 0;
	const size_t trailer = 8 * count_bits(fields);
	const char *bytes = (const char *)record;
	struct cursor in;

	if (record->type < PERF_RECORD_MAX) {
		const size_t fixed = layouts[record->type].size;
		const bool named = layouts[record->type].named;

		if (record->size < fixed ||
		    (named && !memchr(bytes + fixed, 0, record->size - fixed)))
			return false;
	}
	if (record->size < sizeof(*record) + trailer)
		return false;
	in = (struct cursor){ bytes + record->size - trailer, trailer, false };
	decode_identity(&in, fields, sample);
	if (fields & PERF_SAMPLE_IDENTIFIER)
		sample->id = cursor_u64(&in);
	return true;
}

bool record_decode(const struct perf_event_attr *attr, const struct perf_event_header *record,
		   struct sample *sample)
{
	static const struct sample blank = { .pid = -1, .tid = -1, .cpu = -1 };
	struct cursor in = { (const char *)(record + 1), record->size - sizeof(*record), false };

	*sample = blank;
	sample->cpumode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	if (record->type == PERF_RECORD_SAMPLE)
		return decode_sample(&in, attr, sample);
	if (record->type == RECORD_CALLCHAIN_DEFERRED) {
		sample->cookie = cursor_u64(&in);
		sample->chain_length = cursor_u64(&in);
		sample->chain = cursor_take(&in, sample->chain_length, 8);
	}
	return !in.overrun && decode_other(attr, record, sample);
}

uint64_t record_event_id(const struct perf_event_attr *attr,
			 const struct perf_event_header *record)
{
	const uint64_t fields = attr->sample_type;
	const uint64_t *words = (const void *)(record + 1);
	const size_t count = (record->size - sizeof(*record)) / 8;
	const bool is_sample = record->type == PERF_RECORD_SAMPLE;
	const uint64_t between = is_sample ?
		PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR :
		PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU;
	const size_t distance = fields & PERF_SAMPLE_IDENTIFIER ? 0 : count_bits(fields & between);

	if (!(fields & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)) || distance >= count ||
	    !(is_sample || attr->sample_id_all))
		return 0;
	return words[is_sample ? distance : count - 1 - distance];
}
