/* Test cases: built from recipes or seeds, and written out with a manifest. */
#ifndef CONFORM_CASES_H
#define CONFORM_CASES_H

#include "../cli/output.h"
#include "../report/rule_names.h"

#include <pgoref/content.h>

extern const option_spec option_corpus, option_seed;

/* All strings in a case end in NUL. */
typedef struct test_case {
    const pgoref_format *format;
    const char *id, *shows;
    const char *recipe; /* "FILE: ID" of its recipe, if it has one */
    const char *family; /* the ID of its recipe, if that makes several cases; or NULL */
    pgoref_bytes file;
    const void *model;             /* its content, where that is known */
    unsigned valid_in, invalid_in; /* bit i: dialect i */
    unsigned other_fault_in;       /* where a generated file is invalid, with another first error */
    unsigned writer_in;            /* the dialects in which it also tests a writer */
    pgoref_bytes
        source; /* if it has data: the JSON for a writer, and the case tests only writers */
    const pgoref_rule *rule;
    uint64_t offset; /* UINT64_MAX if not known */
    uint64_t line, column;
    const struct test_case *const *inputs; /* of a merge; `file` is then its result, if any */
    size_t input_count;
    const pgoref_bytecode *bytecode; /* that a generated file is for, or NULL */
} test_case;

/* ---- corpus_folder.c ---- */

/* Returns the corpus that was built or installed with this program. NULL if there is none. */
const char *built_in_corpus(arena *memory);

/* Returns --corpus, or else the built-in corpus. NULL, after an error message, if there is none. */
const char *find_corpus(const arguments *args);

/* ---- recipes.c ---- */

/* Tells by a case's ID, verdict and kind whether its file is needed. Zeros: every file is, and
 * also the place of every fault. */
typedef struct case_filter {
    bool (*accepts)(void *context, const test_case *test);
    void *context;
} case_filter;

/* Builds a format's cases in `memory`, and appends a pointer to each. A case that is not wanted
 * may lack its file and its content. */
int build_cases(const char *corpus, const pgoref_format *format, case_filter wanted, arena *memory,
                pgoref_buffer *cases);

/* ---- verify.c ---- */

/* Prints an error and returns EXIT_ERROR if pgoref's verdict on a case differs from its recipe. */
int verify_cases(const pgoref_buffer *cases);

/* Merges the case's inputs. `input` gives the format, the dialect and the reporter. */
pgoref_status merge_case_inputs(const test_case *test, pgoref_input input, pgoref_buffer *out);

/* ---- generated.c ---- */

/* Returns the case for a request, without its file and content. */
test_case plan_case(const pgoref_request *request, arena *memory);

/* Adds the file and the content to a planned case. */
pgoref_status generate_case(const pgoref_request *request, arena *memory, test_case *planned);

/* Adds the decoder's verdict in the format's other dialects to a generated case. Fails if the
 * decoder disagrees with the generator in the requested dialect. */
int add_dialects(test_case *test);

/* ---- manifest.c ---- */

/* Writes cases into a folder, one at a time. Set the members up to `format`; zero the rest. */
typedef struct case_writer {
    const char *folder;
    const char *manifest; /* its name in the folder; NULL for "manifest.json" */
    bool only_checks;     /* compare the files with what would be written, and write nothing */
    bool by_format;       /* in cases/FORMAT/, and not in the folder itself */
    bool small_only;      /* list large cases without writing them, and leave out families */
    const pgoref_format *format; /* with `by_format`: the only one that is written, or NULL */
    pgoref_buffer entries;       /* of the new manifest */
    LIST_OF(struct manifest_entry) old_entries;
    bool has_unsynced_files;
    size_t differences; /* that `only_checks` has found */
    arena memory;
} case_writer;

/* Reads the folder's manifest, if any. Fails if this command did not write it. */
int begin_cases(case_writer *writer);

int write_case(case_writer *writer, const test_case *test);

/* Writes the manifest if `code` is EXIT_OK, and frees the writer. Old entries stay unless their
 * cases were written again: by `gen`, those with the same ID; by `corpus`, those of the format. */
int finish_cases(case_writer *writer, int code);

/* Returns "cases/ap/ID.ap" if `by_format`, or else "ID.ap". A NULL `extension` means the format's
 * own. */
const char *case_file_name(const test_case *test, bool by_format, const char *extension,
                           arena *memory);

#endif
