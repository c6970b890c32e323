/* One x86-64 instruction. */
#include "disassembler.h"

#include <pgoref/support/bytes.h>

enum { LOCK = 0xF0, VEX2 = 0xC5, VEX3 = 0xC4, EVEX = 0x62 };

/* Past the end, returns 0. The size that follows from it is then too large, and is refused. */
static unsigned byte_at(pgoref_bytes code, size_t offset)
{
    return offset < code.size ? code.data[offset] : 0;
}

/* Returns the offset after the ModRM byte at `at`, with its index byte and displacement. */
static size_t skip_operand(pgoref_bytes code, size_t at)
{
    const unsigned mode = byte_at(code, at) >> 6;
    unsigned base = byte_at(code, at) & 7;
    if (mode != 3 && base == 4) {
        base = byte_at(code, ++at) & 7;
    }
    if (mode == 2 || (mode == 0 && base == 5)) {
        return at + 5;
    }
    return at + (mode == 1 ? 2 : 1);
}

/* Capstone 4 lacks many vector instructions. None is a branch, and all have one layout. */
static size_t vector_size(pgoref_bytes code)
{
    size_t opcode_at = 2;
    unsigned map = 1;
    if (code.data[0] != VEX2) {
        opcode_at = code.data[0] == VEX3 ? 3 : 4;
        map = byte_at(code, 1) & (code.data[0] == VEX3 ? 0x1F : 7);
    }
    if (map == 0 || map == 4 || map > 6) {
        return 0;
    }
    const unsigned opcode = byte_at(code, opcode_at);
    if (map == 1 && opcode == 0x77) {
        return opcode_at + 1; /* vzeroupper and vzeroall */
    }
    const bool has_immediate =
        map == 3 || (map == 1 && ((opcode >= 0x70 && opcode <= 0x73) || opcode == 0xC2 ||
                                  (opcode >= 0xC4 && opcode <= 0xC6)));
    return skip_operand(code, opcode_at + 1) + has_immediate;
}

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

decoded decode_x86(disassembler *d, pgoref_bytes code, uint64_t address)
{
    const uint8_t first = code.data[0];
    if (first == LOCK) {
        return (decoded){.size = 1, .kind = FLOW_LOCK};
    }
    if (first == VEX2 || first == VEX3 || first == EVEX) {
        const size_t size = vector_size(code);
        return (decoded){.size = size <= code.size ? size : 0, .kind = FLOW_PLAIN};
    }
    const cs_insn *instruction = disassemble(d, code, address);
    if (!instruction) {
        return (decoded){0};
    }
    const cs_x86_op *operand = &instruction->detail->x86.operands[0];
    const bool is_direct = instruction->detail->x86.op_count > 0 && operand->type == X86_OP_IMM;
    return (decoded){instruction->size, flow_of(instruction, is_direct),
                     is_direct ? (uint64_t)operand->imm : 0};
}
