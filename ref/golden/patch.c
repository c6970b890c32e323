/* The edits of corpus/README.md. Those that keep the length change a copy of the file at once.
 * The others are collected as splices, so that every place still refers to the input. */
#include "formats/format.h"
#include "locate.h"

#include <pgoref/support/names.h>
#include <pgoref/support/number.h>
#include <pgoref/support/report.h>

typedef struct {
    size_t offset, removed;
    pgoref_bytes inserted;
    size_t order;
} splice;

typedef struct {
    pgoref_input input;
    const char *edit; /* the one being made */
    pgoref_buffer copy;
    pgoref_buffer splices;
    pgoref_buffer written; /* of splice, with `removed` as the size; resealing keeps these bytes */
    names pinned;          /* the offsets of numbers set to a fixed value; resizing keeps these */
    arena memory;
} patcher;

static pgoref_status refuse(const patcher *p, const char *expected)
{
    return report_unsupported(&p->input, "cannot %.*s: %s", QUOTED(bytes_of(p->edit)), expected);
}

/* ---- Bytes ---- */

static pgoref_status add_range(patcher *p, pgoref_buffer *list, size_t offset, size_t size,
                               pgoref_bytes inserted)
{
    if (offset > p->copy.size || size > p->copy.size - offset) {
        return refuse(p, "the place must be within the file");
    }
    buffer_append(list, &(splice){offset, size, inserted, list->size}, sizeof(splice));
    return list->status;
}

static pgoref_status add_splice(patcher *p, size_t offset, size_t removed, pgoref_bytes inserted)
{
    return add_range(p, &p->splices, offset, removed, inserted);
}

static pgoref_status overwrite(patcher *p, size_t offset, pgoref_bytes bytes)
{
    const pgoref_status status = add_range(p, &p->written, offset, bytes.size, bytes);
    if (status == PGOREF_OK) {
        memcpy(p->copy.data + offset, bytes.data, bytes.size);
    }
    return status;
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
        return refuse(p, "the bytes must be pairs of hex digits");
    }
    return PGOREF_OK;
}

static pgoref_status parse_amount(const patcher *p, pgoref_bytes text, size_t most, size_t *amount)
{
    uint64_t parsed = 0;
    if (parse_integer(text, 0, most, &parsed) != NUMBER_OK) {
        return report_unsupported(&p->input, "cannot %.*s: the number must be from 0 to %zu",
                                  QUOTED(bytes_of(p->edit)), most);
    }
    *amount = (size_t)parsed;
    return PGOREF_OK;
}

static pgoref_status flip(patcher *p, size_t offset, pgoref_bytes value)
{
    size_t bit = 0;
    if (value.size > 0) {
        const pgoref_status status = parse_amount(p, value, 7, &bit);
        if (status != PGOREF_OK) {
            return status;
        }
    }
    const unsigned old = offset < p->copy.size ? p->copy.data[offset] : 0U;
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
    size_t size = p->copy.size - min_size(offset, p->copy.size);
    if (value.size > 0) {
        const pgoref_status status = parse_amount(p, value, size, &size);
        if (status != PGOREF_OK) {
            return status;
        }
    }
    return add_splice(p, offset, size, (pgoref_bytes){0});
}

static pgoref_status insert(patcher *p, size_t offset, pgoref_bytes value)
{
    pgoref_bytes bytes;
    const pgoref_status status = parse_hex(p, value, &bytes);
    if (status != PGOREF_OK) {
        return status;
    }
    return add_splice(p, offset, 0, bytes);
}

/* ---- Parts ---- */

typedef struct {
    patcher *p;
    pgoref_bytes path;
    uint64_t bytes, elements; /* gained, modulo 2^64 */
} growth;

static void account_for_growth(void *context, const pgoref_field *field)
{
    const growth *g = context;
    const pgoref_bytes subject = bytes_of(field->subject ? field->subject : "");
    const bool encloses = field->role == PGOREF_FIELD_SIZE && path_is_within(g->path, subject);
    const bool counts = field->role == PGOREF_FIELD_COUNT && bytes_equal(g->path, subject);
    if ((encloses || counts) &&
        names_find(&g->p->pinned, BYTES_OF_VALUE(field->offset)) == NO_NAME) {
        uint8_t *number = g->p->copy.data + field->offset;
        const uint64_t old = load_little_endian(number, field->size);
        store_little_endian(number, old + (encloses ? g->bytes : g->elements), field->size);
    }
}

