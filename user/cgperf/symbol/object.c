// SPDX-License-Identifier: GPL-2.0
/* The table of all objects that a recording names. */
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "symbol/object.h"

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
	hash_free(&objects->strings);
	hash_free(&objects->by_identity);
	hash_free(&objects->by_content);
	hash_free(&objects->build_ids);
	hash_free(&objects->symbols);
}

const char *objects_intern(struct objects *objects, char *text)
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
		object->name = objects_intern(objects, name_of(identity));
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
