#include <pgoref/support/number.h>

#include <pgoref/support/bytes.h>

#include <math.h>
#include <stdlib.h>

number_status parse_integer(pgoref_bytes text, uint64_t lowest, uint64_t highest, uint64_t *value)
{
    const bool negative = bytes_start_with(text, bytes_of("-"));
    const pgoref_bytes digits = bytes_after(text, negative);
    uint64_t magnitude = 0;
    const number_status status = bytes_start_with(digits, bytes_of("0x"))
                                     ? parse_digits(bytes_after(digits, 2), 16, &magnitude)
                                     : parse_digits(digits, 10, &magnitude);
    *value = negative ? 0 - magnitude : magnitude;
    const bool in_range = magnitude <= (negative ? lowest : highest);
    return status != NUMBER_OK || in_range ? status : NUMBER_TOO_LARGE;
}

/* Beyond this, no text within the input limit has enough digits to make up for it. */
#define LARGEST_EXPONENT (INT64_C(1) << 40)

static int64_t parse_exponent(pgoref_bytes text)
{
    const bool negative = bytes_start_with(text, bytes_of("-"));
    const pgoref_bytes digits =
        bytes_after(text, negative || bytes_start_with(text, bytes_of("+")));
    uint64_t magnitude = 0;
    if (parse_digits(digits, 10, &magnitude) == NUMBER_TOO_LARGE || magnitude > LARGEST_EXPONENT) {
        magnitude = LARGEST_EXPONENT;
    }
    return negative ? -(int64_t)magnitude : (int64_t)magnitude;
}

/* Digit by digit, since a double would round. */
number_status parse_whole_number(pgoref_bytes text, uint64_t lowest, uint64_t highest,
                                 uint64_t *value)
{
    const number_status plain = parse_integer(text, lowest, highest, value);
    if (plain != NUMBER_MALFORMED) {
        return plain;
    }
    const bool negative = bytes_start_with(text, bytes_of("-"));
    pgoref_bytes rest = bytes_after(text, negative);
    const pgoref_bytes digits =
        bytes_take_until(&rest, bytes_index(rest, 'E') < rest.size ? 'E' : 'e');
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
    return too_large || magnitude > (negative ? lowest : highest) ? NUMBER_TOO_LARGE : NUMBER_OK;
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
