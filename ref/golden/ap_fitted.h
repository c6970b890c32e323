/* Profiles for real bytecode: ap_fitted.c makes one that fits, and ap_misfit.c breaks a rule. */
#ifndef GOLDEN_AP_FITTED_H
#define GOLDEN_AP_FITTED_H

#include "ap_generate.h"
#include "formats/ap/fit.h"

typedef struct fitted_method {
    uint32_t file;
    pgoref_ap_method method;
} fitted_method;

/* A profile in the making. Its files are the given ones, in their order. */
typedef struct fitted {
    generator *g;
    abc_hierarchy program;
    abc_code_reader reader;
    names receivers; /* the called classes, each with some of its subtypes */
    pgoref_ap_file *files;
    uint32_t *checksums;    /* for the context, by file */
    fitted_method *methods; /* all that have something to count, in random order */
    size_t method_count;
} fitted;

/* ---- ap_fitted.c ---- */

/* `breaks` may be NULL. Leaves the content of a fitting profile in `content`. */
pgoref_status ap_generate_fitted(generator *g, const pgoref_rule *breaks, pgoref_buffer *out,
                                 const void **content);

/* ---- ap_misfit.c ---- */

bool ap_can_misfit(const pgoref_rule *rule);

/* Breaks the rule in the first method that allows it, and moves that method to the front. Sets the
 * spot, except for its section and method. Returns PGOREF_CONFLICT if no method allows it. */
pgoref_status ap_make_misfit(fitted *f, const pgoref_rule *rule, ap_spot *spot);

/* Looks among a few classes of a random file for one that has instances, and whose answer to
 * abc_is_subtype() is `wanted`. The slot is unused if none is found. */
pgoref_ap_slot ap_pick_receiver(fitted *f, pgoref_bytes called, abc_answer wanted);

#endif
