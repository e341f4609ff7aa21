// SPDX-License-Identifier: GPL-2.0
#include <gelf.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "symbol/kernel.h"
#include "symbol/locate.h"

void objects_init(struct objects *objects)
{
	elf_version(EV_CURRENT);
	objects->by_identity.value_size = sizeof(struct object);
	objects->by_content.value_size = sizeof(struct object *);
	objects->build_ids.value_size = sizeof(struct build_id);
	objects->symbols.value_size = sizeof(struct symbol);
}

void objects_free(struct objects *objects)
{
	struct object *object;
	void **frame;

	hash_for_each(&objects->by_identity, object) {
		hash_for_each(&object->frames, frame)
			free(*frame);
		hash_free(&object->frames);
		hash_free(&object->unknown);
		symtab_free(&object->symtab);
		dwarf_cfi_end(object->eh_frame);
		dwarf_end(object->dwarf);
		elf_end(object->elf);
	}
	kallsyms_free(objects->kallsyms);
	hash_free(&objects->strings);
	hash_free(&objects->by_identity);
	hash_free(&objects->by_content);
	hash_free(&objects->build_ids);
	hash_free(&objects->symbols);
}

static const char *intern_and_free(struct objects *objects, char *text)
{
	const char *interned = hash_intern(&objects->strings, text);

	free(text);
	return interned;
}

static char *name_of(const struct identity *identity)
{
	const char *file = basename(identity->path), *suffix = strstr(file, ".ko");
	char *name;

	if (identity->kind == OBJECT_JIT)
		return xasprintf("[JIT] tid %d", (int)identity->base);
	if (identity->kind == OBJECT_KERNEL)
		return xstrdup(KERNEL_NAME);
	if (identity->kind != OBJECT_MODULE || !suffix)
		return xstrdup(file);
	name = xasprintf("[%.*s]", (int)(suffix - file), file);
	for (char *dash = name; (dash = strchr(dash, '-'));)
		*dash = '_';
	return name;
}

struct object *object_get(struct objects *objects, const struct identity *identity)
{
	struct object *object = hash_get(&objects->by_identity, identity, sizeof(*identity));

	if (!object->identity) {
		object->identity = hash_key(&objects->by_identity, object);
		object->name = intern_and_free(objects, name_of(identity));
		object->unknown.value_size = sizeof(struct symbol);
		object->frames.value_size = sizeof(Dwarf_Frame *);
	}
	return object;
}

struct build_id object_build_id(const struct objects *objects, const struct object *object)
{
	const struct identity *identity = object->identity;
	const char *path = identity->kind == OBJECT_KERNEL ? object->name : identity->path;
	const struct build_id *listed = hash_find(&objects->build_ids, &path, sizeof(path));

	return identity->build_id.size || !listed ? identity->build_id : *listed;
}

/* One file can have several identities: /proc/PID/maps, for one, shows no generation. */
static struct object *first_with_content(struct objects *objects, struct object *object, Elf *elf)
{
	struct identity key = { .path = object->name, .build_id = build_id_of_elf(elf) };
	struct object **first;

	if (!key.build_id.size) {
		key = *object->identity;
		key.path = key.inode.number ? object->name : key.path;
		key.inode.generation = 0;
	}
	first = hash_get(&objects->by_content, &key, sizeof(key));
	*first = *first ?: object;
	return *first;
}

static void read_elf(struct objects *objects, struct object *object)
{
	Elf *elf = locate_image(objects, object), *debug;

	if (!elf) {
		object->trouble = "the file that was recorded is gone, replaced or unreadable";
		return;
	}
	object->content = first_with_content(objects, object, elf);
	if (object->content == object) {
		debug = locate_debug_file(object, elf);
		if (debug)
			symtab_read_elf(&object->symtab, debug, elf);
		symtab_read_elf(&object->symtab, elf, elf);
		symtab_read_plt(&object->symtab, elf);
		elf_end(debug);
	}
	elf_end(elf);
}

static void read_perf_map(const struct objects *objects, struct object *object)
{
	FILE *file = locate_perf_map(&objects->origin, object->identity->base);

	if (file) {
		symtab_read_perf_map(&object->symtab, file);
		fclose(file);
	}
}

static struct object *content_of(struct objects *objects, struct object *object)
{
	if (object->content)
		return object->content;
	object->content = object;
	switch (object->identity->kind) {
	case OBJECT_FILE:
	case OBJECT_VDSO:
		read_elf(objects, object);
		break;
	case OBJECT_JIT:
		read_perf_map(objects, object);
		break;
	case OBJECT_KERNEL:
		kernel_read_symbols(objects, object);
		break;
	case OBJECT_MODULE:
		if (objects->kernel)
			content_of(objects, objects->kernel);
		if (!kernel_read_module_symbols(objects, object))
			read_elf(objects, object);
		break;
	case OBJECT_KERNEL_JIT:
		symtab_add(&object->symtab, 0, UINT64_MAX, RANK_GLOBAL, object->identity->path);
		break;
	}
	symtab_sort(&object->symtab);
	return object->content;
}

const struct symbol *object_symbol(struct objects *objects, struct object *object, uint64_t offset)
{
	struct object *content = content_of(objects, object);
	struct symtab_entry *entry = symtab_find(&content->symtab, offset);
	struct symbol *symbol;

	if (entry && entry->symbol)
		return entry->symbol;
	symbol = entry ? hash_get(&objects->symbols, &entry, sizeof(entry)) :
			 hash_get(&content->unknown, &offset, sizeof(offset));
	if (symbol->name)
		return symbol;
	symbol->object = content->name;
	symbol->kernel = content->identity->kind >= OBJECT_KERNEL;
	symbol->known = entry;
	if (entry) {
		symbol->name = intern_and_free(objects, symtab_name(&content->symtab, entry));
		symbol->label = symbol->name;
		entry->symbol = symbol;
	} else {
		symbol->name = intern_and_free(objects, xasprintf("0x%016" PRIx64, offset));
		symbol->label = *content->name == '[' ? content->name :
				intern_and_free(objects, xasprintf("[%s]", content->name));
	}
	return symbol;
}

static Dwarf_Frame *find_frame(struct object *object, uint64_t offset)
{
	Dwarf_Frame *frame;
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(object->elf, i, &segment); i++) {
		const uint64_t address = offset - segment.p_offset + segment.p_vaddr;

		if (segment.p_type != PT_LOAD || offset - segment.p_offset >= segment.p_filesz)
			continue;
		if (!dwarf_cfi_addrframe(object->eh_frame, address, &frame))
			return frame;
		object->dwarf = object->dwarf ?: dwarf_begin_elf(object->elf, DWARF_C_READ, NULL);
		if (!dwarf_cfi_addrframe(dwarf_getcfi(object->dwarf), address, &frame))
			return frame;
	}
	return NULL;
}

Dwarf_Frame *object_frame(struct objects *objects, struct object *object, uint64_t offset)
{
	Dwarf_Frame **frame;

	if (object->identity->kind != OBJECT_FILE && object->identity->kind != OBJECT_VDSO)
		return NULL;
	object = content_of(objects, object);
	if (!object->cfi_opened) {
		object->cfi_opened = true;
		object->elf = locate_image(objects, object);
		object->eh_frame = object->elf ? dwarf_getcfi_elf(object->elf) : NULL;
	}
	frame = hash_find(&object->frames, &offset, sizeof(offset));
	if (!frame) {
		frame = hash_get(&object->frames, &offset, sizeof(offset));
		*frame = find_frame(object, offset);
	}
	return *frame;
}