/* Splices inside the part at `path`, and keeps its size, its count and the outer sizes right. */
static pgoref_status resize(patcher *p, pgoref_bytes path, splice change, uint64_t elements)
{
    growth g = {p, path, (uint64_t)change.inserted.size - change.removed, elements};
    const pgoref_status status = pgoref_walk_fields(&p->input, account_for_growth, &g);
    if (status != PGOREF_OK) {
        return status;
    }
    return add_splice(p, change.offset, change.removed, change.inserted);
}

static pgoref_status set_number(patcher *p, part field, pgoref_bytes value)
{
    const size_t size = field.end - field.start;
    const uint64_t highest = UINT64_MAX >> (64 - 8 * size);
    const bool is_step = bytes_start_with(value, bytes_of("+"));
    const pgoref_bytes digits = bytes_after(value, is_step ? 1 : 0);
    uint64_t number = 0;
    if (parse_integer(digits, highest / 2 + 1, highest, &number) != NUMBER_OK) {
        return report_unsupported(
            &p->input,
            "cannot %.*s: the value must be a number that fits in %zu bytes; `put` takes hex",
            QUOTED(bytes_of(p->edit)), size);
    }
    if (is_step) {
        number += load_little_endian(p->copy.data + field.start, size);
    } else if (names_add(&p->pinned, BYTES_OF_VALUE(field.start)) == NO_NAME) {
        return PGOREF_NO_MEMORY;
    }
    uint8_t bytes[sizeof number];
    store_little_endian(bytes, number, size);
    return overwrite(p, field.start, (pgoref_bytes){bytes, size});
}

static pgoref_status set(patcher *p, pgoref_bytes path, part field, pgoref_bytes value)
{
    if (!field.is_field) {
        return refuse(p, "the path must be that of one field");
    }
    if (field.type == PGOREF_FIELD_UNSIGNED || field.type == PGOREF_FIELD_SIGNED) {
        return set_number(p, field, value);
    }
    const pgoref_bytes hex = bytes_of("hex:");
    if (bytes_start_with(value, hex)) {
        const pgoref_status status = parse_hex(p, bytes_after(value, hex.size), &value);
        if (status != PGOREF_OK) {
            return status;
        }
    }
    if (field.type == PGOREF_FIELD_STRING) {
        value.size++; /* include the NUL, which follows both plain and hex values */
    }
    return resize(p, path, (splice){field.start, field.end - field.start, value, 0}, 0);
}

static pgoref_status pad(patcher *p, pgoref_bytes path, part whole, pgoref_bytes value)
{
    splice change = {.offset = whole.end};
    const pgoref_status status = parse_hex(p, value, &change.inserted);
    if (status != PGOREF_OK) {
        return status;
    }
    return resize(p, path, change, 0);
}

static pgoref_status trim(patcher *p, pgoref_bytes path, part whole, pgoref_bytes value)
{
    size_t size = 0;
    const pgoref_status status = parse_amount(p, value, whole.end - whole.start, &size);
    if (status != PGOREF_OK) {
        return status;
    }
    return resize(p, path, (splice){.offset = whole.end - size, .removed = size}, 0);
}

/* ---- Elements ---- */

typedef struct {
    pgoref_bytes list; /* "a.b" of "a.b[2..5]" */
    size_t first, last;
    pgoref_bytes companion; /* the list that describes this one, element for element */
    arena *memory;
} elements;

static void find_companion(void *context, const pgoref_field *field)
{
    elements *range = context;
    if (field->role == PGOREF_FIELD_CHECKSUM && !range->companion.data &&
        bytes_equal(path_parent(bytes_of(field->subject)), range->list)) {
        range->companion =
            arena_copy(range->memory, path_parent(path_parent(bytes_of(field->path))));
    }
}

