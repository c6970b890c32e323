/* What the harnesses share. Each is a function of one input, and aborts on a finding. */
#ifndef FUZZ_HARNESS_H
#define FUZZ_HARNESS_H

#include "../require.h"
#include "formats/format.h"
#include "support/random.h"

#include <pgoref/ap.h>
#include <pgoref/content.h>
#include <pgoref/reader.h>
#include <pgoref/support/json.h>

/* One execution of a harness. The input holds only plain files, so the corpus can serve as seeds
 * and `pgoref explain` can read a finding. Options come from `random`, seeded from the input. */
typedef struct trial {
    pgoref_bytes bytes;
    const pgoref_format *format; /* the format that the harness is named after, or NULL */
    rng random;
    arena memory;
    size_t errors, notes; /* reported so far */
} trial;

typedef void harness(trial *t);

harness fuzz_decode, fuzz_encode, fuzz_profile, fuzz_json, fuzz_patch, fuzz_merge, fuzz_abc,
    fuzz_filter, fuzz_generate, fuzz_art_calls, fuzz_trace_calls, fuzz_command, fuzz_recipes,
    fuzz_runner, fuzz_large, fuzz_android_code, fuzz_mapping, fuzz_zip, fuzz_elf;

/* ---- trial.c ---- */

/* Returns a copy with nothing after it, so that ASan sees a read past its end. */
uint8_t *exact_copy(trial *t, pgoref_bytes bytes);

/* Returns an exact copy of the buffer, and frees the buffer. */
pgoref_bytes keep(trial *t, pgoref_buffer *buffer);

/* Returns an exact copy of the next of several files; see PGOREF_MUTATOR_SEPARATOR. */
pgoref_bytes next_file(trial *t, pgoref_bytes *rest);

/* Takes `size` bytes off `rest`, as a little-endian number. Missing bytes count as 0. */
uint64_t take_number(pgoref_bytes *rest, size_t size);

/* Takes a line off `rest`, as a C string. */
const char *take_line(trial *t, pgoref_bytes *rest);

/* True if `pgoref rules --all` has the rule. */
bool is_listed_rule(const pgoref_rule *rule);

/* Returns an input whose reporter requires each error to be well formed and within the bytes. */
pgoref_input watched(trial *t, pgoref_bytes bytes, const pgoref_format *format);

/* True for one input in 256. A slow path behind this stays rare among an input's mutations. */
bool is_rare(trial *t);

unsigned random_dialect(trial *t, const pgoref_format *format);

/* True if a call on a watched input succeeded. Requires that it reported an error if and only if
 * it failed. */
bool succeeds(trial *t, pgoref_status status);

/* Runs `explain`, whose fields must be in order and within the input. Returns its verdict. */
bool explains(trial *t, const pgoref_input *input);

/* Runs `show` and `decode --to`. Returns whether the input could be read. */
bool shows(trial *t, const pgoref_input *input);

/* The file must pass the check in the dialect of `output`, and hold exactly this model. */
void require_content(trial *t, const pgoref_input *output, pgoref_bytes file, const void *model);

/* With FUZZ_RULES=FOLDER, leaves a file there for each rule that is reached. */
void note_rule(const pgoref_rule *rule);

/* ---- ap_model.c ---- */

/* True if the content follows the rules of spec/ap.md, except the caps. The core's encoder relies
 * on the decoder, so only this independent version can show that a check is too lax. */
bool is_valid_content(const pgoref_ap_profile *profile);

#endif
