/* What the files of the matcher for ART profiles share. See spec/android.md. */
#ifndef PROGRAM_ANDROID_ANDROID_H
#define PROGRAM_ANDROID_ANDROID_H

#include "spec/android_rules.h"

#include <pgoref/misfit.h>
#include <pgoref/support/names.h>
#include <pgoref/support/report.h>

/* ---- Names as a profile has them, such as La/B; and La/B;->m(I)V: members.c ---- */

/* What is known about a name. */
enum {
    IS_DEFINED = 1,
    IS_CALLED = 2,     /* a DEX file refers to the method, and does not define it */
    IS_UNDEXED = 4,    /* it is in a class file, so D8 has yet to add its own methods and classes */
    IS_IN_MAPPING = 8, /* a line of the mapping gives its original name */
};

/* `members` is a set of names, each with a byte of the facts above. A failure sticks in the set. */
void add_member(names *members, pgoref_bytes name, unsigned facts);

/* Returns 0 for an absent name. */
unsigned facts_of(const names *members, pgoref_bytes name);

static inline unsigned facts_at(const names *members, uint32_t number)
{
    return members->values.data[number];
}

/* Puts names together. The files share strings, so their names can be far larger than they are.
 * Each part therefore counts towards the limit of ANDROID-NAME-TOTAL. */
typedef struct name_writer {
    pgoref_buffer text;
    uint64_t file_bytes, used;
} name_writer;

/* Counts bytes that are read but make no name. Shared tables could make that work unbounded. */
static inline void count_work(name_writer *writer, uint64_t size)
{
    writer->used += size;
}

/* False past the limit, or without memory. Nothing more is then written. */
bool can_write(const name_writer *writer);

/* Returns PGOREF_OK if can_write(), and otherwise reports why not. */
pgoref_status writer_status(const name_writer *writer, const pgoref_input *file);

void put_part(name_writer *writer, pgoref_bytes part);

/* Converts the text from the modified UTF-8 of DEX and class files to UTF-8, and returns it. */
pgoref_bytes finish_modified_utf8(name_writer *writer);

/* In the name of a class that D8 or R8 makes for a lambda or the like, after its host's name. */
#define SYNTHETIC_MARK "$$ExternalSynthetic"

/* ---- Files of code: dex.c and class.c ---- */

typedef struct android_code {
    names members;
    names mapping_ids; /* that R8 has marked the DEX files with */
} android_code;

pgoref_status read_dex(const pgoref_input *file, name_writer *writer, android_code *code);
pgoref_status read_class(const pgoref_input *file, name_writer *writer, android_code *code);

/* ---- Which files those are: paths.c ---- */

/* `archive` is the name of the archive that holds the file, and is empty for a folder. */
bool android_wants(pgoref_bytes archive, pgoref_bytes path);

/* ---- R8's mapping: mapping.c reads it, and rename.c applies it ---- */

/* Types are descriptors. "Residual" is R8's word for a name in its output. */
typedef struct mapped_method {
    pgoref_bytes original; /* the whole name */
    pgoref_bytes residual_class, residual_name;
    pgoref_bytes residual_signature; /* empty if it follows from `declared` */
    pgoref_bytes declared;           /* the whole name in the method's outermost frame */
    bool is_lambda_body; /* it became the method of a class that D8 makes, such as run() */
} mapped_method;

typedef struct android_mapping {
    names to_residual, to_original; /* classes, each with a pgoref_bytes */
    pgoref_buffer methods;          /* of mapped_method */
    names inlined;                  /* original methods whose code is within another method */
    names ids;                      /* each with the name of its file, as a pgoref_bytes */
    arena memory;
    bool is_given;
} android_mapping;

pgoref_status read_mapping(const pgoref_input *file, name_writer *writer, android_mapping *mapping);
void free_mapping(android_mapping *mapping);

/* Adds each member of the code to `originals`, under its name before R8. Errors go to the reporter
 * of `profile`. */
pgoref_status undo_renaming(android_code *code, const android_mapping *mapping, name_writer *writer,
                            const pgoref_input *profile, names *originals);

/* ---- Comparing: fit.c finds the misfits, and reasons.c explains them ---- */

typedef struct android_view {
    const names *members; /* as the profile should name them */
    const android_code *code;
    const android_mapping *mapping;
    names *tried_patterns; /* each with a bool: it covers one of the members */
} android_view;

pgoref_status android_fit(const android_view *program, const pgoref_input *profile,
                          pgoref_fit *fit);

typedef struct stale_rule {
    pgoref_bytes name;
    size_t line;
} stale_rule;

/* Adds each rule to `fit` as a misfit. */
pgoref_status add_misfits(const android_view *program, const stale_rule *rules, size_t count,
                          pgoref_fit *fit);

#endif
