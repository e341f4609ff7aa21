// SPDX-License-Identifier: GPL-2.0
/* Reads an object's symbols when an address in it is first looked up. */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "cli/alloc.h"
#include "cli/clock.h"
#include "symbol/go.h"
#include "symbol/kernel.h"
#include "symbol/load.h"
#include "symbol/locate.h"
#include "symbol/overload.h"
#include "symbol/perf_map.h"
#include "symbol/plt.h"

#define PERF_MAP_POLL_MS 200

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
	GElf_Shdr header;

	if (!elf) {
		object->problem = object->identity->kind == OBJECT_FILE ?
			"the recorded file is gone, replaced or unreadable; put it back" :
			"another build was recorded; report on that kernel, as root";
		return;
	}
	object->content = first_with_content(objects, object, elf);
	if (object->content == object) {
		debug = locate_debug_file(object, elf);
		if (debug)
			symtab_read_elf(&object->symtab, debug, elf);
		symtab_read_elf(&object->symtab, elf, elf);
		if (!debug && !elf_find_section(elf, ".symtab", &header)) {
			symtab_read_packed(&object->symtab, elf);
			symtab_read_go(&object->symtab, elf);
		}
		symtab_read_plt(&object->symtab, elf);
		elf_end(debug);
	}
	elf_end(elf);
}

static off_t size_of(FILE *file)
{
	struct stat status;

	return file && !fstat(fileno(file), &status) ? status.st_size : 0;
}

/* Reads it anew if it has grown. The copy comes last: it ends where the recording did. */
static void read_perf_map(const struct objects *objects, struct object *object)
{
	const int32_t pid = object->identity->base;
	FILE *saved = locate_saved_perf_map(objects, pid);
	FILE *files[] = { locate_perf_map(&objects->origin, pid, saved), saved };
	const off_t size = size_of(files[0]) + size_of(saved);
	const bool grown = size > object->map_size;

	if (grown)
		symtab_free(&object->symtab);
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		if (files[i] && grown)
			symtab_read_perf_map(&object->symtab, files[i]);
		if (files[i])
			fclose(files[i]);
	}
	if (grown) {
		symtab_sort_perf_map(&object->symtab);
		object->map_size = size;
	}
	object->map_read_ms = monotonic_ms();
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
		return object;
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

const struct symbol *object_find(struct objects *objects, struct object *object, uint64_t offset)
{
	struct object *content = object_load(objects, object);
	struct symtab_entry *entry = symtab_find(&content->symtab, offset);
	const bool is_jit = content->identity->kind == OBJECT_JIT;
	const void *key[2] = { content };
	struct symbol *symbol;
	const char *name;

	/* While the recording goes on, so does the JIT. */
	if (!entry && is_jit && !objects->origin.ended &&
	    monotonic_ms() - content->map_read_ms > PERF_MAP_POLL_MS) {
		read_perf_map(objects, content);
		entry = symtab_find(&content->symtab, offset);
	}
	if (!entry || entry->symbol)
		return entry ? entry->symbol : NULL;
	name = objects_intern(objects, symtab_name(&content->symtab, entry));
	/* A JIT compiles one function many times, and its name is all that the copies share. */
	key[1] = is_jit ? (const void *)name : entry;
	symbol = hash_get(&objects->symbols, key, sizeof(key));
	*symbol = (struct symbol){
		.name = name, .label = name, .object = content->name, .known = true,
		.path = content->identity->path, .kernel = content->identity->kind >= OBJECT_KERNEL,
	};
	entry->symbol = symbol;
	return symbol;
}

const struct symbol *object_unnamed(struct objects *objects, struct object *object, uint64_t offset)
{
	struct object *content = object_load(objects, object);
	struct symbol *symbol = hash_get(&content->unknown, &offset, sizeof(offset));

	if (symbol->name)
		return symbol;
	symbol->name = objects_intern(objects, xasprintf("0x%016" PRIx64, offset));
	symbol->label = *content->name == '[' ? content->name :
			objects_intern(objects, xasprintf("[%s]", content->name));
	symbol->object = content->name;
	symbol->path = content->identity->path;
	symbol->kernel = content->identity->kind >= OBJECT_KERNEL;
	symbol->unnamed_in = content;
	return symbol;
}
