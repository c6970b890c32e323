/* The instructions of functions, each decoded when it is first needed. */
#ifndef PROGRAM_ELF_LISTING_H
#define PROGRAM_ELF_LISTING_H

#include "binary.h"
#include "disassembler.h"

/* Offsets are from the start of the function. */
typedef struct instruction {
    uint64_t target; /* of a direct call or jump; it may be outside the function */
    uint32_t offset;
    uint32_t landing; /* the first offset from here on that has no nop */
    uint32_t run_end; /* the index of the first jump or return from here on, or of the end */
    flow kind;
} instruction;

/* After the `count` instructions comes one more, whose offset is where decoding ended. If that is
 * before the function's end, nothing is known about the rest. */
typedef struct listing {
    const instruction *instructions;
    uint32_t count;
    uint32_t size; /* of the function */
} listing;

/* All zeros is a closed one. */
typedef struct listings {
    const binary *program;
    disassembler decoder;
    listing *by_function;
    pgoref_buffer scratch;
    arena memory; /* its status tells of any failure */
} listings;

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

#endif
