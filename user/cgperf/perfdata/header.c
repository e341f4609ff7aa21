// SPDX-License-Identifier: GPL-2.0
/* Reads the events and features of a recording. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "perfdata/cursor.h"
#include "perfdata/header.h"

#define SECTION_MAX (64 << 20)
#define EVENTS_MAX 65536

/* Those that are read. */
static const char *const feature_names[] = {
	[FEATURE_BUILD_ID] = "the build ids",
	[FEATURE_HOSTNAME] = "the host's name",
	[FEATURE_OSRELEASE] = "the kernel's release",
	[FEATURE_VERSION] = "the recorder's version",
	[FEATURE_ARCH] = "the architecture",
	[FEATURE_NRCPUS] = "the number of CPUs",
	[FEATURE_CPUDESC] = "the CPU's description",
	[FEATURE_CMDLINE] = "the command line",
	[FEATURE_EVENT_DESC] = "the events' names",
};

static const char *feature_name(uint64_t feature)
{
	return feature < ARRAY_SIZE(feature_names) ? feature_names[feature] : NULL;
}

static void skip_part(struct recording *recording, uint64_t feature)
{
	if (!recording->skipped_parts++)
		recording->skipped_part = feature_name(feature) ?: "an optional part";
}

static bool add_event(struct recording *recording, const void *attr, size_t attr_size,
		      struct cursor *ids)
{
	struct recorded_event *event;

	if (attr_size < PERF_ATTR_SIZE_VER0 || recording->nr_events == EVENTS_MAX)
		return false;
	event = xcalloc(1, sizeof(*event));
	memcpy(&event->attr, attr, MIN(attr_size, sizeof(event->attr)));
	event->index = recording->nr_events;
	*array_push(recording->events, recording->nr_events) = event;
	while (ids->left >= sizeof(uint64_t)) {
		const uint64_t id = cursor_u64(ids);
		struct recorded_event **slot = hash_get(&recording->events_by_id, &id, sizeof(id));

		*slot = event;
	}
	return true;
}

static void read_text(struct cursor *in, uint64_t size, char **text)
{
	const char *bytes = cursor_take(in, 1, size);

	if (bytes && size && *bytes && text) {
		free(*text);
		*text = xstrndup(bytes, size);
	}
}

static void read_event_names(struct recording *recording, struct cursor *in)
{
	const uint32_t count = cursor_u32(in), attr_size = cursor_u32(in);

	for (uint32_t i = 0; i < count && !in->overrun; i++) {
		uint32_t ids;

		cursor_take(in, 1, attr_size);
		ids = cursor_u32(in);
		read_text(in, cursor_u32(in),
			  i < recording->nr_events ? &recording->events[i]->name : NULL);
		cursor_take(in, ids, sizeof(uint64_t));
	}
}

static void read_command_line(struct recording *recording, struct cursor *in)
{
	const uint32_t count = cursor_u32(in);
	char *word = NULL;
	size_t size;
	FILE *line;

	free(recording->command_line);
	line = xopen_memstream(&recording->command_line, &size);
	for (uint32_t i = 0; i < count && !in->overrun; i++) {
		read_text(in, cursor_u32(in), &word);
		fprintf(line, "%s%s", i ? " " : "", word ?: "");
	}
	xclose_memstream(line);
	free(word);
}

static bool read_build_id(struct recording *recording, struct cursor *in)
{
	struct cursor ahead = *in;
	struct perf_event_header header;
	struct build_id_record *record;

	cursor_copy(&ahead, &header, sizeof(header));
	if (header.size <= sizeof(*record) || header.size > in->left)
		return false;
	record = xcalloc(1, header.size + 1);
	cursor_copy(in, record, header.size);
	record->header.type = RECORD_BUILD_ID;
	recording->deliver(recording->context, NULL, &record->header, NULL);
	free(record);
	return true;
}

static bool read_feature(struct recording *recording, uint64_t feature, struct cursor *in)
{
	switch (feature) {
	case FEATURE_BUILD_ID:
		while (in->left)
			if (!read_build_id(recording, in))
				return false;
		break;
	case FEATURE_HOSTNAME:
		read_text(in, cursor_u32(in), &recording->hostname);
		break;
	case FEATURE_ARCH:
		read_text(in, cursor_u32(in), &recording->arch);
		break;
	case FEATURE_OSRELEASE:
		read_text(in, cursor_u32(in), &recording->release);
		break;
	case FEATURE_VERSION:
		read_text(in, cursor_u32(in), &recording->version);
		break;
	case FEATURE_CPUDESC:
		read_text(in, cursor_u32(in), &recording->cpu_model);
		break;
	case FEATURE_NRCPUS:
		cursor_u32(in);
		recording->cpus_online = cursor_u32(in);
		break;
	case FEATURE_CMDLINE:
		read_command_line(recording, in);
		break;
	case FEATURE_EVENT_DESC:
		read_event_names(recording, in);
		break;
	}
	return !in->overrun;
}

