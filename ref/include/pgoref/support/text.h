/* Helpers for reading text files, and for printing text safely. */
#ifndef PGOREF_SUPPORT_TEXT_H
#define PGOREF_SUPPORT_TEXT_H

#include "buffer.h"

/* Returns 3 if the text starts with UTF-8's byte order mark, or else 0. */
static inline size_t bom_size(pgoref_bytes text)
{
    return bytes_start_with(text, bytes_of("\xEF\xBB\xBF")) ? 3 : 0;
}

/* True if the text starts with UTF-16's byte order mark, as from PowerShell's `>` or Notepad. */
static inline bool is_utf16(pgoref_bytes text)
{
    return bytes_start_with(text, bytes_of("\xFF\xFE")) ||
           bytes_start_with(text, bytes_of("\xFE\xFF"));
}

#define UTF16_ADVICE "is UTF-16 text; save it as UTF-8"

static inline bool is_blank(uint8_t character)
{
    return character == ' ' || character == '\t' || character == '\r';
}

static inline pgoref_bytes trim_end(pgoref_bytes text)
{
    while (text.size > 0 && is_blank(text.data[text.size - 1])) {
        text.size--;
    }
    return text;
}

static inline pgoref_bytes trim_start(pgoref_bytes text)
{
    while (text.size > 0 && is_blank(text.data[0])) {
        text = bytes_after(text, 1);
    }
    return text;
}

/* Takes the next line that is not blank off `rest`, without the blanks around it or a byte order
 * mark. False at the end. */
bool next_list_item(pgoref_bytes *rest, pgoref_bytes *item);

/* Sets the error's line and column from its offset in `text`. The time is linear in the offset. */
void locate_in_text(pgoref_error *error, pgoref_bytes text);

/* Counts the bytes at the start that are printable ASCII, other than a quote or a backslash. */
size_t simple_size(pgoref_bytes text);

bool is_utf8(pgoref_bytes text);

/* Returns the size of the first UTF-8 character, or 0 if malformed. `text` must not be empty. */
size_t next_character(pgoref_bytes text, uint32_t *code_point);

/* Appends text that is safe for a terminal, XML and HTML: bytes that are not UTF-8, control
 * characters and those that reorder text become \xNN. Returns the columns taken. `out` may be NULL,
 * to measure. */
size_t put_printable(pgoref_buffer *out, pgoref_bytes text);

enum { LONGEST_REPEATED = 255 };

/* For a text that many records repeat. One of over LONGEST_REPEATED bytes is cut there, and gets
 * "..." and a hash of all of it. */
void put_shortened(pgoref_buffer *out, pgoref_bytes text);

#endif
