/* Testing a command on files that have no recipe. pgoref's own result is the expected one. */
#ifndef CONFORM_ORACLE_H
#define CONFORM_ORACLE_H

#include "trial.h"

/* Makes a case from a profile, a JSON document or the inputs of a merge, as the mode needs. The
 * case points into the files. Fails if there is no expected result, as for an invalid merge input.
 */
pgoref_status derive_case(const test_protocol *protocol, const pgoref_bytes *files, size_t count,
                          arena *memory, test_case *test);

/* What a command did with a case. */
typedef struct behaviour {
    const pgoref_rule *rule; /* that the case violates, or NULL */
    failure failure;
    int code; /* the status or the signal */
    /* The field that is wrong, without indices; or the rule for which a valid case was rejected. */
    char subject[96];
} behaviour;

/* As judge_trial(). `detail` must be empty. */
pgoref_status observe_behaviour(const test_protocol *protocol, const test_case *test, run *finished,
                                behaviour *seen, pgoref_buffer *detail);

#endif
