/* Runs mutants on the cases that score.py packed, and sees only what `pgoref conform` would.
 *
 * Usage: judge PACK MUTANT:CASES...
 * Tries each mutant on that many of the first cases, and prints "MUTANT RESULT CASE", in order.
 * Mutant 0 is the code as it was compiled. */
#include "schema.h"

#include <pgoref/merge.h>

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { READER, WRITER, MERGER };
enum { SAME, UNTOUCHED, LOCATION, VERDICT, RULE, OUTPUT, CRASH, TIMEOUT };
static const char *const results[] = {"same", "untouched", "location", "verdict",
                                      "rule", "output",    "crash",    "timeout"};

/* A range of the pack. A NUL follows it. */
typedef struct {
    uint64_t offset, size;
} span;

/* The pack starts with the number of cases, and then has one of these for each. */
typedef struct {
    uint64_t mode, microseconds;
    uint64_t offset, line, column; /* each UINT64_MAX if the corpus does not state it */
    span dialect, rule, output;
    span inputs; /* an array of spans */
} test_case;

typedef struct {
    int result;
    size_t test;
} outcome;

static const uint8_t *pack;
static const test_case *cases;
static size_t case_count;

unsigned char mutant_is_live[MOST_MUTANTS];
static size_t shares[MOST_MUTANTS]; /* how many of the first cases each mutant gets */
static uint8_t *touches;    /* for each case, a bit for each mutant that changes a value in it */
static uint8_t *watched_by; /* the bits of the case that runs, or NULL if a mutant is chosen */

int mutant_acts(unsigned mutant)
{
    if (!watched_by) {
        return 1;
    }
    watched_by[mutant / 8] |= (uint8_t)(1U << mutant % 8);
    mutant_is_live[mutant] = 0;
    return 0;
}

static uint8_t *touches_of(size_t test)
{
    return touches + test * (MOST_MUTANTS / 8);
}

static void *mapped(size_t size, int protection, int flags, int file)
{
    void *memory = mmap(NULL, size, protection, flags, file, 0);
    if (memory == MAP_FAILED) {
        perror("judge");
        exit(2);
    }
    return memory;
}

static void *shared_memory(size_t size)
{
    return mapped(size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1);
}

static const char *text_at(span text)
{
    return (const char *)pack + text.offset;
}

static pgoref_bytes input_at(const test_case *test, size_t i)
{
    const span *inputs = (const void *)(pack + test->inputs.offset);
    return (pgoref_bytes){pack + inputs[i].offset, inputs[i].size};
}

static void keep_first_fault(void *context, const pgoref_error *error)
{
    pgoref_error *first = context;
    if (!first->rule && !error->is_note) {
        *first = *error;
    }
}

static pgoref_status merge_inputs(const test_case *test, pgoref_input input, pgoref_buffer *out)
{
    pgoref_merge *merge = pgoref_merge_new(&input);
    pgoref_status status = merge ? PGOREF_OK : PGOREF_NO_MEMORY;
    input.lenient = true;
    for (size_t i = 0; status == PGOREF_OK && i < test->inputs.size / sizeof(span); i++) {
        input.bytes = input_at(test, i);
        status = pgoref_merge_add(merge, &input, 1);
    }
    if (status == PGOREF_OK) {
        status = pgoref_merge_finish(merge, out);
    }
    pgoref_merge_free(merge);
    return status;
}

static pgoref_status run(const test_case *test, pgoref_error *fault, pgoref_buffer *out)
{
    pgoref_input input = {.name = "case", .reporter = {keep_first_fault, fault}};
    input.format = pgoref_format_with_dialect(text_at(test->dialect), &input.dialect);
    if (test->mode == MERGER) {
        return merge_inputs(test, input, out);
    }
    input.bytes = input_at(test, 0);
    if (test->mode == WRITER) {
        return pgoref_encode(&input, out);
    }
    return pgoref_decode(&input, out);
}

static bool agrees(uint64_t stated, size_t found)
{
    return stated == UINT64_MAX || stated == found;
}

static int judge_rejection(const test_case *test, pgoref_status status, const pgoref_error *fault)
{
    if (status != PGOREF_INVALID && status != PGOREF_CONFLICT) {
        return VERDICT;
    }
    /* The protocol lets a command name no rule. */
    if (fault->rule && strcmp(fault->rule->id, text_at(test->rule)) != 0) {
        return RULE;
    }
    const bool is_in_place = agrees(test->offset, fault->offset) &&
                             agrees(test->line, fault->line) && agrees(test->column, fault->column);
    return is_in_place ? SAME : LOCATION;
}

