#include "locate.h"

#include "formats/format.h"

#include <pgoref/support/number.h>
#include <pgoref/support/report.h>

bool path_is_within(pgoref_bytes path, pgoref_bytes whole)
{
    return bytes_start_with(path, whole) &&
           (path.size == whole.size || path.data[whole.size] == '.' ||
            path.data[whole.size] == '[');
}

pgoref_bytes path_parent(pgoref_bytes path)
{
    while (path.size > 0 && path.data[path.size - 1] != '.' && path.data[path.size - 1] != '[') {
        path.size--;
    }
    if (path.size > 0) {
        path.size--;
    }
    return path;
}

typedef struct {
    pgoref_bytes path;
    part result;
    uint64_t stated_size;
} search;

static void match_field(void *context, const pgoref_field *field)
{
    search *s = context;
    const pgoref_bytes path = bytes_of(field->path);
    if (field->role == PGOREF_FIELD_SIZE && bytes_equal(bytes_of(field->subject), s->path)) {
        s->stated_size = field->value;
    }
    if (path_is_within(path, s->path)) {
        if (!s->result.found) {
            s->result =
                (part){true, field->offset, 0, path.size == s->path.size, field->type, field->role};
        }
        s->result.end = field->offset + field->size;
    }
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

pgoref_status locate_part(const pgoref_input *input, pgoref_bytes path, part *found)
{
    search s = {.path = path};
    const pgoref_status status = pgoref_walk_fields(input, match_field, &s);
    *found = s.result;
    /* The walk may have stopped inside the part. */
    if (s.stated_size <= input->bytes.size - found->start) {
        found->end = max_size(found->end, found->start + (size_t)s.stated_size);
    }
    if (status == PGOREF_OK && !found->found) {
        return refuse_path(input, path);
    }
    return status;
}

pgoref_status pgoref_find_place(const pgoref_input *input, pgoref_bytes place, size_t *offset)
{
    const size_t sign = min_size(bytes_index(place, '+'), bytes_index(place, '-'));
    const bool is_after = bytes_start_with(place, bytes_of("$"));
    const pgoref_bytes base = bytes_after((pgoref_bytes){place.data, sign}, is_after ? 1 : 0);
    uint64_t step = 0;
    uint64_t start = input->bytes.size;
    if (sign < place.size &&
        parse_integer(bytes_after(place, sign + 1), 0, PGOREF_INPUT_LIMIT, &step) != NUMBER_OK) {
        return report_unsupported(input, "the place \"%.*s\" must have a number after its sign",
                                  QUOTED(place));
    }
    if (!bytes_equal(base, bytes_of("end")) &&
        parse_integer(base, 0, PGOREF_INPUT_LIMIT, &start) != NUMBER_OK) {
        part found;
        const pgoref_status status = locate_part(input, base, &found);
        if (status != PGOREF_OK) {
            return status;
        }
        start = is_after ? found.end : found.start;
    }
    const bool is_minus = sign < place.size && place.data[sign] == '-';
    *offset = (size_t)(is_minus ? start - step : start + step);
    return PGOREF_OK;
}
