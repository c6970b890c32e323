/* For `show`: the joined rules by kind, by flag and by package. */
#include "join.h"

#include "support/number.h"
#include "support/ranking.h"

typedef struct {
    pgoref_bytes flags;
    uint64_t methods;
    double share;
} flags_row;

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

static const json_member flags_members[] = {
    JSON_MEMBER(flags_row, flags, json_bytes, JSON_REQUIRED),
    JSON_MEMBER(flags_row, methods, json_u64, JSON_REQUIRED),
    JSON_MEMBER(flags_row, share, json_share, JSON_REQUIRED),
};
static const json_type flags_type = {JSON_OBJECT_OF(flags_row, flags_members), .one_line = true};
static const json_type by_flags_type = {JSON_LIST_OF(flags_type)};

static const json_member package_members[] = {
    JSON_MEMBER(package_row, package, json_bytes, JSON_REQUIRED),
    JSON_MEMBER(package_row, classes, json_u64, JSON_REQUIRED),
    JSON_MEMBER(package_row, methods, json_u64, JSON_REQUIRED),
    JSON_MEMBER(package_row, share, json_share, JSON_REQUIRED),
};
static const json_type package_type = {JSON_OBJECT_OF(package_row, package_members),
                                       .one_line = true};
static const json_type packages_type = {JSON_LIST_OF(package_type)};

#define NUMBER(field) JSON_MEMBER(summary, field, json_u64, JSON_REQUIRED)
static const json_member summary_members[] = {
    NUMBER(class_rules),
    NUMBER(method_rules),
    NUMBER(wildcard_rules),
    NUMBER(array_rules),
    NUMBER(inline_cache_rules),
    NUMBER(annotated_rules),
    NUMBER(repeated_rules),
    NUMBER(comment_lines),
    NUMBER(distinct_classes),
    NUMBER(distinct_methods),
    NUMBER(hot),
    NUMBER(startup),
    NUMBER(post_startup),
    NUMBER(packages),
    JSON_MEMBER(summary, by_flags, by_flags_type, JSON_REQUIRED),
    JSON_MEMBER(summary, largest_packages, packages_type, JSON_REQUIRED),
};
static const json_type summary_type = {JSON_OBJECT_OF(summary, summary_members), .format = "art"};

typedef struct {
    summary *totals;
    uint64_t methods[ART_FLAG_SETS];
    names packages;
    pgoref_buffer rows; /* of package_row, by package */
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
    if (package == BUFFER_COUNT(&c->rows, package_row)) {
        buffer_append(&c->rows, &(package_row){0}, sizeof(package_row));
    }
    if (package < BUFFER_COUNT(&c->rows, package_row)) {
        package_row *row = &BUFFER_ITEMS(&c->rows, package_row)[package];
        row->classes += !is_method;
        row->methods += is_method;
    }
}

static json_list list_flags(const census *c, arena *memory)
{
    flags_row *rows = ARENA_NEW(memory, flags_row, ART_FLAG_SETS);
    size_t count = 0;
    for (size_t flags = ART_FLAG_SETS; rows && flags-- > 0;) {
        if (c->methods[flags] > 0) {
            rows[count++] = (flags_row){
                bytes_of(flags > 0 ? art_flag_names[flags] : "(none)"), c->methods[flags],
                share_of((double)c->methods[flags], (double)c->totals->distinct_methods)};
        }
    }
    return (json_list){rows, count};
}

static json_list list_packages(const census *c, size_t top, arena *memory)
{
    const package_row *all = BUFFER_ITEMS(&c->rows, package_row);
    ranking largest = {.limit = top};
    for (size_t i = 0; i < BUFFER_COUNT(&c->rows, package_row); i++) {
        ranking_offer(&largest, all[i].classes + all[i].methods, i);
    }
    const size_t count = ranking_finish(&largest);
    package_row *rows = ARENA_NEW(memory, package_row, count);
    for (size_t i = 0; rows && i < count; i++) {
        const ranked best = BUFFER_ITEMS(&largest.kept, ranked)[i];
        const pgoref_bytes name = names_at(&c->packages, (uint32_t)best.item);
        rows[i] = all[best.item];
        rows[i].package = name.size > 0 ? arena_copy(memory, name) : bytes_of("(none)");
        rows[i].share = share_of((double)best.score, (double)(c->totals->distinct_classes +
                                                              c->totals->distinct_methods));
    }
    memory->status = first_failure(memory->status, largest.kept.status);
    pgoref_buffer_free(&largest.kept);
    return (json_list){rows, rows ? count : 0};
}

static pgoref_status summarise(const pgoref_input *input, size_t top, arena *memory, void *result)
{
    census c = {.totals = result};
    art_set set = {0};
    pgoref_status status = art_check_filters(input);
    status = status != PGOREF_OK ? status : art_set_add(&set, input);
    status = status != PGOREF_OK ? status : art_set_visit(&set, input, false, count_rule, &c);
    status = first_failure(status, first_failure(c.packages.status, c.rows.status));
    if (status == PGOREF_OK) {
        c.totals->comment_lines = set.comment_lines;
        c.totals->packages = names_count(&c.packages);
        c.totals->by_flags = list_flags(&c, memory);
        c.totals->largest_packages = list_packages(&c, top, memory);
    }
    art_set_free(&set);
    names_free(&c.packages);
    pgoref_buffer_free(&c.rows);
    return status;
}

const summariser art_summariser = {&summary_type, summarise, ART_FILTERS};
