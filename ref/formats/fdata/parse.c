/* The parser (spec/fdata.md, 2 to 4). A read function returns false if it refuses the line. */
#include "fdata.h"

#include "faults.h"

#include <pgoref/support/number.h>
#include <pgoref/support/text.h>

#define CUT_SHORT "llvm-bolt would ignore the rest of the file"

enum { DIGITS_THAT_FIT = 16 }; /* in 64 bits, in either base */

/* ---- Fields ---- */

static inline void enter_record(fdata_parser *p)
{
    if (p->fields.visit) {
        enter_element(&p->fields, fdata_terms_of[p->type].list, p->counts[p->type]);
    }
}

/* `location` is empty for a field of the record itself. */
static inline void visit_part(fdata_parser *p, const char *location, const char *part,
                              pgoref_bytes text, const char *meaning)
{
    if (p->fields.visit) {
        visit_member(&p->fields, text, meaning, location, part);
    }
}

static inline const uint8_t *after_spaces(const uint8_t *at)
{
    while (*at == ' ') {
        at++;
    }
    return at;
}

static inline const uint8_t *after_blanks(const uint8_t *at)
{
    while (is_blank(*at)) {
        at++;
    }
    return at;
}

static inline unsigned plain_digit(uint8_t character, unsigned base)
{
    /* Each value is one too high, so that any other character has 0. */
    static const uint8_t values[256] = {['0'] = 1, 2,  3,          4,  5,  6,  7,  8,
                                        9,         10, ['a'] = 11, 12, 13, 14, 15, 16};
    return base == 10 ? character - (unsigned)'0' : values[character] - 1U;
}

/* Takes a field other than a name. `text` is empty at the end of the line, and includes any tab or
 * CR inside the field. True if the field is a few lower-case digits, as nearly all are; `value` is
 * then their value. */
static inline bool take_field(fdata_parser *p, unsigned base, pgoref_bytes *text, uint64_t *value)
{
    const uint8_t *start = after_spaces(p->at);
    const uint8_t *at = start;
    uint64_t sum = 0;
    for (unsigned digit; (digit = plain_digit(*at, base)) < base; at++) {
        sum = sum * base + digit;
    }
    const bool is_at_field_end = *at == ' ' || *at == '\n';
    p->at = is_at_field_end ? at : at + bytes_index(trim_end(rest_of_line(p, at)), ' ');
    *text = bytes_between(start, p->at);
    *value = sum;
    return is_at_field_end && at > start && at - start <= DIGITS_THAT_FIT;
}

static bool end_padded_line(fdata_parser *p, const char *layout)
{
    const uint8_t *padding = after_spaces(p->at);
    const uint8_t *end = after_blanks(padding);
    if (*end != '\n') {
        const pgoref_bytes extra = trim_end(rest_of_line(p, end));
        p->at = end + rest_of_line(p, end).size + 1;
        return fdata_tolerates(p, FDATA_RULE_FIELD_EXTRA, extra,
                               "\"%.*s\" follows the last field; %s", QUOTED(extra), layout);
    }
    p->at = end + 1;
    if (padding == end) {
        return true;
    }
    return fdata_tolerates(p, FDATA_RULE_LINE_END, bytes_between(padding, end),
                           "the line ends in %s, must end in LF alone",
                           end[-1] == '\r' ? "CRLF" : "a tab or a CR, and LF");
}

static inline bool end_line(fdata_parser *p, const char *layout)
{
    if (*p->at != '\n') {
        return end_padded_line(p, layout);
    }
    p->at++;
    return true;
}

/* ---- Records ---- */

static bool read_kind(fdata_parser *p, const char *role, uint32_t *kind)
{
    static const char *const meanings[] = {"outside any symbol", "in a symbol",
                                           "in a local symbol"};
    pgoref_bytes text;
    uint64_t value = 0;
    (void)take_field(p, 10, &text, &value);
    if (text.size == 0) {
        return lacks_field(p);
    }
    const unsigned digit = digit_value(text.data[0]);
    const bool is_kind = text.size == 1 && digit < 2 * FDATA_KINDS;
    const char *layout = fdata_terms_of[p->type].layout;
    *kind = digit % FDATA_KINDS;
    visit_part(p, role, "kind", text, is_kind ? meanings[*kind] : "the location's kind");
    if (!is_kind) {
        return fdata_tolerates(
            p, FDATA_RULE_KIND, text, "the kind is \"%.*s\", must be 0 to 5; %s", QUOTED(text),
            kind == &p->record.from.kind ? "every line is a record or a header" : layout);
    }
    return (digit >= FDATA_KINDS) == (p->type == FDATA_MEMORY) ||
           fdata_tolerates(p, FDATA_RULE_KIND_MIX, text, "the second kind is %u, must be %s; %s",
                           digit, p->type == FDATA_MEMORY ? "3, 4 or 5" : "0, 1 or 2", layout);
}

