/* Compares one record with the code (spec/elf.md, 5). */
#ifndef PROGRAM_ELF_RECORDS_H
#define PROGRAM_ELF_RECORDS_H

#include "listing.h"

#include <pgoref/content/fdata.h>

/* All zeros: the record fits. */
typedef struct finding {
    const pgoref_rule *broken;
    bool is_unchecked;
} finding;

typedef struct record_checker {
    listings *code;
    bool is_bolted;        /* the profile has the line `boltedcollection` */
    pgoref_buffer *reason; /* unless NULL, receives why a rule is broken */
} record_checker;

/* Returns the finding that this rule is broken, and appends the reason. */
__attribute__((format(printf, 3, 4))) finding break_rule(const record_checker *c, unsigned rule,
                                                         const char *format, ...);

/* Checks what a record says about the function of its first location, which is at `owner`. */
finding check_source(const record_checker *c, fdata_type type, const fdata_record *record,
                     binary_place owner);

/* Checks that a branch can enter the function at `callee` where the record says. `caller` is the
 * place of its first location, which has passed check_source(); or NULL, for no symbol. */
finding check_callee(const record_checker *c, const fdata_record *record,
                     const binary_place *caller, binary_place callee);

#endif
