/* One x86-64 instruction. */
#include "disassembler.h"

#include <pgoref/support/bytes.h>
#include <pgoref/support/number.h>

enum { LOCK = 0xF0, ESCAPE = 0x0F, VEX2 = 0xC5, VEX3 = 0xC4, EVEX = 0x62, XOP = 0x8F };
enum { LONGEST_INSTRUCTION = 15 };

/* decode_x86() gives the other functions at least this many bytes, so they check no bounds. */
enum { WINDOW = 32 };

/* ---- The layout of an instruction ---- */

static bool is_prefix(unsigned byte)
{
    const bool is_rex = (byte & 0xF0) == 0x40;
    const bool is_old_segment = (byte & 0xE7) == 0x26;
    return is_rex || is_old_segment || (byte >= 0x64 && byte <= 0x67) || byte == LOCK ||
           byte == 0xF2 || byte == 0xF3;
}

static size_t skip_prefixes(const uint8_t *code)
{
    size_t at = 0;
    while (at < LONGEST_INSTRUCTION && is_prefix(code[at])) {
        at++;
    }
    return at;
}

static size_t skip_opcode(const uint8_t *code, size_t at)
{
    if (code[at] != ESCAPE) {
        return at + 1;
    }
    const unsigned second = code[at + 1];
    return at + (second == 0x38 || second == 0x3A ? 3 : 2);
}

/* Returns the offset after the ModRM byte at `at`, with its index byte and displacement. */
static size_t skip_operand(const uint8_t *code, size_t at)
{
    const unsigned mode = code[at] >> 6;
    unsigned base = code[at] & 7;
    if (mode != 3 && base == 4) {
        at++;
        base = code[at] & 7;
    }
    if (mode == 2 || (mode == 0 && base == 5)) {
        return at + 5;
    }
    return at + (mode == 1 ? 2 : 1);
}

/* ---- Where Capstone 4 falls short ---- */

/* It lacks many vector instructions. None of them is a branch, and all have one layout. */
static decoded decode_vector(const uint8_t *code, size_t start)
{
    const unsigned first = code[start];
    size_t opcode_at = start + 2;
    unsigned map = 1;
    if (first != VEX2) {
        opcode_at = start + (first == VEX3 ? 3 : 4);
        map = code[start + 1] & (first == VEX3 ? 0x1F : 7);
    }
    if (map == 0 || map == 4 || map > 6) {
        return (decoded){0};
    }
    const unsigned opcode = code[opcode_at];
    if (map == 1 && opcode == 0x77) {
        return (decoded){.size = opcode_at + 1}; /* vzeroupper and vzeroall */
    }
    const bool has_immediate =
        map == 3 || (map == 1 && ((opcode >= 0x70 && opcode <= 0x73) || opcode == 0xC2 ||
                                  (opcode >= 0xC4 && opcode <= 0xC6)));
    return (decoded){.size = skip_operand(code, opcode_at + 1) + has_immediate};
}

/* It ends `ud0` and `ud1` before their operands. Clang's traps are `ud1`. */
static bool is_trap_with_operands(const uint8_t *code, size_t start)
{
    const unsigned second = code[start + 1];
    return code[start] == ESCAPE && (second == 0xFF || second == 0xB9);
}

/* ---- Asking Capstone ---- */

static bool is_in_group(const cs_insn *instruction, uint8_t group)
{
    return memchr(instruction->detail->groups, group, instruction->detail->groups_count);
}

static flow flow_of(const cs_insn *instruction, bool is_direct)
{
    if (instruction->id == X86_INS_NOP) {
        return FLOW_NOP;
    }
    if (is_in_group(instruction, CS_GRP_RET) || is_in_group(instruction, CS_GRP_IRET)) {
        return FLOW_RETURN;
    }
    if (is_in_group(instruction, CS_GRP_CALL)) {
        return is_direct ? FLOW_CALL : FLOW_INDIRECT_CALL;
    }
    if (instruction->id == X86_INS_JMP || instruction->id == X86_INS_LJMP) {
        return is_direct ? FLOW_JUMP : FLOW_INDIRECT_JUMP;
    }
    return is_in_group(instruction, CS_GRP_BRANCH_RELATIVE) ? FLOW_CONDITIONAL_JUMP : FLOW_PLAIN;
}

