#include "fit.h"

#include "../cli/program.h"
#include "../cli/report.h"
#include "../report/ranking.h"

#include <pgoref/support/names.h>
#include <pgoref/support/number.h>
#include <pgoref/support/report.h>

const option_spec option_max_stale = {
    "max-stale", "PERCENT", "with --program: accept this share of stale weight; 0 by default", 0};

enum { USUAL_ROWS = 10 };

typedef struct {
    double share;
    uint64_t weight;
    pgoref_bytes rule, name, reason;
} misfit_row;

typedef struct {
    double share;
    uint64_t misfits;
    pgoref_bytes rule;
    double weight;
} rule_row;

typedef struct {
    bool fits;
    double stale_weight, unchecked_weight;
    uint64_t misfits;
    LIST_OF(rule_row) by_rule;
    LIST_OF(misfit_row) largest_misfits;
} verdict;

#define MODEL_OWNER misfit_row
static const model_member misfit_members[] = {
    MODEL_MEMBER(share, model_share, REQUIRED),  MODEL_MEMBER(weight, model_u64, REQUIRED),
    MODEL_MEMBER(rule, model_bytes, REQUIRED),   MODEL_MEMBER(name, model_bytes, REQUIRED),
    MODEL_MEMBER(reason, model_bytes, REQUIRED),
};
static DESCRIBE_OBJECT(misfit_type, misfit_members, MODEL_ONE_LINE);
#undef MODEL_OWNER
static DESCRIBE_LIST(misfits_type, misfit_type, MODEL_INDENTED);
#define MODEL_OWNER rule_row
static const model_member rule_members[] = {
    MODEL_MEMBER(share, model_share, REQUIRED),
    MODEL_MEMBER(misfits, model_u64, REQUIRED),
    MODEL_MEMBER(rule, model_bytes, REQUIRED),
};
static DESCRIBE_OBJECT(rule_type, rule_members, MODEL_ONE_LINE);
#undef MODEL_OWNER
static DESCRIBE_LIST(rules_type, rule_type, MODEL_INDENTED);
#define MODEL_OWNER verdict
static const model_member verdict_members[] = {
    MODEL_MEMBER(fits, model_bool, REQUIRED),
    MODEL_MEMBER(stale_weight, model_share, REQUIRED),
    MODEL_MEMBER(unchecked_weight, model_share, REQUIRED),
    MODEL_MEMBER(misfits, model_u64, REQUIRED),
    MODEL_LIST_MEMBER(by_rule, rules_type, REQUIRED),
    MODEL_LIST_MEMBER(largest_misfits, misfits_type, REQUIRED),
};
static DESCRIBE_OBJECT(verdict_type, verdict_members, MODEL_INDENTED);
#undef MODEL_OWNER

/* ---- Collecting misfits ---- */

typedef struct {
    arena *memory;
    pgoref_buffer rows; /* of misfit_row: those that were among the largest when they came */
    ranking largest;    /* by their positions in `rows` */
    names rules;        /* their IDs, each with a rule_row */
    bool has_fatal;
} collector;

static void collect(void *context, const pgoref_misfit *misfit)
{
    collector *c = context;
    const pgoref_bytes id = bytes_of(misfit->rule->id);
    rule_row *total = NAMES_VALUE(&c->rules, rule_row, names_add(&c->rules, id));
    if (total) {
        total->rule = id;
        total->misfits++;
        total->weight += (double)misfit->weight;
    }
    c->has_fatal |= misfit->is_fatal;
    if (ranking_add(&c->largest, misfit->weight, BUFFER_COUNT(&c->rows, misfit_row))) {
        const misfit_row row = {.weight = misfit->weight,
                                .rule = id,
                                .name = arena_copy(c->memory, misfit->name),
                                .reason = arena_copy(c->memory, misfit->reason)};
        buffer_append(&c->rows, &row, sizeof row);
    }
}

static pgoref_status collector_status(const collector *c)
{
    return first_failure(first_failure(c->memory->status, c->rules.status),
                         first_failure(c->rows.status, c->largest.kept.status));
}

/* ---- The verdict ---- */

static int compare_rules(const void *left, const void *right)
{
    const rule_row *a = left;
    const rule_row *b = right;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : bytes_compare(a->rule, b->rule);
}

