/* The .ap format outside the core: what its files share. */
#ifndef FORMATS_AP_AP_H
#define FORMATS_AP_AP_H

#include "formats/format.h"
#include "formats/indexer.h"
#include "formats/merger.h"
#include "spec/ap_rules.h"

#include <pgoref/content/ap.h>

enum { AP_OHOS6, AP_OHOS7 };
#define AP_DIALECT(name) AP_##name

extern const pgoref_format ap_format;

/* ---- rules.c ---- */

/* The error for a fault, without its place and message. */
pgoref_error ap_error_of(const pgoref_ap_fault *fault);

/* What was found and what was expected, in words. `file` holds the refused bytes. */
void ap_put_fault(pgoref_buffer *out, const pgoref_ap_fault *fault, pgoref_bytes file);

/* ---- read.c ---- */

/* Returns the dialect's caps, and scratch in `memory` for a file of `size` bytes. The scratch is
 * NULL if memory ran out. */
pgoref_ap_options ap_options(unsigned dialect, size_t size, arena *memory);

/* Decodes with the core, and reports a fault. `observer` may be NULL. */
pgoref_status ap_open(const pgoref_input *input, arena *memory, pgoref_ap_observer *observer,
                      void *context, pgoref_ap_view *view);

/* The model is a pgoref_ap_profile. */
pgoref_status ap_read(const pgoref_input *input, arena *memory, void *model);
pgoref_status ap_copy_view(const pgoref_ap_view *view, arena *memory, pgoref_ap_profile *profile);

/* As ap_copy_view(), but the sections have no methods. */
pgoref_status ap_copy_outline(const pgoref_ap_view *view, arena *memory,
                              pgoref_ap_profile *profile);

/* Returns how much room ap_copy_method() needs for the records. */
size_t ap_records_size(const pgoref_ap_method_view *method);
void ap_copy_method(const pgoref_ap_method_view *from, void *room, pgoref_ap_method *to);

/* ---- check.c, reseal.c, write.c ---- */

pgoref_status ap_check(const pgoref_input *input, pgoref_field_visitor *visit, void *context);
pgoref_status ap_reseal(pgoref_buffer *file);
pgoref_status ap_write(const pgoref_input *output, const void *model, bool as_given,
                       pgoref_buffer *out);

/* ---- model.c ---- */

DECLARE_TYPE(ap_profile_type, pgoref_ap_profile);
extern const pgoref_ap_cache ap_empty_cache; /* every slot unused */

static inline bool ap_same_slot(pgoref_ap_slot a, pgoref_ap_slot b)
{
    return a.class_idx == b.class_idx && a.file == b.file;
}

/* ---- merge.c, index.c ---- */

extern const merger ap_merger;
extern const indexer ap_indexer;

#endif
