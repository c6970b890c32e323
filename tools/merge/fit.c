#include "fit.h"

#include <pgoref/content.h>
#include <pgoref/support/number.h>
#include <pgoref/support/report.h>

/* Even a wrong program has some names of the profile, such as those of the C runtime. */
#define MOST_LOSS_IN_PLACE 0.9

/* The first profile's format decides which files are read as the program. An invalid one must not,
 * or the program would get the blame. */
static bool must_validate(const arguments *args, const misfit_filter *filter)
{
    return !filter->program && !args->settings.format;
}

/* Identifies the profile, and reports nothing. */
static pgoref_status admit(pgoref_input *profile, bool validates)
{
    const pgoref_reporter reporter = profile->reporter;
    profile->reporter.report = NULL;
    pgoref_status status = pgoref_identify(profile);
    if (status == PGOREF_OK && validates) {
        arena memory = {0};
        status = pgoref_read_content(profile, &memory, &(void *){NULL});
        arena_free(&memory);
    }
    profile->reporter = reporter;
    return status;
}

static int report_loss(misfit_filter *filter, const pgoref_input *profile, const pgoref_fit *fit,
                       bool is_replaced)
{
    const double percent = 100 * share_of(fit->stale_weight, fit->weight);
    const char *noun = fit->misfit_count == 1 ? "misfit" : "misfits";
    if (is_replaced && fit->stale_weight >= MOST_LOSS_IN_PLACE * fit->weight) {
        filter->has_failed = true;
        return exit_code(report(profile, (pgoref_error){0},
                                "is not replaced, as it would lose %ju %s, with %.1f%% of the "
                                "weight; if the program is right, write to another file",
                                (uintmax_t)fit->misfit_count, noun, percent));
    }
    report(profile, (pgoref_error){.is_note = true},
           "left out %ju %s, with %.1f%% of the weight; `pgoref match --program` tells why",
           (uintmax_t)fit->misfit_count, noun, percent);
    return EXIT_OK;
}

int drop_misfits(const arguments *args, misfit_filter *filter, pgoref_input *profile,
                 bool is_replaced)
{
    if (!option_value(args, &option_program) || profile->bytes.size == 0) {
        return EXIT_OK;
    }
    pgoref_input known = *profile;
    pgoref_status status = admit(&known, must_validate(args, filter));
    if (status == PGOREF_NO_MEMORY) {
        return exit_code(status);
    }
    if (status != PGOREF_OK || (filter->program && known.format != filter->format)) {
        return EXIT_OK; /* the merge itself deals with such a file */
    }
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
    status = pgoref_program_match(filter->program, &known, &fit);
    if (status != PGOREF_OK) {
        filter->has_failed = status == PGOREF_CONFLICT;
        return exit_code(status);
    }
    profile->format = known.format;
    profile->bytes = buffer_bytes(&filter->kept);
    return fit.misfit_count > 0 ? report_loss(filter, &known, &fit, is_replaced) : EXIT_OK;
}

void free_misfit_filter(misfit_filter *filter)
{
    pgoref_program_free(filter->program);
    pgoref_buffer_free(&filter->kept);
}
