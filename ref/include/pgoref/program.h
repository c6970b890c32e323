/* Does a profile still fit its program? See spec/program.md.
 *
 * These calls are in a library of their own, as they need libelf, Capstone and minizip. Build with
 * `pkg-config --cflags --libs pgoref-program`. One thread per program. */
#ifndef PGOREF_PROGRAM_H
#define PGOREF_PROGRAM_H

#include "misfit.h"

PGOREF_BEGIN_PUBLIC

typedef struct pgoref_program pgoref_program;

/* Starts an empty program for profiles of the format of `profile`, which must be set. Only its
 * format, name and reporter are used. Returns PGOREF_UNSUPPORTED for a format without programs. */
pgoref_status pgoref_program_new(const pgoref_input *profile, pgoref_program **program);

/* True if a file of this path, found in a folder, should be added. The path is from that folder. */
bool pgoref_program_wants(const pgoref_program *program, pgoref_bytes path);

/* Ask this too, once such a file is read: an executable is known only by its content. */
bool pgoref_program_wants_content(const pgoref_program *program, pgoref_bytes content);

/* Adds a file of code, or a ZIP archive of such files, using its name, bytes and reporter. The
 * input may be freed after the call. After a failure, the program can only be freed. */
pgoref_status pgoref_program_add(pgoref_program *program, const pgoref_input *file);

/* As pgoref_program_add(), but only if pgoref_program_wants_content(): for a file in a folder. */
pgoref_status pgoref_program_add_if_code(pgoref_program *program, const pgoref_input *file);

/* As pgoref_program_add(), for the mapping.txt with which R8 renamed the program. */
pgoref_status pgoref_program_add_mapping(pgoref_program *program, const pgoref_input *file);

/* As pgoref_bytecode_add_alias(). It does nothing for a program without .abc files. */
pgoref_status pgoref_program_add_alias(pgoref_program *program, const char *name, const char *path);

/* Counts the files of code so far, those within archives included. */
size_t pgoref_program_file_count(const pgoref_program *program);

/* Returns the .abc files of a program for the ap format, or else NULL. The program owns them. */
const pgoref_bytecode *pgoref_program_bytecode(const pgoref_program *program);

/* Compares a profile with the program, and sets the results in `fit`. Misfits are no failure.
 * Returns PGOREF_CONFLICT if the program's files do not belong together, or cannot be compared. */
pgoref_status pgoref_program_match(pgoref_program *program, const pgoref_input *profile,
                                   pgoref_fit *fit);

/* `program` may be NULL. */
void pgoref_program_free(pgoref_program *program);

/* Returns rule `i` of those that this library adds to pgoref_format_any_rule(), or NULL. For a NULL
 * format, returns the rules of archives. */
const pgoref_rule *pgoref_program_rule(const pgoref_format *format, size_t i);

PGOREF_END_PUBLIC

#endif
