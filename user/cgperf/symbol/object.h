/* SPDX-License-Identifier: GPL-2.0 */
/* What can be mapped: a file, the vDSO, a JIT's code, the kernel, a module. Read on first use. */
#ifndef CGPERF_SYMBOL_OBJECT_H
#define CGPERF_SYMBOL_OBJECT_H

#include <elfutils/libdw.h>

#include "cli/file.h"
#include "cli/hash.h"
#include "perfdata/build_id.h"
#include "symbol/symbol.h"
#include "symbol/symtab.h"

enum object_kind {
	OBJECT_NOTHING,
	OBJECT_FILE,
	OBJECT_VDSO,
	OBJECT_JIT,
	OBJECT_KERNEL,
	OBJECT_MODULE,
	OBJECT_KERNEL_JIT, /* one function, such as a BPF program */
};

/* All that the recording says about which object it was. A key: it has no padding. */
struct identity {
	const char *path; /* interned */
	struct inode_id inode;
	uint64_t base; /* the pid for a JIT; the address of a module, or of the kernel's anchor */
	struct build_id build_id;
	uint8_t kind;
	uint16_t unused;
};

struct object {
	const struct identity *identity;
	const char *name; /* interned */
	int32_t pid; /* the last process to map it, and where */
	uint64_t start, end;
	bool may_hold_jit;

	struct object *content; /* once read: the first object that proved to be the same file */
	const char *problem; /* why it has no symbols */
	struct symtab symtab;
	struct hash unknown; /* offset -> struct symbol */
	uint64_t unnamed_samples;
	off_t map_size; /* of a JIT's map, and when it was read */
	int64_t map_read_ms;

	Elf *elf; /* for unwinding */
	Dwarf *dwarf;
	Dwarf_CFI *eh_frame;
	bool cfi_opened;
	struct hash frames; /* offset -> Dwarf_Frame pointer */
};

struct objects {
	struct origin origin;
	struct hash strings;
	struct hash by_identity; /* -> struct object */
	struct hash by_content; /* name and file -> struct object pointer */
	struct hash build_ids; /* interned path -> struct build_id, from the header */
	struct hash symbols; /* object and function -> struct symbol */
	struct object *kernel;
	struct kallsyms *kallsyms;
};

void objects_init(struct objects *objects);
void objects_free(struct objects *objects);
struct object *object_get(struct objects *objects, const struct identity *identity);
/* Its own, or else the one that the header gives for its path. */
struct build_id object_build_id(const struct objects *objects, const struct object *object);
/* Frees @text, and returns the one shared copy of it. */
const char *objects_intern(struct objects *objects, char *text);

#endif
