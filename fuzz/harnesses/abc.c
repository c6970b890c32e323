/* The input is an .ap file and then its .abc files. Looks up a name at every offset, runs
 * everything that shows names, compares the two, and generates profiles for the bytecode. */
#include "harness.h"

#include "abc/abc.h"
#include "formats/ap/ap.h"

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

static void require_rule(void *context, const pgoref_misfit *misfit)
{
    REQUIRE(misfit->rule == *(const pgoref_rule **)context);
}

/* Returns the number of misfits, or UINT64_MAX if there is no verdict. What is kept must fit. */
static uint64_t count_misfits(trial *t, const pgoref_input *input)
{
    pgoref_buffer kept = {0};
    pgoref_fit fit = {.kept = &kept};
    const bool has_verdict = succeeds(t, pgoref_ap_match(input, &fit));
    pgoref_input rest = watched(t, keep(t, &kept), &ap_format);
    if (!has_verdict) {
        return UINT64_MAX;
    }
    REQUIRE(fit.misfit_count > 0 || bytes_equal(rest.bytes, input->bytes));
    rest.bytecode = input->bytecode;
    /* Without a stale file, only unpaired ones may be left, or that file may be paired by name. */
    const pgoref_rule *unmatched = &abc_rules[ABC_RULE_UNMATCHED];
    pgoref_fit again = {.visit = require_rule, .context = &unmatched};
    const pgoref_status status = pgoref_ap_match(&rest, &again);
    REQUIRE(succeeds(t, status) || status == PGOREF_CONFLICT);
    return fit.misfit_count;
}

/* A generated profile fits, or has misfits of just the chosen rule. */
static void generate_for(trial *t, const pgoref_bytecode *set)
{
    pgoref_request request = {.seed = random_u64(&t->random), .bytecode = set};
    const pgoref_rule *drawn = &abc_rules[random_below(&t->random, ABC_ALL_RULES)];
    request.breaks = pgoref_can_misfit(&ap_format, drawn) ? drawn : NULL;
    pgoref_buffer file = {0};
    const pgoref_status status = pgoref_generate(&request, &file, NULL);
    pgoref_input made = watched(t, keep(t, &file), &ap_format);
    made.bytecode = set;
    if (status == PGOREF_OK) {
        pgoref_fit fit = {.visit = require_rule, .context = &request.breaks};
        REQUIRE(succeeds(t, pgoref_ap_match(&made, &fit)));
        REQUIRE(fit.misfit_count > 0 || !request.breaks);
    }
}

void fuzz_abc(trial *t)
{
    pgoref_bytes rest = t->bytes;
    const pgoref_bytes given = next_file(t, &rest);
    uint8_t *profile = exact_copy(t, given);
    pgoref_bytecode *set = pgoref_bytecode_new();
    REQUIRE(set);
    for (unsigned number = 0; rest.size > 0; number++) {
        pgoref_bytes abc = next_file(t, &rest);
        if (random_chance(&t->random, 90)) {
            abc = resealed(t, abc, profile, given.size);
        }
        static const char *const paths[] = {"zooapp.abc", "a.hap!/ets/modules_static.abc",
                                            "b.zip!/classes.abc"};
        pgoref_input file = watched(t, abc, NULL);
        file.name = paths[number % COUNT_OF(paths)];
        look_up_everywhere(t, &file);
        succeeds(t, pgoref_bytecode_add(set, &file));
    }
    pgoref_input input = watched(t, (pgoref_bytes){profile, given.size}, &ap_format);
    input.bytecode = set;
    const bool is_valid = succeeds(t, pgoref_check(&input));
    REQUIRE(explains(t, &input) == is_valid);
    REQUIRE((count_misfits(t, &input) == 0) == is_valid);
    shows(t, &input);
    generate_for(t, set);
    pgoref_bytecode_free(set);
}
