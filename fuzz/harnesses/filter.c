/* Fuzzes the filters. The input is a line "NAME VALUE" for each, then a profile, then any .abc
 * files. Values of one filter must add up to their union, and filters to their intersection.
 * Each excluded pattern counts as a filter. */
#include "harness.h"

#include "../../tools/report/list.h"

#include <pgoref/bytecode.h>
#include <pgoref/content/art.h>
#include <pgoref/support/names.h>
#include <pgoref/support/number.h>

enum { MOST_VALUES = 4, MOST_ITEMS = 64 };

/* Bit i stands for rule or method number i of the unfiltered profile. */
typedef uint64_t item_set;

typedef struct {
    trial *t;
    pgoref_input input; /* without filters */
    const char *values[PGOREF_FILTERS][MOST_VALUES + 1];
    names items;
    item_set found;
} filtering;

static void add_item(filtering *f, pgoref_bytes first, pgoref_bytes second)
{
    pgoref_buffer key = {0};
    put_bytes(&key, first);
    put_char(&key, '\n');
    put_bytes(&key, second);
    const uint32_t number = names_add(&f->items, keep(f->t, &key));
    if (number < MOST_ITEMS) {
        f->found |= (item_set)1 << number;
    }
}

/* ---- What a filtered input keeps ---- */

static void add_rule(void *context, const art_joined *rule)
{
    if (rule->name.size > 0) {
        add_item(context, rule->name, rule->annotation);
    }
}

/* Takes the methods from the YAML. `show` must count as many. */
static bool add_methods(filtering *f, pgoref_input input)
{
    trial *t = f->t;
    void *content = NULL;
    pgoref_buffer out = {0};
    const bool is_dumped = succeeds(t, pgoref_read_content(&input, &t->memory, &content)) &&
                           succeeds(t, dumper_of(input.format)->dump(&input, content, &out));
    pgoref_bytes yaml = keep(t, &out);
    if (!is_dumped) {
        return false;
    }
    size_t count = 0;
    for (pgoref_bytes section = {0}; yaml.size > 0;) {
        const pgoref_bytes line = bytes_take_until(&yaml, '\n');
        if (bytes_start_with(line, bytes_of("  - panda_file_index: "))) {
            section = line;
        } else if (bytes_start_with(line, bytes_of("      - method_index: "))) {
            add_item(f, section, line);
            count++;
        }
    }
    const summariser *kind = summariser_of(input.format);
    void *summary = arena_zeroed(&t->memory, 1, kind->type->size);
    REQUIRE(succeeds(t, kind->summarise(&input, 1, &t->memory, summary)));
    json_write_document(&out, kind->type, summary);
    const pgoref_bytes json = keep(t, &out);
    REQUIRE(bytes_find(json, arena_format(&t->memory, "\"methods\": %zu,", count)) < json.size);
    return true;
}

/* Sets `f->found`. False if the input or a filter is refused. */
static bool apply(filtering *f, pgoref_input input)
{
    f->found = 0;
    if (dumper_of(input.format)) {
        return add_methods(f, input);
    }
    return succeeds(f->t, pgoref_art_visit_joined(&input, add_rule, f, &(uint64_t){0}));
}

/* ---- Single values ---- */

static pgoref_bytes rule_name(const filtering *f, uint32_t number)
{
    pgoref_bytes key = names_at(&f->items, number);
    return bytes_take_until(&key, '\n');
}

/* A pattern keeps what it covers, and each wildcard rule that covers some of the same. Without a
 * wildcard on either side, it keeps only its own class. */
static void require_pattern(const filtering *f, pgoref_bytes pattern)
{
    const uint32_t count = (uint32_t)min_size(names_count(&f->items), MOST_ITEMS);
    for (uint32_t i = 0; i < count; i++) {
        const pgoref_bytes name = rule_name(f, i);
        if (pgoref_art_is_pattern(name)) {
            continue;
        }
        const bool is_kept = f->found >> i & 1;
        REQUIRE(!is_kept || pgoref_art_is_pattern(pattern) ||
                bytes_equal(pgoref_art_split(name).type, pgoref_art_split(pattern).type));
        for (uint32_t k = 0; pgoref_art_covers(pattern, name) && k < count; k++) {
            REQUIRE((f->found >> k & 1) || !pgoref_art_covers(rule_name(f, k), name));
        }
    }
}

