/* Arguments from a file, as LLVM's tools take them. */
#ifndef CLI_RESPONSE_FILES_H
#define CLI_RESPONSE_FILES_H

#include <pgoref/support/arena.h>

/* Replaces each argument @FILE by the words of that file, which are not expanded again. The new
 * list is in `memory`. Returns an exit code, and has printed any error. */
int expand_response_files(int *argc, char ***argv, arena *memory);

#endif
