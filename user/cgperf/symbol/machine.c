// SPDX-License-Identifier: GPL-2.0
/* Applies records to the threads and their maps, and resolves addresses. */
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>

#include "cli/alloc.h"
#include "symbol/kernel.h"
#include "symbol/load.h"
#include "symbol/machine.h"
#include "symbol/unnamed.h"
#include "symbol/unwind.h"

#define CACHE_BITS 14
#define DELETED_SUFFIX " (deleted)"

struct machine {
	struct objects objects;
	struct tasks tasks;
	struct process kernel;
	struct object *nothing;
	uint64_t samples;
	struct hash cgroups; /* id -> interned path */
	struct resolved {
		uint64_t version, address;
		const struct symbol *symbol;
	} cache[1 << CACHE_BITS];
};

static const char *intern(struct machine *machine, const char *text)
{
	return hash_intern(&machine->objects.strings, text);
}

struct machine *machine_new(void)
{
	struct machine *machine = xcalloc(1, sizeof(*machine));

	objects_init(&machine->objects);
	tasks_init(&machine->tasks, &machine->objects.strings);
	machine->objects.origin.this_host = true;
	machine->kernel.version = ++machine->tasks.versions;
	machine->cgroups.value_size = sizeof(const char *);
	machine->nothing = object_get(&machine->objects,
				      &(struct identity){ .path = intern(machine, "[unknown]") });
	return machine;
}

void machine_set_origin(struct machine *machine, const struct origin *origin)
{
	machine->objects.origin = *origin;
}

void machine_free(struct machine *machine)
{
	maps_release(machine->kernel.maps);
	hash_free(&machine->cgroups);
	tasks_free(&machine->tasks);
	kallsyms_free(machine->objects.kallsyms);
	objects_free(&machine->objects);
	free(machine);
}

static bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

static const char *intern_path(struct machine *machine, const char *name)
{
	const char *suffix = strrchr(name, ' '), *interned;
	char *path;

	if (!suffix || strcmp(suffix, DELETED_SUFFIX))
		return intern(machine, name);
	path = xstrndup(name, suffix - name);
	interned = intern(machine, path);
	free(path);
	return interned;
}

static bool is_anonymous(const char *name)
{
	static const char *const prefixes[] = {
		"//anon", "/dev/zero", "/anon_hugepage", "/SYSV", "[anon", "[heap]", "[stack",
	};

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (starts_with(name, prefixes[i]))
			return true;
	return !*name;
}

static void map_kernel(struct machine *machine, const struct mmap_record *record,
		       struct identity *identity, struct map *map)
{
	struct objects *objects = &machine->objects;
	const bool is_module = !starts_with(identity->path, KERNEL_NAME);

	/* perf describes x86's entry trampolines as a map that is neither kernel nor module. */
	if (*identity->path != '/' && *identity->path != '[')
		return;
	identity->kind = is_module ? OBJECT_MODULE : OBJECT_KERNEL;
	identity->base = is_module ? record->start : record->pgoff;
	map->bias = identity->base;
	if (!is_module)
		objects->kernel = objects->kernel ?: object_get(objects, identity);
	map->object = is_module ? object_get(objects, identity) : objects->kernel;
	tasks_map(&machine->tasks, &machine->kernel, map);
}

static struct identity jit_identity(struct machine *machine, int32_t pid)
{
	return (struct identity){ .path = intern(machine, ""), .kind = OBJECT_JIT, .base = pid };
}

/* Shared memory, or a file that the recording identifies by more than its name. */
static bool may_hold_jit(const struct identity *identity)
{
	return identity->kind == OBJECT_FILE &&
	       (identity->inode.number || identity->build_id.size ||
		starts_with(identity->path, "/memfd:") || starts_with(identity->path, "/dev/shm/"));
}

static void map_user(struct machine *machine, const struct mmap_record *record,
		     struct identity *identity, struct map *map)
{
	map->bias = record->start - record->pgoff;
	if (is_anonymous(identity->path)) {
		*identity = jit_identity(machine, record->pid);
		map->bias = 0;
	} else if (!strcmp(identity->path, VDSO_NAME)) {
		identity->kind = OBJECT_VDSO;
		identity->base = record->start > UINT32_MAX;
		map->bias = record->start;
	} else if (*identity->path == '/') {
		identity->kind = OBJECT_FILE;
	}
	map->object = object_get(&machine->objects, identity);
	map->object->may_hold_jit |= may_hold_jit(identity);
	map->object->pid = record->pid;
	map->object->start = map->start;
	map->object->end = map->end;
	tasks_map(&machine->tasks, tasks_get(&machine->tasks, record->pid, record->tid)->process,
		  map);
}

