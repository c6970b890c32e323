/* What the Criterion suites share. They run from the top of the project. */
#ifndef TESTS_HELPERS_H
#define TESTS_HELPERS_H

#include "formats/format.h"
#include "support/random.h"

#include <pgoref/content.h>
#include <pgoref/reader.h>
#include <pgoref/support/json.h>
#include <pgoref/support/report.h>

#include <criterion/criterion.h>

/* Lives until the test's process ends, so tests need not free what they get from here. */
extern arena test_memory;

pgoref_bytes load_file(const char *path);

/* What a call made and said. */
typedef struct outcome {
    pgoref_status status;
    const char *text; /* `output` as a C string */
    pgoref_bytes output;
    const char *errors; /* every error and note, one on each line, as the command prints them */
    const char *rule;   /* of the first error, or "" */
    size_t offset;      /* of the first error */
} outcome;

/* Named "in", lenient, and with a reporter that feeds the next outcome. `format` and `dialect` may
 * be NULL. */
pgoref_input input_of(const char *format, const char *dialect, pgoref_bytes bytes);

/* Takes what was reported since the last outcome, and `out`, which may be NULL. */
outcome outcome_of(pgoref_status status, pgoref_buffer *out);

outcome checked(pgoref_input input);
outcome decoded(pgoref_input input);
outcome encoded(pgoref_input json);

/* JSON that is easier to type in C: each ' stands for ". */
pgoref_bytes json_of(const char *text);

/* Encodes json_of(text), which must succeed. */
pgoref_bytes file_from(const char *text);

/* For loops: Criterion's own assertions take microseconds even when they hold. */
#define insist(condition, ...)                                                                     \
    if (!(condition)) {                                                                            \
        cr_assert_fail(__VA_ARGS__);                                                               \
    }

#define expect_contains(text, part) cr_expect(strstr(text, part), "\"%s\" lacks \"%s\"", text, part)

#endif
