// SPDX-License-Identifier: GPL-2.0
/* Reads an object's symbols when an address in it is first looked up. */
#include <inttypes.h>

#include "cli/alloc.h"
#include "symbol/demangle.h"
#include "symbol/kernel.h"
#include "symbol/load.h"
#include "symbol/locate.h"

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
		object->problem = "the file that was recorded is gone, replaced or unreadable";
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

struct object *object_load(struct objects *objects, struct object *object)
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
			object_load(objects, objects->kernel);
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
	struct object *content = object_load(objects, object);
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
		symbol->name = objects_intern(objects,
					      demangle(content->symtab.names + entry->name));
		symbol->label = symbol->name;
		entry->symbol = symbol;
	} else {
		symbol->name = objects_intern(objects, xasprintf("0x%016" PRIx64, offset));
		symbol->label = *content->name == '[' ? content->name :
				objects_intern(objects, xasprintf("[%s]", content->name));
	}
	return symbol;
}