static void list_rules(collector *c, double whole, verdict *v)
{
    pgoref_buffer *totals = &c->rules.values;
    for (size_t i = 0; i < BUFFER_COUNT(totals, rule_row); i++) {
        rule_row *row = &BUFFER_ITEMS(totals, rule_row)[i];
        row->share = share_of(row->weight, whole);
    }
    buffer_sort(totals, sizeof(rule_row), compare_rules);
    KEEP_LIST(v->by_rule, c->memory, totals);
}

static void list_largest(collector *c, double whole, verdict *v)
{
    pgoref_buffer list = {0};
    const size_t count = ranking_finish(&c->largest);
    for (size_t i = 0; i < count; i++) {
        const uint64_t position = BUFFER_ITEMS(&c->largest.kept, ranked)[i].item;
        misfit_row row = BUFFER_ITEMS(&c->rows, misfit_row)[position];
        row.share = share_of((double)row.weight, whole);
        buffer_append(&list, &row, sizeof row);
    }
    KEEP_LIST(v->largest_misfits, c->memory, &list);
}

/* With the limit 0, even a misfit without weight is too much. */
static bool is_within_limit(const pgoref_fit *fit, double max_percent)
{
    if (max_percent == 0) {
        return fit->misfit_count == 0;
    }
    return 100 * fit->stale_weight <= max_percent * fit->weight;
}

static int print_verdict(const arguments *args, const pgoref_fit *fit, double max_percent,
                         collector *c)
{
    verdict v = {.fits = is_within_limit(fit, max_percent) && !c->has_fatal,
                 .stale_weight = share_of(fit->stale_weight, fit->weight),
                 .unchecked_weight = share_of(fit->unchecked_weight, fit->weight),
                 .misfits = fit->misfit_count};
    list_rules(c, fit->weight, &v);
    list_largest(c, fit->weight, &v);
    if (collector_status(c) != PGOREF_OK) {
        return exit_code(collector_status(c));
    }
    const pgoref_error note = {.is_note = true};
    if (v.fits && (fit->weight == 0 || v.unchecked_weight > 0.5)) {
        report(&args->settings, note,
               "little or no weight could be checked, so this fit shows little");
    }
    if (c->has_fatal && max_percent > 0 && is_within_limit(fit, max_percent)) {
        report(&args->settings, note,
               "a misfit can crash the compiler, or make it refuse the whole profile; `pgoref "
               "merge --program` leaves it out");
    }
    const bool only_reports = max_percent == 100;
    return print_report(args, &verdict_type, &v, v.fits || only_reports ? EXIT_OK : EXIT_FINDING);
}

static int compare(const arguments *args, const pgoref_input *profile, pgoref_program *program,
                   double max_percent, size_t rows)
{
    collector c = {.memory = args->memory, .largest.limit = rows, .rules.borrows = true};
    pgoref_fit fit = {.visit = collect, .context = &c};
    const pgoref_status status = pgoref_program_match(program, profile, &fit);
    int code = exit_code(first_failure(status, collector_status(&c)));
    if (code == EXIT_OK) {
        code = print_verdict(args, &fit, max_percent, &c);
    }
    pgoref_buffer_free(&c.rows);
    pgoref_buffer_free(&c.largest.kept);
    names_free(&c.rules);
    return code;
}

static bool parse_max_stale(const arguments *args, double *percent)
{
    const char *given = option_value(args, &option_max_stale);
    pgoref_bytes number = bytes_of(given ? given : "0");
    if (bytes_end_with(number, bytes_of("%"))) {
        number.size--;
    }
    if (parse_double(number, percent) != NUMBER_OK || *percent < 0 || *percent > 100) {
        usage_error(args, "--max-stale is \"%s\", must be a percentage from 0 to 100", given);
        return false;
    }
    return true;
}

int match_program(const arguments *args, pgoref_input *profile)
{
    double max_percent = 0;
    uint64_t rows = USUAL_ROWS;
    if (!parse_max_stale(args, &max_percent) ||
        !option_number(args, &option_top, 0, UINT32_MAX, &rows)) {
        return EXIT_ERROR;
    }
    pgoref_program *program = NULL;
    int code = exit_code(pgoref_identify(profile));
    if (code == EXIT_OK) {
        code = load_program(args, profile, args->operands + 1, args->operand_count - 1, &program);
    }
    if (code == EXIT_OK) {
        code = compare(args, profile, program, max_percent, (size_t)rows);
    }
    pgoref_program_free(program);
    return code;
}