static pgoref_status remove_or_repeat_in(patcher *p, pgoref_bytes list, const elements *range,
                                         bool repeats)
{
    part first;
    part last = {0};
    pgoref_status status = locate_part(
        &p->input, arena_format(&p->memory, "%.*s[%zu]", QUOTED(list), range->first), &first);
    if (status == PGOREF_OK) {
        status = locate_part(
            &p->input, arena_format(&p->memory, "%.*s[%zu]", QUOTED(list), range->last), &last);
    }
    if (status != PGOREF_OK) {
        return first_failure(p->memory.status, status);
    }
    const pgoref_bytes file = p->input.bytes;
    const bool starts_line =
        p->input.format->is_text && (first.start == 0 || file.data[first.start - 1] == '\n');
    if (starts_line && last.end < file.size && file.data[last.end] == '\n') {
        last.end++;
    }
    const pgoref_bytes bytes = {file.data + first.start, last.end - first.start};
    const uint64_t count = range->last - range->first + 1;
    if (repeats) {
        return resize(p, list, (splice){.offset = last.end, .inserted = bytes}, count);
    }
    return resize(p, list, (splice){.offset = first.start, .removed = bytes.size}, 0 - count);
}

/* Parses "LIST[N]" or "LIST[FIRST..LAST]". */
static pgoref_status parse_range(const patcher *p, pgoref_bytes path, elements *range)
{
    const size_t dots = bytes_find(path, bytes_of(".."));
    range->list = path_parent((pgoref_bytes){path.data, dots});
    if (!bytes_end_with(path, bytes_of("]")) || range->list.size == 0) {
        return refuse(p, "the path must end in [N] or [FIRST..LAST]");
    }
    const uint8_t *start = path.data + range->list.size + 1;
    const uint8_t *end = path.data + path.size - 1;
    pgoref_bytes first = bytes_between(start, end);
    pgoref_bytes last = first;
    if (dots < path.size) {
        first = bytes_between(start, path.data + dots);
        last = bytes_between(path.data + dots + 2, end);
    }
    const pgoref_status status = parse_amount(p, last, UINT32_MAX, &range->last);
    if (status != PGOREF_OK) {
        return status;
    }
    return parse_amount(p, first, range->last, &range->first);
}

static pgoref_status remove_or_repeat(patcher *p, pgoref_bytes path, bool repeats)
{
    elements range = {.memory = &p->memory};
    pgoref_status status = parse_range(p, path, &range);
    if (status != PGOREF_OK) {
        return status;
    }
    status = remove_or_repeat_in(p, range.list, &range, repeats);
    if (status != PGOREF_OK) {
        return status;
    }
    status = pgoref_walk_fields(&p->input, find_companion, &range);
    if (status != PGOREF_OK || !range.companion.data) {
        return status;
    }
    return remove_or_repeat_in(p, range.companion, &range, repeats);
}

/* ---- Applying the edits ---- */

static const struct {
    const char *verb;
    char separator; /* before the value, which is optional after ':' */
    pgoref_status (*at_place)(patcher *p, size_t offset, pgoref_bytes value);
    pgoref_status (*on_part)(patcher *p, pgoref_bytes path, part whole, pgoref_bytes value);
} verbs[] = {{"flip", ':', flip, NULL},     {"cut", ':', cut, NULL}, {"put", '=', put, NULL},
             {"insert", '=', insert, NULL}, {"set", '=', NULL, set}, {"pad", '=', NULL, pad},
             {"trim", '=', NULL, trim}};

static pgoref_status make_edit(patcher *p)
{
    pgoref_bytes rest = bytes_of(p->edit);
    const pgoref_bytes verb = bytes_take_until(&rest, ' ');
    if (bytes_equal(verb, bytes_of("append"))) {
        return insert(p, p->copy.size, rest);
    }
    if (bytes_equal(verb, bytes_of("remove")) || bytes_equal(verb, bytes_of("repeat"))) {
        return remove_or_repeat(p, rest, bytes_equal(verb, bytes_of("repeat")));
    }
    size_t i = 0;
    while (i < COUNT_OF(verbs) && !bytes_equal(verb, bytes_of(verbs[i].verb))) {
        i++;
    }
    if (i == COUNT_OF(verbs)) {
        return refuse(
            p, "an edit is set, flip, put, cut, insert, append, pad, trim, remove or repeat");
    }
    if (verbs[i].separator == '=' && bytes_index(rest, '=') == rest.size) {
        return refuse(p, "it needs = and a value");
    }
    const pgoref_bytes where = bytes_take_until(&rest, (uint8_t)verbs[i].separator);
    if (verbs[i].at_place) {
        size_t offset = 0;
        const pgoref_status status = pgoref_find_place(&p->input, where, &offset);
        if (status != PGOREF_OK) {
            return status;
        }
        return verbs[i].at_place(p, offset, rest);
    }
    part whole;
    const pgoref_status status = locate_part(&p->input, where, &whole);
    if (status != PGOREF_OK) {
        return status;
    }
    return verbs[i].on_part(p, where, whole, rest);
}

