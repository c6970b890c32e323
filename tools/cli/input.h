/* Reading files. A function that returns an exit code has printed any error. */
#ifndef CLI_INPUT_H
#define CLI_INPUT_H

#include "options.h"

/* Replaces the buffer's content with the file's. "-" is standard input. */
int read_file(const char *path, pgoref_buffer *content);

/* The same into an arena; and for text that next_list_item() is to read. */
int read_file_into(const char *path, arena *memory, pgoref_bytes *bytes);
int read_list(const char *path, arena *memory, pgoref_bytes *text);

/* As read_file() for a profile: `input` becomes the command's settings, with the name and the
 * bytes. A long file is not read to its end if its start settles the verdict. */
int read_profile(const arguments *args, const char *path, pgoref_buffer *content,
                 pgoref_input *input);

/* The same for a file that will be replaced. It is never salvaged, as that would lose data. */
int read_old_output(const arguments *args, const char *path, pgoref_buffer *content,
                    pgoref_input *input);

/* Reads the command's first operand as a profile, and passes it on. Returns what `use` does. */
int with_profile(const arguments *args, int (*use)(const arguments *args, pgoref_input *input));

/* "standard input" for "-". */
const char *input_name(const char *path);

#endif
