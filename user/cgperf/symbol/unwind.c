// SPDX-License-Identifier: GPL-2.0
/*
 * Unwinds a copied stack by the call frame rules that libdw reads. libdwfl could apply them too,
 * but it reads every object once for each process and every rule once for each sample.
 */
#include <dwarf.h>
#include <gelf.h>
#include <string.h>

#include "symbol/load.h"
#include "symbol/locate.h"
#include "symbol/unwind.h"

#define REGISTERS_MAX 33
#define EXPRESSION_DEPTH 16

/* Registers go by their DWARF numbers. */
struct architecture {
	unsigned int registers, fp, sp, pc;
	uint64_t address_mask; /* drops the signature of a return address */
	const uint8_t *perf_numbers; /* NULL if they are the same */
};

static const struct architecture x86_64 = {
	.registers = 17, .fp = 6, .sp = 7, .pc = 16, .address_mask = UINT64_MAX,
	.perf_numbers = (const uint8_t[]){
		0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8
	},
};

static const struct architecture arm64 = {
	.registers = 33, .fp = 29, .sp = 31, .pc = 32, .address_mask = (1ULL << 48) - 1,
};

struct walk {
	const struct architecture *arch;
	const struct sample *sample;
	uint64_t stack_start, cfa;
	uint64_t regs[REGISTERS_MAX];
	bool interrupted; /* the pc is the next instruction to run, not a return address */
};

static bool load(const struct walk *walk, uint64_t address, uint64_t *value)
{
	const uint64_t offset = address - walk->stack_start, size = walk->sample->stack_size;

	if (offset > size || size - offset < sizeof(*value))
		return false;
	memcpy(value, walk->sample->stack + offset, sizeof(*value));
	return true;
}

static bool operand(const struct walk *walk, const Dwarf_Op *op, uint64_t *value)
{
	uint64_t number = op->number, offset = 0;

	switch (op->atom) {
	case DW_OP_call_frame_cfa:
		*value = walk->cfa;
		return true;
	case DW_OP_lit0 ... DW_OP_lit31:
		*value = op->atom - DW_OP_lit0;
		return true;
	case DW_OP_const1u ... DW_OP_consts:
		*value = op->number;
		return true;
	case DW_OP_breg0 ... DW_OP_breg31:
		number = op->atom - DW_OP_breg0;
		offset = op->number;
		break;
	case DW_OP_bregx:
		offset = op->number2;
		break;
	case DW_OP_regx:
		break;
	default:
		return false;
	}
	if (number >= walk->arch->registers)
		return false;
	*value = walk->regs[number] + offset;
	return true;
}

static bool combine(uint8_t atom, uint64_t *left, uint64_t right)
{
	switch (atom) {
	case DW_OP_plus:
		*left += right;
		return true;
	case DW_OP_minus:
		*left -= right;
		return true;
	case DW_OP_mul:
		*left *= right;
		return true;
	case DW_OP_and:
		*left &= right;
		return true;
	case DW_OP_shl:
		*left <<= right % 64;
		return true;
	case DW_OP_ge:
		*left = (int64_t)*left >= (int64_t)right;
		return true;
	}
	return false;
}

/* Knows the operations that compilers, PLTs and signal frames use. */
static bool evaluate(const struct walk *walk, const Dwarf_Op *ops, size_t count, uint64_t *result)
{
	uint64_t stack[EXPRESSION_DEPTH];
	size_t depth = 0;

	for (const Dwarf_Op *op = ops; count; op++, count--) {
		if (depth < EXPRESSION_DEPTH && operand(walk, op, &stack[depth]))
			depth++;
		else if (depth && op->atom == DW_OP_plus_uconst)
			stack[depth - 1] += op->number;
		else if (depth > 1 && combine(op->atom, &stack[depth - 2], stack[depth - 1]))
			depth--;
		else if (op->atom != DW_OP_stack_value &&
			 !(depth && op->atom == DW_OP_deref &&
			   load(walk, stack[depth - 1], &stack[depth - 1])))
			return false;
	}
	if (depth)
		*result = stack[depth - 1];
	return depth;
}

/* Leaves @value as it is if the frame did. False if the register is lost. */
static bool restore(const struct walk *walk, Dwarf_Frame *frame, int number, uint64_t *value)
{
	Dwarf_Op room[3], *ops;
	uint64_t result;
	size_t count;

	if (dwarf_frame_register(frame, number, room, &ops, &count))
		return false;
	if (!count)
		return !ops;
	if (!evaluate(walk, ops, count, &result))
		return false;
	if (ops[count - 1].atom != DW_OP_stack_value && ops[count - 1].atom != DW_OP_regx)
		return load(walk, result, value);
	*value = result;
	return true;
}

