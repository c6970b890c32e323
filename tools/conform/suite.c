#include "suite.h"

#include "shell.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

const option_spec option_keep = {"keep", "DIR", "put the cases' files here, and leave them", 0};

const option_spec option_fail_fast = {"fail-fast", NULL,
                                      "start no more cases after the first failure", 0};

typedef struct {
    const arguments *args;
    const selection *chosen;
    test_protocol protocol;
    launcher launcher;
    case_result *cases;
    uint64_t *digests; /* of each case */
    size_t finished, failed;
} suite;

/* ---- Reproducing ---- */

void put_conform_command(pgoref_buffer *line, const arguments *args, const test_protocol *protocol,
                         const char *const *choice)
{
    static const option_spec *const kept[] = {
        &option_dialect,    &option_level,       &option_verdict_only, &option_encoder,
        &option_merger,     &option_form,        &option_timeout,      &option_memory,
        &option_persistent, &option_require_rule};
    put_shell_word(line, program_invocation_name);
    put_text(line, " conform");
    for (; *choice; choice++) {
        put_shell_word(line, *choice);
    }
    put_format(line, " --format %s", pgoref_format_name(protocol->format));
    for (size_t i = 0; i < COUNT_OF(kept); i++) {
        const char *value = option_value(args, kept[i]);
        if (value) {
            put_format(line, " --%s", kept[i]->name);
        }
        if (value && kept[i]->value) {
            put_shell_word(line, value);
        }
    }
    put_text(line, " --");
    put_shell_words(line, protocol->program);
}

/* Writes a `pgoref conform` command that runs only this case, and keeps its files. */
static void put_case_command(pgoref_buffer *line, const suite *s, const test_case *test,
                             bool is_generated)
{
    const char *choice[11] = {"--case", test->id, "--keep", "failed-cases"};
    const char *const sources[][2] = {{"--corpus", option_value(s->args, &option_corpus)},
                                      {"--generated", option_value(s->args, &option_generated)},
                                      {"--seed", option_value(s->args, &option_seed)}};
    size_t count = 4;
    for (size_t i = 0; i < (is_generated ? COUNT_OF(sources) : 1); i++) {
        if (sources[i][1]) {
            choice[count++] = sources[i][0];
            choice[count++] = sources[i][1];
        }
    }
    put_conform_command(line, s->args, &s->protocol, choice);
}

/* Appends the command under test, with these files. */
static void put_direct_command(pgoref_buffer *line, const suite *s, const char *const *files,
                               const char *out, arena *memory)
{
    size_t count = 0;
    while (files[count]) {
        count++;
    }
    if (s->protocol.is_persistent) {
        put_text(line, "printf '%s");
        for (size_t i = 0; i < count; i++) {
            put_text(line, "\\t%s");
        }
        put_text(line, "\\n'");
        put_shell_word(line, out);
        for (size_t i = 0; i < count; i++) {
            put_shell_word(line, files[i]);
        }
        put_text(line, " |");
    }
    put_shell_words(line, expand_command(s->protocol.program, files, count, out, memory));
}

/* Returns a command that reproduces a failure. If the case's file exists after this run, that is
 * the command under test itself. */
static pgoref_bytes rerun_command(const suite *s, const test_case *test, bool is_generated,
                                  run *finished)
{
    arena *memory = &finished->memory;
    const char *name =
        case_file_name(test, true, s->protocol.mode == TRY_ENCODER ? ".json" : NULL, memory);
    const char *stored = (const char *)arena_format(memory, "%s/%s", s->chosen->corpus, name).data;
    pgoref_buffer line = {0};
    if (option_value(s->args, &option_keep)) {
        put_direct_command(&line, s, finished->files, finished->output_path, memory);
    } else if (s->protocol.mode != TRY_MERGER && !test->source.data && access(stored, R_OK) == 0) {
        put_direct_command(&line, s, (const char *[]){stored, NULL}, "out", memory);
    } else {
        put_case_command(&line, s, test, is_generated);
    }
    return arena_keep(s->args->memory, &line);
}

/* ---- Running ---- */

static int prepare(void *context, size_t number, run *current)
{
    suite *s = context;
    const chosen_case *next = &chosen_cases(s->chosen)[number];
    test_case *test = ARENA_NEW(&current->memory, test_case, 1);
    if (!test) {
        return exit_code(PGOREF_NO_MEMORY);
    }
    *test = next->plan;
    current->item = test;
    const char *keep = option_value(s->args, &option_keep);
    if (next->request.format) {
        const pgoref_status status = generate_case(&next->request, &current->memory, test);
        if (status != PGOREF_OK) {
            return exit_code(status);
        }
    }
    return begin_trial(&s->protocol, test, keep ? keep : s->launcher.folder, current);
}

