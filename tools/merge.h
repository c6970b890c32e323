/* The merge itself, which `merge` and `merge-fdata` share. They differ in how they find inputs. */
#ifndef MERGE_H
#define MERGE_H

#include "merge/inputs.h"

/* Merges `inputs`, a list of merge_input, into the file that the options name, or else to standard
 * output. `result` is as for pgoref_merge_new(), and gets its name and reporter here. */
int merge_files(const arguments *args, pgoref_input result, const pgoref_buffer *inputs);

#endif
