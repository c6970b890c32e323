/* The .ap decoder, in the order of spec/ap.md. Each rule is one call of require().
 *
 * The first fault sticks: after it nothing is read, every number is 0 and every loop ends. So
 * the functions below read straight through. Loops run on the bytes left, never on a count. */
#include "wire.h"

#define RULE(name) PGOREF_AP_RULE_##name
#define FIELD(name) PGOREF_AP_FIELD_##name

/* Only `make mutants` defines this, to show that the suite misses no check. */
#ifndef RULE_IS_ENFORCED
#define RULE_IS_ENFORCED(rule) true
#endif

/* Clang's `flatten`, on pgoref_ap_decode(), inlines one level only. */
#ifdef __clang__
#pragma clang attribute push(__attribute__((always_inline)), apply_to = function)
#endif

typedef pgoref_ap_field field;

/* Where the innermost part ends, and the rule that reading past it breaks. */
typedef struct {
    uint32_t end;
    pgoref_ap_rule overrun;
} bound;

typedef struct {
    const uint8_t *data;
    uint32_t at; /* never above part.end, which is never above the file's size */
    bound part;
    pgoref_ap_place place;
    pgoref_ap_options options;
    uint32_t words, room; /* of the scratch: in use, and usable */
    uint32_t file_count;
    uint32_t types_seen;
    pgoref_ap_status status;
    pgoref_ap_fault fault;
    pgoref_ap_view view;
} decoder;

#ifdef __FRAMAC__
#include "contracts/decode.acsl"
#endif

/* ---- Reading within bounds ---- */

static bool ok(const decoder *d)
{
    return d->status == PGOREF_AP_OK;
}

static bool more(const decoder *d)
{
    return ok(d) && d->at < d->part.end;
}

/* Blames `culprit` unless `holds`. Returns whether the file is still without fault. */
static bool require(decoder *d, bool holds, pgoref_ap_rule rule, field culprit, uint64_t expected)
{
    if (__builtin_expect(!holds, 0) && ok(d) && RULE_IS_ENFORCED(rule)) {
        d->status = PGOREF_AP_INVALID;
        d->fault = (pgoref_ap_fault){rule, d->place, culprit, expected};
    }
    return ok(d);
}

static field with_value(field f, uint64_t value)
{
    f.value = value;
    return f;
}

/* Does the current part have `size.value` bytes from `start` on? */
static bool fits(decoder *d, uint32_t start, field size)
{
    const uint32_t left = d->part.end - start;
    return require(d, size.value <= left, d->part.overrun, size, left);
}

static void consume(decoder *d, field f)
{
    d->at += f.size;
    if (d->options.observer != NULL) {
        /*@ calls any_observer; */
        d->options.observer(d->options.context, d->place, f);
    }
}

static field read_number(decoder *d, pgoref_ap_field_id id, uint32_t size)
{
    field f = {id, d->at, size, 0};
    if (fits(d, d->at, with_value(f, size))) {
        f.value = size == 4 ? load_u32(d->data + d->at) : load_u64(d->data + d->at);
        consume(d, f);
    }
    return f;
}

static field read_u32(decoder *d, pgoref_ap_field_id id)
{
    return read_number(d, id, 4);
}

/* Narrows reading to the part at `start`, whose size covers what was read of it so far.
 * Returns the outer bound, to be put back afterwards. */
static bound enter(decoder *d, uint32_t start, field size, pgoref_ap_rule overrun)
{
    const bound outer = d->part;
    if (fits(d, start, size)) {
        d->part = (bound){start + (uint32_t)size.value, overrun};
    }
    return outer;
}

static void require_cap(decoder *d, pgoref_ap_rule rule, field size)
{
    require(d, size.value <= d->options.caps.buffer, rule, size, d->options.caps.buffer);
}

