#include "locate.h"

#include "formats/format.h"
#include "support/path.h"

#include <pgoref/support/report.h>

/* ---- Paths ---- */

static bool starts_step(uint8_t character)
{
    return character == '.' || character == '[';
}

/* True if `path` is `whole`, or the path of something inside it. */
static bool path_is_within(pgoref_bytes path, pgoref_bytes whole)
{
    return bytes_start_with(path, whole) &&
           (path.size == whole.size || starts_step(path.data[whole.size]));
}

pgoref_bytes path_parent(pgoref_bytes path)
{
    while (path.size > 0 && !starts_step(path.data[path.size - 1])) {
        path.size--;
    }
    if (path.size > 0) {
        path.size--;
    }
    return path;
}

/* Returns the first `size` bytes of a longer path, and the step after them. */
static pgoref_bytes with_next_step(pgoref_bytes path, size_t size)
{
    size++;
    while (size < path.size && !starts_step(path.data[size])) {
        size++;
    }
    return (pgoref_bytes){path.data, size};
}

/* ---- The walk ---- */

/* Returns NULL for NO_NAME. */
static part *numbered_part(const locator *l, uint32_t number)
{
    return number != NO_NAME ? &BUFFER_ITEMS(&l->paths.values, part)[number] : NULL;
}

void want_part(locator *l, pgoref_bytes path)
{
    if (path.size >= PATH_CAPACITY) {
        return; /* no field has it, and hashing all of its parents would take quadratic time */
    }
    l->paths.borrows = true;
    uint32_t outer = NO_NAME;
    pgoref_bytes start = {0};
    while (start.size < path.size && l->paths.status == PGOREF_OK) {
        start = with_next_step(path, start.size);
        const uint32_t number = names_add(&l->paths, start);
        part *wanted = NAMES_VALUE(&l->paths, part, number);
        if (wanted) {
            wanted->outer = outer;
        }
        outer = number;
    }
}

typedef struct {
    locator *l;
    uint32_t innermost; /* the wanted part around the latest field, or NO_NAME */
} walk;

/* Fields that follow each other share most of their paths, so it starts from the latest. */
static uint32_t innermost_part(const walk *w, pgoref_bytes path)
{
    const names *paths = &w->l->paths;
    uint32_t number = w->innermost;
    while (number != NO_NAME && !path_is_within(path, names_at(paths, number))) {
        number = numbered_part(w->l, number)->outer;
    }
    size_t size = number != NO_NAME ? names_at(paths, number).size : 0;
    while (size < path.size) {
        const pgoref_bytes start = with_next_step(path, size);
        const uint32_t inner = names_find(paths, start);
        if (inner == NO_NAME) {
            break;
        }
        number = inner;
        size = start.size;
    }
    return number;
}

/* Tells a wanted part about a field that describes it. */
static void note_role(locator *l, const pgoref_field *field)
{
    const pgoref_bytes subject = bytes_of(field->subject);
    const bool is_checksum = field->role == PGOREF_FIELD_CHECKSUM;
    part *described =
        NAMES_FIND_VALUE(&l->paths, part, is_checksum ? path_parent(subject) : subject);
    if (!described) {
        return;
    }
    const measure number = {(uint32_t)field->offset, (uint32_t)field->size};
    if (field->role == PGOREF_FIELD_SIZE) {
        described->size = number;
    } else if (field->role == PGOREF_FIELD_COUNT) {
        described->count = number;
    } else if (described->companion.size == 0) {
        described->companion =
            arena_copy(&l->memory, path_parent(path_parent(bytes_of(field->path))));
    }
}

static void note_field(void *context, const pgoref_field *field)
{
    walk *w = context;
    const pgoref_bytes path = bytes_of(field->path);
    if (field->role != PGOREF_FIELD_VALUE) {
        note_role(w->l, field);
    }
    w->innermost = innermost_part(w, path);
    for (uint32_t number = w->innermost; number != NO_NAME;) {
        part *around = numbered_part(w->l, number);
        if (!around->found) {
            around->found = true;
            around->start = field->offset;
            around->is_field = names_at(&w->l->paths, number).size == path.size;
            around->type = field->type;
        }
        around->end = field->offset + field->size;
        number = around->outer;
    }
}

