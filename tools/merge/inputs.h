/* Finding the files that `merge` is to read, each once and with one weight. */
#ifndef MERGE_INPUTS_H
#define MERGE_INPUTS_H

#include "../cli/output.h"

extern const option_spec option_list, option_weight, option_skip, option_update;

typedef struct merge_input {
    const char *path;
    uint64_t weight;
    bool has_weight; /* from --weight */
    bool is_output;
} merge_input;

/* Appends a merge_input for each file. Refuses an output that would be counted by mistake. */
int find_merge_inputs(const arguments *args, const char *output_path, pgoref_buffer *inputs);

#endif
