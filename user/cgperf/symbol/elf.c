// SPDX-License-Identifier: GPL-2.0
/* Reads the names of functions from an ELF file. */
#include <gelf.h>
#include <string.h>
#include <sys/param.h>

#include "symbol/symtab.h"

#define PLT_ENTRY_SIZE 16

static Elf_Scn *find_section(Elf *elf, const char *wanted, GElf_Shdr *header)
{
	Elf_Scn *section = NULL;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return NULL;
	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, header))
		if (!strcmp(elf_strptr(elf, names, header->sh_name) ?: "", wanted))
			return section;
	return NULL;
}

static bool offset_of_address(Elf *image, uint64_t address, uint64_t *offset)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(image, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz) {
			*offset = address - segment.p_vaddr + segment.p_offset;
			return true;
		}
	}
	return false;
}

/* A kernel module begins with its first section of code. The others move when it is loaded. */
static size_t first_code_section(Elf *elf)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header))
		if (header.sh_flags & SHF_EXECINSTR)
			break;
	return section == find_section(elf, ".text", &header) ? elf_ndxscn(section) : 0;
}

static enum symtab_rank rank_of(const GElf_Sym *symbol)
{
	if (!symbol->st_size)
		return RANK_UNSIZED;
	if (GELF_ST_BIND(symbol->st_info) == STB_WEAK)
		return RANK_WEAK;
	return GELF_ST_BIND(symbol->st_info) == STB_GLOBAL ? RANK_GLOBAL : RANK_LOCAL;
}

/* Hand-written assembly may have plain labels. Those with a $ only mark code and data on Arm. */
static bool is_code(const GElf_Sym *symbol, const char *name)
{
	const int type = GELF_ST_TYPE(symbol->st_info);

	return name && *name && (type == STT_FUNC || type == STT_GNU_IFUNC ||
				 (type == STT_NOTYPE && *name != '$'));
}

static void read_symbols(struct symtab *symtab, Elf *source, Elf *image, Elf_Data *data,
			 size_t names)
{
	GElf_Ehdr file;
	const bool is_module = gelf_getehdr(image, &file) && file.e_type == ET_REL;
	const size_t module_text = is_module ? first_code_section(source) : 0;
	GElf_Sym symbol;

	for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
		const char *name = elf_strptr(source, names, symbol.st_name);
		uint64_t offset = symbol.st_value;
		GElf_Shdr section;

		if (!is_code(&symbol, name) ||
		    !gelf_getshdr(elf_getscn(source, symbol.st_shndx), &section) ||
		    !(section.sh_flags & SHF_EXECINSTR))
			continue;
		if (is_module ? symbol.st_shndx != module_text :
				!offset_of_address(image, symbol.st_value, &offset))
			continue;
		symtab_add(symtab, offset,
			   symbol.st_size ?: section.sh_addr + section.sh_size - symbol.st_value,
			   rank_of(&symbol), name);
	}
}

void symtab_read_elf(struct symtab *symtab, Elf *source, Elf *image)
{
	static const char *const tables[] = { ".symtab", ".dynsym", NULL };

	for (const char *const *name = tables; *name; name++) {
		GElf_Shdr header;
		Elf_Scn *section = find_section(source, *name, &header);

		if (section && header.sh_type != SHT_NOBITS)
			read_symbols(symtab, source, image, elf_getdata(section, NULL),
				     header.sh_link);
	}
}

/* The stubs are in the order of their slots in the GOT, which the relocations need not be. */
void symtab_read_plt(struct symtab *symtab, Elf *image)
{
	GElf_Shdr plt, header, dynsym;
	Elf_Data *relocations = elf_getdata(find_section(image, ".rela.plt", &header), NULL);
	Elf_Data *symbols = elf_getdata(find_section(image, ".dynsym", &dynsym), NULL);
	uint64_t first_slot = UINT64_MAX, reserved;
	GElf_Rela relocation;
	GElf_Ehdr file;

	if (!relocations || !symbols || !gelf_getehdr(image, &file))
		return;
	if (file.e_machine == EM_X86_64 && find_section(image, ".plt.sec", &plt))
		reserved = 0;
	else if (file.e_machine == EM_X86_64 && find_section(image, ".plt", &plt))
		reserved = 1;
	else if (file.e_machine == EM_AARCH64 && find_section(image, ".plt", &plt))
		reserved = 2;
	else
		return;
	for (int i = 0; gelf_getrela(relocations, i, &relocation); i++)
		first_slot = MIN(first_slot, relocation.r_offset);
	for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
		const uint64_t stub = reserved + (relocation.r_offset - first_slot) / 8;
		char name[1024];
		GElf_Sym symbol;

		if (stub >= plt.sh_size / PLT_ENTRY_SIZE ||
		    !gelf_getsym(symbols, GELF_R_SYM(relocation.r_info), &symbol))
			continue;
		snprintf(name, sizeof(name), "%s@plt",
			 elf_strptr(image, dynsym.sh_link, symbol.st_name) ?: "");
		symtab_add(symtab, plt.sh_offset + stub * PLT_ENTRY_SIZE, PLT_ENTRY_SIZE,
			   RANK_GLOBAL, name);
	}
}