/* The walk may have stopped inside the part. */
static void extend_to_stated_size(part *whole, pgoref_bytes file)
{
    const uint64_t size = load_little_endian(file.data + whole->size.offset, whole->size.size);
    if (size <= file.size - whole->start) {
        whole->end = max_size(whole->end, whole->start + (size_t)size);
    }
}

pgoref_status seek_parts(locator *l)
{
    if (l->paths.status != PGOREF_OK || l->sought == names_count(&l->paths)) {
        return l->paths.status;
    }
    l->sought = names_count(&l->paths);
    const pgoref_status status = pgoref_walk_fields(l->input, note_field, &(walk){l, NO_NAME});
    for (uint32_t number = 0; number < l->sought; number++) {
        part *whole = numbered_part(l, number);
        if (whole->size.size > 0) {
            extend_to_stated_size(whole, l->input->bytes);
        }
    }
    return first_failure(l->memory.status, status);
}

/* ---- Its results ---- */

const part *part_at(const locator *l, pgoref_bytes path)
{
    const part *wanted = NAMES_FIND_VALUE(&l->paths, part, path);
    return wanted && wanted->found ? wanted : NULL;
}

const part *outer_part(const locator *l, const part *inner)
{
    return numbered_part(l, inner->outer);
}

static pgoref_status refuse_path(const pgoref_input *input, pgoref_bytes path)
{
    first_error fault = {0};
    pgoref_input nameless = *input;
    if (!input->format->is_text) {
        nameless.name = NULL;
    }
    nameless.reporter = keep_first_error(&fault);
    pgoref_check(&nameless);
    const pgoref_error error = {.remedy =
                                    fault.found ? PGOREF_REMEDY_NONE : PGOREF_REMEDY_LIST_PATHS};
    report(input, error, "has no field \"%.*s\"%s%s", QUOTED(path),
           fault.found ? " before its first fault, at " : "", buffer_string(&fault.line));
    pgoref_buffer_free(&fault.line);
    return PGOREF_UNSUPPORTED;
}

pgoref_status require_part(const locator *l, pgoref_bytes path, const part **found)
{
    *found = part_at(l, path);
    return *found ? PGOREF_OK : refuse_path(l->input, path);
}

void locator_free(locator *l)
{
    names_free(&l->paths);
    arena_free(&l->memory);
}

/* ---- Places ---- */

pgoref_status parse_place(const pgoref_input *input, pgoref_bytes text, position *parsed)
{
    const size_t sign = min_size(bytes_index(text, '+'), bytes_index(text, '-'));
    const bool is_after = bytes_start_with(text, bytes_of("$"));
    const pgoref_bytes base = bytes_after((pgoref_bytes){text.data, sign}, is_after ? 1 : 0);
    uint64_t step = 0;
    if (sign < text.size &&
        parse_integer(bytes_after(text, sign + 1), 0, PGOREF_INPUT_LIMIT, &step) != NUMBER_OK) {
        return report_unsupported(input, "the place \"%.*s\" must have a number after its sign",
                                  QUOTED(text));
    }
    const bool is_minus = sign < text.size && text.data[sign] == '-';
    *parsed = (position){.offset = is_minus ? 0 - step : step};
    uint64_t start = input->bytes.size;
    if (bytes_equal(base, bytes_of("end")) ||
        parse_integer(base, 0, PGOREF_INPUT_LIMIT, &start) == NUMBER_OK) {
        parsed->offset += start;
    } else {
        parsed->has_path = true;
        parsed->is_after = is_after;
        parsed->path = base;
    }
    return PGOREF_OK;
}

pgoref_status resolve_place(const locator *l, const position *where, size_t *offset)
{
    size_t start = 0;
    if (where->has_path) {
        const part *found;
        const pgoref_status status = require_part(l, where->path, &found);
        if (status != PGOREF_OK) {
            return status;
        }
        start = where->is_after ? found->end : found->start;
    }
    *offset = (size_t)(start + where->offset);
    return PGOREF_OK;
}

pgoref_status pgoref_find_place(const pgoref_input *input, pgoref_bytes place, size_t *offset)
{
    locator l = {.input = input};
    position where = {0};
    pgoref_status status = parse_place(input, place, &where);
    if (status == PGOREF_OK) {
        want_part(&l, where.path);
        status = seek_parts(&l);
    }
    if (status == PGOREF_OK) {
        status = resolve_place(&l, &where, offset);
    }
    locator_free(&l);
    return status;
}
