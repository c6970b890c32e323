/* The reader interface (spec/fdata.md, 8). A locator is the offset of a record's line. */
#include "fdata.h"

#include <pgoref/support/number.h>

typedef struct {
    fdata_parser parser;         /* after it has read the whole file */
    LIST_OF(uint64_t) ownerless; /* the locators of records that belong to no function */
} index_state;

/* ---- Names ---- */

/* A name mostly repeats the one before it, and is then not unescaped again. */
typedef struct {
    pgoref_bytes escaped;
    pgoref_bytes name; /* it may be in `text` */
    pgoref_buffer text;
} latest_name;

static inline pgoref_bytes unescaped(latest_name *latest, pgoref_bytes escaped)
{
    if (escaped.size == 0 || !bytes_equal(escaped, latest->escaped)) {
        latest->escaped = escaped;
        latest->name = pgoref_fdata_unescape(escaped, &latest->text);
    }
    return latest->name;
}

/* BOLT's test for name/file/N. */
static bool has_file_name(pgoref_bytes name)
{
    size_t slashes = 0;
    for (size_t at = 0; (at += bytes_index(bytes_after(name, at), '/')) < name.size; at++) {
        slashes++;
    }
    return slashes == 2 && name.data[0] != '/';
}

/* The result is empty if there is no slash. */
static pgoref_bytes before_last_slash(pgoref_bytes name)
{
    const uint8_t *slash = name.size > 0 ? memrchr(name.data, '/', name.size) : NULL;
    return slash ? bytes_between(name.data, slash) : (pgoref_bytes){0};
}

/* A local's name without its "/N". Empty for any other name. */
static pgoref_bytes without_number(pgoref_bytes name)
{
    const pgoref_bytes local = before_last_slash(name);
    const bool has_number = local.size > 0 && parse_digits(bytes_after(name, local.size + 1), 10,
                                                           &(uint64_t){0}) == NUMBER_OK;
    return has_number ? local : (pgoref_bytes){0};
}

/* A symbol's own name may hold a slash, so a/b/1 is the local "a/b" or the "a" of the file b. */
static void plain_name(pgoref_bytes name, pgoref_buffer *key)
{
    const pgoref_bytes local = without_number(name);
    if (local.size > 0) {
        put_bytes(key, local);
        put_char(key, 0);
        put_bytes(key, before_last_slash(local));
    }
}

/* The extension decides. GCC calls the file of a link-time unit "<artificial>". */
static bool is_source_file(pgoref_bytes name)
{
    static const char *const endings[] = {".c",  ".C",  ".cc",    ".cpp", ".cxx",        ".c++",
                                          ".m",  ".mm", ".s",     ".S",   ".asm",        ".o",
                                          ".rs", ".f",  ".f90",   ".F90", ".adb",        ".d",
                                          ".go", ".ll", ".swift", ".zig", "<artificial>"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (bytes_end_with(name, bytes_of(endings[i]))) {
            return true;
        }
    }
    return bytes_find(name, bytes_of("-cgu.")) < name.size; /* a Rust codegen unit */
}

static pgoref_bytes local_name(pgoref_bytes name, pgoref_buffer *key)
{
    pgoref_bytes local = without_number(name);
    const bool has_file = bytes_index(local, '/') < local.size && is_source_file(local);
    if (!has_file) {
        put_bytes(key, local);
        return (pgoref_bytes){0};
    }
    put_bytes(key, bytes_take_until(&local, '/'));
    return local;
}

static void family_name(pgoref_bytes name, pgoref_buffer *key)
{
    put_bytes(key, pgoref_lto_common_name(name));
}

/* ---- The index ---- */

typedef struct {
    const index_sink *functions;
    pgoref_traits *traits;
    latest_name owner, callee;
} indexing;

static void index_record(indexing *x, const fdata_parser *p, uint64_t locator)
{
    const fdata_record *record = &p->record;
    pgoref_bytes owner = fdata_owner(p->type, record)->name;
    if (!p->lists_symbols) {
        owner = unescaped(&x->owner, owner);
    }
    index_function(x->functions, owner, locator, fdata_weight(record->count));
    const bool has_other_callee =
        fdata_has_callee(p->type, record) && !bytes_equal(record->from.name, record->to.name);
    if (has_other_callee) {
        index_function(x->functions, unescaped(&x->callee, record->to.name), NO_LOCATOR, 0);
    }
    if (p->type == FDATA_BRANCH && !x->traits->locals_have_file_names) {
        x->traits->locals_have_file_names = has_file_name(record->from.name) ||
                                            (has_other_callee && has_file_name(record->to.name));
    }
}

