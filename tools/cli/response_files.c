#include "response_files.h"

#include "input.h"

#include <pgoref/support/number.h>
#include <pgoref/support/text.h>

#include <ctype.h>

/* Moves a word from the start of `text` to `word`. Quotes hold spaces, and a backslash escapes the
 * next byte, even in quotes. */
static void take_word(pgoref_bytes *text, pgoref_buffer *word)
{
    uint8_t quote = 0;
    size_t i = 0;
    for (; i < text->size && (quote || !isspace(text->data[i])); i++) {
        const uint8_t byte = text->data[i];
        if (byte == '\\' && i + 1 < text->size) {
            put_char(word, (char)text->data[++i]);
        } else if (byte == quote) {
            quote = 0;
        } else if (!quote && (byte == '"' || byte == '\'')) {
            quote = byte;
        } else {
            put_char(word, (char)byte);
        }
    }
    *text = bytes_after(*text, min_size(i + 1, text->size));
}

static int add_words_of(const char *path, arena *memory, pgoref_buffer *words)
{
    pgoref_bytes text;
    const int code = read_list(path, memory, &text);
    if (code != EXIT_OK) {
        return code;
    }
    text = bytes_after(text, bom_size(text));
    pgoref_buffer word = {0};
    while (text.size > 0) {
        buffer_clear(&word);
        take_word(&text, &word);
        if (word.size > 0) {
            const uint8_t *copy = arena_copy(memory, buffer_bytes(&word)).data;
            buffer_append(words, &copy, sizeof copy);
        }
    }
    const pgoref_status status = word.status;
    pgoref_buffer_free(&word);
    return exit_code(status);
}

int expand_response_files(int *argc, char ***argv, arena *memory)
{
    pgoref_buffer words = {0};
    int code = EXIT_OK;
    for (int i = 0; code == EXIT_OK && i < *argc; i++) {
        const char *word = (*argv)[i];
        if (word[0] == '@') {
            code = add_words_of(word + 1, memory, &words);
        } else {
            buffer_append(&words, &word, sizeof word);
        }
    }
    *argc = (int)BUFFER_COUNT(&words, char *);
    buffer_append(&words, &(char *){NULL}, sizeof(char *));
    *argv = arena_take(memory, &words);
    pgoref_buffer_free(&words);
    return code == EXIT_OK ? exit_code(memory->status) : code;
}
