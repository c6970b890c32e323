/* For `show`: the joined rules by kind, by flag and by package. */
#include "join.h"

#include "support/number.h"
#include "support/ranking.h"

typedef struct {
    pgoref_bytes flags;
    uint64_t methods;
    double share;
} flag_set_row;

typedef struct {
    pgoref_bytes package;
    uint64_t classes, methods;
    double share;
} package_row;

typedef struct {
    /* Of lines. */
    uint64_t class_rules, method_rules, wildcard_rules, array_rules, inline_cache_rules;
    uint64_t annotated_rules, repeated_rules, comment_lines;
    /* Of joined rules. */
    uint64_t distinct_classes, distinct_methods, hot, startup, post_startup, packages;
    json_list by_flags, largest_packages;
} summary;

TABLE_OF(flags, flag_set_row, JSON_MEMBER(flag_set_row, flags, json_bytes, JSON_REQUIRED),
         COUNTER(flag_set_row, methods), SHARE("share", flag_set_row, share));
TABLE_OF(packages, package_row, JSON_MEMBER(package_row, package, json_bytes, JSON_REQUIRED),
         COUNTER(package_row, classes), COUNTER(package_row, methods),
         SHARE("share", package_row, share));

static const json_member summary_members[] = {
    COUNTER(summary, class_rules),
    COUNTER(summary, method_rules),
    COUNTER(summary, wildcard_rules),
    COUNTER(summary, array_rules),
    COUNTER(summary, inline_cache_rules),
    COUNTER(summary, annotated_rules),
    COUNTER(summary, repeated_rules),
    COUNTER(summary, comment_lines),
    COUNTER(summary, distinct_classes),
    COUNTER(summary, distinct_methods),
    COUNTER(summary, hot),
    COUNTER(summary, startup),
    COUNTER(summary, post_startup),
    COUNTER(summary, packages),
    JSON_MEMBER(summary, by_flags, flags_table, JSON_REQUIRED),
    JSON_MEMBER(summary, largest_packages, packages_table, JSON_REQUIRED),
};
static const json_type summary_type = {JSON_OBJECT_OF(summary, summary_members), .format = "art"};

typedef struct {
    summary *totals;
    uint64_t methods[ART_FLAG_SETS];
    names packages; /* each with a package_row */
} census;

/* Of a class or an array's element, with slashes. Empty if it has none. */
static pgoref_bytes package_of(pgoref_bytes type)
{
    const uint8_t *slash = memrchr(type.data, '/', type.size);
    const uint8_t *start = type.data;
    while (slash && *start == '[') {
        start++;
    }
    return slash ? bytes_between(start + (*start == 'L'), slash) : (pgoref_bytes){0};
}

static void count_rule(void *context, const art_joined *rule)
{
    census *c = context;
    if (rule->name.size == 0) {
        return;
    }
    const pgoref_art_parts parts = pgoref_art_split(rule->name);
    const bool is_method = parts.method.size > 0;
    const art_tally seen = rule->tally;
    summary *totals = c->totals;
    *(is_method ? &totals->method_rules : &totals->class_rules) += seen.lines;
    totals->wildcard_rules += art_is_pattern(rule->name) ? seen.lines : 0;
    totals->array_rules += !is_method && rule->name.data[0] == '[' ? seen.lines : 0;
    totals->inline_cache_rules += seen.lines_with_caches;
    totals->annotated_rules += rule->annotation.size > 0 ? seen.lines : 0;
    totals->repeated_rules += seen.lines - 1;

    *(is_method ? &totals->distinct_methods : &totals->distinct_classes) += 1;
    totals->hot += (seen.flags & PGOREF_ART_HOT) != 0;
    totals->startup += (seen.flags & PGOREF_ART_STARTUP) != 0;
    totals->post_startup += (seen.flags & PGOREF_ART_POST_STARTUP) != 0;
    c->methods[seen.flags] += is_method;

    const uint32_t package = names_add(&c->packages, package_of(parts.type));
    package_row *row = NAMES_VALUE(&c->packages, package_row, package);
    if (row) {
        row->package = names_at(&c->packages, package);
        row->classes += !is_method;
        row->methods += is_method;
    }
}

static json_list list_flags(const census *c, arena *memory)
{
    flag_set_row *rows = ARENA_NEW(memory, flag_set_row, ART_FLAG_SETS);
    size_t count = 0;
    for (size_t flags = ART_FLAG_SETS; rows && flags-- > 0;) {
        if (c->methods[flags] > 0) {
            rows[count++] = (flag_set_row){
                bytes_of(flags > 0 ? art_flag_names[flags] : "(none)"), c->methods[flags],
                share_of((double)c->methods[flags], (double)c->totals->distinct_methods)};
        }
    }
    return (json_list){rows, count};
}

static uint64_t rules_in(const void *package)
{
    const package_row *row = package;
    return row->classes + row->methods;
}

static json_list list_packages(const census *c, size_t top, arena *memory)
{
    const uint64_t rules = c->totals->distinct_classes + c->totals->distinct_methods;
    size_t count = names_count(&c->packages);
    package_row *rows =
        best_rows(c->packages.values.data, &count, sizeof *rows, rules_in, top, memory);
    for (size_t i = 0; i < count; i++) {
        rows[i].package =
            arena_copy(memory, rows[i].package.size > 0 ? rows[i].package : bytes_of("(none)"));
        rows[i].share = share_of((double)rules_in(&rows[i]), (double)rules);
    }
    return (json_list){rows, count};
}

static pgoref_status summarise(const pgoref_input *input, size_t top, arena *memory, void *result)
{
    census c = {.totals = result};
    art_set set = {0};
    pgoref_status status = art_check_filters(input);
    status = status != PGOREF_OK ? status : art_set_add(&set, input);
    status = status != PGOREF_OK ? status : art_set_visit(&set, input, false, count_rule, &c);
    status = first_failure(status, c.packages.status);
    if (status == PGOREF_OK) {
        c.totals->comment_lines = set.comment_lines;
        c.totals->packages = names_count(&c.packages);
        c.totals->by_flags = list_flags(&c, memory);
        c.totals->largest_packages = list_packages(&c, top, memory);
    }
    art_set_free(&set);
    names_free(&c.packages);
    return status;
}

const summariser art_summariser = {&summary_type, summarise, ART_FILTERS};