static pgoref_status index_all(void *state, const pgoref_input *input, arena *memory,
                               const index_sink *functions, pgoref_traits *traits)
{
    index_state *index = state;
    fdata_parser *p = &index->parser;
    pgoref_buffer ownerless = {0};
    indexing x = {.functions = functions, .traits = traits};
    for (*p = fdata_start(input); fdata_next(p);) {
        const uint64_t locator = (uint64_t)(p->line - input->bytes.data);
        if (fdata_owner(p->type, &p->record)) {
            index_record(&x, p, locator);
        } else {
            buffer_append(&ownerless, &locator, sizeof locator);
        }
    }
    KEEP_LIST(index->ownerless, memory, &ownerless);
    const bytes_list events = fdata_list_events(p->events, memory);
    traits->events = events.items;
    traits->event_count = events.count;
    traits->ignores_families = p->no_lbr && p->counts[FDATA_MEMORY] == 0;
    const pgoref_status status =
        first_failure(first_failure(x.owner.text.status, x.callee.text.status), p->status);
    pgoref_buffer_free(&x.owner.text);
    pgoref_buffer_free(&x.callee.text);
    return status;
}

/* ---- Records ---- */

/* Returns, as text, the facts that pgoref_record has no member for. */
static pgoref_bytes describe(const fdata_parser *p, pgoref_buffer *detail)
{
    buffer_clear(detail);
    const fdata_record *record = &p->record;
    if (fdata_owner(p->type, &p->record) == &record->from && fdata_terms_of[p->type].to &&
        record->to.kind == FDATA_OTHER) {
        put_text(detail, "outside any symbol");
    }
    if (record->count < 0 || record->mispredicts < 0) {
        put_text(detail, detail->size > 0 ? ", negative: " : "negative: ");
        fdata_put_counts(detail, p->type, record->mispredicts, record->count);
        if (detail->size > 0) {
            buffer_truncate(detail, detail->size - 1); /* the LF */
        }
    }
    return buffer_bytes(detail);
}

static pgoref_record record_of(const fdata_parser *p, latest_name *target)
{
    const fdata_record *line = &p->record;
    const fdata_location *owner = fdata_owner(p->type, &p->record);
    pgoref_record record = {.kind = fdata_terms_of[p->type].record,
                            .count = fdata_weight(line->count),
                            .extra_name = p->type == FDATA_BRANCH ? "mispredicts" : NULL,
                            .extra = fdata_weight(line->mispredicts)};
    if (!owner) {
        fdata_record places = *line;
        places.from.verbatim = places.to.verbatim = true;
        target->escaped = (pgoref_bytes){0};
        buffer_clear(&target->text);
        fdata_put_locations(&target->text, p->type, &places);
        record.kind = "stray";
        record.target = buffer_bytes(&target->text);
        if (record.target.size > 0) {
            record.target.size--; /* the last space */
        }
        return record;
    }
    const fdata_location *other = owner == &line->from ? &line->to : &line->from;
    if (owner != &line->from) {
        record.kind = "entry";
    }
    record.has_offset = true;
    record.offset = owner->offset;
    record.target = unescaped(target, other->name);
    record.has_target_offset = fdata_terms_of[p->type].to != NULL;
    record.target_offset = other->offset;
    return record;
}

static pgoref_status read_records(void *state, const record_sink *sink, const uint64_t *locators,
                                  size_t count)
{
    fdata_parser p = ((const index_state *)state)->parser;
    latest_name target = {0};
    pgoref_buffer detail = {0};
    pgoref_status status = PGOREF_OK;
    for (size_t i = 0; i < count && status == PGOREF_OK; i++) {
        fdata_reread(&p, (size_t)locators[i]);
        pgoref_record record = record_of(&p, &target);
        record.detail = describe(&p, &detail);
        status = first_failure(target.text.status, detail.status);
        if (status == PGOREF_OK) {
            emit_record(sink, &record);
        }
    }
    pgoref_buffer_free(&target.text);
    pgoref_buffer_free(&detail);
    return status;
}

static pgoref_status read_facts(void *state, const record_sink *sink)
{
    const index_state *index = state;
    pgoref_bytes events = index->parser.events;
    if (index->parser.no_lbr) {
        emit_record(sink, &(pgoref_record){.kind = FDATA_NO_LBR});
    }
    for (pgoref_bytes event; (event = fdata_next_word(&events)).size > 0;) {
        emit_record(sink, &(pgoref_record){.kind = "event", .target = event});
    }
    if (index->parser.lists_symbols) {
        emit_record(sink, &(pgoref_record){.kind = FDATA_SYMBOLS});
    }
    if (index->parser.bolted) {
        emit_record(sink, &(pgoref_record){.kind = FDATA_BOLTED});
    }
    return read_records(state, sink, index->ownerless.items, index->ownerless.count);
}

const indexer fdata_indexer = {.state_size = sizeof(index_state),
                               .index = index_all,
                               .read = read_records,
                               .read_facts = read_facts,
                               .plain_name = plain_name,
                               .family_name = family_name,
                               .local_name = local_name};
