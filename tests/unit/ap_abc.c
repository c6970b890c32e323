/* Reading names from bytecode, whole and damaged. */
#include "helpers.h"

#include "abc/abc.h"

#include <pgoref/support/number.h>

static const char *spelled(const char *descriptor)
{
    pgoref_buffer out = {0};
    const bool is_sound = abc_put_type(&out, bytes_of(descriptor));
    const char *text = outcome_of(out.status, &out).text;
    return is_sound ? text : "malformed";
}

Test(ap_abc, types_are_spelled_as_upstream_does)
{
    static const char *const cases[][2] = {
        {"Z", "u1"},
        {"[[Q", "u64[][]"},
        {"Lstd/core/String;", "std.core.String"},
        {"[{ULb;[INLb;}", "{UN,b,i32[]}[]"},
        {"{ULa/b;La.c;}", "{Ua.c,a.b}"},
        {"{U[{ULb;La;}Y}", "{UY,{Ua,b}[]}"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cr_expect_str_eq(spelled(cases[i][0]), cases[i][1]);
    }
    static const char *const malformed[] = {
        "", "[", "L;", "La", "X", "II", "{U}", "{UI", "{I}", "{U{U{U{U{U{U{U{U{UI}}}}}}}}}"};
    for (size_t i = 0; i < COUNT_OF(malformed); i++) {
        cr_expect_str_eq(spelled(malformed[i]), "malformed", "%s", malformed[i]);
    }
}

/* How many offsets read as methods. ASan watches the reads. */
static size_t count_methods(pgoref_bytes bytes)
{
    const pgoref_input input = {.bytes = bytes};
    arena memory = {0};
    pgoref_buffer out = {0};
    abc_file file;
    size_t count = 0;
    const bool is_open = abc_open(&input, &memory, &file) == PGOREF_OK;
    for (uint32_t offset = 0; is_open && offset <= bytes.size; offset++) {
        abc_method method;
        const pgoref_bytes class = abc_class(&file, offset);
        out.size = 0;
        count += abc_read_method(&file, offset, &method, &out);
        if (class.size > 0) {
            cr_assert(class.data + class.size < bytes.data + bytes.size);
        }
    }
    pgoref_buffer_free(&out);
    arena_free(&memory);
    return count;
}

Test(ap_abc, damage_is_refused_or_read_within_bounds)
{
    const pgoref_bytes whole = load_file("corpus/recorded/abc/zooapp.abc");
    cr_expect_geq(count_methods(whole), 5);
    for (size_t at = 0; at < whole.size; at++) {
        cr_expect_eq(count_methods((pgoref_bytes){whole.data, at}), 0);
        uint8_t *copy = memcpy(malloc(whole.size), whole.data, whole.size);
        memset(copy + at, 0xFF, min_size(whole.size - at, at % 7 + 1));
        cr_expect_lt(count_methods((pgoref_bytes){copy, whole.size}), 20);
        free(copy);
    }
}

/* Upstream's isa.yaml has 312, 331 and 337 opcodes. */
Test(ap_abc, each_version_has_its_number_of_opcodes)
{
    static const struct {
        uint8_t version[ABC_VERSION_SIZE];
        size_t opcodes;
    } versions[] = {{{0, 0, 0, 5}, 312}, {{0, 0, 0, 6}, 331}, {{0, 1, 0, 7}, 337}};
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        const abc_isa *isa = abc_isa_of(BYTES_OF_VALUE(versions[i].version));
        size_t count = 0;
        for (unsigned pair = 0; pair <= UINT16_MAX; pair++) {
            const uint8_t code[16] = {(uint8_t)(pair >> 8), (uint8_t)pair};
            uint8_t sites[sizeof code];
            const bool is_prefixed = code[0] >= 0xEB;
            count += (is_prefixed || code[1] == 0) &&
                     abc_find_sites(isa, BYTES_OF_VALUE(code), sites) > 0;
        }
        cr_expect_eq(count, versions[i].opcodes);
    }
}
