#include "fdata.h"

#include <pgoref/support/number.h>
#include <pgoref/support/text.h>

enum { LINES_SEARCHED = 32, ONE_IN = 4 };

/* A digit, a name and an offset, then no word that a kind or a count could not be. The only line
 * of a file may also have been cut before its offset. */
static bool starts_like_record(pgoref_bytes line, bool is_alone)
{
    const pgoref_bytes kind = fdata_next_word(&line);
    fdata_next_word(&line);
    pgoref_bytes offset = fdata_next_word(&line);
    const pgoref_bytes next = fdata_next_word(&line);
    offset = bytes_after(offset, bytes_start_with(offset, bytes_of("0x")) ? 2 : 0);
    uint64_t value = 0;
    if (kind.size != 1 || digit_value(kind.data[0]) > 9 || (next.size == 0 && !is_alone)) {
        return false;
    }
    return (offset.size == 0 || parse_digits(offset, 16, &value) != NUMBER_MALFORMED) &&
           (next.size == 0 || digit_value(next.data[0]) <= 9 || next.data[0] == '-');
}

/* By a share of the first lines, so that damage to some of them does not hide the format. */
static bool recognise(pgoref_bytes bytes)
{
    pgoref_bytes first;
    if (next_list_item(&(pgoref_bytes){bytes.data, bytes.size}, &first) &&
        bytes_equal(first, bytes_of(FDATA_SYMBOLS))) {
        return true;
    }
    size_t lines = 0;
    size_t ours = 0;
    for (pgoref_bytes line; lines < LINES_SEARCHED && next_list_item(&bytes, &line); lines++) {
        ours += bytes_start_with(line, bytes_of(FDATA_NO_LBR)) ||
                bytes_start_with(line, bytes_of(FDATA_BOLTED)) ||
                starts_like_record(line, lines == 0 && bytes.size == 0);
    }
    return ours > 0 && ours * ONE_IN >= lines;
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
    .merger = &fdata_merger,
    .indexer = &fdata_indexer,
};
