/* Recognising an .fdata file, and the format's entry in the table of formats. */
#include "fdata.h"

#include <pgoref/support/number.h>
#include <pgoref/support/text.h>

enum { LINES_SEARCHED = 32, ONE_IN = 4 };

/* True if the line has a digit, a name, an offset, and then a word that could be a kind or a count.
 * The only line of a file may also be cut short. */
static bool starts_like_record(pgoref_bytes line, bool is_alone)
{
    const pgoref_bytes kind = fdata_next_word(&line);
    fdata_next_word(&line);
    pgoref_bytes offset = fdata_next_word(&line);
    const pgoref_bytes next = fdata_next_word(&line);
    if (bytes_start_with(offset, bytes_of("0x"))) {
        offset = bytes_after(offset, 2);
    }
    uint64_t value = 0;
    if (kind.size != 1 || digit_value(kind.data[0]) > 9 || (next.size == 0 && !is_alone)) {
        return false;
    }
    return (offset.size == 0 || parse_digits(offset, 16, &value) != NUMBER_MALFORMED) &&
           (next.size == 0 || digit_value(next.data[0]) <= 9 || next.data[0] == '-');
}

/* A fraction of the first lines is enough, so that damage to some does not hide the format. */
static bool recognise(pgoref_bytes bytes)
{
    pgoref_bytes first;
    if (next_list_item(&(pgoref_bytes){bytes.data, bytes.size}, &first) &&
        bytes_equal(first, bytes_of(FDATA_SYMBOLS))) {
        return true;
    }
    size_t lines = 0;
    size_t matching = 0;
    for (pgoref_bytes line; lines < LINES_SEARCHED && next_list_item(&bytes, &line); lines++) {
        if (bytes_start_with(line, bytes_of(FDATA_NO_LBR)) ||
            bytes_start_with(line, bytes_of(FDATA_BOLTED)) ||
            starts_like_record(line, lines == 0 && bytes.size == 0)) {
            matching++;
        }
    }
    return matching > 0 && matching * ONE_IN >= lines;
}

const pgoref_format fdata_format = {
    .name = "fdata",
    .extension = ".fdata",
    .dialects = (const char *const[]){"bolt", NULL},
    .is_text = true,
    .rules = fdata_rules,
    .rule_count = FDATA_RULES,
    .all_rule_count = FDATA_ALL_RULES,
    .recognise = recognise,
    .check = fdata_check,
    .model = &fdata_profile_type,
    .read = fdata_read,
    .write = fdata_write,
    .print = fdata_print,
    .merger = &fdata_merger,
    .indexer = &fdata_indexer,
};