/*
 * Some kernels flag an inode as a build id if another profiler has asked for those. Its major
 * number then stands where the size should, and its generation in what should be padding.
 */
static bool has_build_id(const struct mmap2_record *record)
{
	const size_t size = record->build_id_size;

	return record->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID && size &&
	       (size >= 16 ? size <= BUILD_ID_MAX : record->major == size && !record->generation);
}

static void feed_mmap(struct machine *machine, const struct perf_event_header *header)
{
	const struct mmap_record *record = (const void *)header;
	const struct mmap2_record *full = (const void *)header;
	struct map map = { .start = record->start, .end = record->start + record->length };
	const bool is_full = header->type == PERF_RECORD_MMAP2;
	struct identity identity = {
		.path = intern_path(machine, is_full ? full->name : record->name),
	};

	if (map.end < map.start)
		map.end = UINT64_MAX;
	if (is_full && has_build_id(full)) {
		identity.build_id = build_id_of_bytes(full->build_id, full->build_id_size);
	} else if (is_full) {
		identity.inode = (struct inode_id){
			makedev(full->major, full->minor), full->inode, full->generation
		};
	}
	if ((header->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL)
		map_kernel(machine, record, &identity, &map);
	else if ((header->misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_GUEST_KERNEL)
		map_user(machine, record, &identity, &map);
}

static void feed_ksymbol(struct machine *machine, const struct ksymbol_record *record)
{
	struct map map = { record->start, record->start + record->length, record->start, NULL };
	const struct identity identity = {
		.path = intern(machine, record->name), .kind = OBJECT_KERNEL_JIT,
	};

	if (!(record->flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER))
		map.object = object_get(&machine->objects, &identity);
	tasks_map(&machine->tasks, &machine->kernel, &map);
}

/* A process may be asked about long before it starts a JIT, and so before its map is listed. */
static void reread_perf_map(struct machine *machine, int32_t pid)
{
	const struct identity identity = jit_identity(machine, pid);
	struct object *object = object_get(&machine->objects, &identity);

	object->content = NULL;
	object->map_size = 0;
}

static void feed_build_id(struct machine *machine, const struct build_id_record *record)
{
	const char *path = intern_path(machine, record->name);
	struct build_id *id = hash_get(&machine->objects.build_ids, &path, sizeof(path));
	const bool sized = record->header.misc & RECORD_MISC_BUILD_ID_SIZE;
	const struct build_id listed =
		build_id_of_bytes(record->build_id, sized ? record->build_id_size : BUILD_ID_MAX);
	int pid;

	if (sscanf(path, SAVED_PERF_MAP, &pid) == 1)
		reread_perf_map(machine, pid);
	/* Nothing says which of two files with one path is which, so neither gets an id. */
	if (build_id_equal(id, &(struct build_id){}))
		*id = listed;
	else if (!build_id_equal(id, &listed))
		id->size = 0;
}

static void feed_cgroup(struct machine *machine, const struct cgroup_record *record)
{
	const char **path = hash_get(&machine->cgroups, &record->id, sizeof(record->id));

	*path = intern(machine, record->name);
}

void machine_feed(struct machine *machine, const struct perf_event_header *record)
{
	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		feed_mmap(machine, record);
		break;
	case PERF_RECORD_COMM:
		tasks_rename(&machine->tasks, (const void *)record);
		break;
	case PERF_RECORD_FORK:
		tasks_fork(&machine->tasks, (const void *)record);
		break;
	case PERF_RECORD_EXIT:
		tasks_exit(&machine->tasks, (const void *)record);
		break;
	case PERF_RECORD_CGROUP:
		feed_cgroup(machine, (const void *)record);
		break;
	case PERF_RECORD_KSYMBOL:
		feed_ksymbol(machine, (const void *)record);
		break;
	case RECORD_BUILD_ID:
		feed_build_id(machine, (const void *)record);
		break;
	}
}

struct thread *machine_thread(struct machine *machine, int32_t pid, int32_t tid)
{
	return tasks_get(&machine->tasks, pid, tid);
}

const char *machine_cgroup(struct machine *machine, uint64_t id)
{
	const char *const *path = hash_find(&machine->cgroups, &id, sizeof(id));

	return path ? *path : NULL;
}

static const struct symbol *look_up_kernel(struct machine *machine, uint64_t address)
{
	struct objects *objects = &machine->objects;
	struct object *kernel = objects->kernel;

	/* The kernel has code beyond the text that its map covers. */
	return kernel ? object_find(objects, kernel, address - kernel->identity->base) : NULL;
}

static const struct symbol *look_up_jit(struct machine *machine, int32_t pid, uint64_t address)
{
	const struct identity identity = jit_identity(machine, pid);

	return object_find(&machine->objects, object_get(&machine->objects, &identity), address);
}

/*
 * A JIT's code may lie in anonymous memory, in a memfd or in a file, so its map is asked about
 * what has no other name there. A forked child may have a map of its own, which comes first.
 */
static const struct symbol *look_up(struct machine *machine, const struct process *process,
				    uint64_t address)
{
	const struct map *map = maps_find(process->maps, address);
	struct object *object = map ? map->object : machine->nothing;
	const enum object_kind kind = object->identity->kind;
	const uint64_t offset = map ? address - map->bias : address;
	struct objects *objects = &machine->objects;
	const struct symbol *symbol = NULL;

	if (kind == OBJECT_JIT)
		symbol = look_up_jit(machine, process->pid, address);
	symbol = symbol ?: object_find(objects, object, offset);
	if (!symbol && process == &machine->kernel && !map)
		symbol = look_up_kernel(machine, address);
	else if (!symbol && object->may_hold_jit)
		symbol = look_up_jit(machine, process->pid, address);
	return symbol ?: object_unnamed(objects, object, offset);
}

const struct symbol *machine_resolve(struct machine *machine, struct thread *thread,
				     uint16_t cpumode, uint64_t address)
{
	const struct process *process;
	struct resolved *slot;

	if (cpumode != PERF_RECORD_MISC_KERNEL && cpumode != PERF_RECORD_MISC_USER)
		return object_unnamed(&machine->objects, machine->nothing, address);
	process = cpumode == PERF_RECORD_MISC_KERNEL ? &machine->kernel : thread->process;
	slot = &machine->cache[(address + (process->version << 32)) * 0x9e3779b97f4a7c15 >>
			       (64 - CACHE_BITS)];
	/* While the recording goes on, a JIT may yet name an address. */
	if (slot->address != address || slot->version != process->version ||
	    (!machine->objects.origin.ended && !slot->symbol->known))
		*slot = (struct resolved){ process->version, address,
					   look_up(machine, process, address) };
	return slot->symbol;
}

static uint16_t cpumode_of_context(uint64_t context)
{
	if (context == PERF_CONTEXT_KERNEL)
		return PERF_RECORD_MISC_KERNEL;
	return context == PERF_CONTEXT_USER ? PERF_RECORD_MISC_USER : PERF_RECORD_MISC_HYPERVISOR;
}

size_t machine_resolve_chain(struct machine *machine, struct thread *thread,
			     const struct sample *sample, const struct symbol **chain)
{
	uint16_t cpumode = sample->cpumode;
	bool returns = false, has_user = false;
	uint64_t addresses[CHAIN_MAX];
	size_t depth = 1, count;

	chain[0] = machine_resolve(machine, thread, cpumode, sample->ip);
	for (size_t i = 0; i < sample->chain_length && depth < CHAIN_MAX; i++) {
		const uint64_t address = sample->chain[i];

		if (address >= PERF_CONTEXT_MAX) {
			cpumode = cpumode_of_context(address);
			returns = false;
			continue;
		}
		/* A call that never returns may be the last instruction of its function. */
		if (address && (returns || depth > 1 || cpumode != sample->cpumode))
			chain[depth++] = machine_resolve(machine, thread, cpumode,
							 address - returns);
		has_user |= cpumode == PERF_RECORD_MISC_USER;
		returns = true;
	}
	if (has_user || !sample->stack_size)
		return depth;
	count = unwind(&machine->objects, thread->process->maps, sample, addresses,
		       CHAIN_MAX - depth);
	for (size_t i = sample->cpumode == PERF_RECORD_MISC_USER; i < count; i++)
		chain[depth++] = machine_resolve(machine, thread, PERF_RECORD_MISC_USER,
						 addresses[i]);
	return depth;
}

void machine_count(struct machine *machine, const struct symbol *symbol, uint64_t samples)
{
	machine->samples += samples;
	if (symbol->unnamed_in)
		symbol->unnamed_in->unnamed_samples += samples;
}

void machine_warn(const struct machine *machine)
{
	warn_of_unnamed(&machine->objects, machine->samples);
}