/* `least` is 0 for the first key; the result is `least` for the next. */
static uint64_t require_ascending(decoder *d, pgoref_ap_rule rule, field key, uint64_t least)
{
    require(d, key.value >= least, rule, key, least);
    return key.value + 1;
}

static bool take_words(decoder *d, uint32_t count)
{
    if (count <= d->room - d->words) {
        d->words += count;
    } else if (ok(d)) {
        d->status = PGOREF_AP_NO_ROOM;
    }
    return ok(d);
}

static void push_word(decoder *d, uint32_t word)
{
    if (take_words(d, 1)) {
        d->options.scratch[d->words - 1] = word;
    }
}

/* ---- Strings (3.1) ---- */

static pgoref_bytes read_string(decoder *d, pgoref_ap_field_id id, field size)
{
    require(d, size.value >= 1, RULE(STRING_EMPTY), size, 1);
    if (!fits(d, d->at, size)) {
        return (pgoref_bytes){NULL, 0};
    }
    const field string = {id, d->at, (uint32_t)size.value, 0};
    const uint8_t *text = d->data + d->at;
    const uint32_t last = string.size - 1;
    consume(d, string);

    uint32_t length = 0;
    /*@ STRING_LOOP; */
    while (length < last && text[length] != 0) {
        length++;
    }
    const uint8_t end = d->data[d->at - 1];
    require(d, end == 0, RULE(STRING_END), with_value(string, end), 0);
    require(d, length == last, RULE(STRING_NUL), with_value(string, length), last);
    return (pgoref_bytes){text, length};
}

/* ---- The header (3.2) ---- */

/* Returns saved_types, which only the whole file can confirm. */
static field read_header(decoder *d)
{
    const field magic = read_u32(d, FIELD(MAGIC));
    require(d, magic.value == MAGIC, RULE(MAGIC), magic, MAGIC);
    const field version = read_u32(d, FIELD(VERSION));
    require(d, version.value == VERSION, RULE(VERSION), version, VERSION);
    const field known = read_u32(d, FIELD(VERSION_TYPES));
    require(d, known.value <= PGOREF_AP_ALL, RULE(VERSION_TYPES), known, PGOREF_AP_ALL);
    const field saved = read_u32(d, FIELD(SAVED_TYPES));
    require(d, (saved.value | known.value) == known.value, RULE(SAVED_TYPES_ALLOWED), saved,
            known.value);

    const field size = read_u32(d, FIELD(HEADER_SIZE));
    const field context_size = read_u32(d, FIELD(CONTEXT_SIZE));
    const uint64_t expected = FILE_HEAD + context_size.value;
    require(d, size.value == expected, RULE(HEADER_SIZE), size, expected);
    require_cap(d, RULE(HEADER_CAP), size);

    d->view.version_types = (uint32_t)known.value;
    d->view.context = read_string(d, FIELD(CONTEXT), context_size);
    return saved;
}

/* ---- The files (3.3) ---- */

/* Searches a copy of the names' offsets, in scratch that is given back afterwards. */
static void require_distinct_names(decoder *d)
{
    const uint32_t count = d->words;
    if (take_words(d, count) && count > 1) {
        const uint32_t *entries = d->options.scratch;
        uint32_t *names = d->options.scratch + count;
        /*@ COPY_LOOP; */
        for (uint32_t i = 0; i < count; i++) {
            names[i] = entries[i] + 4;
        }
        const uint32_t repeat = pgoref_ap_first_repeat(d->data, names, count, d->room - d->words);
        /*@ REPEAT_LOOP; */
        for (uint32_t i = 0; i < count; i++) {
            const uint32_t size_at = entries[i] + 4;
            const field text = {FIELD(NAME), size_at + 4, load_u32(d->data + size_at), 0};
            d->place.item = i;
            require(d, size_at != repeat, RULE(NAME_REPEATED), text, 0);
        }
    }
    d->words = count;
}

