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

/* True if the flags include all those of one of the values. */
static bool has_flags(const char *const *values, unsigned flags)
{
    for (; *values; values++) {
        pgoref_bytes value = bytes_of(*values);
        const unsigned wanted = art_take_flags(&value);
        if ((flags & wanted) == wanted) {
            return true;
        }
    }
    return false;
}

art_filters art_prepare_filters(const pgoref_input *input, arena *memory)
{
    const char *const *flag_values = input->filters[PGOREF_FILTER_FLAGS];
    art_filters filters = {.input = input};
    for (unsigned flags = 0; flag_values && flags < ART_FLAG_SETS; flags++) {
        filters.keeps_flags[flags] = has_flags(flag_values, flags);
    }
    if (input->filters[PGOREF_FILTER_PATTERN]) {
        filters.patterns = art_index_filter(input->filters[PGOREF_FILTER_PATTERN], memory);
    }
    if (input->filters[PGOREF_FILTER_EXCLUDE]) {
        filters.excluded = art_index_filter(input->filters[PGOREF_FILTER_EXCLUDE], memory);
    }
    return filters;
}

/* To profgen, a class rule means that the class is used during startup. */
static bool passes_flags(const art_filters *filters, const art_joined *rule)
{
    if (!filters->input->filters[PGOREF_FILTER_FLAGS]) {
        return true;
    }
    const bool is_class = pgoref_art_split(rule->name).method.size == 0;
    return filters->keeps_flags[is_class ? PGOREF_ART_STARTUP : rule->tally.flags];
}

/* True if one of the patterns covers all that the rule does. */
static bool is_within(const char *const *patterns, literal_index *index, pgoref_bytes rule,
                      pgoref_buffer *scratch)
{
    uint32_t *found = NULL;
    const size_t count = art_find_candidates(index, rule, &found);
    for (size_t i = 0; i < count; i++) {
        if (art_includes(bytes_of(patterns[found[i]]), rule, scratch)) {
            return true;
        }
    }
    return false;
}

/* True if the rule has a wildcard, and one of the patterns covers some of what it does. The index
 * cannot help, as the wildcard may stand for any literal. */
static bool overlaps(const char *const *patterns, pgoref_bytes rule, pgoref_buffer *scratch)
{
    if (!pgoref_art_is_pattern(rule)) {
        return false;
    }
    for (; *patterns; patterns++) {
        const pgoref_bytes pattern = bytes_of(*patterns);
        if (art_selects(pattern, rule) || art_overlaps(pattern, rule, scratch)) {
            return true;
        }
    }
    return false;
}

bool art_is_kept(const art_filters *filters, const art_joined *rule, pgoref_buffer *scratch)
{
    const char *const *patterns = filters->input->filters[PGOREF_FILTER_PATTERN];
    const char *const *excluded = filters->input->filters[PGOREF_FILTER_EXCLUDE];
    if (!passes_flags(filters, rule)) {
        return false;
    }
    if (patterns && !is_within(patterns, filters->patterns, rule->name, scratch) &&
        !overlaps(patterns, rule->name, scratch)) {
        return false;
    }
    if (excluded && is_within(excluded, filters->excluded, rule->name, scratch)) {
        return false;
    }
    if (excluded && overlaps(excluded, rule->name, scratch)) {
        report(filters->input, (pgoref_error){.is_note = true},
               "keeps %.*s, although its wildcards cover some excluded names", QUOTED(rule->name));
    }
    return true;
}
