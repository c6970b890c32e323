/* The values in a table: the one spelling of each number, and what tells methods apart. */
#include "trace.h"

#include <pgoref/support/number.h>

enum { DECIMALS = 3 };

void trace_put_count(pgoref_buffer *out, uint64_t count)
{
    uint64_t significant = count;
    while (significant >= TRACE_ROUNDED_COUNT && significant % 10 == 0) {
        significant /= 10;
    }
    if (significant < count && significant < TRACE_ROUNDED_COUNT) {
        put_format(out, "%g", (double)count);
    } else {
        put_decimal(out, count);
    }
}

void trace_put_time(pgoref_buffer *out, uint64_t us)
{
    const uint8_t decimals[] = {'.', (uint8_t)('0' + us / 100 % 10), (uint8_t)('0' + us / 10 % 10),
                                (uint8_t)('0' + us % 10)};
    put_decimal(out, us / TRACE_US_PER_MS);
    buffer_append(out, decimals, sizeof decimals);
}

bool trace_parse_whole(pgoref_bytes text, uint64_t max, uint64_t *value)
{
    return parse_digits(text, 10, value) == NUMBER_OK && *value <= max &&
           (text.size == 1 || text.data[0] != '0');
}

bool trace_parse_count(pgoref_bytes text, pgoref_buffer *scratch, uint64_t *count)
{
    if (trace_parse_whole(text, TRACE_ROUNDED_COUNT - 1, count)) {
        return *count > 0;
    }
    double value = 0;
    if (parse_double(text, &value) != NUMBER_OK || value < 1 || value > (double)TRACE_LARGEST) {
        return false;
    }
    *count = (uint64_t)value;
    buffer_clear(scratch);
    trace_put_count(scratch, *count);
    return bytes_equal(buffer_bytes(scratch), text);
}

bool trace_parse_time(pgoref_bytes text, uint64_t *us)
{
    const size_t point = text.size - DECIMALS - 1;
    uint64_t ms = 0;
    if (text.size <= DECIMALS || text.data[point] != '.' ||
        !trace_parse_whole((pgoref_bytes){text.data, point}, TRACE_LARGEST, &ms) ||
        parse_digits(bytes_after(text, point + 1), 10, us) != NUMBER_OK) {
        return false;
    }
    *us += ms * TRACE_US_PER_MS;
    return *us <= TRACE_LARGEST;
}

bool trace_parse_footer(pgoref_bytes text, pgoref_buffer *scratch, double *ms)
{
    if (parse_double(text, ms) != NUMBER_OK || text.data[0] == '-') {
        return false;
    }
    buffer_clear(scratch);
    put_format(scratch, "%g", *ms);
    return bytes_equal(buffer_bytes(scratch), text);
}

uint64_t trace_microseconds(double ms)
{
    const double exact = ms * TRACE_US_PER_MS; /* exact for a float: 24 + 10 bits fit */
    if (exact >= (double)TRACE_LARGEST) {
        return TRACE_LARGEST;
    }
    const uint64_t whole = (uint64_t)exact;
    const double rest = exact - (double)whole;
    const bool rounds_up = rest > 0.5 || (rest == 0.5 && whole % 2 == 1);
    return rounds_up ? whole + 1 : whole;
}

pgoref_bytes trace_unpadded(pgoref_bytes name)
{
    while (name.size > 0 && name.data[name.size - 1] == ' ') {
        name.size--;
    }
    return name;
}

int trace_compare_methods(const void *left, const void *right)
{
    const trace_row *a = left;
    const trace_row *b = right;
    if (a->id != b->id) {
        return COMPARE(a->id, b->id);
    }
    if (a->code_size != b->code_size) {
        return COMPARE(a->code_size, b->code_size);
    }
    return bytes_compare(a->name, b->name);
}

uint64_t pgoref_trace_total_us(const trace_table *table)
{
    uint64_t total = 0;
    for (size_t i = 0; i < table->row_count; i++) {
        total = saturating_add(total, table->rows[i].total_us);
    }
    return total;
}

uint32_t trace_method_number(trace_methods *set, uint32_t scope, const trace_row *row, bool may_add)
{
    const uint32_t numbers[] = {scope, row->id, row->code_size};
    buffer_clear(&set->key);
    buffer_append(&set->key, numbers, sizeof numbers);
    put_bytes(&set->key, trace_unpadded(row->name));
    set->keys.status = first_failure(set->keys.status, set->key.status);
    if (!set->key.data || set->keys.status != PGOREF_OK) {
        return NO_NAME;
    }
    /* A table mostly repeats the order of the one before, which saves a hash lookup. */
    const pgoref_bytes key = buffer_bytes(&set->key);
    if (set->next >= names_count(&set->keys) ||
        !bytes_equal(names_at(&set->keys, set->next), key)) {
        if (may_add) {
            set->next = names_add(&set->keys, key);
        } else {
            set->next = names_find(&set->keys, key);
        }
    }
    if (set->next == NO_NAME) {
        return NO_NAME;
    }
    return set->next++;
}

void trace_methods_free(trace_methods *set)
{
    names_free(&set->keys);
    pgoref_buffer_free(&set->key);
}
