/* `pgoref decode`: prints a profile as JSON, or in another tool's form. */
#include "cli/output.h"
#include "report/list.h"

#include <pgoref/content.h>
#include <pgoref/support/report.h>

static const option_spec option_to = {
    "to", "FORM", "json (the default), or aptool for the YAML of ark_aptool dump", 0};
static const option_spec option_strict = {
    "strict", NULL, "refuse all that `check` refuses, such as CRLF where it does harm", 0};

static pgoref_status dump(const arguments *args, pgoref_input *input, const char *form,
                          pgoref_buffer *out)
{
    void *model = NULL;
    pgoref_status status = pgoref_read_content(input, args->memory, &model);
    if (status != PGOREF_OK) {
        return status;
    }
    const dumper *other = dumper_of(input->format);
    if (!other || strcmp(other->name, form) != 0) {
        return report_unsupported(input, "--to is \"%s\", must be json%s%s for %s", form,
                                  other ? " or " : "", other ? other->name : "",
                                  pgoref_format_name(input->format));
    }
    status = pgoref_require_filters(input, other->filters);
    if (status != PGOREF_OK) {
        return status;
    }
    return other->dump(input, model, out);
}

static int decode(const arguments *args, pgoref_input *input)
{
    output out;
    if (open_output(&out, option_value(args, &option_output)) != EXIT_OK) {
        return EXIT_ERROR;
    }
    input->strict = option_value(args, &option_strict);
    const char *form = option_value(args, &option_to);
    pgoref_status status;
    if (form && strcmp(form, "json") != 0) {
        status = dump(args, input, form, &out.buffer);
    } else {
        status = pgoref_decode(input, &out.buffer);
    }
    return close_output(&out, exit_code(status));
}

const command decode_command = {
    .name = "decode",
    .usage = "[OPTION...] FILE [-o OUT]",
    .summary = "Print a profile as lossless JSON, or as upstream's YAML.",
    .details = "`pgoref encode` turns the JSON back into the file. Filters and --abc apply to "
               "the YAML.\n\n"
               "Examples:\n"
               "  pgoref decode app.ap -o app.json\n",
    .options = (const option_spec *const[]){&option_output, &option_to, &option_format,
                                            &option_dialect, &option_abc, &option_strict,
                                            &option_salvage, &option_filters[PGOREF_FILTER_FILE],
                                            &option_filters[PGOREF_FILTER_CLASS],
                                            &option_filters[PGOREF_FILTER_METHOD], NULL},
    .least_operands = 1,
    .most_operands = 1,
    .run_on_profile = decode,
};