static bool step_by_rules(struct walk *walk, Dwarf_Frame *frame)
{
	const struct architecture *arch = walk->arch;
	const unsigned int link = dwarf_frame_info(frame, NULL, NULL, &walk->interrupted);
	uint64_t caller[REGISTERS_MAX];
	Dwarf_Op *ops;
	size_t count;

	if (link >= arch->registers || dwarf_frame_cfa(frame, &ops, &count) || !count ||
	    !evaluate(walk, ops, count, &walk->cfa))
		return false;
	memcpy(caller, walk->regs, sizeof(caller));
	caller[arch->sp] = walk->cfa;
	for (unsigned int number = 0; number < arch->registers; number++)
		if (!restore(walk, frame, number, &caller[number]) && number == link)
			return false;
	caller[arch->pc] = caller[link];
	memcpy(walk->regs, caller, sizeof(caller));
	return true;
}

/* For code without rules, such as a JIT's. */
static bool step_by_frame_pointer(struct walk *walk)
{
	const struct architecture *arch = walk->arch;
	const uint64_t fp = walk->regs[arch->fp];

	walk->interrupted = false;
	walk->regs[arch->sp] = fp + 16;
	return load(walk, fp, &walk->regs[arch->fp]) && load(walk, fp + 8, &walk->regs[arch->pc]);
}

static Dwarf_Frame *find_frame(struct object *object, uint64_t offset)
{
	Dwarf_Frame *frame;
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(object->elf, i, &segment); i++) {
		const uint64_t address = offset - segment.p_offset + segment.p_vaddr;

		if (segment.p_type != PT_LOAD || offset - segment.p_offset >= segment.p_filesz)
			continue;
		if (!dwarf_cfi_addrframe(object->eh_frame, address, &frame))
			return frame;
		object->dwarf = object->dwarf ?: dwarf_begin_elf(object->elf, DWARF_C_READ, NULL);
		if (!dwarf_cfi_addrframe(dwarf_getcfi(object->dwarf), address, &frame))
			return frame;
	}
	return NULL;
}

/* The rules for finding the caller of the code at @offset, or NULL. */
static Dwarf_Frame *object_frame(struct objects *objects, struct object *object, uint64_t offset)
{
	Dwarf_Frame **frame;

	if (object->identity->kind != OBJECT_FILE && object->identity->kind != OBJECT_VDSO)
		return NULL;
	object = object_load(objects, object);
	if (!object->cfi_opened) {
		object->cfi_opened = true;
		object->elf = locate_image(objects, object);
		object->eh_frame = object->elf ? dwarf_getcfi_elf(object->elf) : NULL;
	}
	frame = hash_find(&object->frames, &offset, sizeof(offset));
	if (!frame) {
		frame = hash_get(&object->frames, &offset, sizeof(offset));
		*frame = find_frame(object, offset);
	}
	return *frame;
}

size_t unwind(struct objects *objects, const struct maps *maps, const struct sample *sample,
	      uint64_t *addresses, size_t max)
{
	const struct architecture *arch = objects->origin.arm64 ? &arm64 : &x86_64;
	struct walk walk = { .arch = arch, .sample = sample, .interrupted = true };
	size_t count = 0;

	for (unsigned int i = 0; i < arch->registers; i++) {
		const uint64_t bit = 1ULL << (arch->perf_numbers ? arch->perf_numbers[i] : i);
		const int index = __builtin_popcountll(sample->regs_mask & (bit - 1));

		if (sample->regs_mask & bit)
			walk.regs[i] = sample->regs[index];
	}
	walk.stack_start = walk.regs[arch->sp];
	while (count < max) {
		const uint64_t pc = (walk.regs[arch->pc] & arch->address_mask) - !walk.interrupted;
		const uint64_t sp = walk.regs[arch->sp];
		const struct map *map = maps_find(maps, pc);
		const bool may_be_leaf = walk.interrupted;
		Dwarf_Frame *frame;

		if (!map)
			break;
		addresses[count++] = pc;
		if (sample->regs_abi != PERF_SAMPLE_REGS_ABI_64)
			break;
		frame = object_frame(objects, map->object, pc - map->bias);
		if (!(frame ? step_by_rules(&walk, frame) : step_by_frame_pointer(&walk)))
			break;
		if (walk.regs[arch->sp] + may_be_leaf <= sp && !walk.interrupted)
			break;
	}
	return count;
}
