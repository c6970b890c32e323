/* What the harnesses share. Each is a function of one input, and aborts on a finding. */
#ifndef FUZZ_HARNESS_H
#define FUZZ_HARNESS_H

#include "formats/format.h"
#include "support/random.h"

#include <pgoref/content.h>
#include <pgoref/reader.h>
#include <pgoref/support/json.h>

#include <pgoref/ap.h>

#define REQUIRE(property) ((property) ? (void)0 : broken(__FILE__, __LINE__, #property))

_Noreturn void broken(const char *file, int line, const char *property);

/* One execution. An input is plain files, with no options in it, so that the corpus gives the seeds
 * and `pgoref explain` reads a finding. Options are drawn from `random`, which its hash seeds. */
typedef struct trial {
    pgoref_bytes bytes;
    const pgoref_format *format; /* that the harness is named after, or NULL */
    rng random;
    arena memory;
    size_t errors, notes; /* reported so far */
} trial;

typedef void harness(trial *t);

harness fuzz_decode, fuzz_encode, fuzz_profile, fuzz_json, fuzz_patch, fuzz_merge, fuzz_abc;

/* ---- trial.c ---- */

/* A copy with nothing after it, so that ASan sees a read past its end. */
uint8_t *exact_copy(trial *t, pgoref_bytes bytes);

/* An exact copy of the buffer, which is freed. */
pgoref_bytes keep(trial *t, pgoref_buffer *buffer);

/* An exact copy of the next of several files; see PGOREF_MUTATOR_SEPARATOR. */
pgoref_bytes next_file(trial *t, pgoref_bytes *rest);

/* An input whose errors must be well formed and lie within it. */
pgoref_input watched(trial *t, pgoref_bytes bytes, const pgoref_format *format);

unsigned random_dialect(trial *t, const pgoref_format *format);

/* Whether a call on a watched input succeeded. It must have told of an error just if it did not. */
bool succeeds(trial *t, pgoref_status status);

/* Runs `explain`, whose fields must be in order and within the input. Returns its verdict. */
bool explains(trial *t, const pgoref_input *input);

/* Runs `show` and `decode --to`. Returns whether the input could be read. */
bool shows(trial *t, const pgoref_input *input);

/* The file must pass the check in the dialect of `output`, and hold just this model. */
void require_content(trial *t, const pgoref_input *output, pgoref_bytes file, const void *model);

/* With FUZZ_RULES=FOLDER, leaves a file there for each rule that is reached. */
void note_rule(const pgoref_rule *rule);

/* ---- ap_model.c ---- */

/* Does the content keep the rules of spec/ap.md, the caps aside? The core's encoder asks the
 * decoder, so only this second statement of them can show that a check is too lax. */
bool is_valid_content(const pgoref_ap_profile *profile);

#endif
