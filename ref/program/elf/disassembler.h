/* Decodes one instruction, as far as control flow needs. */
#ifndef PROGRAM_ELF_DISASSEMBLER_H
#define PROGRAM_ELF_DISASSEMBLER_H

#include <pgoref/support/arena.h>

#include <capstone/capstone.h>

typedef enum flow {
    FLOW_PLAIN, /* only to the next instruction */
    FLOW_NOP,
    FLOW_LOCK, /* x86's prefix, which BOLT takes for an instruction of its own */
    FLOW_CALL,
    FLOW_INDIRECT_CALL,
    FLOW_JUMP,
    FLOW_CONDITIONAL_JUMP,
    FLOW_INDIRECT_JUMP,
    FLOW_RETURN,
    FLOW_UNKNOWN, /* an instruction that may be a branch */
    FLOW_DATA     /* no instruction */
} flow;

static inline bool has_target(flow kind)
{
    return kind == FLOW_CALL || kind == FLOW_JUMP || kind == FLOW_CONDITIONAL_JUMP;
}

typedef struct decoded {
    size_t size; /* 0 if that is unknown */
    flow kind;
    uint64_t target; /* the address that a direct call or jump leads to */
} decoded;

/* What Capstone said about an x86 instruction, and so about all that start with the same bytes. */
typedef struct known_form {
    uint64_t key;
    uint8_t size; /* 0 in a free entry */
    uint8_t kind;
} known_form;

/* All zeros is a closed one. */
typedef struct disassembler {
    void *library;
    csh handle;
    __typeof__(cs_disasm_iter) *disasm_iter;
    __typeof__(cs_close) *close;
    cs_insn instruction;
    cs_detail detail;
    known_form *forms; /* a hash table, in which a new form replaces an old one */
    unsigned form_bits;
} disassembler;

/* ---- capstone.c ---- */

/* `input` is the program, for an error message. Close `d` also after a failure. */
pgoref_status open_disassembler(const pgoref_input *input, bool is_aarch64, disassembler *d);
void close_disassembler(disassembler *d);

/* Returns the first instruction, valid until the next call. NULL if Capstone does not know it. */
const cs_insn *disassemble(disassembler *d, pgoref_bytes code, uint64_t address);

/* ---- x86.c and aarch64.c ---- */

/* Call it before decode_x86(). A failure sticks in `memory`. */
void make_room_for_forms(disassembler *d, size_t program_size, arena *memory);

/* `code` is not empty. */
decoded decode_x86(disassembler *d, pgoref_bytes code, uint64_t address);
decoded decode_aarch64(disassembler *d, pgoref_bytes code, uint64_t address);

#endif