static bool read_name(fdata_parser *p, const char *role, pgoref_bytes *name)
{
    const pgoref_bytes rest = bytes_between(after_spaces(p->at), p->end);
    *name = (pgoref_bytes){rest.data, *p->at == ' ' ? fdata_name_size(rest, ' ') : rest.size};
    if (name->size == rest.size) {
        return lacks_field(p);
    }
    p->at = name->data + name->size;
    visit_part(p, role, "name", *name, "of the symbol or the object file");
    return true;
}

static bool read_offset(fdata_parser *p, const char *role, uint64_t *offset)
{
    pgoref_bytes text;
    const bool is_plain_number = take_field(p, 16, &text, offset);
    if (text.size == 0) {
        return lacks_field(p);
    }
    visit_part(p, role, "offset", text, "from its start, in hex");
    if (is_plain_number) {
        return true;
    }
    p->has_plain_offsets = false;
    const number_status status = parse_digits(text, 16, offset);
    if (status == NUMBER_MALFORMED) {
        return fdata_tolerates(p, FDATA_RULE_OFFSET, text,
                               "the offset is \"%.*s\", must be hex digits without 0x",
                               QUOTED(text));
    }
    return status == NUMBER_OK ||
           fdata_tolerates(p, FDATA_RULE_OFFSET_RANGE, text,
                           "the offset is %.*s, must be at most ffffffffffffffff", QUOTED(text));
}

static bool read_location(fdata_parser *p, const char *role, fdata_location *location)
{
    return read_kind(p, role, &location->kind) && read_name(p, role, &location->name) &&
           read_offset(p, role, &location->offset);
}

static bool read_locations(fdata_parser *p)
{
    const fdata_terms *terms = &fdata_terms_of[p->type];
    if (p->repeated_size > 0) {
        p->at += p->repeated_size;
        p->repeated_size = 0;
        return true;
    }
    p->record = (fdata_record){0};
    p->has_plain_offsets = true;
    return read_location(p, terms->from, &p->record.from) &&
           (!terms->to || read_location(p, terms->to, &p->record.to));
}

static bool parse_count(fdata_parser *p, pgoref_bytes text, int64_t *count)
{
    const bool is_negative = text.data[0] == '-';
    const pgoref_bytes digits = bytes_after(text, is_negative ? 1 : 0);
    const uint64_t limit = is_negative ? (uint64_t)INT64_MAX + 1 : (uint64_t)INT64_MAX;
    uint64_t magnitude = 0;
    const number_status status = parse_digits(digits, 10, &magnitude);
    *count = (int64_t)(is_negative ? 0 - magnitude : magnitude);
    if (status == NUMBER_MALFORMED) {
        return fdata_tolerates(p, FDATA_RULE_COUNT, text,
                               "the count is \"%.*s\", must be decimal digits", QUOTED(text));
    }
    return (status == NUMBER_OK && magnitude <= limit) ||
           fdata_tolerates(
               p, FDATA_RULE_COUNT_RANGE, text,
               "the count is %.*s, must be from -9223372036854775808 to 9223372036854775807",
               QUOTED(text));
}

/* Most of a merge's time is spent here. */
static inline bool read_count(fdata_parser *p, const char *part, const char *meaning,
                              int64_t *count)
{
    pgoref_bytes text;
    uint64_t value = 0;
    const bool is_plain_number = take_field(p, 10, &text, &value);
    if (text.size == 0) {
        return lacks_field(p);
    }
    visit_part(p, "", part, text, meaning);
    *count = (int64_t)value;
    return is_plain_number || parse_count(p, text, count);
}

static bool read_record(fdata_parser *p)
{
    const bool is_code = *p->at >= '0' && *p->at <= '2';
    p->type = fdata_type_of(*p->at, p->no_lbr);
    p->record.mispredicts = 0;
    enter_record(p);
    const fdata_terms *terms = &fdata_terms_of[p->type];
    if (is_code && p->counts[FDATA_MEMORY] > 0 &&
        !fdata_tolerates(p, FDATA_RULE_MEMORY_LAST, (pgoref_bytes){p->at, 1},
                         "a %s follows a memory record, so " CUT_SHORT, terms->record)) {
        return false;
    }
    const uint8_t *start = p->at;
    if (!read_locations(p)) {
        return false;
    }
    p->locations = bytes_between(start, p->at + 1);
    if (p->type == FDATA_BRANCH &&
        !read_count(p, "mispredicts", "times it was mispredicted", &p->record.mispredicts)) {
        return false;
    }
    if (!read_count(p, "count", "times it was seen", &p->record.count) ||
        !end_line(p, terms->layout)) {
        return false;
    }
    visit_part(p, "", "end", (pgoref_bytes){p->at - 1, 1}, "of the line");
    p->counts[p->type]++;
    return true;
}

