/* Splitting a text into lines, which end in LF, CRLF or CR. */
#include "art.h"

#include <pgoref/support/number.h>

bool art_next_line(art_lines *lines, art_line *line)
{
    const pgoref_bytes rest = bytes_after(lines->text, lines->at);
    /* Many files have no CR or no LF, so each position is kept until the reader passes it. */
    if (lines->next_cr <= lines->at) {
        lines->next_cr = lines->at + bytes_index(rest, '\r');
    }
    if (lines->next_lf <= lines->at) {
        lines->next_lf = lines->at + bytes_index(rest, '\n');
    }
    const size_t size = min_size(lines->next_cr, lines->next_lf) - lines->at;
    const bool is_crlf = lines->next_lf == lines->next_cr + 1 && size + 1 < rest.size;
    size_t ending_size = 0;
    if (is_crlf) {
        ending_size = 2;
    } else if (size < rest.size) {
        ending_size = 1;
    }
    line->text = (pgoref_bytes){rest.data, size};
    line->ending = (pgoref_bytes){bytes_after(rest, size).data, ending_size};
    lines->at += size + ending_size;
    return rest.size > 0;
}
