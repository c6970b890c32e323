/* The entry points. One program holds every harness, and runs the one that it is named after. */
#include "harness.h"

#include "../mutator/mutator.h"

#include <libdeflate.h>
#include <stdio.h>
#include <stdlib.h>

static const struct {
    const char *name;
    harness *run;
} harnesses[] = {{"decode", fuzz_decode},
                 {"encode", fuzz_encode},
                 {"json", fuzz_json},
                 {"patch", fuzz_patch},
                 {"merge", fuzz_merge},
                 {"abc", fuzz_abc},
                 {"filter", fuzz_filter},
                 {"generate", fuzz_generate},
                 {"art-calls", fuzz_art_calls},
                 {"trace-calls", fuzz_trace_calls},
                 {"command", fuzz_command},
                 {"recipes", fuzz_recipes},
                 {"runner", fuzz_runner},
                 {"large", fuzz_large},
                 {"dex", fuzz_android_code},
                 {"class", fuzz_android_code},
                 {"mapping", fuzz_mapping},
                 {"zip", fuzz_zip},
                 {"elf", fuzz_elf}};

/* A copy of the mutator without instrumentation, if the build has one; see fuzz.mk. */
__attribute__((weak)) __typeof__(pgoref_mutate) plain_mutate;

static harness *chosen;
static const pgoref_format *format;
static bool uses_mutator;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc;
    const char *name = basename(**argv);
    format = pgoref_format_named(name);
    chosen = format ? fuzz_profile : NULL;
    for (size_t i = 0; i < COUNT_OF(harnesses); i++) {
        if (strcmp(harnesses[i].name, name) == 0) {
            chosen = harnesses[i].run;
        }
    }
    if (!chosen) {
        fprintf(stderr, "%s: run this through a link that is named after a harness\n", name);
        exit(2);
    }
    uses_mutator = !getenv("FUZZ_NO_MUTATOR");
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    trial t = {.format = format, .random = {libdeflate_crc32(0, data, size)}};
    t.bytes = (pgoref_bytes){exact_copy(&t, (pgoref_bytes){data, size}), size};
    chosen(&t);
    REQUIRE(t.memory.status == PGOREF_OK);
    arena_free(&t.memory);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    if (!uses_mutator) {
        return LLVMFuzzerMutate(data, size, capacity);
    }
    return (plain_mutate ? plain_mutate : pgoref_mutate)(data, size, capacity, seed,
                                                         LLVMFuzzerMutate);
}
