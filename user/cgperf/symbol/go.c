// SPDX-License-Identifier: GPL-2.0
/*
 * Reads Go's pclntab, as laid out in the runtime's symtab.go, for little-endian machines.
 *
 * It starts with a magic number, two zeros, the size of an instruction and that of a pointer.
 * Words of a pointer's size follow: the number of functions, then offsets of the table's parts.
 * One part has a pair for each function: where its code starts, and the offset of a description.
 * That repeats the start, and goes on with the offset of the name. One more start ends the list.
 */
#include <endian.h>
#include <string.h>

#include "symbol/go.h"

#define HEADER_SIZE 8
/* In the runtime's moduledata, which starts with pointers to the table and to its names. */
#define MODULEDATA_TEXT 22

/* Which word of the header has the offset of each part; 0 where the version has none. */
static const struct version {
	uint32_t magic;
	uint8_t text, names, pairs;
} versions[] = {
	{ 0xfffffffb, 0, 0, 0 },	/* Go 1.2 */
	{ 0xfffffffa, 0, 2, 6 },	/* 1.16 */
	{ 0xfffffff0, 2, 3, 7 },	/* 1.18: starts have 32 bits, and count from the text */
	{ 0xfffffff1, 2, 3, 7 },	/* 1.20 */
};

struct table {
	Elf *image;
	const char *file;
	size_t file_size;
	uint64_t offset, address;
	unsigned int pointer;
};

/* 0 outside the file. */
static uint64_t number_at(const struct table *table, uint64_t offset, unsigned int size)
{
	uint64_t number = 0;

	if (offset <= table->file_size && size <= table->file_size - offset)
		memcpy(&number, table->file + offset, size);
	return le64toh(number);
}

static uint64_t header_word(const struct table *table, unsigned int index)
{
	return number_at(table, table->offset + HEADER_SIZE + index * table->pointer,
			 table->pointer);
}

/* Finds a relocation by its address or by its value, whichever is not 0. */
static bool find_relocation(struct Elf *image, uint64_t address, uint64_t value, GElf_Rela *found)
{
	GElf_Shdr header;

	for (struct Elf_Scn *section = NULL; (section = elf_nextscn(image, section));) {
		const bool wanted = gelf_getshdr(section, &header) && header.sh_type == SHT_RELA;
		Elf_Data *data = wanted ? elf_getdata(section, NULL) : NULL;

		for (int i = 0; gelf_getrela(data, i, found); i++)
			if (address ? found->r_offset == address :
				      (uint64_t)found->r_addend == value)
				return true;
	}
	return false;
}

/* Some linkers leave the pointers of a position-independent program to its relocations. */
static uint64_t pointer_at(const struct table *table, uint64_t address)
{
	GElf_Rela relocation;
	uint64_t offset;

	if (find_relocation(table->image, address, 0, &relocation))
		return relocation.r_addend;
	return elf_offset_of(table->image, address, &offset) ?
	       number_at(table, offset, table->pointer) : 0;
}

static uint64_t find_moduledata(const struct table *table, uint64_t names)
{
	const unsigned int step = table->pointer;
	GElf_Rela relocation;
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(table->image, i, &segment); i++) {
		if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_W))
			continue;
		for (uint64_t at = 0; at < segment.p_filesz && at < table->file_size; at += step)
			if (number_at(table, segment.p_offset + at, step) == table->address &&
			    number_at(table, segment.p_offset + at + step, step) == names)
				return segment.p_vaddr + at;
	}
	return find_relocation(table->image, 0, table->address, &relocation) ?
	       relocation.r_offset : 0;
}

/* Where Go's code begins, which is past the start of .text if C is linked in. 0 if unknown. */
static uint64_t find_text(const struct table *table, const struct version *version)
{
	const uint64_t names = table->address + header_word(table, version->names);
	uint64_t text, moduledata;

	text = pointer_at(table, table->address + HEADER_SIZE + version->text * table->pointer);
	if (text)
		return text;
	/* The newest versions leave that word of the header empty. */
	moduledata = find_moduledata(table, names);
	return moduledata ? pointer_at(table, moduledata + MODULEDATA_TEXT * table->pointer) : 0;
}

/* Returns whether it was a table, and not other data that looks like a header. */
static bool read_functions(struct symtab *symtab, const struct table *table,
			   const struct version *version)
{
	const unsigned int size = version->text ? 4 : table->pointer;
	const uint64_t count = header_word(table, 0), before = symtab->count;
	uint64_t names = table->offset, descriptions = table->offset, text = 0;
	uint64_t pair = table->offset + HEADER_SIZE + table->pointer;

	if (version->pairs) {
		names += header_word(table, version->names);
		descriptions += header_word(table, version->pairs);
		pair = descriptions;
	}
	for (uint64_t i = 0; i < count; i++, pair += 2 * size) {
		const uint64_t start = number_at(table, pair, size);
		const uint64_t description = descriptions + number_at(table, pair + size, size);
		const uint64_t end = number_at(table, pair + 2 * size, size);
		const uint64_t name = names + number_at(table, description + size, 4);
		uint64_t offset;

		if (!end || end < start || number_at(table, description, size) != start ||
		    name >= table->file_size ||
		    !memchr(table->file + name, 0, table->file_size - name))
			break;
		if (version->text && !text)
			text = find_text(table, version);
		if ((version->text && !text) || !elf_offset_of(table->image, text + start, &offset))
			break;
		if (start < end)
			symtab_add(symtab, offset, end - start, RANK_GLOBAL, table->file + name);
	}
	return symtab->count > before;
}

static bool read_table(struct symtab *symtab, struct table *table)
{
	const uint64_t header = number_at(table, table->offset, HEADER_SIZE);

	table->pointer = header >> 56;
	if (table->pointer != 4 && table->pointer != 8)
		return false;
	for (size_t i = 0; i < sizeof(versions) / sizeof(*versions); i++)
		if (header << 16 >> 16 == versions[i].magic)
			return read_functions(symtab, table, &versions[i]);
	return false;
}

/* An external linker merges the table's section into another, so look for the header. */
void symtab_read_go(struct symtab *symtab, Elf *image)
{
	struct table table = { .image = image };
	GElf_Phdr segment;
	GElf_Shdr header;

	table.file = elf_rawfile(image, &table.file_size);
	if (!table.file)
		return;
	if (elf_find_section(image, ".gopclntab", &header)) {
		table.offset = header.sh_offset;
		table.address = header.sh_addr;
		read_table(symtab, &table);
		return;
	}
	if (elf_nextscn(image, NULL) && !elf_find_section(image, ".noptrdata", &header))
		return;
	for (int i = 0; gelf_getphdr(image, i, &segment); i++) {
		if (segment.p_type != PT_LOAD)
			continue;
		for (uint64_t at = 0; at < segment.p_filesz && at < table.file_size; at += 4) {
			table.offset = segment.p_offset + at;
			table.address = segment.p_vaddr + at;
			if (read_table(symtab, &table))
				return;
		}
	}
}