static int compare_splices(const void *left, const void *right)
{
    const splice *a = left;
    const splice *b = right;
    if (a->offset != b->offset) {
        return COMPARE(a->offset, b->offset);
    }
    if (a->removed != b->removed) {
        return COMPARE(a->removed, b->removed);
    }
    return COMPARE(a->order, b->order);
}

static pgoref_status apply_splices(patcher *p, pgoref_buffer *result)
{
    buffer_sort(&p->splices, sizeof(splice), compare_splices);
    size_t at = 0;
    for (size_t i = 0; i < BUFFER_COUNT(&p->splices, splice); i++) {
        const splice *change = &BUFFER_ITEMS(&p->splices, splice)[i];
        if (change->offset < at) {
            return report_unsupported(&p->input,
                                      "two edits overlap at offset 0x%zx; make them in two steps",
                                      change->offset);
        }
        buffer_append(result, p->copy.data + at, change->offset - at);
        put_bytes(result, change->inserted);
        at = change->offset + change->removed;
    }
    put_bytes(result, bytes_after(buffer_bytes(&p->copy), at));
    return result->status;
}

/* Puts back a byte that an edit wrote, wherever the splices have moved it. */
static void restore(const patcher *p, size_t offset, pgoref_buffer *result)
{
    size_t moved = offset;
    for (size_t i = 0; i < BUFFER_COUNT(&p->splices, splice); i++) {
        const splice *change = &BUFFER_ITEMS(&p->splices, splice)[i];
        if (offset >= change->offset && offset < change->offset + change->removed) {
            return;
        }
        if (offset >= change->offset) {
            moved += change->inserted.size - change->removed;
        }
    }
    result->data[moved] = p->copy.data[offset];
}

static pgoref_status reseal_around_edits(const patcher *p, pgoref_buffer *result)
{
    const pgoref_status status = p->input.format->reseal(result);
    for (size_t i = 0; i < BUFFER_COUNT(&p->written, splice); i++) {
        const splice *range = &BUFFER_ITEMS(&p->written, splice)[i];
        for (size_t offset = range->offset; offset < range->offset + range->removed; offset++) {
            restore(p, offset, result);
        }
    }
    return status;
}

pgoref_status pgoref_patch(const pgoref_input *input, const char *const *edits, size_t edit_count,
                           bool reseal, pgoref_buffer *out)
{
    patcher p = {.input = *input};
    pgoref_buffer result = {0};
    pgoref_status status = pgoref_identify(&p.input);
    if (status == PGOREF_OK && buffer_reserve(&p.copy, input->bytes.size)) {
        put_bytes(&p.copy, input->bytes);
    }
    status = first_failure(status, p.copy.status);
    for (size_t i = 0; i < edit_count && status == PGOREF_OK; i++) {
        p.edit = edits[i];
        status = make_edit(&p);
    }
    status = first_failure(p.memory.status, status);
    if (status == PGOREF_OK) {
        status = apply_splices(&p, &result);
    }
    if (status == PGOREF_OK && reseal && p.input.format->reseal) {
        status = reseal_around_edits(&p, &result);
    }
    if (status == PGOREF_OK) {
        status = buffer_move(out, &result);
    }
    pgoref_buffer_free(&result);
    pgoref_buffer_free(&p.copy);
    pgoref_buffer_free(&p.splices);
    pgoref_buffer_free(&p.written);
    names_free(&p.pinned);
    arena_free(&p.memory);
    return status;
}