static int judge_case(const test_case *test)
{
    pgoref_error fault = {0};
    pgoref_buffer out = {0};
    const pgoref_status status = run(test, &fault, &out);
    int result = SAME;
    if (test->rule.size > 0) {
        result = judge_rejection(test, status, &fault);
    } else if (status != PGOREF_OK) {
        result = VERDICT;
    } else if (out.size != test->output.size ||
               (out.size > 0 && memcmp(out.data, text_at(test->output), out.size) != 0)) {
        result = OUTPUT;
    }
    pgoref_buffer_free(&out);
    return result;
}

/* A mutant can only differ on the cases in which it changes some value, so only those are run. */
static void watch_cases(void)
{
    touches = shared_memory(case_count * (MOST_MUTANTS / 8));
    for (size_t i = 0; i < case_count; i++) {
        for (size_t mutant = 0; mutant < MOST_MUTANTS; mutant++) {
            mutant_is_live[mutant] = i < shares[mutant];
        }
        watched_by = touches_of(i);
        (void)judge_case(&cases[i]);
    }
    memset(mutant_is_live, 0, sizeof mutant_is_live);
    watched_by = NULL;
}

/* A wrong location does not end the search, so that it counts only if nothing else differs. */
static void try_cases(unsigned mutant, volatile outcome *found)
{
    outcome weakest = {UNTOUCHED, 0};
    mutant_is_live[mutant] = 1;
    for (size_t i = 0; i < shares[mutant] && i < case_count; i++) {
        if (mutant > 0 && !(touches_of(i)[mutant / 8] >> mutant % 8 & 1)) {
            continue;
        }
        /* Processor time, so that a busy machine kills no mutant. */
        const struct itimerval limit = {.it_value = {(time_t)(cases[i].microseconds / 1000000),
                                                     (long)(cases[i].microseconds % 1000000)}};
        setitimer(ITIMER_VIRTUAL, &limit, NULL);
        found->test = i;
        const int result = judge_case(&cases[i]);
        if (result > LOCATION) {
            found->result = result;
            return;
        }
        if (weakest.result != LOCATION) {
            weakest = (outcome){result, i};
        }
    }
    *found = weakest;
}

static void judge_mutant(unsigned mutant, outcome *found)
{
    *found = (outcome){CRASH, 0};
    const pid_t child = fork();
    if (child == 0) {
        const struct rlimit memory = {(rlim_t)2 << 30, (rlim_t)2 << 30};
        setrlimit(RLIMIT_AS, &memory);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        close(STDERR_FILENO); /* the C library reports a damaged heap there */
        try_cases(mutant, found);
        _exit(0);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child) {
        perror("judge");
        exit(2);
    }
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGVTALRM) {
        found->result = TIMEOUT;
    }
    printf("%u %s %zu\n", mutant, results[found->result], found->test);
}

int main(int argc, char **argv)
{
    struct stat info;
    const int file = argc > 2 ? open(argv[1], O_RDONLY) : -1;
    if (file < 0 || fstat(file, &info) != 0) {
        fputs("usage: judge PACK MUTANT:CASES...\n", stderr);
        return 2;
    }
    pack = mapped((size_t)info.st_size, PROT_READ, MAP_PRIVATE, file);
    case_count = *(const uint64_t *)(const void *)pack;
    cases = (const void *)(pack + sizeof(uint64_t));
    for (int i = 2; i < argc; i++) {
        char *rest = NULL;
        const unsigned long mutant = strtoul(argv[i], &rest, 10);
        if (mutant >= MOST_MUTANTS || *rest != ':') {
            fprintf(stderr, "judge: %s: must be MUTANT:CASES\n", argv[i]);
            return 2;
        }
        shares[mutant] = strtoul(rest + 1, NULL, 10);
    }
    outcome *found = shared_memory(sizeof *found);
    for (unsigned mutant = 0; mutant < MOST_MUTANTS; mutant++) {
        if (shares[mutant] == 0) {
            continue;
        }
        if (mutant > 0 && !touches) {
            watch_cases();
        }
        judge_mutant(mutant, found);
    }
    return 0;
}
