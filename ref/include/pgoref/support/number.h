/* Numbers to and from text, and arithmetic that saturates. */
#ifndef PGOREF_SUPPORT_NUMBER_H
#define PGOREF_SUPPORT_NUMBER_H

#include <locale.h>
#include <pgoref/bytes.h>

enum { DECIMAL_DIGITS = 20 };

/* For qsort(): below, at or above zero. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* For qsort(), of items that start with a uint32_t. */
static inline int compare_first_u32(const void *a, const void *b)
{
    return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

static inline size_t min_size(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t max_size(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline uint64_t saturating_add(uint64_t a, uint64_t b)
{
    uint64_t sum;
    return __builtin_add_overflow(a, b, &sum) ? UINT64_MAX : sum;
}

static inline uint64_t saturating_multiply(uint64_t a, uint64_t b)
{
    uint64_t product;
    return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

/* `size` is at most 8. */
static inline uint64_t load_little_endian(const uint8_t *bytes, size_t size)
{
    uint64_t value = 0;
    for (size_t i = size; i > 0; i--) {
        value = value << 8 | bytes[i - 1];
    }
    return value;
}

static inline void store_little_endian(uint8_t *bytes, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++, value >>= 8) {
        bytes[i] = (uint8_t)(value & 0xFF);
    }
}

/* Returns 0 if `whole` is 0. */
static inline double share_of(double portion, double whole)
{
    return whole > 0 ? portion / whole : 0;
}

/* Returns 0 to 15 for a hex digit, and 16 for any other character. */
static inline unsigned digit_value(uint8_t character)
{
    const unsigned letter = (unsigned)(character | 0x20) - 'a';
    const unsigned digit = (unsigned)character - '0';
    if (digit < 10) {
        return digit;
    }
    return letter < 6 ? letter + 10 : 16;
}

typedef enum { NUMBER_OK, NUMBER_MALFORMED, NUMBER_TOO_LARGE } number_status;

/* Parses all of `text`, which must be one or more digits of `base`. */
static inline number_status parse_digits(pgoref_bytes text, unsigned base, uint64_t *value)
{
    uint64_t sum = 0;
    bool too_large = false;
    for (size_t i = 0; i < text.size; i++) {
        const unsigned digit = digit_value(text.data[i]);
        if (digit >= base) {
            return NUMBER_MALFORMED;
        }
        too_large |= __builtin_mul_overflow(sum, base, &sum);
        too_large |= __builtin_add_overflow(sum, digit, &sum);
    }
    *value = sum;
    if (text.size == 0) {
        return NUMBER_MALFORMED;
    }
    return too_large ? NUMBER_TOO_LARGE : NUMBER_OK;
}

/* Parses a decimal or 0x number with an optional minus, from -`lowest` to `highest`. A negative
 * value is stored in two's complement. */
number_status parse_integer(pgoref_bytes text, uint64_t lowest, uint64_t highest, uint64_t *value);

/* As parse_integer(), for a JSON number. A fraction and an exponent are allowed if the value is
 * whole. */
number_status parse_whole_number(pgoref_bytes text, uint64_t lowest, uint64_t highest,
                                 uint64_t *value);

/* Parses pairs of hex digits into `text.size / 2` bytes. */
bool parse_hex_bytes(pgoref_bytes text, uint8_t *out);

/* Parses a finite decimal number in the C locale. */
number_status parse_double(pgoref_bytes text, double *value);

/* Returns how many hex digits the value has. */
static inline size_t hex_size(uint64_t value)
{
    return (size_t)(64 - __builtin_clzll(value | 1) + 3) / 4;
}

/* Writes at most DECIMAL_DIGITS bytes, and no NUL. Returns how many. */
size_t format_decimal(uint8_t *out, uint64_t value);

/* A program's locale must not change what a profile says. */
locale_t use_c_locale(void);
void restore_locale(locale_t callers);

#endif
