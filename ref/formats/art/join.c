#include "join.h"

#include <arpa/inet.h>
#include <pgoref/support/number.h>

/* Comments and caches belong to a numbered owner: the header, the footer or a rule. */
enum { HEADER, FOOTER, FIRST_RULE };

enum { AHEAD = 8 }; /* how many rules early their memory is fetched */

/* Separates comments of different origin, so that a later merge can tell them apart. */
#define SEPARATOR "# (also)\n"

/* The value of each of the set's rules. */
typedef struct {
    art_tally tally;
    uint32_t extras; /* once sorted: where in their order the rule's start, plus 1; or 0 */
} rule_value;

static rule_value *value_at(const art_set *set, uint32_t rule)
{
    return &BUFFER_ITEMS(&set->rules.values, rule_value)[rule];
}

/* ---- Groups ---- */

static uint32_t group_add(art_groups *groups, pgoref_buffer *key, uint32_t owner,
                          const char *prefix, pgoref_bytes text)
{
    const uint32_t sortable = htonl(owner);
    buffer_clear(key);
    put_bytes(key, BYTES_OF_VALUE(sortable));
    put_text(key, prefix);
    put_bytes(key, text);
    return names_add(&groups->members, buffer_bytes(key));
}

/* Returns NO_NAME past the last member. */
static uint32_t group_owner(const art_groups *groups, uint32_t position)
{
    if (position >= names_count(&groups->members)) {
        return NO_NAME;
    }
    uint32_t sortable;
    memcpy(&sortable, names_at(&groups->members, groups->order[position]).data, sizeof sortable);
    return ntohl(sortable);
}

static pgoref_bytes group_text(const art_groups *groups, uint32_t position)
{
    return bytes_after(names_at(&groups->members, groups->order[position]), sizeof(uint32_t));
}

/* ---- Adding ---- */

typedef struct {
    uint32_t rule;
    unsigned flags;
} old_flags;

typedef struct {
    art_set *set;
    pgoref_art_rule waiting; /* the latest line, which is added one line late */
    pgoref_buffer comments;  /* the lines since the last rule */
    bool has_rule;
    bool has_blank_line;
    size_t header_size; /* of the comments, up to the latest blank line */

    /* What undoing the input needs. */
    uint32_t old_rules, old_extras, old_seen;
    pgoref_buffer changes; /* of old_flags */
} adder;

static pgoref_status set_status(const art_set *set)
{
    return first_failure(
        set->rules.status,
        first_failure(first_failure(set->extras.members.status, set->key.status),
                      first_failure(set->seen.members.status, set->memory.status)));
}

static void add_comments(art_set *set, uint32_t owner, pgoref_bytes comments)
{
    while (comments.size > 0) {
        if (bytes_start_with(comments, bytes_of(SEPARATOR))) {
            comments = bytes_after(comments, strlen(SEPARATOR));
        } else {
            const size_t size = bytes_find(comments, bytes_of("\n" SEPARATOR)) + 1;
            const pgoref_bytes block = {comments.data, min_size(size, comments.size)};
            group_add(&set->extras, &set->key, owner, "", block);
            comments = bytes_after(comments, block.size);
        }
    }
}

static void add_caches(art_set *set, uint32_t owner, pgoref_bytes caches)
{
    for (pgoref_art_site site; pgoref_art_next_site(&caches, &site);) {
        const uint32_t receiver = group_add(&set->extras, &set->key, owner, "]", site.receiver);
        while (site.seen.size > 0) {
            group_add(&set->seen, &set->key, receiver, "", bytes_take_until(&site.seen, ','));
        }
    }
}

/* Returns how many bytes of the pending comments are the file's header. */
static size_t header_size(const adder *a)
{
    if (a->has_rule) {
        return 0;
    }
    if (!a->has_blank_line && art_closes_header(buffer_bytes(&a->comments))) {
        return a->comments.size;
    }
    return a->header_size;
}

static uint32_t add_name(adder *a, const pgoref_art_rule *rule)
{
    art_set *set = a->set;
    set->rules.borrows = set->borrows && rule->annotation.size == 0;
    pgoref_bytes key = rule->name;
    if (rule->annotation.size > 0) {
        buffer_clear(&set->key);
        put_bytes(&set->key, rule->name);
        put_char(&set->key, '\n');
        put_bytes(&set->key, rule->annotation);
        key = buffer_bytes(&set->key);
    }
    const uint32_t number = names_add(&set->rules, key);
    rule_value *value = NAMES_VALUE(&set->rules, rule_value, number);
    if (!value) {
        return number;
    }
    art_tally *tally = &value->tally;
    if (number < a->old_rules && (rule->flags & ~tally->flags) != 0) {
        buffer_append(&a->changes, &(old_flags){number, tally->flags}, sizeof(old_flags));
    }
    tally->flags |= rule->flags;
    tally->lines++;
    if (rule->caches.size > 0) {
        tally->lines_with_caches++;
    }
    return number;
}

