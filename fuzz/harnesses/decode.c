/* Fuzzes the .ap decoder: any file that it accepts must be the one encoding of valid content. */
#include "harness.h"

#include "formats/ap/ap.h"

typedef struct {
    uint32_t at;
    uint64_t largest; /* of the sizes that the buffer cap limits */
} walk;

static void observe(void *context, pgoref_ap_place place, pgoref_ap_field field)
{
    walk *w = context;
    (void)place;
    REQUIRE(field.offset == w->at && field.size > 0);
    w->at += field.size;
    const bool is_capped =
        field.id == PGOREF_AP_FIELD_HEADER_SIZE || field.id == PGOREF_AP_FIELD_FILES_SIZE ||
        field.id == PGOREF_AP_FIELD_TABLE_SIZE || field.id == PGOREF_AP_FIELD_ROW_SIZE;
    if (is_capped && field.value > w->largest) {
        w->largest = field.value;
    }
}

static void check_fault(const trial *t, const pgoref_ap_fault *fault, pgoref_ap_caps caps)
{
    const pgoref_ap_rule rule = fault->rule;
    REQUIRE(rule < PGOREF_AP_RULES && fault->field.id < PGOREF_AP_FIELDS);
    REQUIRE(fault->field.offset <= t->bytes.size);
    REQUIRE(rule != PGOREF_AP_RULE_FILE_CAP || t->bytes.size > caps.file);
    if (rule == PGOREF_AP_RULE_HEADER_CAP || rule == PGOREF_AP_RULE_FILES_CAP ||
        rule == PGOREF_AP_RULE_TABLE_CAP || rule == PGOREF_AP_RULE_SECTION_CAP) {
        REQUIRE(fault->field.value > caps.buffer);
    }
    note_rule(&ap_rules[rule]);
}

/* Each pc must be found at its position, and pc + 1 only if it is the next record's pc. */
static void look_up_records(const pgoref_ap_records *records, const void *items, size_t item_size)
{
    for (uint32_t i = 0; i < records->count; i++) {
        const uint32_t pc = *(const uint32_t *)model_at(items, i * item_size);
        const size_t next = (i + 1) % records->count;
        const bool is_followed =
            *(const uint32_t *)model_at(items, next * item_size) == pc + 1ULL ||
            (pc == UINT32_MAX && *(const uint32_t *)items == 0);
        REQUIRE(pgoref_ap_find_pc(records, pc) == i);
        REQUIRE(pgoref_ap_find_pc(records, pc + 1) == (is_followed ? next : records->count));
    }
}

static void look_up_methods(const pgoref_ap_view *view, const pgoref_ap_section *section)
{
    pgoref_ap_section_view found;
    pgoref_ap_method_view method;
    REQUIRE(pgoref_ap_find_section(view, section->file, &found) && found.file == section->file);
    for (size_t i = 0; i < section->method_count; i++) {
        const pgoref_ap_method *m = &section->methods[i];
        REQUIRE(!pgoref_ap_find_method(view, &found, m->method_idx + 1, &method) ||
                method.method_idx == m->method_idx + 1);
        REQUIRE(pgoref_ap_find_method(view, &found, m->method_idx, &method));
        REQUIRE(method.method_idx == m->method_idx && method.class_idx == m->class_idx);
        look_up_records(&method.caches, m->caches, sizeof *m->caches);
        look_up_records(&method.branches, m->branches, sizeof *m->branches);
        look_up_records(&method.throws, m->throws, sizeof *m->throws);
        REQUIRE(!pgoref_ap_get_cache(&method, method.caches.count, &(pgoref_ap_cache){0}));
        REQUIRE(!pgoref_ap_get_branch(&method, method.branches.count, &(pgoref_ap_branch){0}));
        REQUIRE(!pgoref_ap_get_throw(&method, method.throws.count, &(pgoref_ap_throw){0}));
    }
}

static void check_view(trial *t, const pgoref_ap_view *view, unsigned dialect)
{
    pgoref_ap_profile profile;
    REQUIRE(ap_copy_view(view, &t->memory, &profile) == PGOREF_OK);
    REQUIRE(is_valid_content(&profile));
    REQUIRE(!pgoref_ap_get_file(view, view->file_count, &(pgoref_ap_file){0}));
    REQUIRE(!pgoref_ap_find_section(view, view->file_count, &(pgoref_ap_section_view){0}));
    for (size_t i = 0; i < profile.section_count; i++) {
        look_up_methods(view, &profile.sections[i]);
    }

    const size_t size = t->bytes.size;
    const pgoref_ap_options options = ap_options(dialect, size, &t->memory);
    uint8_t *again = arena_allocate(&t->memory, size, 1);
    REQUIRE(pgoref_ap_encoded_size(&profile) == size);
    REQUIRE(pgoref_ap_encode(&profile, &options, again, size, &(pgoref_ap_fault){0}) ==
            PGOREF_AP_OK);
    REQUIRE(bytes_equal((pgoref_bytes){again, size}, t->bytes));
}

/* Caps near the input's size reach the cap rules, and a small scratch reaches PGOREF_AP_NO_ROOM.
 * This also runs the decoder's second copy, the one with an observer. */
static void decode_with_tight_limits(trial *t, pgoref_ap_status status,
                                     const pgoref_ap_fault *fault)
{
    const uint32_t size = (uint32_t)t->bytes.size;
    walk w = {0};
    pgoref_ap_options options = {.observer = observe, .context = &w};
    options.caps.buffer = 1 + random_below(&t->random, size + 1);
    options.caps.file = size > 0 ? size : 1; /* 0 would select the default cap */
    if (size > 1 && random_chance(&t->random, 10)) {
        options.caps.file--;
    }
    options.scratch_words = random_below(&t->random, PGOREF_AP_SCRATCH_WORDS(size));
    options.scratch = arena_allocate(&t->memory, options.scratch_words, sizeof(uint32_t));

    pgoref_ap_fault second;
    const pgoref_ap_status outcome =
        pgoref_ap_decode(t->bytes, &options, &(pgoref_ap_view){0}, &second);
    const bool is_within_caps = w.largest <= options.caps.buffer && size <= options.caps.file;
    if (outcome == PGOREF_AP_OK) {
        REQUIRE(status == PGOREF_AP_OK && is_within_caps && w.at == size);
    } else if (outcome == PGOREF_AP_INVALID) {
        check_fault(t, &second, options.caps);
        REQUIRE(!is_within_caps || (status == PGOREF_AP_INVALID && second.rule == fault->rule &&
                                    second.field.offset == fault->field.offset));
    }
}

void fuzz_decode(trial *t)
{
    const unsigned dialect = random_dialect(t, &ap_format);
    const pgoref_ap_options options = ap_options(dialect, t->bytes.size, &t->memory);
    pgoref_ap_view view;
    pgoref_ap_fault fault;
    const pgoref_ap_status status = pgoref_ap_decode(t->bytes, &options, &view, &fault);
    REQUIRE(status != PGOREF_AP_NO_ROOM);
    if (status == PGOREF_AP_OK) {
        check_view(t, &view, dialect);
    } else {
        check_fault(t, &fault, options.caps);
    }
    if (random_chance(&t->random, 25)) {
        decode_with_tight_limits(t, status, &fault);
    }
}