static void read_entry(decoder *d)
{
    const field type = read_u32(d, FIELD(FILE_TYPE));
    require(d, type.value <= PGOREF_AP_APP, RULE(FILE_TYPE), type, PGOREF_AP_APP);
    read_string(d, FIELD(NAME), read_u32(d, FIELD(NAME_SIZE)));
    push_word(d, type.offset);
}

static void read_files(decoder *d)
{
    const field count = read_u32(d, FIELD(FILES_COUNT));
    const field size = read_u32(d, FIELD(FILES_SIZE));
    require(d, size.value >= PART_HEAD, RULE(FILES_SIZE), size, PART_HEAD);
    require_cap(d, RULE(FILES_CAP), size);

    const bound outer = enter(d, count.offset, size, RULE(FILES_OVERRUN));
    /*@ ENTRY_LOOP; */
    for (d->place.item = 0; more(d); d->place.item++) {
        read_entry(d);
    }
    d->part = outer;

    d->file_count = d->words;
    require(d, count.value == d->file_count, RULE(FILES_COUNT), count, d->file_count);
    require_distinct_names(d);
}

/* ---- The table (3.4) ---- */

static uint64_t read_row(decoder *d, uint64_t least_file)
{
    read_u32(d, FIELD(ROW_CHECKSUM));
    const field zipped = read_u32(d, FIELD(ROW_ZIPPED_SIZE));
    require(d, zipped.value == 0, RULE(SECTION_ZIPPED), zipped, 0);
    const field size = read_u32(d, FIELD(ROW_SIZE));
    require(d, size.value >= PART_HEAD, RULE(SECTION_SIZE), size, PART_HEAD);
    require_cap(d, RULE(SECTION_CAP), size);
    const field type = read_u32(d, FIELD(ROW_TYPE));
    require(d, type.value == METHODS_SECTION, RULE(SECTION_TYPE), type, METHODS_SECTION);
    const field file = read_u32(d, FIELD(ROW_FILE));
    require(d, file.value < d->file_count, RULE(SECTION_FILE), file, d->file_count);
    return require_ascending(d, RULE(SECTION_ORDER), file, least_file);
}

/* Returns the number of rows. */
static uint32_t read_table(decoder *d)
{
    const field count = read_u32(d, FIELD(TABLE_COUNT));
    const field size = read_u32(d, FIELD(TABLE_SIZE));
    const uint64_t expected = PART_HEAD + count.value * ROW_SIZE;
    require(d, size.value == expected, RULE(TABLE_SIZE), size, expected);
    require_cap(d, RULE(TABLE_CAP), size);

    const bound outer = enter(d, count.offset, size, d->part.overrun);
    uint64_t least_file = 0;
    /*@ ROW_LOOP; */
    for (d->place.item = 0; more(d); d->place.item++) {
        least_file = read_row(d, least_file);
        take_words(d, SECTION_WORDS); /* read_section() fills these */
    }
    d->part = outer;
    return d->place.item;
}

/* ---- Records (3.8), chunks (3.7) and methods (3.6) ---- */

static void read_slot(decoder *d)
{
    read_u32(d, FIELD(SLOT_CLASS));
    const field file = read_u32(d, FIELD(SLOT_FILE));
    /* Without a branch, as used and unused slots alternate at random. */
    const bool known = (file.value == UINT32_MAX) + (file.value < d->file_count) > 0;
    require(d, known, RULE(SLOT_FILE), file, d->file_count);
}

static uint64_t read_record(decoder *d, uint32_t kind, uint64_t least_pc)
{
    const field pc = read_u32(d, FIELD(PC));
    const uint64_t least_next = require_ascending(d, RULE(PC_ORDER), pc, least_pc);
    if (kind == PGOREF_AP_CACHES) {
        /*@ SLOT_LOOP; */
        for (d->place.slot = 0; d->place.slot < PGOREF_AP_SLOTS; d->place.slot++) {
            read_slot(d);
        }
    } else {
        read_number(d, FIELD(TAKEN), 8);
    }
    if (kind == PGOREF_AP_BRANCHES) {
        read_number(d, FIELD(NOT_TAKEN), 8);
    }
    return least_next;
}

