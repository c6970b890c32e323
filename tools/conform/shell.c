#include "shell.h"

#include <pgoref/support/text.h>

static void put_quoted(pgoref_buffer *out, const char *word)
{
    put_char(out, '\'');
    for (; *word; word++) {
        if (*word == '\'') {
            put_text(out, "'\\''");
        } else {
            put_char(out, *word);
        }
    }
    put_char(out, '\'');
}

/* A report is one line of printable text, so printf has to make the other bytes. */
static void put_through_printf(pgoref_buffer *out, pgoref_bytes word)
{
    size_t trailing_newlines = 0;
    for (; word.size > 0 && word.data[word.size - 1] == '\n'; word.size--) {
        trailing_newlines++;
    }
    put_text(out, "\"$(printf '");
    for (size_t i = 0; i < word.size; i++) {
        const uint8_t byte = word.data[i];
        if (byte == '\n') {
            put_text(out, "\\n");
        } else if (byte < ' ' || byte > '~' || strchr("'\\%", byte) || (i == 0 && byte == '-')) {
            put_format(out, "\\%03o", byte);
        } else {
            put_char(out, byte);
        }
    }
    put_text(out, "')");
    /* $(...) drops the newlines at the end. The third character of IFS is one. */
    for (; trailing_newlines > 0; trailing_newlines--) {
        put_text(out, "${IFS#??}");
    }
    put_char(out, '"');
}

static bool is_printable(pgoref_bytes word, pgoref_buffer *out)
{
    pgoref_buffer printed = {0};
    put_printable(&printed, word);
    const bool is_same = printed.size == word.size;
    buffer_clear(&printed);
    buffer_move(out, &printed); /* passes on a failure to allocate */
    return is_same;
}

void put_shell_word(pgoref_buffer *out, const char *word)
{
    const char *safe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@%";
    if (out->size > 0) {
        put_char(out, ' ');
    }
    if ((*word && !word[strspn(word, safe)]) || strcmp(word, "{}") == 0) {
        put_text(out, word);
    } else if (is_printable(bytes_of(word), out)) {
        put_quoted(out, word);
    } else {
        put_through_printf(out, bytes_of(word));
    }
}

void put_shell_words(pgoref_buffer *out, char *const *words)
{
    for (; words && *words; words++) {
        put_shell_word(out, *words);
    }
}