/* An excluded pattern drops the names that it selects, and no wildcard that covers another name. */
static void require_exclusion(filtering *f, const char *pattern)
{
    const item_set kept = f->found;
    pgoref_input input = f->input;
    input.filters[PGOREF_FILTER_PATTERN] = (const char *[]){pattern, NULL};
    REQUIRE(apply(f, input));
    const uint32_t count = (uint32_t)min_size(names_count(&f->items), MOST_ITEMS);
    for (uint32_t i = 0; i < count; i++) {
        const pgoref_bytes name = rule_name(f, i);
        if (pgoref_art_is_pattern(name)) {
            continue;
        }
        const bool is_kept = kept >> i & 1;
        REQUIRE(is_kept != (f->found >> i & 1));
        for (uint32_t k = 0; is_kept && k < count; k++) {
            REQUIRE((kept >> k & 1) || !pgoref_art_covers(rule_name(f, k), name));
        }
    }
    f->found = kept;
}

static item_set kept_by_values(filtering *f, pgoref_filter filter)
{
    item_set by_any = 0;
    item_set by_all = ~(item_set)0;
    for (const char *const *value = f->values[filter]; *value; value++) {
        pgoref_input input = f->input;
        input.filters[filter] = (const char *[]){*value, NULL};
        REQUIRE(apply(f, input));
        if (filter == PGOREF_FILTER_PATTERN) {
            require_pattern(f, bytes_of(*value));
        } else if (filter == PGOREF_FILTER_EXCLUDE) {
            require_exclusion(f, *value);
        }
        by_any |= f->found;
        by_all &= f->found;
    }
    return filter == PGOREF_FILTER_EXCLUDE ? by_all : by_any;
}

static void check_filters(filtering *f)
{
    if (!apply(f, f->input)) {
        return;
    }
    item_set expected = f->found;
    const uint32_t count = names_count(&f->items);
    pgoref_input filtered = f->input;
    for (size_t i = 0; i < PGOREF_FILTERS; i++) {
        filtered.filters[i] = f->values[i][0] ? f->values[i] : NULL;
    }
    const unsigned allowed = summariser_of(filtered.format)->filters;
    if (!succeeds(f->t, pgoref_require_filters(&filtered, allowed)) || !apply(f, filtered)) {
        return;
    }
    const item_set found = f->found;
    for (pgoref_filter filter = 0; filter < PGOREF_FILTERS; filter++) {
        if (filtered.filters[filter]) {
            expected &= kept_by_values(f, filter);
        }
    }
    REQUIRE(found == expected && names_count(&f->items) == count);
    REQUIRE(shows(f->t, &filtered));
}

static void read_filters(filtering *f, pgoref_bytes lines)
{
    static const char *const filter_names[PGOREF_FILTERS] = {"file",  "class",   "method",
                                                             "flags", "pattern", "exclude"};
    size_t counts[PGOREF_FILTERS] = {0};
    while (lines.size > 0) {
        const pgoref_bytes name = bytes_take_until(&lines, ' ');
        const char *value = take_line(f->t, &lines);
        for (size_t i = 0; i < PGOREF_FILTERS; i++) {
            if (bytes_equal(name, bytes_of(filter_names[i])) && counts[i] < MOST_VALUES) {
                f->values[i][counts[i]++] = value;
            }
        }
    }
}

void fuzz_filter(trial *t)
{
    pgoref_bytes rest = t->bytes;
    filtering f = {.t = t};
    read_filters(&f, next_file(t, &rest));
    f.input = watched(t, next_file(t, &rest), NULL);
    pgoref_bytecode *bytecode = rest.size > 0 ? pgoref_bytecode_new() : NULL;
    while (rest.size > 0) {
        const pgoref_input abc = watched(t, next_file(t, &rest), NULL);
        succeeds(t, pgoref_bytecode_add(bytecode, &abc));
    }
    f.input.bytecode = bytecode;
    if (succeeds(t, pgoref_identify(&f.input)) && summariser_of(f.input.format)->filters != 0) {
        check_filters(&f);
    }
    names_free(&f.items);
    pgoref_bytecode_free(bytecode);
}
