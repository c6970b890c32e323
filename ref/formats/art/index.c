/* The reader interface. A function is a class or a method, and each of its records counts 1. */
#include "join.h"

/* A joined rule. A function has one for each of its annotations. */
typedef struct {
    pgoref_bytes annotation; /* in braces, or empty */
    pgoref_bytes caches;
    unsigned flags;
    bool is_method;
} indexed_rule;

typedef struct {
    LIST_OF(indexed_rule) rules; /* by locator */
    const index_sink *functions;
    arena *memory;
    pgoref_buffer list;
    pgoref_art_patterns *patterns;
} index_state;

static void index_rule(void *context, const art_joined *joined)
{
    index_state *s = context;
    if (joined->name.size == 0) {
        return;
    }
    indexed_rule rule = {.flags = joined->tally.flags,
                         .is_method = pgoref_art_split(joined->name).method.size > 0};
    if (joined->annotation.size > 0) {
        pgoref_buffer braced = {0};
        art_put_entry(&braced, &(art_entry){.annotation = joined->annotation});
        rule.annotation = arena_keep(s->memory, &braced);
    }
    if (joined->caches.size > 0) {
        rule.caches = arena_copy(s->memory, joined->caches);
    }
    uint64_t records = 1 + strlen(pgoref_art_flag_letters(rule.flags));
    pgoref_bytes caches = rule.caches;
    for (pgoref_art_site site; pgoref_art_next_site(&caches, &site);) {
        for (; site.seen.size > 0; records++) {
            bytes_take_until(&site.seen, ',');
        }
    }
    index_function(s->functions, joined->name, BUFFER_COUNT(&s->list, indexed_rule), records);
    buffer_append(&s->list, &rule, sizeof rule);
}

static pgoref_status index_rules(void *state, const pgoref_input *input, arena *memory,
                                 const index_sink *functions, pgoref_traits *traits)
{
    index_state *s = state;
    *s = (index_state){.functions = functions, .memory = memory};
    traits->ignores_families = true;
    uint64_t comment_lines = 0;
    const pgoref_status status = pgoref_art_visit_joined(input, index_rule, s, &comment_lines);
    KEEP_LIST(s->rules, memory, &s->list);
    return status;
}

static void emit(const record_sink *sink, const char *kind, pgoref_bytes target,
                 pgoref_bytes detail)
{
    emit_record(sink,
                &(pgoref_record){.kind = kind, .target = target, .count = 1, .detail = detail});
}

/* Each type is a target, so that `diff` can follow it when it is renumbered. */
static pgoref_status emit_caches(const record_sink *sink, indexed_rule rule)
{
    pgoref_buffer detail = {0};
    put_bytes(&detail, rule.annotation);
    for (pgoref_art_site site;
         detail.status == PGOREF_OK && pgoref_art_next_site(&rule.caches, &site);) {
        buffer_truncate(&detail, rule.annotation.size);
        put_bytes(&detail, site.receiver);
        while (site.seen.size > 0) {
            emit(sink, "inline_cache", bytes_take_until(&site.seen, ','), buffer_bytes(&detail));
        }
    }
    const pgoref_status status = detail.status;
    pgoref_buffer_free(&detail);
    return status;
}

static pgoref_status read_rules(void *state, const record_sink *sink, const uint64_t *locators,
                                size_t count)
{
    static const char *const flag_kinds[] = {"hot", "startup", "post_startup"};
    pgoref_status status = PGOREF_OK;
    for (size_t i = 0; i < count && status == PGOREF_OK; i++) {
        const indexed_rule rule = ((const index_state *)state)->rules.items[locators[i]];
        emit(sink, rule.is_method ? "method" : "class", rule.annotation, (pgoref_bytes){0});
        for (size_t bit = 0; bit < COUNT_OF(flag_kinds); bit++) {
            if (rule.flags >> bit & 1) {
                emit(sink, flag_kinds[bit], rule.annotation, (pgoref_bytes){0});
            }
        }
        status = emit_caches(sink, rule);
    }
    return status;
}

/* Returns the name in a rule, or else `text`. This lets the rules of one profile be looked up in
 * another. */
static pgoref_bytes name_within(pgoref_bytes text)
{
    art_line line = {.text = text};
    if (text.size > 0 && art_scan(&line) && line.rule.name.size > 0) {
        return line.rule.name;
    }
    return text;
}

static pgoref_status index_patterns(void *state, const pgoref_bytes *functions, size_t count)
{
    index_state *s = state;
    s->patterns = pgoref_art_index_patterns(functions, count, s->memory);
    return s->patterns ? PGOREF_OK : PGOREF_NO_MEMORY;
}

static size_t find_patterns(void *state, pgoref_bytes name, const uint32_t **functions)
{
    return pgoref_art_find_patterns(((index_state *)state)->patterns, name, false, functions);
}

const indexer art_indexer = {.state_size = sizeof(index_state),
                             .index = index_rules,
                             .read = read_rules,
                             .family_name = art_family_name,
                             .filters = ART_FILTERS,
                             .name_within = name_within,
                             .index_patterns = index_patterns,
                             .find_patterns = find_patterns};
