/* Finding the files that `merge` is to read, each once and with one weight. */
#ifndef MERGE_INPUTS_H
#define MERGE_INPUTS_H

#include "../cli/folders.h"
#include "../cli/output.h"

extern const option_spec option_list, option_weight, option_skip, option_update;

typedef struct merge_input {
    const char *path;
    uint64_t weight;
    bool has_weight; /* from --weight */
    bool is_output;
} merge_input;

/* Returns the path of --update or of -o, or else "-". */
const char *merge_output_path(const arguments *args);

/* Returns zeros unless the output is a regular file. */
file_identity identify_merge_output(const arguments *args);

/* Appends a merge_input for each file. Refuses an output that would be counted by mistake. */
int find_merge_inputs(const arguments *args, pgoref_buffer *inputs);

#endif
