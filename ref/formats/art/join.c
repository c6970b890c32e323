#include "join.h"

#include <pgoref/support/number.h>
#include <pgoref/support/report.h>

#include <arpa/inet.h>

/* Comments and caches belong to a numbered owner: the header, the footer or a rule. */
enum { HEADER, FOOTER, FIRST_RULE };

/* Separates comments of different origin, so that a later merge can tell them apart. */
#define SEPARATOR "# (also)\n"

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

static void group_sort(art_groups *groups, size_t owners, arena *memory)
{
    groups->order = names_sorted(&groups->members, memory);
    groups->starts = ARENA_NEW(memory, uint32_t, owners + 1);
    for (uint32_t i = 0; groups->starts && i < names_count(&groups->members); i++) {
        uint32_t sortable;
        memcpy(&sortable, names_at(&groups->members, i).data, sizeof sortable);
        groups->starts[ntohl(sortable) + 1]++;
    }
    for (size_t i = 0; groups->starts && i < owners; i++) {
        groups->starts[i + 1] += groups->starts[i];
    }
}

static pgoref_bytes group_text(const art_groups *groups, uint32_t position)
{
    return bytes_after(names_at(&groups->members, groups->order[position]), sizeof(uint32_t));
}

/* ---- Adding ---- */

typedef struct {
    art_set *set;
    pgoref_buffer comments; /* the lines since the last rule */
    bool has_rule;
    bool has_blank_line;
    size_t header_size; /* of the comments, up to the latest blank line */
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

static uint32_t add_name(art_set *set, const pgoref_art_rule *rule)
{
    pgoref_bytes key = rule->name;
    if (rule->annotation.size > 0) {
        buffer_clear(&set->key);
        put_bytes(&set->key, rule->name);
        put_char(&set->key, '\n');
        put_bytes(&set->key, rule->annotation);
        key = buffer_bytes(&set->key);
    }
    const uint32_t number = names_add(&set->rules, key);
    art_tally *tally = NAMES_VALUE(&set->rules, art_tally, number);
    if (tally) {
        tally->flags |= rule->flags;
        tally->lines++;
        if (rule->caches.size > 0) {
            tally->lines_with_caches++;
        }
    }
    return number;
}

static void add_line(const art_parser *parser, const art_line *line)
{
    adder *a = parser->context;
    art_set *set = a->set;
    const pgoref_art_rule *rule = &line->rule;
    const size_t header = header_size(a);
    if (rule->comment.size > 0) {
        put_bytes(&a->comments, rule->comment);
        put_char(&a->comments, '\n');
    }
    if (rule->name.size > 0) {
        const uint32_t owner = FIRST_RULE + add_name(set, rule);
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

pgoref_status art_set_add(art_set *set, const pgoref_input *input)
{
    adder a = {.set = set};
    const pgoref_status verdict = art_parse(input, add_line, &a);
    add_comments(set, a.has_rule ? FOOTER : HEADER, buffer_bytes(&a.comments));
    const pgoref_status status = first_failure(set_status(set), a.comments.status);
    pgoref_buffer_free(&a.comments);
    return first_failure(status, verdict);
}

/* ---- Filters ---- */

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

static bool is_kept(const pgoref_input *input, const art_joined *rule, pgoref_buffer *scratch)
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

/* ---- Visiting ---- */

/* In bytewise order the types come first, then megamorphic and then missing. Each of these
 * overrides those before it. */
static void put_seen(pgoref_buffer *out, const art_groups *seen, uint32_t receiver)
{
    const uint32_t end = seen->starts[receiver + 1];
    const bool has_marker = group_text(seen, end - 1).data[0] == 'm';
    for (uint32_t i = has_marker ? end - 1 : seen->starts[receiver]; i < end; i++) {
        put_bytes(out, group_text(seen, i));
        if (i + 1 < end) {
            put_char(out, ',');
        }
    }
}

/* Writes the owner's comments and caches into `set->key`. Comments sort first. */
static void find_extras(art_set *set, uint32_t owner, art_joined *rule)
{
    pgoref_buffer *out = &set->key;
    buffer_clear(out);
    size_t comments_size = 0;
    for (uint32_t i = set->extras.starts[owner]; i < set->extras.starts[owner + 1]; i++) {
        const pgoref_bytes text = group_text(&set->extras, i);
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
            put_seen(out, &set->seen, set->extras.order[i]);
        }
    }
    rule->comments = (pgoref_bytes){out->data, comments_size};
    rule->caches = bytes_after(buffer_bytes(out), comments_size);
}

pgoref_status art_set_visit(art_set *set, const pgoref_input *input, bool is_sorted,
                            art_visitor *visit, void *context)
{
    const uint32_t count = names_count(&set->rules);
    const uint32_t *order = NULL;
    if (is_sorted) {
        order = names_sorted(&set->rules, &set->memory);
    }
    group_sort(&set->extras, (size_t)FIRST_RULE + count, &set->memory);
    group_sort(&set->seen, names_count(&set->extras.members), &set->memory);
    if (set_status(set) != PGOREF_OK) {
        return set_status(set);
    }
    art_joined frame = {0};
    find_extras(set, HEADER, &frame);
    visit(context, &frame);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t number = order ? order[i] : i;
        art_joined rule = {.annotation = names_at(&set->rules, number),
                           .tally = *NAMES_VALUE(&set->rules, art_tally, number)};
        rule.name = bytes_take_until(&rule.annotation, '\n');
        if (is_kept(input, &rule, &set->key)) {
            find_extras(set, FIRST_RULE + number, &rule);
            visit(context, &rule);
        }
    }
    find_extras(set, FOOTER, &frame);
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
    art_set set = {0};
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
