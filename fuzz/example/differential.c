/* Fuzzes your .ap parser against pgoref's, with pgoref's mutator. After `make mutator`:
 *
 *     clang -g -fsanitize=fuzzer,address -Iref/include -o differential \
 *         fuzz/example/differential.c your_parser.c "$PWD/build/libpgoref-mutator.so"
 *     mkdir kept && ./differential kept corpus/cases/ap
 */
#include "../mutator/mutator.h"

#include <pgoref/pgoref.h>
#include <stdio.h>
#include <stdlib.h>

/* Yours to define. */
bool your_parser_accepts(const uint8_t *data, size_t size);

static void keep_rule(void *rule, const pgoref_error *error)
{
    *(const pgoref_rule **)rule = error->rule;
}

/* A lenient parser may accept a file that breaks a rule, unless that rule marks corruption.
 * To compare more than verdicts, see pgoref/ap.h. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const pgoref_rule *rule = NULL;
    const pgoref_input input = {
        .bytes = {data, size}, .format = pgoref_format_named("ap"), .reporter = {keep_rule, &rule}};
    const bool is_valid = pgoref_check(&input) == PGOREF_OK;
    const bool is_accepted = your_parser_accepts(data, size);
    if (is_valid && !is_accepted) {
        fprintf(stderr, "your parser refused a valid file\n");
        abort();
    }
    if (rule && rule->is_corruption && is_accepted) {
        fprintf(stderr, "your parser accepted a violation of %s: %s\n", rule->id, rule->sentence);
        abort();
    }
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    return pgoref_mutate(data, size, capacity, seed, LLVMFuzzerMutate);
}