static decoded ask_capstone(disassembler *d, const uint8_t *code, uint64_t address)
{
    const cs_insn *instruction = disassemble(d, (pgoref_bytes){code, LONGEST_INSTRUCTION}, address);
    if (!instruction) {
        return (decoded){0};
    }
    const cs_x86_op *operand = &instruction->detail->x86.operands[0];
    const bool is_direct = instruction->detail->x86.op_count > 0 && operand->type == X86_OP_IMM;
    return (decoded){instruction->size, flow_of(instruction, is_direct),
                     is_direct ? (uint64_t)operand->imm : 0};
}

/* ---- Asking it once for each form, as it also prints every instruction, slowly ---- */

enum { LONGEST_FORM = 7, FEWEST_FORM_BITS = 6, MOST_FORM_BITS = 15, BYTES_PER_FORM = 64 };

void make_room_for_forms(disassembler *d, size_t program_size, arena *memory)
{
    d->form_bits = FEWEST_FORM_BITS;
    while (d->form_bits < MOST_FORM_BITS && program_size / BYTES_PER_FORM >> d->form_bits > 1) {
        d->form_bits++;
    }
    d->forms = ARENA_NEW(memory, known_form, (size_t)1 << d->form_bits);
}

static known_form *entry_for(disassembler *d, uint64_t key)
{
    return &d->forms[key * 0x9E3779B97F4A7C15 >> (64 - d->form_bits)];
}

static const known_form *recall(disassembler *d, uint64_t key)
{
    const known_form *entry = entry_for(d, key);
    return entry->size > 0 && entry->key == key ? entry : NULL;
}

static uint64_t relative_target(pgoref_bytes distance, uint64_t next_address)
{
    const uint64_t sign = distance.size == 1 ? 0x80 : 0x80000000;
    return next_address + (load_little_endian(distance.data, distance.size) ^ sign) - sign;
}

/* The form of a relative branch is its opcode. That of any other instruction is its bytes through
 * the one after the opcode, and the size that they would have as an operand. */
static decoded decode_by_form(disassembler *d, const uint8_t *code, size_t start, uint64_t address)
{
    const size_t opcode_end = skip_opcode(code, start);
    const bool has_later_opcode =
        code[start] == XOP || (code[start] == ESCAPE && code[start + 1] == ESCAPE);
    if (opcode_end >= LONGEST_FORM || has_later_opcode) {
        return ask_capstone(d, code, address);
    }
    const uint64_t opcode = load_little_endian(code, opcode_end);
    const known_form *known = recall(d, opcode);
    if (known) {
        const pgoref_bytes distance = {code + opcode_end, known->size - opcode_end};
        return (decoded){known->size, known->kind,
                         relative_target(distance, address + known->size)};
    }
    const uint64_t form = load_little_endian(code, opcode_end + 1) |
                          (uint64_t)skip_operand(code, opcode_end) << 8 * LONGEST_FORM;
    known = recall(d, form);
    if (known) {
        return (decoded){.size = known->size, .kind = known->kind};
    }
    const decoded found = ask_capstone(d, code, address);
    const size_t operand_size = found.size - opcode_end;
    if (!has_target(found.kind)) {
        *entry_for(d, form) = (known_form){form, (uint8_t)found.size, (uint8_t)found.kind};
    } else if (start == 0 && (operand_size == 1 || operand_size == 4)) {
        *entry_for(d, opcode) = (known_form){opcode, (uint8_t)found.size, (uint8_t)found.kind};
    }
    return found;
}

static decoded decode(disassembler *d, const uint8_t *code, uint64_t address)
{
    if (code[0] == LOCK) {
        return (decoded){.size = 1, .kind = FLOW_LOCK};
    }
    const size_t start = skip_prefixes(code);
    const unsigned first = code[start];
    if (first == VEX2 || first == VEX3 || first == EVEX) {
        return decode_vector(code, start);
    }
    if (is_trap_with_operands(code, start)) {
        return (decoded){.size = skip_operand(code, start + 2)};
    }
    return decode_by_form(d, code, start, address);
}

decoded decode_x86(disassembler *d, pgoref_bytes code, uint64_t address)
{
    if (code.size >= WINDOW) {
        return decode(d, code.data, address);
    }
    uint8_t padded[WINDOW] = {0};
    memcpy(padded, code.data, code.size);
    const decoded found = decode(d, padded, address);
    return found.size <= code.size ? found : (decoded){0};
}
