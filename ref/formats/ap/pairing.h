/* Pairing the files of a profile with the given bytecode (spec/abc-fit.md, 1). */
#ifndef FORMATS_AP_PAIRING_H
#define FORMATS_AP_PAIRING_H

#include "abc/abc.h"
#include "ap.h"

/* "path*checksum". If it is malformed, all of it is the path and the checksum is empty. */
typedef struct ap_entry {
    pgoref_bytes path, checksum;
} ap_entry;

/* Takes the next entry that is not empty off a class context. False at the end. */
bool ap_next_entry(pgoref_bytes *rest, ap_entry *entry);

typedef struct ap_stale_entry {
    ap_entry entry;
    const abc_file *rebuilt;
    uint32_t file;    /* NO_NAME if the profile does not list it, or if `is_misspelt` */
    bool is_misspelt; /* only the checksum's text is wrong, so the file is still paired */
} ap_stale_entry;

typedef struct ap_pairing {
    const abc_file **bytecode;     /* by file; NULL if it has no pair */
    bool *is_stale;                /* by file */
    LIST_OF(ap_stale_entry) stale; /* in the order of the context */
    bool is_unmatched;             /* ABC-UNMATCHED */
    pgoref_bytes fitting_context;  /* without the entries of misfits */
} ap_pairing;

/* Notes the files that are paired by name alone, or not at all. The input may have no bytecode. */
pgoref_status ap_pair(const pgoref_input *input, const pgoref_ap_profile *profile, arena *memory,
                      ap_pairing *pairing);

/* These append the messages of ABC-STALE and ABC-UNMATCHED. */
void ap_put_stale(pgoref_buffer *out, const ap_stale_entry *stale);
void ap_put_unmatched(pgoref_buffer *out, pgoref_bytes path);

#endif
