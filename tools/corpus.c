#include "conform/cases.h"

static const option_spec option_folder = {"output", "DIR", "the folder to write into", 'o'};
static const option_spec option_small = {"small", NULL,
                                         "list the cases over 64 KiB without writing them", 0};

static int export_format(const char *corpus, const pgoref_format *format, case_writer *writer)
{
    arena memory = {0};
    pgoref_buffer cases = {0};
    int code = build_cases(corpus, format, &memory, &cases);
    for (size_t i = 0; code == EXIT_FINE && i < BUFFER_COUNT(&cases, test_case *); i++) {
        code = write_case(writer, BUFFER_ITEMS(&cases, test_case *)[i]);
    }
    pgoref_buffer_free(&cases);
    arena_free(&memory);
    return code;
}

static int run(const arguments *args)
{
    case_writer writer = {
        option_value(args, &option_folder), true, option_value(args, &option_small), {0}};
    if (!writer.folder) {
        return usage_error(args, "needs -o DIR");
    }
    const char *corpus = find_corpus(args);
    int code = corpus ? EXIT_FINE : EXIT_TROUBLE;
    for (size_t i = 0; code == EXIT_FINE && pgoref_format_at(i); i++) {
        if (!args->settings.format || args->settings.format == pgoref_format_at(i)) {
            code = export_format(corpus, pgoref_format_at(i), &writer);
        }
    }
    return finish_cases(&writer, code);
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
                                            &option_small, NULL},
    .run = run,
};
