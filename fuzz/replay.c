/* A stand-in for a fuzzing engine that works with any compiler. It runs a harness on each named
 * file, and then on a few mutations of it, which are the same each time. With -runs=0 first, as for
 * libFuzzer, it makes no mutations. */
#include "mutator/mutator.h"

#include <stdio.h>
#include <string.h>

#pragma weak LLVMFuzzerInitialize

enum { CAPACITY = 1 << 20, MUTATIONS = 3 };

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity)
{
    (void)capacity;
    if (size > 0) {
        data[size * 7 / 8]++;
    }
    return size;
}

/* False unless the whole file was read. */
static bool read_file(const char *path, uint8_t data[CAPACITY], size_t *size)
{
    FILE *file = fopen(path, "rb");
    if (!file) {
        return false;
    }
    *size = fread(data, 1, CAPACITY, file);
    const bool is_whole = feof(file);
    return fclose(file) == 0 && is_whole;
}

int main(int argc, char **argv)
{
    static uint8_t data[CAPACITY];
    if (LLVMFuzzerInitialize) {
        LLVMFuzzerInitialize(&argc, &argv);
    }
    const bool mutates = argc < 2 || strcmp(argv[1], "-runs=0") != 0;
    for (int i = mutates ? 1 : 2; i < argc; i++) {
        size_t size = 0;
        if (!read_file(argv[i], data, &size)) {
            fprintf(stderr, "%s: must be a readable file below 1 MiB\n", argv[i]);
            return 2;
        }
        printf("%s\n", argv[i]);
        fflush(stdout);
        LLVMFuzzerTestOneInput(data, size);
        for (unsigned k = 0; mutates && k < MUTATIONS; k++) {
            const unsigned seed = (unsigned)size * MUTATIONS + k;
            if (k == 0) {
                size = pgoref_mutate(data, size, sizeof data, seed, NULL);
            } else {
                size = LLVMFuzzerCustomMutator(data, size, sizeof data, seed);
            }
            LLVMFuzzerTestOneInput(data, size);
        }
    }
    return 0;
}
