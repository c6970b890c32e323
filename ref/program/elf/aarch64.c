/* One AArch64 instruction. */
#include "disassembler.h"

#include <pgoref/support/number.h>

enum { WORD = 4 };

static flow flow_of(const cs_insn *instruction)
{
    switch (instruction->id) {
    case ARM64_INS_NOP:
        return FLOW_NOP;
    case ARM64_INS_BL:
        return FLOW_CALL;
    case ARM64_INS_BLR:
        return FLOW_INDIRECT_CALL;
    case ARM64_INS_B:
        return instruction->detail->arm64.cc == ARM64_CC_INVALID ? FLOW_JUMP
                                                                 : FLOW_CONDITIONAL_JUMP;
    case ARM64_INS_CBZ:
    case ARM64_INS_CBNZ:
    case ARM64_INS_TBZ:
    case ARM64_INS_TBNZ:
        return FLOW_CONDITIONAL_JUMP;
    case ARM64_INS_BR:
        return FLOW_INDIRECT_JUMP;
    case ARM64_INS_RET:
    case ARM64_INS_ERET:
        return FLOW_RETURN;
    default:
        return FLOW_PLAIN;
    }
}

/* Capstone 4 lacks the forms of `br`, `blr` and `ret` that authenticate their target. */
static flow flow_of_unknown(uint32_t word)
{
    static const flow by_operation[] = {FLOW_INDIRECT_JUMP, FLOW_INDIRECT_CALL, FLOW_RETURN,
                                        FLOW_UNKNOWN};
    const bool is_authenticated = (word & 0xFE9FF800) == 0xD61F0800;
    return is_authenticated ? by_operation[word >> 21 & 3] : FLOW_UNKNOWN;
}

decoded decode_aarch64(disassembler *d, pgoref_bytes code, uint64_t address)
{
    if (code.size < WORD) {
        return (decoded){.size = code.size, .kind = FLOW_DATA};
    }
    const uint32_t word = (uint32_t)load_little_endian(code.data, WORD);
    /* Every branch has 101 in bits 28 to 26. So it does not matter that Capstone 4 lacks SVE. */
    if ((word >> 26 & 7) != 5) {
        return (decoded){.size = WORD, .kind = FLOW_PLAIN};
    }
    const cs_insn *instruction = disassemble(d, code, address);
    if (!instruction) {
        return (decoded){.size = WORD, .kind = flow_of_unknown(word)};
    }
    const cs_arm64 *detail = &instruction->detail->arm64;
    const cs_arm64_op *last = &detail->operands[detail->op_count > 0 ? detail->op_count - 1 : 0];
    return (decoded){WORD, flow_of(instruction),
                     last->type == ARM64_OP_IMM ? (uint64_t)last->imm : 0};
}
