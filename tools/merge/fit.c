#include "fit.h"

#include <pgoref/reader.h>
#include <pgoref/support/number.h>
#include <pgoref/support/report.h>

int drop_misfits(const arguments *args, misfit_filter *filter, pgoref_input *profile)
{
    if (!option_value(args, &option_program)) {
        return EXIT_OK;
    }
    /* The merge itself deals with a file that is empty, or of no format or another. */
    pgoref_input known = *profile;
    known.reporter.report = NULL;
    if (known.bytes.size == 0 || pgoref_identify(&known) != PGOREF_OK ||
        (filter->format && known.format != filter->format)) {
        return EXIT_OK;
    }
    known.reporter = profile->reporter;
    if (!filter->program) {
        filter->format = known.format;
        const int code = load_program(args, &known, NULL, 0, &filter->program);
        if (code != EXIT_OK) {
            filter->has_failed = true;
            return code;
        }
    }
    buffer_clear(&filter->kept);
    pgoref_fit fit = {.kept = &filter->kept};
    const pgoref_status status = pgoref_program_match(filter->program, &known, &fit);
    if (status != PGOREF_OK) {
        filter->has_failed = status == PGOREF_CONFLICT;
        return exit_code(status);
    }
    if (fit.misfit_count > 0) {
        filter->has_dropped = true;
        report(&known, (pgoref_error){.is_note = true},
               "left out %ju %s, with %.1f%% of the weight; `pgoref match --program` tells why",
               (uintmax_t)fit.misfit_count, fit.misfit_count == 1 ? "misfit" : "misfits",
               100 * share_of(fit.stale_weight, fit.weight));
    }
    profile->format = known.format;
    profile->bytes = buffer_bytes(&filter->kept);
    return EXIT_OK;
}

int refuse_total_loss(const misfit_filter *filter, const pgoref_input *result)
{
    if (!filter->has_dropped) {
        return EXIT_OK;
    }
    const pgoref_input plain = {
        .bytes = result->bytes, .format = result->format, .dialect = result->dialect};
    pgoref_reader *reader = NULL;
    pgoref_status status = pgoref_reader_open(&plain, &reader);
    if (status == PGOREF_OK && pgoref_reader_function_count(reader) == 0) {
        status = report(result, (pgoref_error){0},
                        "is not replaced, as nothing in it fits; is this the right program?");
    }
    pgoref_reader_close(reader);
    return exit_code(status);
}

void free_misfit_filter(misfit_filter *filter)
{
    pgoref_program_free(filter->program);
    pgoref_buffer_free(&filter->kept);
}
