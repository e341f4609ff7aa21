// SPDX-License-Identifier: GPL-2.0
/*
 * Writes a profile for pprof: its profile.proto, gzipped. A protobuf field is a key and then a
 * number, or a length and that many bytes. Repeated fields may come in any order, so each string,
 * function and mapping is written when it is first needed.
 */
#include <stdlib.h>
#include <zlib.h>

#include "cli/alloc.h"
#include "cli/clock.h"
#include "cli/message.h"
#include "cli/text.h"
#include "report/print.h"

#define GZIP_WINDOW (MAX_WBITS + 16)

enum { WIRE_NUMBER = 0, WIRE_BYTES = 2 };

enum {
	PROFILE_SAMPLE_TYPE = 1, PROFILE_SAMPLE, PROFILE_MAPPING, PROFILE_LOCATION,
	PROFILE_FUNCTION, PROFILE_STRING, PROFILE_TIME = 9, PROFILE_DURATION, PROFILE_PERIOD_TYPE,
	PROFILE_PERIOD,
};

enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATION = 1, SAMPLE_VALUE, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT, LABEL_NUMBER };
enum { MAPPING_ID = 1, MAPPING_FILE = 5, MAPPING_HAS_FUNCTIONS = 7 };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1 };
enum { FUNCTION_ID = 1, FUNCTION_NAME };

struct message {
	uint8_t *bytes;
	size_t size;
};

/* The tables give the number by which the profile refers to each. */
struct pprof {
	struct message profile;
	struct hash strings, mappings, functions;
};

static void put_varint(struct message *message, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		*array_push(message->bytes, message->size) = number | 0x80;
	*array_push(message->bytes, message->size) = number;
}

static void put_number(struct message *message, int field, uint64_t number)
{
	put_varint(message, field << 3 | WIRE_NUMBER);
	put_varint(message, number);
}

static void put_bytes(struct message *message, int field, const void *bytes, size_t size)
{
	put_varint(message, field << 3 | WIRE_BYTES);
	put_varint(message, size);
	for (size_t i = 0; i < size; i++)
		*array_push(message->bytes, message->size) = ((const uint8_t *)bytes)[i];
}

/* Leaves @part empty. */
static void put_part(struct message *message, int field, struct message *part)
{
	put_bytes(message, field, part->bytes, part->size);
	free(part->bytes);
	*part = (struct message){};
}

/* Numbers keys from 1, and returns whether this one is new. */
static bool number_key(struct hash *table, const void *key, size_t size, uint64_t *number)
{
	uint64_t *slot = hash_get(table, key, size);
	const bool is_new = !*slot;

	if (is_new)
		*slot = table->count;
	*number = *slot;
	return is_new;
}

static uint64_t string_index(struct pprof *pprof, const char *text)
{
	uint64_t number;

	if (number_key(&pprof->strings, text, strlen(text), &number)) {
		char *printable = text_printable(text);

		put_bytes(&pprof->profile, PROFILE_STRING, printable, strlen(printable));
		free(printable);
	}
	return number - 1;
}

static uint64_t mapping_id(struct pprof *pprof, const char *object)
{
	struct message mapping = {};
	uint64_t id;

	if (!number_key(&pprof->mappings, &object, sizeof(object), &id))
		return id;
	put_number(&mapping, MAPPING_ID, id);
	put_number(&mapping, MAPPING_FILE, string_index(pprof, object));
	put_number(&mapping, MAPPING_HAS_FUNCTIONS, true);
	put_part(&pprof->profile, PROFILE_MAPPING, &mapping);
	return id;
}

/* Each function has one location. Given a system name too, pprof would cut C++ parameters off. */
static uint64_t location_id(struct pprof *pprof, const struct symbol *symbol)
{
	struct message part = {}, line = {};
	uint64_t id;

	if (!number_key(&pprof->functions, &symbol, sizeof(symbol), &id))
		return id;
	put_number(&part, FUNCTION_ID, id);
	put_number(&part, FUNCTION_NAME, string_index(pprof, symbol->name));
	put_part(&pprof->profile, PROFILE_FUNCTION, &part);

	put_number(&line, LINE_FUNCTION, id);
	put_number(&part, LOCATION_ID, id);
	put_number(&part, LOCATION_MAPPING, mapping_id(pprof, symbol->object));
	put_part(&part, LOCATION_LINE, &line);
	put_part(&pprof->profile, PROFILE_LOCATION, &part);
	return id;
}

