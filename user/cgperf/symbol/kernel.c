// SPDX-License-Identifier: GPL-2.0
/* Reads kernel symbols from kallsyms, a saved copy of it, or vmlinux. */
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "symbol/elf.h"
#include "symbol/kernel.h"
#include "symbol/locate.h"
#include "target/kallsyms.h"

/* kallsyms has no sizes. The last function before a gap ends after this much. */
#define FUNCTION_MAX (64 << 10)

struct kallsyms {
	bool running; /* read from /proc */
	bool same_layout;
	struct hash modules; /* "[name]" -> struct symtab, by address */
};

static const char *anchor_name(const struct object *kernel)
{
	const char *name = kernel->identity->path + strlen(KERNEL_NAME);

	return *name ? name : "_text";
}

static void rebase(struct symtab *symtab, uint64_t base)
{
	size_t kept = 0;

	for (size_t i = 0; i < symtab->count; i++) {
		struct symtab_entry entry = symtab->entries[i];

		if (entry.start < base)
			continue;
		entry.start -= base;
		entry.end -= base;
		symtab->entries[kept++] = entry;
	}
	symtab->count = kept;
}

/* Closes @file. Returns the anchor's address, or 0. */
static uint64_t read_kallsyms(struct kallsyms *kallsyms, struct object *kernel, FILE *file)
{
	struct kallsyms_line line;
	uint64_t anchor = 0;

	if (!file)
		return 0;
	while (kallsyms_next(file, &line)) {
		struct symtab *symtab = &kernel->symtab;

		if (!line.address)
			continue;
		if (line.module)
			symtab = hash_get(&kallsyms->modules, line.module, strlen(line.module));
		else if (!anchor && !strcmp(line.name, anchor_name(kernel)))
			anchor = line.address;
		symtab->last_wins = true;
		if (strchr("tTwW", line.type) && *line.name != '$')
			symtab_add(symtab, line.address, FUNCTION_MAX, RANK_UNSIZED, line.name);
	}
	fclose(file);
	return anchor;
}

static void free_modules(struct kallsyms *kallsyms)
{
	struct symtab *symtab;

	hash_for_each(&kallsyms->modules, symtab)
		symtab_free(symtab);
	hash_free(&kallsyms->modules);
}

static bool try_kallsyms(struct kallsyms *kallsyms, struct object *kernel, FILE *file,
			 bool may_move)
{
	const uint64_t anchor = read_kallsyms(kallsyms, kernel, file);

	kallsyms->same_layout = anchor && anchor == kernel->identity->base;
	if (kallsyms->same_layout || (anchor && may_move)) {
		rebase(&kernel->symtab, anchor);
		return true;
	}
	symtab_free(&kernel->symtab);
	free_modules(kallsyms);
	return false;
}

static bool try_vmlinux(struct object *kernel, const struct build_id *id)
{
	struct symtab *symtab = &kernel->symtab;
	Elf *elf = locate_debug_file_by_id(id, 0);

	if (!elf)
		return false;
	symtab_read_elf(symtab, elf, elf);
	elf_end(elf);
	for (size_t i = 0; i < symtab->count; i++) {
		if (!strcmp(symtab->names + symtab->entries[i].name, anchor_name(kernel))) {
			rebase(symtab, symtab->entries[i].start);
			return true;
		}
	}
	symtab_free(symtab);
	return false;
}

void kernel_read_symbols(struct objects *objects, struct object *kernel)
{
	const struct build_id id = object_build_id(objects, kernel);
	const bool is_running = origin_is_running(&objects->origin, &id);
	struct kallsyms *kallsyms = xcalloc(1, sizeof(*kallsyms));

	objects->kallsyms = kallsyms;
	kallsyms->modules.value_size = sizeof(struct symtab);
	if (!kernel->identity->base) {
		kernel->problem = "kernel.kptr_restrict hid it from the recorder; record as root";
		return;
	}
	kallsyms->running = is_running &&
			    try_kallsyms(kallsyms, kernel, fopen(KALLSYMS_PATH, "re"), id.size);
	if (!kallsyms->running &&
	    !try_kallsyms(kallsyms, kernel, locate_cached_kallsyms(&id), true) &&
	    !try_vmlinux(kernel, &id))
		kernel->problem = is_running && id.size ?
			"/proc/kallsyms hides its addresses; run as root" :
			"another kernel was recorded; install its debug package";
}

static uint64_t running_module_base(const char *name)
{
	size_t count;
	struct kernel_module *modules = kallsyms_modules(&count);
	uint64_t base = 0;

	for (size_t i = 0; i < count; i++)
		if (!strcmp(modules[i].name, name))
			base = modules[i].start;
	free(modules);
	return base;
}

/* Where the module starts among the addresses of kallsyms; 0 if that has another build of it. */
static uint64_t module_base(const struct objects *objects, const struct object *module,
			    const struct symtab *symbols)
{
	const struct build_id id = object_build_id(objects, module);
	char *name = xstrndup(module->name + 1, strcspn(module->name + 1, "]/"));
	uint64_t base = module->identity->base;

	if (objects->kallsyms->running && id.size) {
		const struct build_id running = build_id_of_kernel(name);

		base = build_id_equal(&id, &running) ? running_module_base(name) : 0;
	} else if (!objects->kallsyms->same_layout || symbols->entries[0].start != base) {
		base = 0;
	}
	free(name);
	return base;
}

bool kernel_read_module_symbols(struct objects *objects, struct object *module)
{
	struct symtab *symbols;
	uint64_t base;

	if (!objects->kernel)
		return false;
	symbols = hash_find(&objects->kallsyms->modules, module->name, strlen(module->name));
	if (!symbols || !symbols->count)
		return false;
	symtab_sort(symbols);
	base = module_base(objects, module, symbols);
	if (!base)
		return false;
	for (size_t i = 0; i < symbols->count; i++)
		symtab_add(&module->symtab, symbols->entries[i].start, FUNCTION_MAX, RANK_UNSIZED,
			   symbols->names + symbols->entries[i].name);
	rebase(&module->symtab, base);
	return true;
}

void kallsyms_free(struct kallsyms *kallsyms)
{
	if (kallsyms)
		free_modules(kallsyms);
	free(kallsyms);
}