/* The name is the whole line. llvm-bolt would read any blanks at its end as part of the name. */
static bool read_listed_symbol(fdata_parser *p)
{
    const pgoref_bytes rest = bytes_between(p->at, p->end);
    const pgoref_bytes line = {rest.data, fdata_name_size(rest, '\n')};
    p->type = FDATA_LISTED;
    if (line.size == rest.size) {
        return lacks_field(p);
    }
    pgoref_bytes name = trim_end(line);
    /* An escaped blank belongs to the name. */
    if (name.size < line.size && fdata_ends_in_escape(name)) {
        name.size++;
    }
    p->record = (fdata_record){.from = {name, 0, FDATA_SYMBOL, true}, .count = 1};
    enter_record(p);
    visit_part(p, "", "name", name, "of a function that ran");
    if (name.size < line.size &&
        !fdata_tolerates(p, FDATA_RULE_LINE_END, bytes_after(line, name.size),
                         "the name ends in a blank, so it matches no function")) {
        return false;
    }
    p->at = line.data + line.size + 1;
    visit_part(p, "", "end", (pgoref_bytes){p->at - 1, 1}, "of the line");
    p->counts[FDATA_LISTED]++;
    return true;
}

/* ---- The header ---- */

static bool has_records(const fdata_parser *p)
{
    return p->counts[FDATA_BRANCH] + p->counts[FDATA_SAMPLE] + p->counts[FDATA_MEMORY] > 0;
}

static bool take_keyword(fdata_parser *p, const char *keyword, bool is_repeated, const char *path,
                         const char *meaning)
{
    const pgoref_bytes text = {p->at, strlen(keyword)};
    p->at += text.size;
    if (p->fields.visit) {
        visit_text(&p->fields, text, meaning, "%s", path);
    }
    return !(is_repeated || has_records(p)) ||
           fdata_tolerates(p, FDATA_RULE_HEADER_PLACE, text,
                           "%s %s, must come once and before the records", keyword,
                           is_repeated ? "is repeated" : "follows a record");
}

/* Checks that the rest of the line does not contain `run`, a run of spaces. */
static bool check_spaces(fdata_parser *p, const char *run)
{
    const pgoref_bytes rest = rest_of_line(p, p->at);
    const size_t found = bytes_find(rest, bytes_of(run));
    if (found == rest.size) {
        return true;
    }
    return fdata_tolerates(p, FDATA_RULE_HEADER_SPACE,
                           (pgoref_bytes){rest.data + found + strlen(run) - 1, 1},
                           "the header has a space too many, which llvm-bolt refuses");
}

static bool read_events(fdata_parser *p, pgoref_bytes events)
{
    p->at += events.size;
    pgoref_bytes event;
    for (size_t i = 0; (event = fdata_next_word(&events)).size > 0; i++) {
        if (p->fields.visit) {
            visit_text(&p->fields, event, "what was sampled", "events[%zu]", i);
        }
        if (!fdata_is_event(event) &&
            !fdata_tolerates(p, FDATA_RULE_EVENT, event,
                             "the event is \"%.*s\", must hold no backslash, tab or CR",
                             QUOTED(event))) {
            return false;
        }
    }
    return true;
}

static bool read_no_lbr(fdata_parser *p)
{
    const uint8_t *start = p->at;
    if (!take_keyword(p, FDATA_NO_LBR, p->no_lbr, "no_lbr", "the records are samples")) {
        return false;
    }
    if (p->bolted && !fdata_tolerates(p, FDATA_RULE_HEADER_ORDER, bytes_between(start, p->at),
                                      "no_lbr follows boltedcollection, which llvm-bolt refuses")) {
        return false;
    }
    const pgoref_bytes events = trim_end(rest_of_line(p, p->at));
    if (!check_spaces(p, "  ") || !read_events(p, events) || !end_line(p, "")) {
        return false;
    }
    p->no_lbr = true;
    p->events = events;
    return true;
}

static bool read_flag_line(fdata_parser *p, const char *keyword, bool *flag, const char *path,
                           const char *meaning)
{
    if (!take_keyword(p, keyword, *flag, path, meaning)) {
        return false;
    }
    if (*after_blanks(p->at) == '\n' && !check_spaces(p, " ")) {
        return false;
    }
    if (!end_line(p, "this header line has one word")) {
        return false;
    }
    *flag = true;
    return true;
}

/* ---- Lines ---- */

static const char *consequence(const fdata_parser *p)
{
    return p->lists_symbols ? "its name matches no function" : CUT_SHORT;
}

