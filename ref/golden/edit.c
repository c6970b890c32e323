#include "edit.h"

#include <pgoref/support/number.h>
#include <pgoref/support/report.h>

pgoref_status refuse_edit(const edit *e, const char *expected)
{
    return report_unsupported(e->input, "cannot %.*s: %s", QUOTED(bytes_of(e->text)), expected);
}

pgoref_status parse_amount(const edit *e, pgoref_bytes text, size_t most, size_t *amount)
{
    uint64_t parsed = 0;
    if (parse_integer(text, 0, most, &parsed) != NUMBER_OK) {
        return report_unsupported(e->input, "cannot %.*s: the number must be from 0 to %zu",
                                  QUOTED(bytes_of(e->text)), most);
    }
    *amount = (size_t)parsed;
    return PGOREF_OK;
}

/* ---- What follows the verb ---- */

/* "PLACE" or "PLACE:N" */
static pgoref_status parse_place_and_amount(edit *e, pgoref_bytes rest)
{
    e->value = rest;
    return parse_place(e->input, bytes_take_until(&e->value, ':'), &e->where);
}

/* "PATH=VALUE" */
static pgoref_status parse_path_and_value(edit *e, pgoref_bytes rest)
{
    if (bytes_index(rest, '=') == rest.size) {
        return refuse_edit(e, "it needs = and a value");
    }
    e->where = (position){.has_path = true, .path = bytes_take_until(&rest, '=')};
    e->value = rest;
    return PGOREF_OK;
}

/* "PLACE=VALUE" */
static pgoref_status parse_place_and_value(edit *e, pgoref_bytes rest)
{
    const pgoref_status status = parse_path_and_value(e, rest);
    if (status != PGOREF_OK) {
        return status;
    }
    return parse_place(e->input, e->where.path, &e->where);
}

/* "VALUE", for the end of the file */
static pgoref_status parse_value_alone(edit *e, pgoref_bytes rest)
{
    e->where.offset = e->input->bytes.size;
    e->value = rest;
    return PGOREF_OK;
}

/* "LIST[N]" or "LIST[FIRST..LAST]" */
static pgoref_status parse_range(edit *e, pgoref_bytes path)
{
    const size_t dots = bytes_find(path, bytes_of(".."));
    const pgoref_bytes list = path_parent((pgoref_bytes){path.data, dots});
    if (!bytes_end_with(path, bytes_of("]")) || list.size == 0) {
        return refuse_edit(e, "the path must end in [N] or [FIRST..LAST]");
    }
    e->where = (position){.has_path = true, .path = list};
    const uint8_t *start = path.data + list.size + 1;
    const uint8_t *end = path.data + path.size - 1;
    pgoref_bytes first = bytes_between(start, end);
    pgoref_bytes last = first;
    if (dots < path.size) {
        first = bytes_between(start, path.data + dots);
        last = bytes_between(path.data + dots + 2, end);
    }
    const pgoref_status status = parse_amount(e, last, UINT32_MAX, &e->last);
    if (status != PGOREF_OK) {
        return status;
    }
    return parse_amount(e, first, e->last, &e->first);
}

static const struct {
    const char *word;
    edit_verb verb;
    pgoref_status (*parse)(edit *e, pgoref_bytes rest);
} verbs[] = {
    {"flip", EDIT_FLIP, parse_place_and_amount}, {"cut", EDIT_CUT, parse_place_and_amount},
    {"put", EDIT_PUT, parse_place_and_value},    {"insert", EDIT_INSERT, parse_place_and_value},
    {"append", EDIT_INSERT, parse_value_alone},  {"set", EDIT_SET, parse_path_and_value},
    {"pad", EDIT_PAD, parse_path_and_value},     {"trim", EDIT_TRIM, parse_path_and_value},
    {"remove", EDIT_REMOVE, parse_range},        {"repeat", EDIT_REPEAT, parse_range},
};

pgoref_status parse_edit(const pgoref_input *input, const char *text, edit *parsed)
{
    *parsed = (edit){.input = input, .text = text};
    pgoref_bytes rest = bytes_of(text);
    const pgoref_bytes word = bytes_take_until(&rest, ' ');
    for (size_t i = 0; i < COUNT_OF(verbs); i++) {
        if (bytes_equal(word, bytes_of(verbs[i].word))) {
            parsed->verb = verbs[i].verb;
            return verbs[i].parse(parsed, rest);
        }
    }
    return refuse_edit(
        parsed, "an edit is set, flip, put, cut, insert, append, pad, trim, remove or repeat");
}
