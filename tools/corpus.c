/* `pgoref corpus`: builds the golden files from their recipes. */
#include "conform/cases.h"

static const option_spec option_folder = {"output", "DIR", "the folder to write into", 'o'};
static const option_spec option_small = {
    "small", NULL, "list the cases over 48 KiB without writing them, and leave out families", 0};
static const option_spec option_check = {
    "check", NULL, "write nothing; exit 1 if DIR differs from what would be written", 0};

/* Every case is built and verified before any is written. */
static int export_cases(const arguments *args, const char *corpus, case_writer *writer)
{
    pgoref_buffer cases = {0};
    case_writer for_writers = *writer;
    for_writers.manifest = "writers.json";
    int code = begin_cases(writer);
    if (code == EXIT_OK) {
        code = begin_cases(&for_writers);
    }
    for (size_t i = 0; code == EXIT_OK && pgoref_format_at(i); i++) {
        if (!writer->format || writer->format == pgoref_format_at(i)) {
            code = build_cases(corpus, pgoref_format_at(i), (case_filter){0}, args->memory, &cases);
        }
    }
    if (code == EXIT_OK) {
        code = verify_cases(&cases);
    }
    for (size_t i = 0; code == EXIT_OK && i < BUFFER_COUNT(&cases, test_case *); i++) {
        const test_case *test = BUFFER_ITEMS(&cases, test_case *)[i];
        code = write_case(test->source.data ? &for_writers : writer, test);
    }
    pgoref_buffer_free(&cases);
    code = finish_cases(writer, finish_cases(&for_writers, code));
    if (code == EXIT_OK && writer->differences + for_writers.differences > 0) {
        return EXIT_FINDING;
    }
    return code;
}

static int run(const arguments *args)
{
    case_writer writer = {.folder = option_value(args, &option_folder),
                          .only_checks = option_value(args, &option_check),
                          .by_format = true,
                          .small_only = option_value(args, &option_small),
                          .format = args->settings.format};
    if (!writer.folder) {
        return usage_error(args, "needs -o DIR");
    }
    const char *corpus = find_corpus(args);
    if (!corpus) {
        return EXIT_ERROR;
    }
    return export_cases(args, corpus, &writer);
}

const command corpus_command = {
    .name = "corpus",
    .usage = "[OPTION...] -o DIR",
    .summary = "Build the golden files from their recipes, with a manifest.",
    .details = "DIR/manifest.json gives each file's expected JSON, or its rule and place, so that "
               "any test\n"
               "framework can use the files without `pgoref conform`.\n\n"
               "Examples:\n"
               "  pgoref corpus --format ap -o suite\n",
    .options = (const option_spec *const[]){&option_folder, &option_format, &option_corpus,
                                            &option_small, &option_check, NULL},
    .run = run,
};