/* Reads nothing unless `kind` is among the method's `types`. */
static void read_chunk(decoder *d, uint32_t types, uint32_t kind, uint32_t record_size)
{
    if (!has_kind(types, kind)) {
        return;
    }
    d->place.kind = kind;
    const field type = read_u32(d, FIELD(CHUNK_TYPE));
    require(d, type.value == kind, RULE(CHUNK_TYPE), type, kind);
    const field count = read_u32(d, FIELD(CHUNK_COUNT));
    require(d, count.value >= 1, RULE(CHUNK_EMPTY), count, 1);
    const field size = read_u32(d, FIELD(CHUNK_SIZE));
    const uint64_t expected = CHUNK_HEAD + count.value * record_size; /* below 2^38 */
    require(d, size.value == expected, RULE(CHUNK_SIZE), size, expected);

    const bound outer = enter(d, type.offset, size, d->part.overrun);
    uint64_t least_pc = 0;
    /*@ RECORD_LOOP; */
    for (d->place.record = 0; more(d); d->place.record++) {
        least_pc = read_record(d, kind, least_pc);
    }
    d->part = outer;
}

static uint64_t read_method(decoder *d, uint64_t least_idx)
{
    const field idx = read_u32(d, FIELD(METHOD_IDX));
    const uint64_t least_next = require_ascending(d, RULE(METHOD_ORDER), idx, least_idx);
    read_u32(d, FIELD(CLASS_IDX));
    const field types = read_u32(d, FIELD(METHOD_TYPES));
    require(d, types.value <= PGOREF_AP_ALL, RULE(METHOD_TYPES), types, PGOREF_AP_ALL);
    const field size = read_u32(d, FIELD(METHOD_SIZE));
    require(d, size.value >= METHOD_HEAD, RULE(METHOD_SIZE), size, METHOD_HEAD);

    const bound outer = enter(d, idx.offset, size, RULE(METHOD_OVERRUN));
    const uint32_t mask = (uint32_t)types.value;
    read_chunk(d, mask, PGOREF_AP_CACHES, CACHE_SIZE);
    read_chunk(d, mask, PGOREF_AP_BRANCHES, BRANCH_SIZE);
    read_chunk(d, mask, PGOREF_AP_THROWS, THROW_SIZE);
    require(d, d->at == d->part.end, RULE(METHOD_LEFTOVER), size, d->at - idx.offset);
    d->part = outer;

    d->types_seen |= mask;
    push_word(d, idx.offset);
    return least_next;
}

/* ---- Sections (3.5) ---- */

/* Reads what is within a section. */
static void read_methods(decoder *d, uint32_t row_file)
{
    const field count = read_u32(d, FIELD(METHOD_COUNT));
    require(d, count.value >= 1, RULE(SECTION_EMPTY), count, 1);
    const field file = read_u32(d, FIELD(SECTION_FILE));
    require(d, file.value == row_file, RULE(SECTION_MISMATCH), file, row_file);
    uint64_t least_idx = 0;
    /*@ METHOD_LOOP; */
    for (d->place.method = 0; more(d); d->place.method++) {
        least_idx = read_method(d, least_idx);
    }
    require(d, count.value == d->place.method, RULE(METHOD_COUNT), count, d->place.method);
}

/* Fills the words that read_table() took for this section. */
static void index_section(decoder *d, uint32_t size)
{
    uint32_t *words = d->options.scratch + (d->file_count + d->place.item * SECTION_WORDS);
    words[SECTION_OFFSET] = d->at;
    words[SECTION_SIZE] = size;
    words[SECTION_FIRST_WORD] = d->words;
}

