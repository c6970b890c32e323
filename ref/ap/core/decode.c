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
    pgoref_ap_fault *fault;
} decoder;

/* For the contracts. The state is always `sound`, also after a fault, and no function clears a
 * fault. Unless there is one, what a function CHECKS holds, and one that READS(n) took at least
 * n bytes. So does each turn of a loop that READS_EACH(counter, n). */
/*@ predicate ok(decoder d) = d.status == PGOREF_AP_OK;
    predicate sound(decoder d) =
        d.at <= d.part.end && \valid_read(d.data + (0 .. d.part.end - 1)) &&
        d.words <= d.room <= d.options.scratch_words && valid_options(d.options) &&
        valid_fault(d.fault, d.options);
    predicate advanced(decoder from, decoder to, integer n) =
        to.part.end == from.part.end && to.at >= from.at && to.words >= from.words &&
        (ok(to) ==> ok(from) && to.at >= from.at + n); */
/* clang-format off */
#ifdef __FRAMAC__
#define VERDICT d->status, *d->fault
#define INDEX d->words, d->options.scratch[0 .. d->room - 1]
#define METHOD_STATE d->part, d->place.kind, d->place.record, d->place.slot, d->types_seen, INDEX
#define CHECKS(holds) requires sound(*d); ensures sound(*d); assigns VERDICT; \
                      ensures ok(*d) ==> \old(ok(*d)) && (holds)
#define READS(n) requires sound(*d); ensures sound(*d) && advanced(\old(*d), *d, n); \
                 assigns d->at, VERDICT
#define READS_EACH(i, n) loop invariant sound(*d) && advanced(\at(*d, LoopEntry), *d, n * i); \
                         loop assigns i, d->at, VERDICT; loop variant UINT32_MAX - i
#endif
/* clang-format on */

/* ---- Reading within bounds ---- */

/*@ ensures \result <==> ok(*d); assigns \nothing; */
static bool ok(const decoder *d)
{
    return d->status == PGOREF_AP_OK;
}

/*@ ensures \result <==> ok(*d) && d->at < d->part.end; assigns \nothing; */
static bool more(const decoder *d)
{
    return ok(d) && d->at < d->part.end;
}

/* Blames `culprit` unless `holds`. Returns whether the file is still without fault. */
/*@ CHECKS(holds); ensures \result <==> ok(*d); */
static bool require(decoder *d, bool holds, pgoref_ap_rule rule, field culprit, uint64_t expected)
{
    if (__builtin_expect(!holds, 0) && ok(d) && RULE_IS_ENFORCED(rule)) {
        d->status = PGOREF_AP_INVALID;
        *d->fault = (pgoref_ap_fault){rule, d->place, culprit, expected};
    }
    return ok(d);
}

/*@ ensures \result.value == value; assigns \nothing; */
static field with_value(field f, uint64_t value)
{
    f.value = value;
    return f;
}

/* Does the current part have `size.value` bytes from `start` on? The only bounds check. */
/*@ requires start <= d->at;
    CHECKS(\true); ensures \result <==> ok(*d);
    ensures in_bounds: \result ==> start + size.value <= d->part.end; */
static bool fits(decoder *d, uint32_t start, field size)
{
    const uint32_t left = d->part.end - start;
    return require(d, size.value <= left, d->part.overrun, size, left);
}

/*@ requires sound(*d) && d->at + f.size <= d->part.end;
    ensures d->at == \old(d->at) + f.size; assigns d->at; */
static void consume(decoder *d, field f)
{
    d->at += f.size;
    if (d->options.observer != NULL) {
        /*@ calls any_observer; */
        d->options.observer(d->options.context, d->place, f);
    }
}

/*@ requires size == 4 || size == 8;
    READS(size); ensures ok(*d) ==> d->at == \old(d->at) + size;
    ensures \result.offset == \old(d->at) && (size == 4 ==> \result.value <= UINT32_MAX); */
static field read_number(decoder *d, pgoref_ap_field_id id, uint32_t size)
{
    field f = {id, d->at, size, 0};
    if (fits(d, d->at, with_value(f, size))) {
        f.value = size == 4 ? load_u32(d->data + d->at) : load_u64(d->data + d->at);
        consume(d, f);
    }
    return f;
}

/*@ READS(4); ensures ok(*d) ==> d->at == \old(d->at) + 4;
    ensures \result.offset == \old(d->at) && \result.value <= UINT32_MAX; */
static field read_u32(decoder *d, pgoref_ap_field_id id)
{
    return read_number(d, id, 4);
}

/* Narrows reading to the part at `start`, whose size covers what was read of it so far.
 * Returns the outer bound, to be put back afterwards. */
/*@ requires start <= d->at && (ok(*d) ==> d->at <= start + size.value);
    CHECKS(\true); assigns d->part;
    ensures d->part.end <= \result.end == \old(d->part.end);
    ensures ok(*d) ? d->part.end == start + size.value : d->part.end == \result.end; */
