/* The reader interface. A function is a class or a method, and each of its records counts 1. */
#include "art.h"

#include <pgoref/support/text.h>

/* A function has a locator for each of its annotations. Few rules have more than flags, so the
 * locator itself holds those, then IS_METHOD, and then the number of the rule's `extras`. */
enum { IS_METHOD = ART_FLAG_SETS, EXTRAS_UNIT = 2 * IS_METHOD };

typedef struct {
    pgoref_bytes annotation; /* in braces, or empty */
    pgoref_bytes caches;
} extras;

typedef struct {
    LIST_OF(extras) extras; /* numbered from 1 */
    const index_sink *functions;
    arena *memory;
    pgoref_buffer list, text;
    pgoref_art_patterns *patterns;
} index_state;

/* Returns the number of the new entry. */
static uint64_t keep_extras(index_state *s, const art_joined *joined)
{
    buffer_clear(&s->text);
    if (joined->annotation.size > 0) {
        put_char(&s->text, '{');
        put_shortened(&s->text, joined->annotation);
        put_char(&s->text, '}');
    }
    const extras kept = {arena_copy(s->memory, buffer_bytes(&s->text)),
                         arena_copy(s->memory, joined->caches)};
    buffer_append(&s->list, &kept, sizeof kept);
    return BUFFER_COUNT(&s->list, extras);
}

static uint64_t count_records(const art_joined *joined)
{
    uint64_t records = 1 + strlen(pgoref_art_flag_letters(joined->tally.flags));
    pgoref_bytes caches = joined->caches;
    for (pgoref_art_site site; caches.size > 0 && pgoref_art_next_site(&caches, &site);) {
        for (; site.seen.size > 0; records++) {
            bytes_take_until(&site.seen, ',');
        }
    }
    return records;
}

static void index_rule(void *context, const art_joined *joined)
{
    index_state *s = context;
    if (joined->name.size == 0) {
        return;
    }
    uint64_t locator = joined->tally.flags;
    if (pgoref_art_split(joined->name).method.size > 0) {
        locator += IS_METHOD;
    }
    if (joined->annotation.size > 0 || joined->caches.size > 0) {
        locator += EXTRAS_UNIT * keep_extras(s, joined);
    }
    index_function(s->functions, joined->name, locator, count_records(joined));
}

static pgoref_status index_rules(void *state, const pgoref_input *input, arena *memory,
                                 const index_sink *functions, pgoref_traits *traits)
{
    index_state *s = state;
    *s = (index_state){.functions = functions, .memory = memory};
    traits->ignores_families = true;
    uint64_t comment_lines = 0;
    pgoref_status status = pgoref_art_visit_joined(input, index_rule, s, &comment_lines);
    KEEP_LIST(s->extras, memory, &s->list);
    status = first_failure(s->text.status, status);
    pgoref_buffer_free(&s->text);
    return status;
}

/* Each type is a target, so that `diff` can follow it when it is renumbered. */
static pgoref_status emit_caches(const record_sink *sink, extras rule)
{
    pgoref_record record = {.kind = "inline_cache", .count = 1};
    pgoref_buffer detail = {0};
    put_bytes(&detail, rule.annotation);
    for (pgoref_art_site site;
         detail.status == PGOREF_OK && pgoref_art_next_site(&rule.caches, &site);) {
        buffer_truncate(&detail, rule.annotation.size);
        put_shortened(&detail, site.receiver);
        record.detail = buffer_bytes(&detail);
        while (site.seen.size > 0) {
            record.target = bytes_take_until(&site.seen, ',');
            emit_record(sink, &record);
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
    const index_state *s = state;
    pgoref_status status = PGOREF_OK;
    for (size_t i = 0; i < count && status == PGOREF_OK; i++) {
        const size_t number = (size_t)(locators[i] / EXTRAS_UNIT);
        const extras rule = number > 0 ? s->extras.items[number - 1] : (extras){0};
        pgoref_record record = {.kind = locators[i] & IS_METHOD ? "method" : "class",
                                .target = rule.annotation,
                                .count = 1};
        emit_record(sink, &record);
        for (size_t bit = 0; bit < COUNT_OF(flag_kinds); bit++) {
            if (locators[i] >> bit & 1) {
                record.kind = flag_kinds[bit];
                emit_record(sink, &record);
            }
        }
        if (rule.caches.size > 0) {
            status = emit_caches(sink, rule);
        }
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
