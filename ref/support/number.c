#include <pgoref/support/number.h>

#include <math.h>
#include <pgoref/support/bytes.h>
#include <stdlib.h>

/* Removes `prefix` from the start of `text`. False if it is not there. */
static inline bool skip_prefix(pgoref_bytes *text, const char *prefix)
{
    if (!bytes_start_with(*text, bytes_of(prefix))) {
        return false;
    }
    *text = bytes_after(*text, strlen(prefix));
    return true;
}

number_status parse_integer(pgoref_bytes text, uint64_t lowest, uint64_t highest, uint64_t *value)
{
    const bool negative = skip_prefix(&text, "-");
    const bool is_hex = skip_prefix(&text, "0x");
    uint64_t magnitude = 0;
    const number_status status = parse_digits(text, is_hex ? 16 : 10, &magnitude);
    *value = negative ? 0 - magnitude : magnitude;
    if (status != NUMBER_OK) {
        return status;
    }
    const uint64_t limit = negative ? lowest : highest;
    return magnitude <= limit ? NUMBER_OK : NUMBER_TOO_LARGE;
}

/* A larger exponent gives the same result, because no input has this many digits. */
#define LARGEST_EXPONENT (INT64_C(1) << 40)

static int64_t parse_exponent(pgoref_bytes text)
{
    const bool negative = skip_prefix(&text, "-");
    if (!negative) {
        skip_prefix(&text, "+");
    }
    uint64_t magnitude = 0;
    if (parse_digits(text, 10, &magnitude) == NUMBER_TOO_LARGE || magnitude > LARGEST_EXPONENT) {
        magnitude = LARGEST_EXPONENT;
    }
    return negative ? -(int64_t)magnitude : (int64_t)magnitude;
}

/* Works digit by digit, because a double would round. */
number_status parse_whole_number(pgoref_bytes text, uint64_t lowest, uint64_t highest,
                                 uint64_t *value)
{
    const number_status plain = parse_integer(text, lowest, highest, value);
    if (plain != NUMBER_MALFORMED) {
        return plain;
    }
    pgoref_bytes rest = text;
    const bool negative = skip_prefix(&rest, "-");
    const uint8_t exponent_mark = bytes_index(rest, 'E') < rest.size ? 'E' : 'e';
    const pgoref_bytes digits = bytes_take_until(&rest, exponent_mark);
    int64_t power = parse_exponent(rest) + (int64_t)bytes_index(digits, '.');
    uint64_t magnitude = 0;
    bool too_large = false;
    for (size_t i = 0; i < digits.size; i++) {
        if (digits.data[i] == '.') {
            continue;
        }
        uint64_t term = digit_value(digits.data[i]);
        power--;
        if (term > 0 && power < 0) {
            return NUMBER_MALFORMED;
        }
        for (int64_t p = 0; term > 0 && p < power && !too_large; p++) {
            too_large = __builtin_mul_overflow(term, 10, &term);
        }
        too_large |= __builtin_add_overflow(magnitude, term, &magnitude);
    }
    *value = negative ? 0 - magnitude : magnitude;
    const uint64_t limit = negative ? lowest : highest;
    return too_large || magnitude > limit ? NUMBER_TOO_LARGE : NUMBER_OK;
}

bool parse_hex_bytes(pgoref_bytes text, uint8_t *out)
{
    for (size_t i = 0; i < text.size / 2; i++) {
        uint64_t byte = 0;
        if (parse_digits((pgoref_bytes){text.data + 2 * i, 2}, 16, &byte) != NUMBER_OK) {
            return false;
        }
        out[i] = (uint8_t)byte;
    }
    return text.size % 2 == 0;
}

number_status parse_double(pgoref_bytes text, double *value)
{
    char copy[400] = {0};
    if (text.size == 0 || text.size >= sizeof copy) {
        return NUMBER_MALFORMED;
    }
    memcpy(copy, text.data, text.size);
    char *end = NULL;
    const locale_t callers = use_c_locale();
    *value = strtod(copy, &end);
    restore_locale(callers);
    /* strtod() would also take spaces, hex, "inf" and "nan". */
    if (end != copy + text.size || strspn(copy, "0123456789+-.eE") != text.size) {
        return NUMBER_MALFORMED;
    }
    return isfinite(*value) ? NUMBER_OK : NUMBER_TOO_LARGE;
}

size_t format_decimal(uint8_t *out, uint64_t value)
{
    size_t count = 1;
    for (uint64_t power = 10; count < DECIMAL_DIGITS && value >= power; power *= 10) {
        count++;
    }
    for (size_t i = count; i > 0; i--, value /= 10) {
        out[i - 1] = (uint8_t)('0' + value % 10);
    }
    return count;
}

locale_t use_c_locale(void)
{
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

void restore_locale(locale_t callers)
{
    freelocale(uselocale(callers));
}
