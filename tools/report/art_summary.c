/* For `show`: the joined rules by kind, by flag and by package. */
#include "ranking.h"
#include "summary.h"

#include <pgoref/content/art.h>
#include <pgoref/support/names.h>
#include <pgoref/support/number.h>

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
    /* These count lines. */
    uint64_t class_rules, method_rules, wildcard_rules, array_rules, inline_cache_rules;
    uint64_t annotated_rules, repeated_rules, comment_lines;
    /* These count joined rules. */
    uint64_t distinct_classes, distinct_methods, hot, startup, post_startup, packages;
    LIST_OF(flag_set_row) by_flags;
    LIST_OF(package_row) largest_packages;
} summary;

#define MODEL_OWNER flag_set_row
DESCRIBE_TABLE(flags, MODEL_MEMBER(flags, model_bytes, REQUIRED), COUNTER(methods),
               SHARE("share", share));
#undef MODEL_OWNER

#define MODEL_OWNER package_row
DESCRIBE_TABLE(packages, MODEL_MEMBER(package, model_bytes, REQUIRED), COUNTER(classes),
               COUNTER(methods), SHARE("share", share));
#undef MODEL_OWNER

#define MODEL_OWNER summary
static const model_member summary_members[] = {
    COUNTER(class_rules),
    COUNTER(method_rules),
    COUNTER(wildcard_rules),
    COUNTER(array_rules),
    COUNTER(inline_cache_rules),
    COUNTER(annotated_rules),
    COUNTER(repeated_rules),
    COUNTER(comment_lines),
    COUNTER(distinct_classes),
    COUNTER(distinct_methods),
    COUNTER(hot),
    COUNTER(startup),
    COUNTER(post_startup),
    COUNTER(packages),
    MODEL_LIST_MEMBER(by_flags, flags_table, REQUIRED),
    MODEL_LIST_MEMBER(largest_packages, packages_table, REQUIRED),
};
static DESCRIBE_OBJECT(summary_type, summary_members, MODEL_INDENTED, .format = "art");
#undef MODEL_OWNER

typedef struct {
    summary *totals;
    uint64_t methods[ART_FLAG_SETS];
    names packages; /* each with a package_row */
} counter;

/* Returns the package of a class or of an array's element, with slashes. Empty if it has none. */
static pgoref_bytes package_of(pgoref_bytes type)
{
    const uint8_t *slash = memrchr(type.data, '/', type.size);
    if (!slash) {
        return (pgoref_bytes){0};
    }
    const uint8_t *start = type.data;
    while (*start == '[') {
        start++;
    }
    if (*start == 'L') {
        start++;
    }
    return bytes_between(start, slash);
}

static void count_flags(summary *totals, unsigned flags)
{
    if (flags & PGOREF_ART_HOT) {
        totals->hot++;
    }
    if (flags & PGOREF_ART_STARTUP) {
        totals->startup++;
    }
    if (flags & PGOREF_ART_POST_STARTUP) {
        totals->post_startup++;
    }
}

static void count_rule(void *context, const art_joined *rule)
{
    counter *c = context;
    if (rule->name.size == 0) {
        return;
    }
    const pgoref_art_parts parts = pgoref_art_split(rule->name);
    const bool is_method = parts.method.size > 0;
    const art_tally seen = rule->tally;
    summary *totals = c->totals;
    if (is_method) {
        totals->method_rules += seen.lines;
        totals->distinct_methods++;
        c->methods[seen.flags]++;
    } else {
        totals->class_rules += seen.lines;
        totals->distinct_classes++;
        if (rule->name.data[0] == '[') {
            totals->array_rules += seen.lines;
        }
    }
    if (pgoref_art_is_pattern(rule->name)) {
        totals->wildcard_rules += seen.lines;
    }
    if (rule->annotation.size > 0) {
        totals->annotated_rules += seen.lines;
    }
    totals->inline_cache_rules += seen.lines_with_caches;
    totals->repeated_rules += seen.lines - 1;
    count_flags(totals, seen.flags);

    const uint32_t package = names_add(&c->packages, package_of(parts.type));
    package_row *row = NAMES_VALUE(&c->packages, package_row, package);
    if (!row) {
        return;
    }
    row->package = names_at(&c->packages, package);
    if (is_method) {
        row->methods++;
    } else {
        row->classes++;
    }
}

static void list_flags(const counter *c, arena *memory)
{
    flag_set_row *rows = ARENA_NEW(memory, flag_set_row, ART_FLAG_SETS);
    size_t count = 0;
    for (size_t flags = ART_FLAG_SETS; rows && flags-- > 0;) {
        if (c->methods[flags] > 0) {
            rows[count++] = (flag_set_row){
                bytes_of(flags > 0 ? pgoref_art_flag_letters((unsigned)flags) : "(none)"),
                c->methods[flags],
                share_of((double)c->methods[flags], (double)c->totals->distinct_methods)};
        }
    }
    c->totals->by_flags.items = rows;
    c->totals->by_flags.count = count;
}

static uint64_t rules_in(const void *package)
{
    const package_row *row = package;
    return row->classes + row->methods;
}

static void list_packages(const counter *c, size_t top, arena *memory)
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
    c->totals->largest_packages.items = rows;
    c->totals->largest_packages.count = count;
}

static pgoref_status summarise(const pgoref_input *input, size_t top, arena *memory, void *result)
{
    counter c = {.totals = result};
    pgoref_status status = pgoref_art_visit_joined(input, count_rule, &c, &c.totals->comment_lines);
    status = first_failure(status, c.packages.status);
    if (status == PGOREF_OK) {
        c.totals->packages = names_count(&c.packages);
        list_flags(&c, memory);
        list_packages(&c, top, memory);
    }
    names_free(&c.packages);
    return status;
}

const summariser art_summariser = {&summary_type, summarise, ART_FILTERS};
