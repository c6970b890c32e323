/* What the edits of corpus/README.md do. The parts that they name are found first, all together.
 * Then the edits are made in their order. */
#include "draft.h"
#include "edit.h"
#include "formats/format.h"

#include <pgoref/support/number.h>
#include <pgoref/support/report.h>

typedef struct {
    pgoref_input input;
    locator parts;
    edit edit; /* the one being made */
    draft file;
    names pinned; /* the offsets of numbers set to a fixed value; resizing keeps these */
    arena memory;
} patcher;

/* ---- Bytes ---- */

static pgoref_status require_within(const patcher *p, size_t offset, size_t size)
{
    const size_t file_size = p->input.bytes.size;
    if (offset > file_size || size > file_size - offset) {
        return refuse_edit(&p->edit, "the place must be within the file");
    }
    return PGOREF_OK;
}

static pgoref_status add_splice(patcher *p, splice change)
{
    const pgoref_status status = require_within(p, change.offset, change.removed);
    if (status != PGOREF_OK) {
        return status;
    }
    return draft_splice(&p->file, change);
}

static pgoref_status overwrite(patcher *p, size_t offset, pgoref_bytes bytes)
{
    const pgoref_status status = require_within(p, offset, bytes.size);
    if (status != PGOREF_OK) {
        return status;
    }
    return draft_overwrite(&p->file, offset, bytes);
}

/* Puts a NUL after the parsed bytes. */
static pgoref_status parse_hex(patcher *p, pgoref_bytes text, pgoref_bytes *bytes)
{
    uint8_t *data = arena_zeroed(&p->memory, text.size / 2 + 1, 1);
    *bytes = (pgoref_bytes){data, text.size / 2};
    if (!data) {
        return PGOREF_NO_MEMORY;
    }
    if (!parse_hex_bytes(text, data)) {
        return refuse_edit(&p->edit, "the bytes must be pairs of hex digits");
    }
    return PGOREF_OK;
}

static pgoref_status flip(patcher *p, size_t offset, pgoref_bytes value)
{
    size_t bit = 0;
    if (value.size > 0) {
        const pgoref_status status = parse_amount(&p->edit, value, 7, &bit);
        if (status != PGOREF_OK) {
            return status;
        }
    }
    const unsigned old = offset < p->file.copy.size ? p->file.copy.data[offset] : 0U;
    const uint8_t flipped = (uint8_t)(old ^ 1U << bit);
    return overwrite(p, offset, (pgoref_bytes){&flipped, 1});
}

static pgoref_status put(patcher *p, size_t offset, pgoref_bytes value)
{
    pgoref_bytes bytes;
    const pgoref_status status = parse_hex(p, value, &bytes);
    if (status != PGOREF_OK) {
        return status;
    }
    return overwrite(p, offset, bytes);
}

static pgoref_status cut(patcher *p, size_t offset, pgoref_bytes value)
{
    size_t size = p->input.bytes.size - min_size(offset, p->input.bytes.size);
    if (value.size > 0) {
        const pgoref_status status = parse_amount(&p->edit, value, size, &size);
        if (status != PGOREF_OK) {
            return status;
        }
    }
    return add_splice(p, (splice){.offset = offset, .removed = size});
}

static pgoref_status insert(patcher *p, size_t offset, pgoref_bytes value)
{
    splice change = {.offset = offset};
    const pgoref_status status = parse_hex(p, value, &change.inserted);
    if (status != PGOREF_OK) {
        return status;
    }
    return add_splice(p, change);
}

/* ---- Parts ---- */

/* `gain` is modulo 2^64. */
static void add_to_measure(patcher *p, measure field, uint64_t gain)
{
    const size_t offset = field.offset;
    if (field.size > 0 && names_find(&p->pinned, BYTES_OF_VALUE(offset)) == NO_NAME) {
        uint8_t *number = p->file.copy.data + offset;
        store_little_endian(number, load_little_endian(number, field.size) + gain, field.size);
    }
}

/* Splices inside a part, and keeps its size and the outer sizes right. */
static pgoref_status resize(patcher *p, const part *whole, splice change)
{
    for (const part *around = whole; around; around = outer_part(&p->parts, around)) {
        add_to_measure(p, around->size, (uint64_t)change.inserted.size - change.removed);
    }
    return add_splice(p, change);
}

