// SPDX-License-Identifier: GPL-2.0
/* Reads build ids from ELF files, the kernel and the vDSO. */
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "perfdata/build_id.h"
#include "perfdata/cursor.h"

#define native_ehdr ElfW(Ehdr)

struct build_id build_id_of_bytes(const void *bytes, size_t size)
{
	struct build_id id = { .size = size < BUILD_ID_MAX ? size : BUILD_ID_MAX };

	memcpy(id.bytes, bytes, id.size);
	return id;
}

struct build_id build_id_of_elf(Elf *elf)
{
	const void *bytes;
	const ssize_t size = elf ? dwelf_elf_gnu_build_id(elf, &bytes) : 0;

	return size > 0 ? build_id_of_bytes(bytes, size) : (struct build_id){};
}

struct build_id build_id_of_file(int fd)
{
	struct build_id id;
	Elf *elf;

	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	id = build_id_of_elf(elf);
	elf_end(elf);
	return id;
}

static struct build_id find_note(struct cursor *in)
{
	while (in->left) {
		const uint64_t name_size = cursor_u32(in), size = cursor_u32(in);
		const uint32_t type = cursor_u32(in);
		const char *name = cursor_take(in, (name_size + 3) / 4, 4);
		const void *bytes = cursor_take(in, (size + 3) / 4, 4);

		if (!in->overrun && type == NT_GNU_BUILD_ID && name_size == sizeof(ELF_NOTE_GNU) &&
		    !memcmp(name, ELF_NOTE_GNU, name_size))
			return build_id_of_bytes(bytes, size);
	}
	return (struct build_id){};
}

struct build_id build_id_of_kernel(const char *module)
{
	char path[PATH_MAX] = "/sys/kernel/notes", notes[4096];
	ssize_t size;
	int fd;

	if (module)
		snprintf(path, sizeof(path), "/sys/module/%s/notes/.note.gnu.build-id", module);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return (struct build_id){};
	size = read(fd, notes, sizeof(notes));
	close(fd);
	return find_note(&(struct cursor){ .at = notes, .left = size < 0 ? 0 : size });
}

struct vdso vdso_own(void)
{
	const native_ehdr *header = (const void *)getauxval(AT_SYSINFO_EHDR);
	struct vdso vdso = { .image = header };
	Elf *elf;

	if (!header)
		return vdso;
	vdso.size = header->e_shoff + header->e_shnum * header->e_shentsize;
	elf_version(EV_CURRENT);
	elf = elf_memory((char *)header, vdso.size);
	vdso.id = build_id_of_elf(elf);
	elf_end(elf);
	return vdso;
}

/* Older perf pads a short id with zeros and drops its size. */
bool build_id_equal(const struct build_id *a, const struct build_id *b)
{
	return !memcmp(a->bytes, b->bytes, BUILD_ID_MAX);
}

const char *build_id_text(const struct build_id *id, char text[BUILD_ID_TEXT_SIZE])
{
	text[0] = '\0';
	for (int i = 0; i < id->size; i++)
		sprintf(text + 2 * i, "%02x", id->bytes[i]);
	return text;
}

char *build_id_debug_path(const struct build_id *id)
{
	char text[BUILD_ID_TEXT_SIZE];

	build_id_text(id, text);
	return xasprintf(DEBUG_ROOT "/.build-id/%.2s/%s.debug", text, text + 2);
}

void saved_file_name(char name[SAVED_NAME_SIZE], const struct inode_id *inode)
{
	snprintf(name, SAVED_NAME_SIZE, "[cgperf:file:%" PRIx64 ":%" PRIu64 ":%" PRIu64 "]",
		 inode->device, inode->number, inode->generation);
}

void saved_perf_map_name(char name[SAVED_NAME_SIZE], int32_t pid)
{
	snprintf(name, SAVED_NAME_SIZE, SAVED_PERF_MAP, pid);
}

const char *build_id_cache(void)
{
	static char *in_home;

	if (!in_home && getenv("HOME"))
		in_home = xasprintf("%s/.debug", getenv("HOME"));
	return getenv("PERF_BUILDID_DIR") ?: in_home;
}

char *build_id_cache_path(const struct build_id *id, const char *file)
{
	char text[BUILD_ID_TEXT_SIZE];

	build_id_text(id, text);
	return xasprintf("%s/.build-id/%.2s/%s%s%s", build_id_cache(), text, text + 2,
			 file ? "/" : "", file ?: "");
}
