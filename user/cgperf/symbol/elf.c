// SPDX-License-Identifier: GPL-2.0
/* Reads the names of functions from an ELF file. */
#include <elfutils/libdwfl.h>
#include <gelf.h>
#include <string.h>

#include "symbol/elf.h"

Elf_Scn *elf_find_section(Elf *elf, const char *wanted, GElf_Shdr header[static 1])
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

bool elf_offset_of(Elf *image, uint64_t address, uint64_t *offset)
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
	return section == elf_find_section(elf, ".text", &header) ? elf_ndxscn(section) : 0;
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
				!elf_offset_of(image, symbol.st_value, &offset))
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
		Elf_Scn *section = elf_find_section(source, *name, &header);

		if (section && header.sh_type != SHT_NOBITS)
			read_symbols(symtab, source, image, elf_getdata(section, NULL),
				     header.sh_link);
	}
}

static int give_elf(Dwfl_Module *module, void **image, const char *name, Dwarf_Addr base,
		    char **path, Elf **elf)
{
	*elf = elf_begin(-1, ELF_C_READ_MMAP, *image); /* another reference, which libdwfl ends */
	return -1;
}

static int give_no_debug_file(Dwfl_Module *module, void **image, const char *name, Dwarf_Addr base,
			      const char *path, const char *link, GElf_Word checksum, char **found)
{
	return -1;
}

/* libdwfl unpacks .gnu_debugdata, and finds the dynamic symbols without section headers. */
void symtab_read_packed(struct symtab *symtab, Elf *image)
{
	static const Dwfl_Callbacks callbacks = {
		.find_elf = give_elf, .find_debuginfo = give_no_debug_file
	};
	Dwfl_Module *module;
	GElf_Shdr header;
	Dwarf_Addr bias;
	void **context;
	Dwfl *dwfl;

	if (elf_nextscn(image, NULL) && !elf_find_section(image, ".gnu_debugdata", &header))
		return;
	dwfl = dwfl_begin(&callbacks);
	module = dwfl ? dwfl_report_module(dwfl, "", 0, UINT64_MAX) : NULL;
	if (dwfl_module_info(module, &context, NULL, NULL, NULL, NULL, NULL, NULL))
		*context = image;
	for (int i = dwfl_module_getsymtab(module); i-- > 0;) {
		GElf_Sym symbol;
		GElf_Addr address;
		const char *name = dwfl_module_getsym_info(module, i, &symbol, &address, NULL, NULL,
							   NULL);
		uint64_t offset;

		if (name && symbol.st_size && is_code(&symbol, name) &&
		    dwfl_module_getelf(module, &bias) &&
		    elf_offset_of(image, address - bias, &offset))
			symtab_add(symtab, offset, symbol.st_size, rank_of(&symbol), name);
	}
	dwfl_end(dwfl);
}
