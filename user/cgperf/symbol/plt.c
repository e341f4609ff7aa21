// SPDX-License-Identifier: GPL-2.0
/*
 * Names the PLT's stubs. Each linker lays them out in its own way, so their order says nothing.
 * But every stub jumps through a slot of the GOT, and that slot's relocation names the function.
 */
#include <endian.h>
#include <inttypes.h>
#include <string.h>

#include "cli/alloc.h"
#include "cli/hash.h"
#include "symbol/plt.h"

#define STUB_SIZE 16
#define X86_ENDBR64 "\xf3\x0f\x1e\xfa"
#define ARM64_BTI_C 0xd503245f

struct slot {
	const char *name; /* NULL for an ifunc, which has only its resolver's address */
	uint64_t resolver;
};

struct plt {
	struct symtab *symtab;
	struct hash slots; /* by address */
	GElf_Shdr header;
	const uint8_t *code;
	size_t size;
};

static void read_slots(struct hash *slots, struct Elf *image)
{
	GElf_Shdr header, table;

	for (struct Elf_Scn *section = NULL; (section = elf_nextscn(image, section));) {
		Elf_Data *relocations, *symbols;
		GElf_Rela relocation;

		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA ||
		    !(header.sh_flags & SHF_ALLOC) ||
		    !gelf_getshdr(elf_getscn(image, header.sh_link), &table))
			continue;
		relocations = elf_getdata(section, NULL);
		symbols = elf_getdata(elf_getscn(image, header.sh_link), NULL);
		for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
			const uint32_t index = GELF_R_SYM(relocation.r_info);
			const uint32_t type = GELF_R_TYPE(relocation.r_info);
			struct slot slot = { .resolver = relocation.r_addend };
			GElf_Sym symbol;

			if (index && gelf_getsym(symbols, index, &symbol))
				slot.name = elf_strptr(image, table.sh_link, symbol.st_name);
			if (slot.name || type == R_X86_64_IRELATIVE || type == R_AARCH64_IRELATIVE)
				*(struct slot *)hash_get(slots, &relocation.r_offset, 8) = slot;
		}
	}
}

static bool add_stub(struct plt *plt, size_t at, size_t size, uint64_t address)
{
	const struct slot *slot = hash_find(&plt->slots, &address, sizeof(address));
	char name[1024];

	if (!slot)
		return false;
	if (slot->name)
		snprintf(name, sizeof(name), "%s@plt", slot->name);
	else
		snprintf(name, sizeof(name), "*ABS*+%#" PRIx64 "@plt", slot->resolver);
	symtab_add(plt->symtab, plt->header.sh_offset + at, size, RANK_GLOBAL, name);
	return true;
}

static uint32_t word_at(const struct plt *plt, size_t at)
{
	uint32_t word;

	memcpy(&word, plt->code + at, sizeof(word));
	return le32toh(word);
}

/* The jump is "jmp *OFFSET(%rip)". A stub that needs nothing else fits in 8 bytes. */
static void read_x86_64(struct plt *plt, bool may_be_short)
{
	const size_t size = may_be_short && memcmp(plt->code, X86_ENDBR64, 4) ? 8 : STUB_SIZE;

	for (size_t stub = 0; stub + size <= plt->size; stub += size)
		for (size_t at = stub; at + 6 <= stub + size; at++)
			if (!memcmp(plt->code + at, "\xff\x25", 2) &&
			    add_stub(plt, stub, size,
				     plt->header.sh_addr + at + 6 + (int32_t)word_at(plt, at + 2)))
				break;
}

/* The slot is loaded by "adrp x16, PAGE; ldr x17, [x16, OFFSET]". */
static void read_arm64(struct plt *plt)
{
	for (size_t at = 0; at + STUB_SIZE <= plt->size; at += 4) {
		const uint32_t adrp = word_at(plt, at), ldr = word_at(plt, at + 4);
		const int32_t pages = (int32_t)((adrp >> 5) << 13 | (adrp >> 29 & 3) << 11) >> 11;
		const uint64_t page = (plt->header.sh_addr + at) / 4096 + pages;
		const size_t landing = at && word_at(plt, at - 4) == ARM64_BTI_C ? 4 : 0;

		if ((adrp & 0x9f00001f) == 0x90000010 && (ldr & 0xffc003ff) == 0xf9400211)
			add_stub(plt, at - landing, STUB_SIZE + landing,
				 page * 4096 + (ldr >> 10 & 0xfff) * 8);
	}
}

void symtab_read_plt(struct symtab *symtab, Elf *image)
{
	static const char *const sections[] = { ".plt", ".plt.sec", ".plt.got", ".iplt" };
	struct plt plt = { .symtab = symtab, .slots.value_size = sizeof(struct slot) };
	GElf_Ehdr file;

	if (!gelf_getehdr(image, &file))
		return;
	read_slots(&plt.slots, image);
	for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
		Elf_Scn *section = elf_find_section(image, sections[i], &plt.header);
		const Elf_Data *data = elf_rawdata(section, NULL);

		if (!data || !data->d_buf || data->d_size < 8)
			continue;
		plt.code = data->d_buf;
		plt.size = data->d_size;
		/* Outside .plt.got, a short stub shows by the two-byte nop that ends it. */
		if (file.e_machine == EM_X86_64)
			read_x86_64(&plt, !strcmp(sections[i], ".plt.got") ||
				    !memcmp(plt.code + 6, "\x66\x90", 2));
		else if (file.e_machine == EM_AARCH64)
			read_arm64(&plt);
	}
	hash_free(&plt.slots);
}
