/* A program as BOLT sees it: functions, and the names that a profile may give them. */
#ifndef PROGRAM_ELF_BINARY_H
#define PROGRAM_ELF_BINARY_H

#include "file.h"

#include <pgoref/support/names.h>

#define NO_FUNCTION UINT32_MAX

/* Functions are sorted by address, and do not overlap. */
typedef struct binary_function {
    uint64_t address;
    pgoref_bytes code;
    pgoref_bytes name;     /* the first of its names, without a number */
    uint32_t local_number; /* of that name; 0 if it is global */
} binary_function;

/* What a name stands for. */
typedef struct binary_place {
    uint32_t function; /* NO_FUNCTION for any other symbol */
    uint32_t offset;   /* above 0 for a secondary entry point */
    uint32_t rank;     /* of a function's names in a profile, BOLT reads the highest */
} binary_place;

/* Says whether the bytes from this address on are data. Only AArch64 has such marks. */
typedef struct code_mark {
    uint64_t address;
    bool is_data;
} code_mark;

/* A PLT entry that leads to a function of the same program. */
typedef struct plt_link {
    uint64_t target, entry;
} plt_link;

typedef struct family_member {
    uint32_t function, family;
} family_member;

/* All zeros is an empty one. It keeps no pointer into the file. */
typedef struct binary {
    bool is_aarch64;
    pgoref_buffer functions; /* of binary_function */
    pgoref_buffer entries;   /* of uint64_t: the addresses of secondary entry points */
    pgoref_buffer marks;     /* of code_mark, sorted */
    pgoref_buffer links;     /* of plt_link, sorted */

    names stems;          /* the names, without the numbers of locals */
    pgoref_buffer locals; /* in order of address */
    uint32_t *numbered;   /* positions in `locals`, by stem and then number */
    uint32_t name_count;
    names families; /* the LTO families of the functions' names */
    names members;  /* each key is a family_member; in order of function */

    pgoref_buffer scratch;
    arena memory;
} binary;

/* ---- binary.c ---- */

pgoref_status read_binary(const pgoref_input *input, binary *program);
void free_binary(binary *program);

static inline const binary_function *function_at(const binary *program, uint32_t index)
{
    return &BUFFER_ITEMS(&program->functions, binary_function)[index];
}

static inline size_t function_count(const binary *program)
{
    return BUFFER_COUNT(&program->functions, binary_function);
}

/* ---- plt.c ---- */

/* Adds a symbol `NAME@PLT` to the file for each PLT entry, and sets `program->links`. */
void add_plt_symbols(elf_file *file, binary *program);

/* ---- naming.c ---- */

/* Call it in BOLT's order of symbols, as that numbers the locals, and then finish_names(). */
void add_names(binary *program, const file_symbol *symbol, binary_place place);
pgoref_status finish_names(binary *program);

/* Finds the symbol that has this unescaped name in a profile. */
bool find_name(const binary *program, pgoref_bytes name, binary_place *place);

/* Returns NO_FUNCTION if no function has this address within it. */
uint32_t function_containing(const binary *program, uint64_t address);

/* True if this is some function's name, up to its first slash. */
bool has_listed_name(const binary *program, pgoref_bytes name);

/* Returns the number of the name's LTO family, or NO_NAME if no function is in it. */
uint32_t find_family(const binary *program, pgoref_bytes name);

bool is_in_family(const binary *program, uint32_t function, uint32_t family);

/* True if BOLT makes up such a name, for code or data that has no symbol. */
bool is_invented_name(pgoref_bytes name);

#endif
