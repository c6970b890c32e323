/* Finding the rules of an ART profile that name nothing in the program (spec/android.md, 2). */
#include "android.h"
#include "formats/art/join.h"

#include <pgoref/content/art.h>
#include <pgoref/support/number.h>

typedef enum { STALE, FITS, UNCHECKED } verdict;

/* A rule, however often the profile repeats it. */
typedef struct {
    uint32_t name; /* its number */
    size_t line;   /* the first */
} counted_rule;

typedef struct {
    const android_view *program;
    names rule_names;      /* each with a verdict */
    names rules;           /* a name's number and an annotation, each with a counted_rule */
    pgoref_buffer scratch; /* for keys */
} comparison;

static verdict *verdicts_of(const comparison *c)
{
    return BUFFER_ITEMS(&c->rule_names.values, verdict);
}

static pgoref_status comparison_status(const comparison *c)
{
    return first_failure(c->rule_names.status, first_failure(c->rules.status, c->scratch.status));
}

/* ---- What D8 adds to class files ---- */

/* D8 renames javac's lambda$run$0 in the class a/B to lambda$run$0$a-B. */
static bool is_renamed_lambda(pgoref_art_parts rule)
{
    if (!bytes_start_with(rule.method_name, bytes_of("lambda$")) || rule.type.size < 2 ||
        rule.method_name.size < rule.type.size) {
        return false;
    }
    const size_t size = rule.type.size - 2;
    const uint8_t *suffix = rule.method_name.data + rule.method_name.size - size;
    for (size_t i = 0; i < size; i++) {
        const uint8_t expected = rule.type.data[i + 1];
        if (suffix[i] != (expected == '/' ? '-' : expected)) {
            return false;
        }
    }
    return suffix[-1] == '$';
}

static bool is_added_method(pgoref_art_parts rule)
{
    return bytes_start_with(rule.method_name, bytes_of("$r8$")) ||
           bytes_start_with(rule.method_name, bytes_of("-$$Nest$")) || is_renamed_lambda(rule);
}

/* True if the rule is for a class or method that D8 may add to one of the class files. */
static bool awaits_d8(comparison *c, pgoref_art_parts rule)
{
    const size_t host_size = min_size(bytes_find(rule.type, bytes_of(SYNTHETIC_MARK)),
                                      bytes_find(rule.type, bytes_of("$-CC;")));
    if (host_size == rule.type.size) {
        return is_added_method(rule) && (facts_of(c->program->members, rule.type) & IS_UNDEXED);
    }
    buffer_clear(&c->scratch);
    buffer_append(&c->scratch, rule.type.data, host_size);
    put_char(&c->scratch, ';');
    return facts_of(c->program->members, buffer_bytes(&c->scratch)) & IS_UNDEXED;
}

/* ---- Verdicts ---- */

/* No file defines an array, and a profile may list arrays of the platform's classes. */
static verdict judge_array(const names *members, pgoref_art_parts rule)
{
    const pgoref_bytes element = bytes_after(rule.type, bytes_index(rule.type, 'L'));
    const bool has_element = element.size == 0 || (facts_of(members, element) & IS_DEFINED);
    return has_element && rule.method.size == 0 ? FITS : UNCHECKED;
}

/* A pattern is stale until judge_patterns() finds something that it covers. */
static verdict judge(comparison *c, const pgoref_art_rule *rule)
{
    const names *members = c->program->members;
    const pgoref_art_parts parts = pgoref_art_split(rule->name);
    if (!rule->is_pattern && (facts_of(members, rule->name) & IS_DEFINED)) {
        return FITS;
    }
    if (bytes_start_with(rule->type, bytes_of("["))) {
        return judge_array(members, parts);
    }
    const bool is_primitive = !rule->is_pattern && rule->name.size == 1;
    if (is_primitive) {
        return FITS;
    }
    return awaits_d8(c, parts) ? UNCHECKED : STALE;
}

static void add_rule(void *context, pgoref_bytes text, const pgoref_art_rule *rule)
{
    (void)text;
    comparison *c = context;
    if (rule->name.size == 0) {
        return;
    }
    const uint32_t name = names_add(&c->rule_names, rule->name);
    verdict *result = NAMES_VALUE(&c->rule_names, verdict, name);
    if (result) {
        *result = judge(c, rule);
    }
    buffer_clear(&c->scratch);
    put_bytes(&c->scratch, BYTES_OF_VALUE(name));
    put_bytes(&c->scratch, rule->annotation);
    const uint32_t number = names_add(&c->rules, buffer_bytes(&c->scratch));
    counted_rule *counted = NAMES_VALUE(&c->rules, counted_rule, number);
    if (counted && counted->line == 0) {
        *counted = (counted_rule){name, rule->line};
    }
}

/* Sets `covers` for each of the patterns that covers something that the program defines. */
static pgoref_status try_patterns(const names *members, const pgoref_bytes *patterns, size_t count,
                                  bool *covers)
{
    arena memory = {0};
    pgoref_art_patterns *index = pgoref_art_index_patterns(patterns, count, &memory);
    size_t unmatched = count;
    for (uint32_t i = 0; index && unmatched > 0 && i < names_count(members); i++) {
        if (facts_at(members, i) & IS_DEFINED) {
            const uint32_t *found = NULL;
            const size_t found_count =
                pgoref_art_find_patterns(index, names_at(members, i), true, &found);
            for (size_t k = 0; k < found_count; k++) {
                covers[found[k]] = true;
            }
            unmatched -= found_count;
        }
    }
    const pgoref_status status = index ? PGOREF_OK : PGOREF_NO_MEMORY;
    arena_free(&memory);
    return status;
}