/* `row_at` is the offset of the section's row, which read_table() has checked. */
static void read_section(decoder *d, uint32_t row_at)
{
    const field checksum = {FIELD(ROW_CHECKSUM), row_at, 4, load_u32(d->data + row_at)};
    const field size = {FIELD(ROW_SIZE), row_at + 8, 4, load_u32(d->data + row_at + 8)};

    const bound outer = enter(d, d->at, size, RULE(SECTION_OVERRUN));
    if (!ok(d)) {
        return;
    }
    const uint32_t actual = checksum_of(d->data + d->at, (uint32_t)size.value);
    require(d, checksum.value == actual, RULE(CHECKSUM), checksum, actual);
    index_section(d, (uint32_t)size.value);
    read_methods(d, load_u32(d->data + row_at + 16));
    d->part = outer;
}

static void read_sections(decoder *d, uint32_t table_at, uint32_t rows)
{
    /*@ SECTION_LOOP; */
    for (d->place.item = 0; ok(d) && d->place.item < rows; d->place.item++) {
        read_section(d, table_at + PART_HEAD + d->place.item * ROW_SIZE);
    }
}

/* ---- The whole file (3, 3.9) ---- */

static void read_profile(decoder *d, pgoref_bytes bytes)
{
    const uint32_t cap = d->options.caps.file;
    const field excess = {FIELD(NONE), cap, 1, bytes.size};
    if (!require(d, bytes.size <= cap, RULE(FILE_CAP), excess, cap)) {
        return;
    }
    d->part = (bound){(uint32_t)bytes.size, RULE(TRUNCATED)};

    const field saved = read_header(d);
    read_files(d);
    const uint32_t table_at = d->at;
    const uint32_t rows = read_table(d);
    read_sections(d, table_at, rows);
    const field rest = {FIELD(NONE), d->at, d->part.end - d->at, d->part.end - d->at};
    require(d, rest.size == 0, RULE(TRAILING), rest, 0);
    require(d, saved.value == d->types_seen, RULE(SAVED_TYPES), saved, d->types_seen);

    d->view.file_count = d->file_count;
    d->view.section_count = rows;
    d->view.bytes = bytes;
    d->view.index = d->options.scratch;
    d->view.index_words = d->words;
}

static pgoref_ap_caps with_defaults(pgoref_ap_caps caps)
{
    const pgoref_ap_caps usual = PGOREF_AP_OHOS6;
    return (pgoref_ap_caps){caps.buffer > 0 ? caps.buffer : usual.buffer,
                            caps.file > 0 ? caps.file : usual.file};
}

/* No file needs more than `enough`, and so the count of words fits 32 bits. */
static uint32_t usable_words(size_t words)
{
    const uint32_t enough = PGOREF_AP_SCRATCH_WORDS(UINT32_MAX);
    return words < enough ? (uint32_t)words : enough;
}

static pgoref_ap_status decode(pgoref_bytes bytes, pgoref_ap_options options, pgoref_ap_view *view,
                               pgoref_ap_fault *fault)
{
    const uint32_t room = usable_words(options.scratch_words);
    decoder state = {.data = bytes.data, .options = options, .room = room, .fault = NO_FAULT};
    state.options.caps = with_defaults(options.caps);
    read_profile(&state, bytes);
    if (!ok(&state)) {
        state.view = (pgoref_ap_view){0};
    }
    *fault = state.fault;
    *view = state.view;
    return state.status;
}

#ifdef __clang__
#pragma clang attribute pop
#endif

/* Both calls are inlined whole, so in the first the compiler drops all work for the observer. */
__attribute__((flatten)) pgoref_ap_status pgoref_ap_decode(pgoref_bytes bytes,
                                                           const pgoref_ap_options *options,
                                                           pgoref_ap_view *view,
                                                           pgoref_ap_fault *fault)
{
    if (options->observer == NULL) {
        const pgoref_ap_options plain = {options->caps, options->scratch, options->scratch_words,
                                         NULL, NULL};
        return decode(bytes, plain, view, fault);
    }
    return decode(bytes, *options, view, fault);
}
