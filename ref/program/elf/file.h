/* The parts of an ELF file that matter here, checked. They point into the file's bytes. */
#ifndef PROGRAM_ELF_FILE_H
#define PROGRAM_ELF_FILE_H

#include "spec/elf_rules.h"

#include <pgoref/support/buffer.h>

typedef struct file_section {
    pgoref_bytes name, content;
    uint64_t address;
    bool is_loaded, is_code, is_plt;
} file_section;

/* A symbol that has an address in the running program. */
typedef struct file_symbol {
    uint64_t address, size;
    pgoref_bytes name;
    pgoref_bytes source; /* the file symbol before a local function; may be empty */
    uint32_t section;    /* 0 for an absolute symbol */
    uint32_t order;      /* in the symbol table */
    uint8_t type;        /* STT_ */
    bool is_global;
} file_symbol;

/* A word that the dynamic linker fills with the address of a function. */
typedef struct got_slot {
    uint64_t address;
    pgoref_bytes name; /* may be empty */
    uint64_t target;   /* the function or its resolver, if this file defines it; or 0 */
} got_slot;

typedef struct elf_file {
    bool is_aarch64;
    pgoref_buffer sections; /* of file_section */
    pgoref_buffer symbols;  /* of file_symbol */
    pgoref_buffer slots;    /* of got_slot */
} elf_file;

/* True if the bytes start like an executable or a shared library, of any machine. */
bool is_linked_elf(pgoref_bytes bytes);

/* `file` starts as zeros, and must be freed also after a failure. */
pgoref_status read_elf_file(const pgoref_input *input, elf_file *file);
void free_elf_file(elf_file *file);

static inline const file_section *section_at(const elf_file *file, size_t index)
{
    return &BUFFER_ITEMS(&file->sections, file_section)[index];
}

#endif