static pgoref_status set_number(patcher *p, const part *field, pgoref_bytes value)
{
    const size_t size = field->end - field->start;
    const uint64_t highest = UINT64_MAX >> (64 - 8 * size);
    const bool is_step = bytes_start_with(value, bytes_of("+"));
    const pgoref_bytes digits = bytes_after(value, is_step ? 1 : 0);
    uint64_t number = 0;
    if (parse_integer(digits, highest / 2 + 1, highest, &number) != NUMBER_OK) {
        return report_unsupported(
            &p->input,
            "cannot %.*s: the value must be a number that fits in %zu bytes; `put` takes hex",
            QUOTED(bytes_of(p->edit.text)), size);
    }
    if (is_step) {
        number += load_little_endian(p->file.copy.data + field->start, size);
    } else if (names_add(&p->pinned, BYTES_OF_VALUE(field->start)) == NO_NAME) {
        return PGOREF_NO_MEMORY;
    }
    uint8_t bytes[sizeof number];
    store_little_endian(bytes, number, size);
    return overwrite(p, field->start, (pgoref_bytes){bytes, size});
}

static pgoref_status set(patcher *p, const part *field, pgoref_bytes value)
{
    if (!field->is_field) {
        return refuse_edit(&p->edit, "the path must be that of one field");
    }
    if (field->type == PGOREF_FIELD_UNSIGNED || field->type == PGOREF_FIELD_SIGNED) {
        return set_number(p, field, value);
    }
    const pgoref_bytes hex = bytes_of("hex:");
    if (bytes_start_with(value, hex)) {
        const pgoref_status status = parse_hex(p, bytes_after(value, hex.size), &value);
        if (status != PGOREF_OK) {
            return status;
        }
    }
    if (field->type == PGOREF_FIELD_STRING) {
        value.size++; /* include the NUL, which follows both plain and hex values */
    }
    return resize(p, field, (splice){field->start, field->end - field->start, value});
}

static pgoref_status pad(patcher *p, const part *whole, pgoref_bytes value)
{
    splice change = {.offset = whole->end};
    const pgoref_status status = parse_hex(p, value, &change.inserted);
    if (status != PGOREF_OK) {
        return status;
    }
    return resize(p, whole, change);
}

static pgoref_status trim(patcher *p, const part *whole, pgoref_bytes value)
{
    size_t size = 0;
    const pgoref_status status = parse_amount(&p->edit, value, whole->end - whole->start, &size);
    if (status != PGOREF_OK) {
        return status;
    }
    return resize(p, whole, (splice){.offset = whole->end - size, .removed = size});
}

/* ---- Elements ---- */

static pgoref_bytes element_path(patcher *p, pgoref_bytes list, size_t index)
{
    return arena_format(&p->memory, "%.*s[%zu]", QUOTED(list), index);
}

/* Empty if the list has no companion, or was not sought yet. */
static pgoref_bytes companion_of(const patcher *p, pgoref_bytes list)
{
    const part *found = part_at(&p->parts, list);
    return found ? found->companion : (pgoref_bytes){0};
}

static pgoref_status require_element(patcher *p, pgoref_bytes list, size_t index,
                                     const part **found)
{
    const pgoref_bytes path = element_path(p, list, index);
    if (p->memory.status != PGOREF_OK) {
        return p->memory.status;
    }
    return require_part(&p->parts, path, found);
}

static pgoref_status remove_or_repeat_in(patcher *p, pgoref_bytes list_path)
{
    const part *first;
    const part *last;
    pgoref_status status = require_element(p, list_path, p->edit.first, &first);
    if (status == PGOREF_OK) {
        status = require_element(p, list_path, p->edit.last, &last);
    }
    if (status != PGOREF_OK) {
        return status;
    }
    const pgoref_bytes file = p->input.bytes;
    const size_t start = first->start;
    size_t end = last->end;
    const bool starts_line =
        p->input.format->is_text && (start == 0 || file.data[start - 1] == '\n');
    if (starts_line && end < file.size && file.data[end] == '\n') {
        end++;
    }
    const part *list = outer_part(&p->parts, first);
    const pgoref_bytes bytes = {file.data + start, end - start};
    const uint64_t count = (uint64_t)p->edit.last - p->edit.first + 1;
    if (p->edit.verb == EDIT_REPEAT) {
        add_to_measure(p, list->count, count);
        return resize(p, list, (splice){.offset = end, .inserted = bytes});
    }
    add_to_measure(p, list->count, 0 - count);
    return resize(p, list, (splice){.offset = start, .removed = bytes.size});
}

