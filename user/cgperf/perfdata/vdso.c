// SPDX-License-Identifier: GPL-2.0
#include <libelf.h>
#include <link.h>
#include <sys/auxv.h>

#include "perfdata/vdso.h"

#define elf_header ElfW(Ehdr)

struct vdso vdso_own(void)
{
	const elf_header *header = (const void *)getauxval(AT_SYSINFO_EHDR);
	struct vdso vdso = { .image = header };
	Elf *elf;

	if (!header)
		return vdso;
	vdso.size = header->e_shoff + header->e_shnum * header->e_shentsize;
	elf_version(EV_CURRENT);
	elf = elf_memory((char *)header, vdso.size);
	if (elf)
		vdso.id = build_id_of_elf(elf);
	elf_end(elf);
	return vdso;
}
