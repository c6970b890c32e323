/* Text as people save it, and text on its way to people. */
#ifndef PGOREF_SUPPORT_TEXT_H
#define PGOREF_SUPPORT_TEXT_H

#include "buffer.h"

/* 3 if the text starts with UTF-8's byte order mark, or else 0. */
static inline size_t bom_size(pgoref_bytes text)
{
    return bytes_start_with(text, bytes_of("\xEF\xBB\xBF")) ? 3 : 0;
}

/* By its byte order mark, as PowerShell's `>` and Notepad's "Unicode" write it. */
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

/* For a list with an item on each line: takes the next that is not blank, without the blanks
 * around it or a byte order mark. False at the end. */
bool next_list_item(pgoref_bytes *rest, pgoref_bytes *item);

/* Sets the error's line and column from its offset in `text`. Takes time by the offset. */
void locate_in_text(pgoref_error *error, pgoref_bytes text);

/* How many bytes at the start are printable ASCII, other than a quote or a backslash. */
size_t simple_size(pgoref_bytes text);

bool is_utf8(pgoref_bytes text);

/* The size of the UTF-8 character at the start of `text`, which is not empty; 0 if malformed. */
size_t next_character(pgoref_bytes text, uint32_t *code_point);

/* Safe for a terminal, XML and HTML: bytes that are not UTF-8, control characters and those that
 * reorder text become \xNN. Returns the columns taken. `out` may be NULL, to measure. */
size_t put_printable(pgoref_buffer *out, pgoref_bytes text);

#endif
