/* The records of one kind that a merge has gathered for one method. */
#ifndef AP_MERGE_RECORDS_H
#define AP_MERGE_RECORDS_H

#include "ap.h"

/* The first `sorted_count` records ascend by pc, without repeats. The others are in any order, so
 * that adding a few records to a long list does not move all of it. */
typedef struct ap_records {
    void *items;
    uint32_t count, sorted_count, capacity;
} ap_records;

typedef struct ap_method_records {
    ap_records caches, branches, throws;
} ap_method_records;

/* How one input's records are renumbered and weighted. */
typedef struct ap_source {
    const int32_t *files; /* the merge's number for each file index, PGOREF_AP_NO_FILE too */
    uint64_t weight;
    uint64_t dropped_slots; /* ap_add_records() adds to this */
} ap_source;

/* A failure is recorded in `memory->status`. */
void ap_add_records(ap_method_records *records, const pgoref_ap_method_view *method,
                    ap_source *source, arena *memory);

/* Points `method` at the records, in order. `files` gives each file number's final index.
 * Returns how many counters are saturated. */
size_t ap_finish_records(ap_method_records *records, const uint32_t *files,
                         pgoref_ap_method *method);

#endif