static bound enter(decoder *d, uint32_t start, field size, pgoref_ap_rule overrun)
{
    const bound outer = d->part;
    if (fits(d, start, size)) {
        d->part = (bound){start + (uint32_t)size.value, overrun};
    }
    return outer;
}

/*@ CHECKS(\true); */
static void require_cap(decoder *d, pgoref_ap_rule rule, field size)
{
    require(d, size.value <= d->options.caps.buffer, rule, size, d->options.caps.buffer);
}

/* `least` is 0 for the first key; the result is `least` for the next. */
/*@ requires key.value <= UINT32_MAX; CHECKS(\true); */
static uint64_t require_ascending(decoder *d, pgoref_ap_rule rule, field key, uint64_t least)
{
    require(d, key.value >= least, rule, key, least);
    return key.value + 1;
}

/*@ CHECKS(d->words == \old(d->words) + count);
    ensures d->words >= \old(d->words) && (\result <==> ok(*d)); assigns d->words; */
static bool take_words(decoder *d, uint32_t count)
{
    if (count <= d->room - d->words) {
        d->words += count;
    } else if (ok(d)) {
        d->status = PGOREF_AP_NO_ROOM;
    }
    return ok(d);
}

/*@ CHECKS(d->words == \old(d->words) + 1 && d->options.scratch[\old(d->words)] == word);
    ensures d->words >= \old(d->words); assigns INDEX;
    ensures \forall integer i; 0 <= i < \old(d->words) ==>
                d->options.scratch[i] == \old(d->options.scratch[i]); */
static void push_word(decoder *d, uint32_t word)
{
    if (take_words(d, 1)) {
        d->options.scratch[d->words - 1] = word;
    }
}

/* ---- Strings (3.1) ---- */

/*@ READS(1); ensures readable(\result) && (ok(*d) ==> string_at(d->data, \old(d->at))); */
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
    /*@ loop invariant length <= last; loop assigns length; loop variant last - length; */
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
/*@ requires \valid(view);
    READS(0); ensures readable(view->context); assigns view->version_types, view->context; */
static field read_header(decoder *d, pgoref_ap_view *view)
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

    view->version_types = (uint32_t)known.value;
    view->context = read_string(d, FIELD(CONTEXT), context_size);
    return saved;
}

/* ---- The files (3.3) ---- */

/*@ predicate entries_at(uint8_t *data, uint32_t *entries, integer count) =
        \forall integer i; 0 <= i < count ==> string_at(data, entries[i] + ENTRY_HEAD); */

/* Sorts a copy of the names' offsets, in scratch that is given back afterwards. */
/*@ requires ok(*d) ==> entries_at(d->data, d->options.scratch, d->words);
    CHECKS(\true); ensures d->words == \old(d->words); assigns INDEX, d->place.item; */
static void require_distinct_names(decoder *d)
{
    const uint32_t count = d->words;
    if (take_words(d, count) && count > 1) {
        const uint32_t *entries = d->options.scratch;
        uint32_t *names = d->options.scratch + count;
        /*@ loop invariant i <= count && strings_at(d->data, names, i);
            loop assigns i, names[0 .. count - 1]; loop variant count - i; */
        for (uint32_t i = 0; i < count; i++) {
            names[i] = entries[i] + ENTRY_HEAD;
        }
        const uint32_t repeat = pgoref_ap_first_repeat(d->data, names, count);
        /*@ loop invariant sound(*d);
            loop assigns i, VERDICT, d->place.item; loop variant count - i; */
        for (uint32_t i = 0; i < count; i++) {
            const uint32_t offset = entries[i] + ENTRY_HEAD;
            const field name = {FIELD(NAME), offset, load_u32(d->data + offset - 4), 0};
            d->place.item = i;
            require(d, offset != repeat, RULE(NAME_REPEATED), name, 0);
        }
    }
    d->words = count;
}

/*@ requires d->words == 0;
    READS(0); ensures d->file_count == d->words;
    assigns d->part, d->place.item, d->file_count, INDEX; */
static void read_files(decoder *d)
{
    const field count = read_u32(d, FIELD(FILES_COUNT));
    const field size = read_u32(d, FIELD(FILES_SIZE));
    require(d, size.value >= PART_HEAD, RULE(FILES_SIZE), size, PART_HEAD);
    require_cap(d, RULE(FILES_CAP), size);

    const bound outer = enter(d, count.offset, size, RULE(FILES_OVERRUN));
    /*@ loop assigns INDEX;
        loop invariant ok(*d) ==> entries_at(d->data, d->options.scratch, d->words);
        READS_EACH(d->place.item, 1); */
    for (d->place.item = 0; more(d); d->place.item++) {
        const field type = read_u32(d, FIELD(FILE_TYPE));
        require(d, type.value <= PGOREF_AP_APP, RULE(FILE_TYPE), type, PGOREF_AP_APP);
        read_string(d, FIELD(NAME), read_u32(d, FIELD(NAME_SIZE)));
        push_word(d, type.offset);
    }
    d->part = outer;

    d->file_count = d->words;
    require(d, count.value == d->file_count, RULE(FILES_COUNT), count, d->file_count);
    require_distinct_names(d);
}