/* `said` is the text of the reply, or else the last line of standard error. */
static void keep_messages(case_result *result, const run *finished, arena *memory)
{
    const bytes_list lines = error_lines(finished, memory);
    const bool has_reply_text = finished->ending == ENDED_BY_REPLY && finished->reply.size > 0;
    if (has_reply_text) {
        result->said = arena_format(memory, "%.*s", QUOTED(finished->reply));
    } else if (lines.count > 0) {
        result->said = lines.items[lines.count - 1];
    }
    if (has_reply_text || lines.count > 1) {
        result->errors = lines;
    }
}

static int finish(void *context, size_t number, run *finished)
{
    suite *s = context;
    arena *memory = s->args->memory;
    const test_case *test = finished->item;
    const pgoref_rule *rule = expected_rule(&s->protocol, test);
    failure verdict = NO_FAILURE;
    pgoref_buffer detail = {0};
    const pgoref_status status = judge_trial(&s->protocol, test, finished, &verdict, &detail);
    case_result *result = &s->cases[number];
    *result = (case_result){.id = bytes_of(test->id),
                            .rule = bytes_of(rule ? rule->id : ""),
                            .family = bytes_of(test->family ? test->family : ""),
                            .failure = verdict};
    s->digests[number] = digest_case(&s->protocol, test);
    if (verdict != NO_FAILURE) {
        result->result = FAILED;
        result->shows = bytes_of(test->shows);
        result->detail = arena_copy(memory, buffer_bytes(&detail));
        keep_messages(result, finished, memory);
        const bool is_generated = chosen_cases(s->chosen)[number].request.format != NULL;
        result->reproduce = rerun_command(s, test, is_generated, finished);
        s->failed++;
    }
    mark_known_failures(&s->chosen->known, result);
    if (fails_the_run(result) && option_value(s->args, &option_fail_fast)) {
        s->launcher.is_stopping = true;
    }
    pgoref_buffer_free(&detail);
    if (!option_value(s->args, &option_keep)) {
        remove_files_of(finished);
    }
    s->finished++;
    show_progress("%zu of %zu cases, %zu failed", s->finished, chosen_count(s->chosen), s->failed);
    return exit_code(first_failure(status, first_failure(memory->status, finished->memory.status)));
}

static int run_cases(suite *s, size_t count)
{
    const char *keep = option_value(s->args, &option_keep);
    s->cases = ARENA_NEW(s->args->memory, case_result, count);
    s->digests = ARENA_NEW(s->args->memory, uint64_t, count);
    if (s->args->memory->status != PGOREF_OK) {
        return exit_code(s->args->memory->status);
    }
    if (keep && make_folder(keep) != EXIT_OK) {
        return EXIT_ERROR;
    }
    if (open_launcher(&s->launcher, s->args) != EXIT_OK) {
        return EXIT_ERROR;
    }
    const int code =
        launch_trials(&s->launcher, &s->protocol, count, (run_steps){prepare, finish, s});
    return close_launcher(&s->launcher, code);
}

int run_suite(const selection *chosen, results *all)
{
    suite s = {.args = chosen->args, .chosen = chosen, .protocol = *chosen->protocol};
    const int code = run_cases(&s, chosen_count(chosen));
    if (code == EXIT_ERROR) {
        return code;
    }
    /* Cases start in order, and each that has started is finished. So there are no gaps. */
    uint64_t digest = 0;
    for (size_t i = 0; i < s.finished; i++) {
        digest = digest_number(digest, s.digests[i]);
    }
    *all =
        (results){.format = bytes_of(pgoref_format_name(s.protocol.format)),
                  .dialect = bytes_of(pgoref_format_dialect(s.protocol.format, s.protocol.dialect)),
                  .level = bytes_of(s.protocol.is_lenient ? "lenient" : "strict"),
                  .mode = bytes_of(mode_name(&s.protocol)),
                  .suite_version = bytes_of(pgoref_version()),
                  .suite_digest = arena_format(s.args->memory, "%016" PRIx64, digest),
                  .not_run = chosen_count(chosen) - s.finished,
                  .cases = s.cases,
                  .case_count = s.finished};
    return code;
}