static void add_line(adder *a, const pgoref_art_rule *rule)
{
    art_set *set = a->set;
    const size_t header = header_size(a);
    if (rule->comment.size > 0) {
        put_bytes(&a->comments, rule->comment);
        put_char(&a->comments, '\n');
    }
    if (rule->name.size > 0) {
        const uint32_t owner = FIRST_RULE + add_name(a, rule);
        add_comments(set, HEADER, (pgoref_bytes){a->comments.data, header});
        add_comments(set, owner, bytes_after(buffer_bytes(&a->comments), header));
        add_caches(set, owner, rule->caches);
        buffer_clear(&a->comments);
        a->has_rule = true;
    } else if (rule->comment.size > 0) {
        set->comment_lines++;
    } else {
        a->has_blank_line = true;
        a->header_size = a->comments.size;
    }
}

/* While a line waits, its place in the hash table is fetched. */
static void queue_line(const art_parser *parser, const art_line *line)
{
    adder *a = parser->context;
    names_expect(&a->set->rules, line->rule.name);
    if (a->waiting.line > 0) {
        add_line(a, &a->waiting);
    }
    a->waiting = line->rule;
}

static void undo_input(const adder *a)
{
    art_set *set = a->set;
    for (size_t i = BUFFER_COUNT(&a->changes, old_flags); i > 0; i--) {
        const old_flags old = BUFFER_ITEMS(&a->changes, old_flags)[i - 1];
        value_at(set, old.rule)->tally.flags = old.flags;
    }
    names_truncate(&set->rules, a->old_rules, sizeof(rule_value));
    names_truncate(&set->extras.members, a->old_extras, 0);
    names_truncate(&set->seen.members, a->old_seen, 0);
}

pgoref_status art_set_add(art_set *set, const pgoref_input *input)
{
    adder a = {.set = set,
               .old_rules = names_count(&set->rules),
               .old_extras = names_count(&set->extras.members),
               .old_seen = names_count(&set->seen.members)};
    const pgoref_status verdict = art_parse(input, queue_line, &a);
    if (a.waiting.line > 0) {
        add_line(&a, &a.waiting);
    }
    add_comments(set, a.has_rule ? FOOTER : HEADER, buffer_bytes(&a.comments));
    const pgoref_status status =
        first_failure(set_status(set), first_failure(a.comments.status, a.changes.status));
    if (status == PGOREF_OK && verdict != PGOREF_OK) {
        undo_input(&a);
    }
    pgoref_buffer_free(&a.comments);
    pgoref_buffer_free(&a.changes);
    return first_failure(status, verdict);
}

/* ---- Visiting ---- */

typedef struct {
    art_set *set;
    /* As `extras` of a rule_value. */
    uint32_t frame_extras[FIRST_RULE];
    uint32_t *seen_starts; /* by receiver: where in the order of `seen` its types start */
} walk;

static void sort_groups(walk *w)
{
    art_set *set = w->set;
    set->extras.order = names_sorted(&set->extras.members, &set->memory);
    set->seen.order = names_sorted(&set->seen.members, &set->memory);
    w->seen_starts = ARENA_NEW(&set->memory, uint32_t, names_count(&set->extras.members));
    if (set->memory.status != PGOREF_OK) {
        return;
    }
    for (uint32_t i = names_count(&set->extras.members); i > 0; i--) {
        const uint32_t owner = group_owner(&set->extras, i - 1);
        if (owner < FIRST_RULE) {
            w->frame_extras[owner] = i;
        } else {
            value_at(set, owner - FIRST_RULE)->extras = i;
        }
    }
    for (uint32_t i = names_count(&set->seen.members); i > 0; i--) {
        w->seen_starts[group_owner(&set->seen, i - 1)] = i - 1;
    }
}

/* Makes room for any owner's extras, so that nothing can fail between two visits. */
static void reserve_extras(art_set *set)
{
    const names *groups[] = {&set->extras.members, &set->seen.members};
    size_t size = 0;
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        for (uint32_t member = 0; member < names_count(groups[i]); member++) {
            size += names_at(groups[i], member).size + strlen(SEPARATOR);
        }
    }
    buffer_clear(&set->key);
    buffer_reserve(&set->key, size);
}