/* ---- The table (3.4) ---- */

/*@ READS(ROW_SIZE); */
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
/*@ READS(PART_HEAD + ROW_SIZE * \result); assigns d->part, d->place.item, INDEX;
    ensures ok(*d) ==> d->words == \old(d->words) + SECTION_WORDS * \result; */
static uint32_t read_table(decoder *d)
{
    const field count = read_u32(d, FIELD(TABLE_COUNT));
    const field size = read_u32(d, FIELD(TABLE_SIZE));
    const uint64_t expected = PART_HEAD + count.value * ROW_SIZE;
    require(d, size.value == expected, RULE(TABLE_SIZE), size, expected);
    require_cap(d, RULE(TABLE_CAP), size);

    const bound outer = enter(d, count.offset, size, d->part.overrun);
    uint64_t least_file = 0;
    /*@ loop assigns least_file, INDEX;
        loop invariant ok(*d) ==> d->words == \at(d->words, Pre) + SECTION_WORDS * d->place.item;
        READS_EACH(d->place.item, ROW_SIZE); */
    for (d->place.item = 0; more(d); d->place.item++) {
        least_file = read_row(d, least_file);
        take_words(d, SECTION_WORDS); /* read_section() fills these */
    }
    d->part = outer;
    return d->place.item;
}

/* ---- Records (3.8), chunks (3.7) and methods (3.6) ---- */

/*@ READS(0); assigns d->place.slot; */
static void read_slots(decoder *d)
{
    /*@ READS_EACH(d->place.slot, 0); */
    for (d->place.slot = 0; d->place.slot < PGOREF_AP_SLOTS; d->place.slot++) {
        read_u32(d, FIELD(SLOT_CLASS));
        const field file = read_u32(d, FIELD(SLOT_FILE));
        /* Without a branch, as used and unused slots alternate at random. */
        const bool known = (file.value == UINT32_MAX) + (file.value < d->file_count) > 0;
        require(d, known, RULE(SLOT_FILE), file, d->file_count);
    }
}

/*@ requires record_size <= CACHE_SIZE;
    READS(0); assigns d->part, d->place.kind, d->place.record, d->place.slot; */
static void read_chunk(decoder *d, uint32_t kind, uint32_t record_size)
{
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
    /*@ loop assigns least_pc, d->place.slot; READS_EACH(d->place.record, 1); */
    for (d->place.record = 0; more(d); d->place.record++) {
        least_pc = require_ascending(d, RULE(PC_ORDER), read_u32(d, FIELD(PC)), least_pc);
        if (kind == PGOREF_AP_CACHES) {
            read_slots(d);
        } else {
            read_number(d, FIELD(TAKEN), 8);
        }
        if (kind == PGOREF_AP_BRANCHES) {
            read_number(d, FIELD(NOT_TAKEN), 8);
        }
    }
    d->part = outer;
}

/*@ READS(1); assigns METHOD_STATE; */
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
    if (types.value & PGOREF_AP_CACHES) {
        read_chunk(d, PGOREF_AP_CACHES, CACHE_SIZE);
    }
    if (types.value & PGOREF_AP_BRANCHES) {
        read_chunk(d, PGOREF_AP_BRANCHES, BRANCH_SIZE);
    }
    if (types.value & PGOREF_AP_THROWS) {
        read_chunk(d, PGOREF_AP_THROWS, THROW_SIZE);
    }
    require(d, d->at == d->part.end, RULE(METHOD_LEFTOVER), size, d->at - idx.offset);
    d->part = outer;

    d->types_seen |= (uint32_t)types.value;
    push_word(d, idx.offset);
    return least_next;
}

/* ---- Sections (3.5) ---- */

/* `row` is the offset of the section's row, which read_table() has checked. */
/*@ requires row + ROW_SIZE <= d->at;
    requires d->file_count + SECTION_WORDS * (d->place.item + 1) <= d->words;
    READS(0); assigns d->place.method, METHOD_STATE; */
