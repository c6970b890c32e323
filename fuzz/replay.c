/* In place of an engine, for any compiler: runs a harness on each file that is named, and then on
 * a few mutations of it, the same ones each time. */
#include "mutator/mutator.h"

#include <stdio.h>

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

int main(int argc, char **argv)
{
    static uint8_t data[CAPACITY];
    if (LLVMFuzzerInitialize) {
        LLVMFuzzerInitialize(&argc, &argv);
    }
    for (int i = 1; i < argc; i++) {
        FILE *file = fopen(argv[i], "rb");
        size_t size = file ? fread(data, 1, sizeof data, file) : 0;
        if (!file || !feof(file) || fclose(file) != 0) {
            fprintf(stderr, "%s: must be a readable file below 1 MiB\n", argv[i]);
            return 2;
        }
        printf("%s\n", argv[i]);
        fflush(stdout);
        LLVMFuzzerTestOneInput(data, size);
        for (unsigned k = 0; k < MUTATIONS; k++) {
            const unsigned seed = (unsigned)size * MUTATIONS + k;
            size = k == 0 ? pgoref_mutate(data, size, sizeof data, seed, NULL)
                          : LLVMFuzzerCustomMutator(data, size, sizeof data, seed);
            LLVMFuzzerTestOneInput(data, size);
        }
    }
    return 0;
}