/* The samples can do without any feature. perf leaves one empty if it has nothing to say. */
static void take_feature(struct recording *recording, uint64_t feature, struct cursor *in)
{
	if (in->left && (!in->at || !read_feature(recording, feature, in)))
		skip_part(recording, feature);
}

static bool read_attr_record(struct recording *recording, struct cursor *in)
{
	struct cursor ahead = *in;
	const void *attr;
	uint32_t size;

	cursor_take(&ahead, 1, offsetof(struct perf_event_attr, size));
	size = cursor_u32(&ahead);
	attr = cursor_take(in, 1, size);
	return attr && add_event(recording, attr, size, in);
}

static bool read_event_update(struct recording *recording, struct cursor *in)
{
	const uint64_t type = cursor_u64(in), id = cursor_u64(in);
	struct recorded_event **event = hash_find(&recording->events_by_id, &id, sizeof(id));

	if (event && type == EVENT_UPDATE_NAME)
		read_text(in, in->left, &(*event)->name);
	return !in->overrun;
}

bool header_read_record(struct recording *recording, const struct perf_event_header *record)
{
	struct cursor in = { .at = (const char *)record, .left = record->size };

	if (record->type == RECORD_BUILD_ID) {
		take_feature(recording, FEATURE_BUILD_ID, &in);
		return true;
	}
	cursor_take(&in, 1, sizeof(*record));
	if (record->type == RECORD_ATTR)
		return read_attr_record(recording, &in);
	if (record->type == RECORD_FEATURE)
		take_feature(recording, cursor_u64(&in), &in);
	else if (!read_event_update(recording, &in))
		skip_part(recording, FEATURE_EVENT_DESC);
	return true;
}

static bool is_in_file(const struct recording *recording, const struct file_section *section)
{
	return section->offset <= recording->size &&
	       section->size <= recording->size - section->offset;
}

/* Returns the bytes, allocated, or NULL. */
static char *load(const struct recording *recording, const struct file_section *section)
{
	char *bytes;

	if (!is_in_file(recording, section) || section->size > SECTION_MAX)
		return NULL;
	bytes = xcalloc(1, section->size + 1);
	if (pread(recording->fd, bytes, section->size, section->offset) == (ssize_t)section->size)
		return bytes;
	free(bytes);
	return NULL;
}

static bool read_events(struct recording *recording, const struct file_header *header)
{
	const uint64_t attr_size = header->attr_size - sizeof(struct file_section);
	char *attrs = load(recording, &header->attrs);
	uint64_t id_bytes = 0;

	if (!attrs)
		return recording_damaged(recording, offsetof(struct file_header, attrs),
					 "the list of events lies outside the file");
	for (uint64_t at = 0; at < header->attrs.size && !recording->error;
	     at += header->attr_size) {
		struct file_section section;
		char *ids;

		memcpy(&section, attrs + at + attr_size, sizeof(section));
		id_bytes += section.size;
		ids = id_bytes <= recording->size ? load(recording, &section) : NULL;
		if (!ids || !add_event(recording, attrs + at, attr_size,
				       &(struct cursor){ ids, section.size, false }))
			recording_damaged(recording, header->attrs.offset + at,
					  "an event is malformed");
		free(ids);
	}
	free(attrs);
	return !recording->error;
}

static void read_features(struct recording *recording, const struct file_header *header)
{
	uint64_t at = header->data.offset + header->data.size;

	for (unsigned int feature = 0; feature < 8 * sizeof(header->features); feature++) {
		struct file_section section;
		char *bytes;

		if (!(header->features[feature / 64] >> feature % 64 & 1))
			continue;
		if (pread(recording->fd, &section, sizeof(section), at) != sizeof(section)) {
			recording->cut_at = recording->size;
			break;
		}
		at += sizeof(section);
		if (section.size && !is_in_file(recording, &section)) {
			recording->cut_at = recording->size;
		} else if (feature_name(feature)) {
			bytes = load(recording, &section);
			take_feature(recording, feature,
				     &(struct cursor){ .at = bytes, .left = section.size });
			free(bytes);
		}
	}
}

bool header_is_finished(const struct file_header *header)
{
	return header->data.size && header->features[0];
}

bool header_read_file(struct recording *recording, struct file_header *header)
{
	if (pread(recording->fd, header, sizeof(*header), 0) != sizeof(*header))
		return recording_damaged(recording, recording->size, "it ends inside its header");
	if (header->features[0] & 1 << FEATURE_DIR_FORMAT)
		return recording_fail(recording,
				      "offset 72 says that the samples are in other files");
	if (header->attr_size < PERF_ATTR_SIZE_VER0 + sizeof(struct file_section) ||
	    header->attrs.size % header->attr_size)
		return recording_damaged(recording, offsetof(struct file_header, attr_size),
					 "the size of an event is impossible");
	if (header->data.offset < sizeof(*header) || header->data.offset > recording->size ||
	    header->data.size > INT64_MAX - header->data.offset)
		return recording_damaged(recording, offsetof(struct file_header, data),
					 "the records lie outside the file");
	if (!read_events(recording, header))
		return false;
	if (header_is_finished(header))
		read_features(recording, header);
	return true;
}
