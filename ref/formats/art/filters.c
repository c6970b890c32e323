/* Which joined rules the filters keep (spec/art.md, 6). */
#include "art.h"

#include <pgoref/support/report.h>

static pgoref_status check_patterns(const pgoref_input *input, pgoref_filter filter)
{
    for (const char *const *value = input->filters[filter]; value && *value; value++) {
        art_line line = {.text = bytes_of(*value)};
        if (!art_scan(&line) || line.text.size == 0 || line.rule.name.size < line.text.size) {
            return refuse_filter(input, filter,
                                 "is \"%s\", must be a rule without flags, such as "
                                 "Lcom/app/** or Lcom/app/Main;->on*(**)**",
                                 *value);
        }
    }
    return PGOREF_OK;
}

pgoref_status art_check_filters(const pgoref_input *input)
{
    for (const char *const *value = input->filters[PGOREF_FILTER_FLAGS]; value && *value; value++) {
        pgoref_bytes rest = bytes_of(*value);
        if (art_take_flags(&rest) == 0 || rest.size > 0) {
            return refuse_filter(input, PGOREF_FILTER_FLAGS,
                                 "is \"%s\", must be some of H, S and P", *value);
        }
    }
    const pgoref_status status = check_patterns(input, PGOREF_FILTER_PATTERN);
    return status != PGOREF_OK ? status : check_patterns(input, PGOREF_FILTER_EXCLUDE);
}

/* To profgen, a class rule means that the class is used during startup. */
static bool has_flags(pgoref_bytes filter, const art_joined *rule, pgoref_buffer *scratch)
{
    (void)scratch;
    const bool is_class = pgoref_art_split(rule->name).method.size == 0;
    const unsigned wanted = art_take_flags(&filter);
    return ((is_class ? PGOREF_ART_STARTUP : rule->tally.flags) & wanted) == wanted;
}

static bool has_name(pgoref_bytes filter, const art_joined *rule, pgoref_buffer *scratch)
{
    return art_selects(filter, rule->name) ||
           (pgoref_art_is_pattern(rule->name) && art_overlaps(filter, rule->name, scratch));
}

static bool is_within(pgoref_bytes filter, const art_joined *rule, pgoref_buffer *scratch)
{
    return art_includes(filter, rule->name, scratch);
}

typedef bool filter_test(pgoref_bytes filter, const art_joined *rule, pgoref_buffer *scratch);

/* True if there is no list of filters, or if the rule passes one of them. */
static bool passes(const char *const *filters, filter_test *test, const art_joined *rule,
                   pgoref_buffer *scratch)
{
    if (!filters) {
        return true;
    }
    for (; *filters; filters++) {
        if (test(bytes_of(*filters), rule, scratch)) {
            return true;
        }
    }
    return false;
}

bool art_is_kept(const pgoref_input *input, const art_joined *rule, pgoref_buffer *scratch)
{
    if (!passes(input->filters[PGOREF_FILTER_FLAGS], has_flags, rule, scratch) ||
        !passes(input->filters[PGOREF_FILTER_PATTERN], has_name, rule, scratch)) {
        return false;
    }
    const char *const *excluded = input->filters[PGOREF_FILTER_EXCLUDE];
    if (!excluded) {
        return true;
    }
    if (passes(excluded, is_within, rule, scratch)) {
        return false;
    }
    if (pgoref_art_is_pattern(rule->name) && passes(excluded, has_name, rule, scratch)) {
        report(input, (pgoref_error){.is_note = true},
               "keeps %.*s, although its wildcards cover some excluded names", QUOTED(rule->name));
    }
    return true;
}
