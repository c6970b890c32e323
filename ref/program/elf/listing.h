/* The instructions of functions, each decoded when it is first needed. */
#ifndef PROGRAM_ELF_LISTING_H
#define PROGRAM_ELF_LISTING_H

#include "binary.h"
#include "disassembler.h"

/* Offsets are from the start of the function. */
typedef struct instruction {
    uint64_t target; /* of a direct call or jump; it may be outside the function */
    uint32_t offset;
    uint32_t landing;  /* the first offset from here on that has no nop */
    uint32_t run_end;  /* the index of the first jump or return from here on, or of the end */
    uint8_t kind;      /* a flow */
    bool starts_block; /* as far as this function shows; the nops before a start have it too */
} instruction;

/* After the `count` instructions comes one more, whose offset is where decoding ended. If that is
 * before the function's end, nothing is known about the rest. */
typedef struct listing {
    const instruction *instructions;
    uint32_t count;
    uint32_t size;          /* of the function */
    bool may_jump_anywhere; /* it has an indirect jump, or an unknown instruction */
} listing;

/* All zeros is a closed one. */
typedef struct listings {
    const binary *program;
    disassembler decoder;
    listing *by_function;
    pgoref_buffer scratch;
    pgoref_buffer entered; /* for entries.c */
    bool has_entered;
    arena memory; /* its status tells of any failure */
} listings;

/* ---- listing.c ---- */

/* Close `all` also after a failure. */
pgoref_status open_listings(const pgoref_input *input, const binary *program, listings *all);
void close_listings(listings *all);

/* Without memory, nothing is known about the function. */
listing listing_of(listings *all, uint32_t function);

static inline uint32_t decoded_size(listing code)
{
    return code.instructions[code.count].offset;
}

/* Returns the instruction that has this offset within it. NULL if that is not decoded. */
const instruction *instruction_covering(listing code, uint64_t offset);

/* ---- entries.c ---- */

/* For AArch64: true if a symbol or another function leads to an address from `first` to `last`.
 * These are within a function, after its start. */
bool is_entered(listings *all, uint64_t first, uint64_t last);

#endif