/* In bytewise order the types come first, then megamorphic and then missing. Each of these
 * overrides those before it. */
static void put_seen(pgoref_buffer *out, const walk *w, uint32_t receiver)
{
    const art_groups *seen = &w->set->seen;
    const size_t start = out->size;
    for (uint32_t i = w->seen_starts[receiver]; group_owner(seen, i) == receiver; i++) {
        const pgoref_bytes type = group_text(seen, i);
        if (type.data[0] == 'm') {
            buffer_truncate(out, start);
        }
        if (out->size > start) {
            put_char(out, ',');
        }
        put_bytes(out, type);
    }
}

/* Writes an owner's comments and caches into `set->key`. Comments sort first. `extras` is as in a
 * rule_value. */
static void find_extras(const walk *w, uint32_t extras, art_joined *rule)
{
    rule->comments = (pgoref_bytes){0};
    rule->caches = (pgoref_bytes){0};
    if (extras == 0) {
        return;
    }
    const art_groups *groups = &w->set->extras;
    const uint32_t owner = group_owner(groups, extras - 1);
    pgoref_buffer *out = &w->set->key;
    buffer_clear(out);
    size_t comments_size = 0;
    for (uint32_t i = extras - 1; group_owner(groups, i) == owner; i++) {
        const pgoref_bytes text = group_text(groups, i);
        if (text.data[0] == '#') {
            if (out->size > 0) {
                put_text(out, SEPARATOR);
            }
            put_bytes(out, text);
            comments_size = out->size;
        } else {
            if (text.size > 1) { /* a "]" alone means that there is no receiver */
                put_bytes(out, text);
            }
            put_seen(out, w, groups->order[i]);
        }
    }
    if (out->status == PGOREF_OK) {
        rule->comments = (pgoref_bytes){out->data, comments_size};
        rule->caches = bytes_after(buffer_bytes(out), comments_size);
    }
}

pgoref_status art_set_visit(art_set *set, const pgoref_input *input, bool is_sorted,
                            art_visitor *visit, void *context)
{
    names_free_table(&set->rules);
    const uint32_t count = names_count(&set->rules);
    const uint32_t *order = NULL;
    if (is_sorted) {
        order = names_sorted(&set->rules, &set->memory);
        reserve_extras(set);
    }
    walk w = {.set = set};
    sort_groups(&w);
    const art_filters filters = art_prepare_filters(input, &set->memory);
    if (set_status(set) != PGOREF_OK) {
        return set_status(set);
    }
    art_joined frame = {0};
    find_extras(&w, w.frame_extras[HEADER], &frame);
    visit(context, &frame);
    for (uint32_t i = 0; i < count; i++) {
        if (order && i + 2 * AHEAD < count) { /* sorted rules are scattered in memory */
            __builtin_prefetch(&BUFFER_ITEMS(&set->rules.list, pgoref_bytes)[order[i + 2 * AHEAD]]);
            __builtin_prefetch(value_at(set, order[i + AHEAD]));
            const pgoref_bytes ahead = names_at(&set->rules, order[i + AHEAD]);
            __builtin_prefetch(ahead.data);
            __builtin_prefetch(ahead.data + ahead.size);
        }
        const uint32_t number = order ? order[i] : i;
        art_joined rule = {.annotation = names_at(&set->rules, number),
                           .tally = value_at(set, number)->tally};
        rule.name = bytes_take_until(&rule.annotation, '\n');
        if (art_is_kept(&filters, &rule, &set->key)) {
            find_extras(&w, value_at(set, number)->extras, &rule);
            visit(context, &rule);
        }
    }
    find_extras(&w, w.frame_extras[FOOTER], &frame);
    visit(context, &frame);
    return set_status(set);
}

void art_set_free(art_set *set)
{
    names_free(&set->rules);
    names_free(&set->extras.members);
    names_free(&set->seen.members);
    pgoref_buffer_free(&set->key);
    arena_free(&set->memory);
}

pgoref_status pgoref_art_visit_joined(const pgoref_input *input, art_visitor *visit, void *context,
                                      uint64_t *comment_lines)
{
    art_set set = {.borrows = true};
    pgoref_status status = art_check_filters(input);
    if (status == PGOREF_OK) {
        status = art_set_add(&set, input);
    }
    if (status == PGOREF_OK) {
        status = art_set_visit(&set, input, false, visit, context);
    }
    *comment_lines = set.comment_lines;
    art_set_free(&set);
    return status;
}