static pgoref_status remove_or_repeat(patcher *p, pgoref_bytes list)
{
    const pgoref_status status = remove_or_repeat_in(p, list);
    const pgoref_bytes companion = companion_of(p, list);
    if (status != PGOREF_OK || companion.size == 0) {
        return status;
    }
    return remove_or_repeat_in(p, companion);
}

/* ---- Finding the parts ---- */

static bool is_about_elements(const edit *e)
{
    return e->verb == EDIT_REMOVE || e->verb == EDIT_REPEAT;
}

static void want_elements(patcher *p, pgoref_bytes list, const edit *e)
{
    want_part(&p->parts, element_path(p, list, e->first));
    want_part(&p->parts, element_path(p, list, e->last));
}

static void want_own_parts(patcher *p, const edit *e)
{
    if (is_about_elements(e)) {
        want_elements(p, e->where.path, e);
    } else {
        want_part(&p->parts, e->where.path);
    }
}

static void want_companions(patcher *p, const edit *e)
{
    const pgoref_bytes companion = companion_of(p, e->where.path);
    if (is_about_elements(e) && companion.size > 0) {
        want_elements(p, companion, e);
    }
}

/* Stops at a malformed edit without a report, since an earlier edit may yet be refused. */
static pgoref_status seek_for_edits(patcher *p, const char *const *edits, size_t count,
                                    void (*want)(patcher *p, const edit *e))
{
    pgoref_input quiet = p->input;
    quiet.reporter.report = NULL;
    edit e;
    for (size_t i = 0; i < count && parse_edit(&quiet, edits[i], &e) == PGOREF_OK; i++) {
        want(p, &e);
    }
    return first_failure(p->memory.status, seek_parts(&p->parts));
}

/* ---- Making the edits ---- */

static pgoref_status edit_place(patcher *p, pgoref_status (*change)(patcher *p, size_t offset,
                                                                    pgoref_bytes value))
{
    size_t offset = 0;
    const pgoref_status status = resolve_place(&p->parts, &p->edit.where, &offset);
    if (status != PGOREF_OK) {
        return status;
    }
    return change(p, offset, p->edit.value);
}

static pgoref_status edit_part(patcher *p, pgoref_status (*change)(patcher *p, const part *whole,
                                                                   pgoref_bytes value))
{
    const part *whole;
    const pgoref_status status = require_part(&p->parts, p->edit.where.path, &whole);
    if (status != PGOREF_OK) {
        return status;
    }
    return change(p, whole, p->edit.value);
}

static pgoref_status make_edit(patcher *p, const char *text)
{
    const pgoref_status status = parse_edit(&p->input, text, &p->edit);
    if (status != PGOREF_OK) {
        return status;
    }
    switch (p->edit.verb) {
    case EDIT_FLIP:
        return edit_place(p, flip);
    case EDIT_CUT:
        return edit_place(p, cut);
    case EDIT_PUT:
        return edit_place(p, put);
    case EDIT_INSERT:
        return edit_place(p, insert);
    case EDIT_SET:
        return edit_part(p, set);
    case EDIT_PAD:
        return edit_part(p, pad);
    case EDIT_TRIM:
        return edit_part(p, trim);
    default:
        return remove_or_repeat(p, p->edit.where.path);
    }
}

pgoref_status pgoref_patch(const pgoref_input *input, const char *const *edits, size_t edit_count,
                           bool reseal, pgoref_buffer *out)
{
    patcher p = {.input = *input, .parts.input = &p.input};
    pgoref_status status = pgoref_identify(&p.input);
    if (status == PGOREF_OK) {
        status = draft_open(&p.file, &p.input);
    }
    if (status == PGOREF_OK) {
        status = seek_for_edits(&p, edits, edit_count, want_own_parts);
    }
    /* Only a walk tells which lists have companions. */
    if (status == PGOREF_OK && p.parts.sought > 0) {
        status = seek_for_edits(&p, edits, edit_count, want_companions);
    }
    for (size_t i = 0; i < edit_count && status == PGOREF_OK; i++) {
        status = make_edit(&p, edits[i]);
    }
    if (status == PGOREF_OK) {
        status = draft_finish(&p.file, reseal, out);
    }
    draft_free(&p.file);
    locator_free(&p.parts);
    names_free(&p.pinned);
    arena_free(&p.memory);
    return status;
}
