/* A file that is being changed. A change that keeps the length is made in a copy at once. The
 * others are collected as splices, so that every offset still refers to the input. */
#ifndef GOLDEN_DRAFT_H
#define GOLDEN_DRAFT_H

#include <pgoref/support/buffer.h>

typedef struct splice {
    size_t offset, removed;
    pgoref_bytes inserted; /* must last as long as the draft */
} splice;

typedef struct draft {
    const pgoref_input *input;
    pgoref_buffer copy; /* a change made directly to it may be undone by resealing */
    pgoref_buffer splices, overwritten;
} draft;

/* The input's format must be set. Free the draft even after a failure. */
pgoref_status draft_open(draft *d, const pgoref_input *input);

/* The bytes that these replace must be within the file. Resealing keeps overwritten bytes. */
pgoref_status draft_overwrite(draft *d, size_t offset, pgoref_bytes bytes);
pgoref_status draft_splice(draft *d, splice change);

/* Appends the changed file. Splices that overlap are reported, as PGOREF_UNSUPPORTED. */
pgoref_status draft_finish(draft *d, bool reseal, pgoref_buffer *out);

void draft_free(draft *d);

#endif
