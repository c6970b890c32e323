/* Describing the first difference between two values. */
#include <pgoref/support/json.h>

static void put_truncated(pgoref_buffer *out, const model_type *type, const void *value)
{
    enum { LONGEST = 120 };
    const size_t start = out->size;
    json_write(out, type, value, 0);
    if (out->size > start + LONGEST && out->status == PGOREF_OK) {
        buffer_truncate(out, start + LONGEST);
        put_text(out, "...");
    }
}

bool json_equal(const model_type *type, const void *found, const void *expected,
                pgoref_buffer *difference)
{
    model_difference first = {.path = difference};
    if (model_equal(type, found, expected, &first)) {
        return true;
    }
    if (first.type->element) {
        put_format(difference, ": has %zu elements, expected %zu",
                   model_elements(first.type, first.found).count,
                   model_elements(first.type, first.expected).count);
        return false;
    }
    put_text(difference, ": is ");
    put_truncated(difference, first.type, first.found);
    put_text(difference, ", expected ");
    put_truncated(difference, first.type, first.expected);
    return false;
}