static bool skip_bom(fdata_parser *p, pgoref_bytes *line)
{
    const pgoref_bytes bom = {line->data, bom_size(*line)};
    *line = bytes_after(*line, bom.size);
    return bom.size == 0 ||
           fdata_tolerates(p, FDATA_RULE_BOM, bom, "a byte order mark starts the line, so %s",
                           consequence(p));
}

static bool blank_line(fdata_parser *p, pgoref_bytes line)
{
    return p->lists_symbols ||
           fdata_tolerates(p, FDATA_RULE_BLANK_LINE, line, "the line is blank, so " CUT_SHORT);
}

/* Reads a line that may be something other than a record: all of it, or up to the record in it. */
static bool read_other_line(fdata_parser *p, bool *has_record)
{
    pgoref_bytes line = rest_of_line(p, p->at);
    if (!skip_bom(p, &line)) {
        return false;
    }
    const pgoref_bytes text = trim_start(line);
    p->at = text.data;
    if (text.size == 0) {
        p->at++; /* the LF */
        return blank_line(p, line);
    }
    if (text.size < line.size &&
        !fdata_tolerates(p, FDATA_RULE_INDENT, bytes_between(line.data, text.data),
                         "the line is indented, so %s", consequence(p))) {
        return false;
    }
    if (p->lists_symbols) {
        *has_record = bom_size(text) == 0; /* a second mark is skipped like the first */
        return true;
    }
    if (bytes_start_with(text, bytes_of(FDATA_SYMBOLS)) && !p->no_lbr && !p->bolted &&
        !has_records(p)) {
        return read_flag_line(p, FDATA_SYMBOLS, &p->lists_symbols, "lists_symbols",
                              "each line names a function");
    }
    if (bytes_start_with(text, bytes_of(FDATA_NO_LBR))) {
        return read_no_lbr(p);
    }
    *has_record = !bytes_start_with(text, bytes_of(FDATA_BOLTED));
    if (*has_record) {
        return true;
    }
    return read_flag_line(p, FDATA_BOLTED, &p->bolted, "bolted", "from a binary that BOLT wrote");
}

static void read_tail(fdata_parser *p)
{
    const pgoref_bytes all = text_of(p->input);
    pgoref_bytes tail = tail_of(p);
    const pgoref_bytes text = trim_end(bytes_after(tail, bom_size(tail)));
    p->line = p->end;
    if (text.size > 0) {
        (void)fdata_tolerates(
            p, FDATA_RULE_TRUNCATED, point_at(all.data + all.size), "%s",
            has_lone_cr(p) ? "the lines end in CR alone, must end in LF"
                           : "the last line has no newline, so it may be cut short; add one if it "
                             "is whole");
    } else if (skip_bom(p, &tail) && tail.size > 0) {
        (void)blank_line(p, tail);
    }
    if (p->status == PGOREF_OK && !has_records(p) && !p->lists_symbols) {
        (void)fdata_tolerates(p, FDATA_RULE_EMPTY, point_at(all.data + all.size),
                              "the file has no record, must have at least one");
    }
}

fdata_parser fdata_start(const pgoref_input *input)
{
    const pgoref_bytes lines = bytes_through_last(text_of(input), '\n');
    return (fdata_parser){.input = input, .at = lines.data, .end = lines.data + lines.size};
}

bool fdata_next(fdata_parser *p)
{
    while (p->status == PGOREF_OK && p->at < p->end) {
        p->line = p->at;
        bool has_record = *p->at >= '0' && *p->at <= '9';
        bool is_good = has_record || read_other_line(p, &has_record);
        if (is_good && has_record) {
            if (p->lists_symbols) {
                is_good = read_listed_symbol(p);
            } else {
                is_good = read_record(p);
            }
        }
        if (!is_good) {
            p->at = p->line + rest_of_line(p, p->line).size + 1;
            p->repeated_size = 0;
        } else if (has_record) {
            return true;
        }
    }
    if (p->status == PGOREF_OK) {
        read_tail(p);
    }
    return false;
}

bool fdata_expect_locations(fdata_parser *p, pgoref_bytes head, pgoref_bytes rest)
{
    const pgoref_bytes text = bytes_between(p->at, p->end);
    const bool is_repeated =
        bytes_start_with(text, head) && bytes_start_with(bytes_after(text, head.size), rest);
    p->repeated_size = is_repeated ? head.size + rest.size : 0;
    return is_repeated;
}

void fdata_reread(fdata_parser *p, size_t offset)
{
    p->at = p->input->bytes.data + offset;
    p->counts[FDATA_MEMORY] = 0; /* the order of records was checked the first time */
    (void)fdata_next(p);
}
