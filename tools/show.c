/* `pgoref show`: prints the summary of a profile. */
#include "cli/report.h"
#include "report/list.h"

enum { DEFAULT_TOP = 5 };

static int show(const arguments *args, pgoref_input *input)
{
    uint64_t top = DEFAULT_TOP;
    if (!option_number(args, &option_top, 0, UINT32_MAX, &top)) {
        return EXIT_ERROR;
    }
    pgoref_status status = pgoref_identify(input);
    if (status != PGOREF_OK) {
        return exit_code(status);
    }
    const summariser *kind = summariser_of(input->format);
    status = pgoref_require_filters(input, kind->filters);
    if (status != PGOREF_OK) {
        return exit_code(status);
    }
    void *summary = arena_zeroed(args->memory, 1, kind->type->size);
    if (!summary) {
        return exit_code(PGOREF_NO_MEMORY);
    }
    status = kind->summarise(input, (size_t)top, args->memory, summary);
    status = first_failure(args->memory->status, status);
    if (status != PGOREF_OK) {
        return exit_code(status);
    }
    return print_report(args, kind->type, summary, EXIT_OK);
}

const command show_command = {
    .name = "show",
    .usage = "[OPTION...] FILE",
    .summary = "Sum up a profile on one screen.",
    .details = "Examples:\n"
               "  pgoref show app.ap\n"
               "  pgoref show --top 20 --json app.ap\n",
    .options = (const option_spec *const[]){&option_top, &option_json, &option_format,
                                            &option_dialect, &option_abc, &option_salvage,
                                            &option_tables, FILTER_OPTIONS, NULL},
    .least_operands = 1,
    .most_operands = 1,
    .takes_any_dialect = true,
    .run_on_profile = show,
};