/* This can read all of the program's names, so it skips the patterns of earlier profiles. */
static pgoref_status try_new_patterns(const comparison *c)
{
    names *tried = c->program->tried_patterns;
    const uint32_t old_count = names_count(tried);
    for (uint32_t i = 0; i < names_count(&c->rule_names); i++) {
        const pgoref_bytes name = names_at(&c->rule_names, i);
        if (pgoref_art_is_pattern(name)) {
            NAMES_VALUE(tried, bool, names_add(tried, name));
        }
    }
    if (tried->status != PGOREF_OK || names_count(tried) == old_count) {
        return tried->status;
    }
    return try_patterns(c->program->members, BUFFER_ITEMS(&tried->list, pgoref_bytes) + old_count,
                        names_count(tried) - old_count,
                        BUFFER_ITEMS(&tried->values, bool) + old_count);
}

static pgoref_status judge_patterns(const comparison *c)
{
    names *tried = c->program->tried_patterns;
    const pgoref_status status = try_new_patterns(c);
    if (status != PGOREF_OK) {
        names_free(tried); /* some of them were not tried */
        return status;
    }
    for (uint32_t i = 0; i < names_count(&c->rule_names); i++) {
        const bool *covers = NAMES_FIND_VALUE(tried, bool, names_at(&c->rule_names, i));
        if (covers && *covers) {
            verdicts_of(c)[i] = FITS;
        }
    }
    return PGOREF_OK;
}

/* ---- Results ---- */

static pgoref_status weigh(const comparison *c, pgoref_fit *fit)
{
    pgoref_buffer stale = {0};
    for (uint32_t i = 0; i < names_count(&c->rules); i++) {
        const counted_rule rule = BUFFER_ITEMS(&c->rules.values, counted_rule)[i];
        if (verdicts_of(c)[rule.name] == STALE) {
            const stale_rule misfit = {names_at(&c->rule_names, rule.name), rule.line};
            buffer_append(&stale, &misfit, sizeof misfit);
        } else if (verdicts_of(c)[rule.name] == UNCHECKED) {
            fit->unchecked_weight++;
        }
    }
    fit->weight = names_count(&c->rules);
    pgoref_status status = stale.status;
    if (status == PGOREF_OK) {
        status = add_misfits(c->program, BUFFER_ITEMS(&stale, stale_rule),
                             BUFFER_COUNT(&stale, stale_rule), fit);
    }
    pgoref_buffer_free(&stale);
    return status;
}

/* ---- What is kept ---- */

/* A rule's comments go with it. spec/art.md says which those are, and which are the header. */
typedef struct {
    const comparison *c;
    pgoref_buffer *out;
    size_t block_start; /* in `out`, of the comments that belong to the next rule */
    bool has_seen_rule, has_kept_rule;
} keeper;

static void drop_block(keeper *k)
{
    const bool is_header =
        !k->has_seen_rule && k->block_start == 0 && art_closes_header(buffer_bytes(k->out));
    if (!is_header) {
        buffer_truncate(k->out, k->block_start);
    }
    /* Without a blank line, the next rule's comments could be read as the header. */
    if (k->block_start == 0) {
        put_char(k->out, '\n');
    }
}

static void keep_line(void *context, pgoref_bytes text, const pgoref_art_rule *rule)
{
    keeper *k = context;
    const bool is_rule = rule->name.size > 0;
    const bool is_blank = !is_rule && bytes_index(text, '#') == text.size;
    if (is_blank && k->has_seen_rule && !k->has_kept_rule) {
        return; /* it would move the end of the header */
    }
    if (is_rule && *NAMES_FIND_VALUE(&k->c->rule_names, verdict, rule->name) == STALE) {
        drop_block(k);
    } else {
        put_bytes(k->out, text);
        put_char(k->out, '\n');
        k->has_kept_rule |= is_rule;
    }
    if (is_rule || (is_blank && !k->has_seen_rule)) {
        k->block_start = k->out->size;
    }
    k->has_seen_rule |= is_rule;
}

static pgoref_status write_kept(const comparison *c, const pgoref_input *profile,
                                pgoref_buffer *out)
{
    pgoref_input again = *profile;
    again.reporter = (pgoref_reporter){0};
    const pgoref_status status =
        pgoref_art_visit_lines(&again, keep_line, &(keeper){.c = c, .out = out});
    return first_failure(status, out->status);
}

pgoref_status android_fit(const android_view *program, const pgoref_input *profile, pgoref_fit *fit)
{
    comparison c = {.program = program, .rule_names.borrows = true};
    pgoref_status status = pgoref_art_visit_lines(profile, add_rule, &c);
    status = first_failure(status, comparison_status(&c));
    if (status == PGOREF_OK) {
        status = judge_patterns(&c);
    }
    if (status == PGOREF_OK) {
        status = weigh(&c, fit);
    }
    if (status == PGOREF_OK && fit->kept) {
        status = write_kept(&c, profile, fit->kept);
    }
    names_free(&c.rule_names);
    names_free(&c.rules);
    pgoref_buffer_free(&c.scratch);
    return status;
}
