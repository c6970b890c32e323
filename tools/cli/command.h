/* Running a subcommand: parsing its command line, and its help. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "options.h"

/* `argv[0]` is the command's name. Parses, and runs the command or prints its help. */
int run_command(const command *which, int argc, char **argv);

void put_command_help(pgoref_buffer *out, const command *which);

#endif