static void put_stack(struct pprof *pprof, const struct stack *stack)
{
	struct message sample = {}, part = {};

	for (int i = 0; i < stack->depth; i++)
		put_varint(&part, location_id(pprof, stack->frames[i]));
	put_part(&sample, SAMPLE_LOCATION, &part);
	put_varint(&part, stack->weight.samples);
	put_varint(&part, stack->weight.period);
	put_part(&sample, SAMPLE_VALUE, &part);
	for (enum key key = 0; key < KEY_DSO; key++) {
		const char *value = stack->context->values[key];

		if (!value)
			continue;
		put_number(&part, LABEL_KEY, string_index(pprof, key_names[key]));
		/* pprof takes a number of 0 for no label, and CPUs count from there. */
		if (key == KEY_PID || key == KEY_TID)
			put_number(&part, LABEL_NUMBER, atoi(value));
		else
			put_number(&part, LABEL_TEXT, string_index(pprof, value));
		put_part(&sample, SAMPLE_LABEL, &part);
	}
	put_part(&pprof->profile, PROFILE_SAMPLE, &sample);
}

static void put_type(struct pprof *pprof, int field, const char *name, const char *unit)
{
	struct message type = {};

	put_number(&type, TYPE_NAME, string_index(pprof, name));
	put_number(&type, TYPE_UNIT, string_index(pprof, unit));
	put_part(&pprof->profile, field, &type);
}

static void put_summary(struct pprof *pprof, const struct profile *profile, size_t index)
{
	const struct perf_event_attr *attr = &profile->recording.events[index]->attr;
	const struct profile_event *event = &profile->events[index];
	const bool is_clock = attr->type == PERF_TYPE_SOFTWARE &&
			      attr->config <= PERF_COUNT_SW_TASK_CLOCK;
	const char *unit = is_clock || event_is_off_cpu(event) ? "nanoseconds" : "count";
	const uint64_t duration = profile->last_time - profile->first_time;

	put_type(pprof, PROFILE_SAMPLE_TYPE, "samples", "count");
	put_type(pprof, PROFILE_SAMPLE_TYPE, event->name, unit);
	put_type(pprof, PROFILE_PERIOD_TYPE, event->name, unit);
	put_number(&pprof->profile, PROFILE_PERIOD,
		   event->total.period / (event->total.samples ?: 1));
	put_number(&pprof->profile, PROFILE_DURATION, duration);
	if (profile->recording.ended)
		put_number(&pprof->profile, PROFILE_TIME,
			   (uint64_t)profile->recording.ended * NSEC_PER_SEC - duration);
}

static void put_gzip(FILE *out, const struct message *message)
{
	z_stream stream = { .next_in = message->bytes, .avail_in = message->size };
	uint8_t block[1 << 16];
	int state;

	if (message->size > INT32_MAX)
		die("the profile is too large for pprof; narrow it with --cgroup or --time");
	if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW, MAX_MEM_LEVEL,
			 Z_DEFAULT_STRATEGY))
		die("out of memory");
	do {
		stream.next_out = block;
		stream.avail_out = sizeof(block);
		state = deflate(&stream, Z_FINISH);
		fwrite(block, 1, sizeof(block) - stream.avail_out, out);
	} while (state == Z_OK);
	deflateEnd(&stream);
}

void print_pprof(FILE *out, const struct profile *profile, size_t event)
{
	const struct hash numbers = { .value_size = sizeof(uint64_t) };
	struct pprof pprof = { .strings = numbers, .mappings = numbers, .functions = numbers };
	const struct stack *stack, *heaviest = NULL;

	string_index(&pprof, "");
	put_summary(&pprof, profile, event);
	hash_for_each(&profile->stacks, stack)
		if (stack->context->event == event &&
		    (!heaviest || stack->weight.period > heaviest->weight.period))
			heaviest = stack;
	/* pprof names the profile after its first mapping. */
	if (heaviest)
		mapping_id(&pprof, heaviest->frames[0]->object);
	hash_for_each(&profile->stacks, stack)
		if (stack->context->event == event)
			put_stack(&pprof, stack);
	put_gzip(out, &pprof.profile);
	free(pprof.profile.bytes);
	hash_free(&pprof.strings);
	hash_free(&pprof.mappings);
	hash_free(&pprof.functions);
}
