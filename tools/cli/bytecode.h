/* Loading the bytecode that --abc names. */
#ifndef CLI_BYTECODE_H
#define CLI_BYTECODE_H

#include "options.h"

/* Leaves `*set` unchanged if there is no --abc. The caller frees it, also after a failure. */
int load_bytecode(const arguments *args, pgoref_bytecode **set);

#endif
