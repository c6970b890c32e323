/* Reading the entries of a ZIP archive in memory (spec/zip.md). */
#ifndef PROGRAM_ZIP_H
#define PROGRAM_ZIP_H

#include "spec/zip_rules.h"

typedef struct zip_visitor {
    bool (*wants)(void *context, pgoref_bytes path);
    /* The entry is named ARCHIVE!/PATH, and is valid only during the call. */
    pgoref_status (*visit)(void *context, const pgoref_input *entry);
    void *context;
} zip_visitor;

bool is_zip(pgoref_bytes bytes);

/* Returns how many bytes may be unpacked from an archive of this size, and from those within it. */
uint64_t zip_allowance(size_t archive_size);

/* Visits the wanted entries, up to the first failure. Takes their sizes off `allowance`. */
pgoref_status zip_visit(const pgoref_input *archive, const zip_visitor *visitor,
                        uint64_t *allowance);

#endif
