/* The input is an .ap file and then its .abc files. Looks up a name at every offset, and runs
 * everything that shows names. */
#include "harness.h"

#include "formats/ap/ap.h"
#include "abc/abc.h"

#include <libdeflate.h>
#include <pgoref/bytecode.h>
#include <stdio.h>

enum { CHECKED_FROM = ABC_CHECKSUM_AT + 4, SIZE_AT = 16 };

static void look_up_everywhere(trial *t, const pgoref_input *input)
{
    abc_file file;
    if (!succeeds(t, abc_open(input, &t->memory, &file))) {
        return;
    }
    pgoref_buffer name = {0};
    for (uint32_t offset = 0; offset <= input->bytes.size; offset++) {
        abc_put_type(&name, abc_class(&file, offset));
        buffer_clear(&name);
        abc_method method;
        if (abc_read_method(&file, offset, &method, &name)) {
            REQUIRE(method.class.size > 0 && method.signature_size < name.size);
        }
    }
    pgoref_buffer_free(&name);
}

/* Fixes the size and checksum of an .abc file, and its checksum in the profile's class context. */
static pgoref_bytes resealed(trial *t, pgoref_bytes abc, uint8_t *profile, size_t profile_size)
{
    if (abc.size < SIZE_AT + 4) {
        return abc;
    }
    uint8_t *copy = exact_copy(t, abc);
    store_little_endian(copy + SIZE_AT, abc.size, 4);
    const uint32_t actual = libdeflate_adler32(1, copy + CHECKED_FROM, abc.size - CHECKED_FROM);
    char digits[9];
    snprintf(digits, sizeof digits, "%08x",
             (unsigned)load_little_endian(copy + ABC_CHECKSUM_AT, 4));
    const size_t at = bytes_find((pgoref_bytes){profile, profile_size}, bytes_of(digits));
    if (at < profile_size) {
        snprintf(digits, sizeof digits, "%08x", (unsigned)actual);
        memcpy(profile + at, digits, sizeof digits - 1);
    }
    store_little_endian(copy + ABC_CHECKSUM_AT, actual, 4);
    return (pgoref_bytes){copy, abc.size};
}

void fuzz_abc(trial *t)
{
    pgoref_bytes rest = t->bytes;
    const pgoref_bytes given = next_file(t, &rest);
    uint8_t *profile = exact_copy(t, given);
    pgoref_bytecode *set = pgoref_bytecode_new();
    REQUIRE(set);
    while (rest.size > 0) {
        pgoref_bytes abc = next_file(t, &rest);
        if (random_chance(&t->random, 90)) {
            abc = resealed(t, abc, profile, given.size);
        }
        const pgoref_input file = watched(t, abc, NULL);
        look_up_everywhere(t, &file);
        succeeds(t, pgoref_bytecode_add(set, &file));
    }
    pgoref_input input = watched(t, (pgoref_bytes){profile, given.size}, &ap_format);
    input.bytecode = set;
    const bool is_valid = succeeds(t, pgoref_check(&input));
    REQUIRE(explains(t, &input) == is_valid);
    shows(t, &input);
    pgoref_bytecode_free(set);
}
