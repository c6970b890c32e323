/* Decides, as BOLT does, which function gets the records of each name (spec/elf.md, 4). */
#ifndef PROGRAM_ELF_BINDING_H
#define PROGRAM_ELF_BINDING_H

#include "records.h"

#define NO_RECORD UINT32_MAX

typedef enum standing {
    NAME_MISSING,  /* no function has it */
    NAME_INVENTED, /* see is_invented_name() */
    NAME_SHADOWED, /* its function reads the records of another name */
    NAME_STALE,    /* its records do not fit its function */
    NAME_REPLACED, /* the same, and its function took other records of its family instead */
    NAME_FITS
} standing;

typedef struct profiled_name {
    pgoref_bytes text;
    standing state;
    binary_place place;   /* unless it is missing or invented */
    uint32_t first, last; /* of the records that count for it; or NO_RECORD */
    uint32_t next_unused; /* in its family; or NO_NAME */
} profiled_name;

/* The numbers of a record's names, or NO_NAME, and the next record that counts for the same name.
 */
typedef struct record_links {
    uint32_t from, to, next;
} record_links;

/* The records of one type, by name. Set the first four members, and zero the rest. */
typedef struct binding {
    record_checker checker;
    fdata_type type;
    fdata_records records;
    bool uses_families;

    names all;           /* each with a profiled_name */
    names holders;       /* for the address of each entry point, the number of the name it reads */
    record_links *links; /* by record */
    bool has_adopted;    /* some function took the records of another member of its family */
    arena memory;
} binding;

/* `profile` is for an error message. Free `b` also after a failure. */
pgoref_status bind_names(const pgoref_input *profile, binding *b);
void free_binding(binding *b);

static inline profiled_name *name_at(const binding *b, uint32_t number)
{
    return &BUFFER_ITEMS(&b->all.values, profiled_name)[number];
}

/* Returns the name whose records the entry point at `place` reads, or NULL. */
profiled_name *holder_of(const binding *b, binary_place place);

#endif