static void read_section(decoder *d, uint32_t row)
{
    const field checksum = {FIELD(ROW_CHECKSUM), row, 4, load_u32(d->data + row)};
    const field size = {FIELD(ROW_SIZE), row + 8, 4, load_u32(d->data + row + 8)};
    const uint32_t row_file = load_u32(d->data + row + 16);

    const bound outer = enter(d, d->at, size, RULE(SECTION_OVERRUN));
    if (!ok(d)) {
        return;
    }
    const uint32_t actual = checksum_of(d->data + d->at, (uint32_t)size.value);
    require(d, checksum.value == actual, RULE(CHECKSUM), checksum, actual);

    const uint32_t word = d->file_count + d->place.item * SECTION_WORDS;
    d->options.scratch[word + SECTION_OFFSET] = d->at;
    d->options.scratch[word + SECTION_SIZE] = (uint32_t)size.value;
    d->options.scratch[word + SECTION_FIRST_WORD] = d->words;

    const field count = read_u32(d, FIELD(METHOD_COUNT));
    require(d, count.value >= 1, RULE(SECTION_EMPTY), count, 1);
    const field file = read_u32(d, FIELD(SECTION_FILE));
    require(d, file.value == row_file, RULE(SECTION_MISMATCH), file, row_file);
    uint64_t least_idx = 0;
    /*@ loop assigns least_idx, METHOD_STATE; READS_EACH(d->place.method, 1); */
    for (d->place.method = 0; more(d); d->place.method++) {
        least_idx = read_method(d, least_idx);
    }
    require(d, count.value == d->place.method, RULE(METHOD_COUNT), count, d->place.method);
    d->part = outer;
}

/* ---- The whole file (3, 3.9) ---- */

/*@ requires readable(bytes) && d->data == bytes.data && d->at == d->words == 0;
    requires sound(*d) && valid_results(view, d->fault, d->options);
    ensures ok(*d) ==> valid_view(view) && readable(view->context);
    assigns *view, d->at, VERDICT, d->room, d->file_count, d->place.item, d->place.method;
    assigns METHOD_STATE, d->options.scratch[0 .. d->options.scratch_words - 1]; */
static void read_profile(decoder *d, pgoref_bytes bytes, pgoref_ap_view *view)
{
    const uint32_t cap = d->options.caps.file;
    const field excess = {FIELD(NONE), cap, 1, bytes.size};
    if (!require(d, bytes.size <= cap, RULE(FILE_CAP), excess, cap)) {
        return;
    }
    d->part = (bound){(uint32_t)bytes.size, RULE(TRUNCATED)};
    /* No file needs more, and so the count of words fits 32 bits. */
    const size_t enough = PGOREF_AP_SCRATCH_WORDS(bytes.size);
    d->room = (uint32_t)(d->options.scratch_words < enough ? d->options.scratch_words : enough);

    const field saved = read_header(d, view);
    read_files(d);
    const uint32_t table = d->at;
    const uint32_t rows = read_table(d);
    /*@ loop assigns d->place.method, METHOD_STATE; READS_EACH(d->place.item, 0); */
    for (d->place.item = 0; ok(d) && d->place.item < rows; d->place.item++) {
        read_section(d, table + PART_HEAD + d->place.item * ROW_SIZE);
    }
    const field rest = {FIELD(NONE), d->at, d->part.end - d->at, d->part.end - d->at};
    require(d, rest.size == 0, RULE(TRAILING), rest, 0);
    require(d, saved.value == d->types_seen, RULE(SAVED_TYPES), saved, d->types_seen);

    view->file_count = d->file_count;
    view->section_count = rows;
    view->bytes = bytes;
    view->index = d->options.scratch;
    view->index_words = d->words;
}

/*@ requires readable(bytes) && valid_options(options) && valid_results(view, fault, options);
    ensures \result == PGOREF_AP_OK ==> valid_view(view) && readable(view->context);
    assigns *view, *fault, options.scratch[0 .. options.scratch_words - 1]; */
static pgoref_ap_status decode(pgoref_bytes bytes, pgoref_ap_options options, pgoref_ap_view *view,
                               pgoref_ap_fault *fault)
{
    const pgoref_ap_caps usual = PGOREF_AP_OHOS6;
    decoder state = {.data = bytes.data, .options = options, .fault = fault};
    state.options.caps.buffer = options.caps.buffer > 0 ? options.caps.buffer : usual.buffer;
    state.options.caps.file = options.caps.file > 0 ? options.caps.file : usual.file;
    *fault = NO_FAULT;
    read_profile(&state, bytes, view);
    if (state.status != PGOREF_AP_OK) {
        *view = (pgoref_ap_view){0};
    }
    return state.status;
}

#ifdef __clang__
#pragma clang attribute pop
#endif

/* Both calls are inlined whole, so in the first the compiler drops all work for the observer. */
/*@ requires readable(bytes) && \valid_read(options) && valid_options(*options);
    requires valid_results(view, fault, *options);
    ensures \result == PGOREF_AP_OK ==> valid_view(view) && readable(view->context);
    assigns *view, *fault, options->scratch[0 .. options->scratch_words - 1]; */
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
