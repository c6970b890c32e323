/* Generating an .ap file that breaks one rule, and no other where the layout allows. Either the
 * model is changed, and the encoder writes it although it is invalid, or the bytes are edited. */
#include "ap_fitted.h"
#include "ap_target.h"
#include "edges.h"

#include <pgoref/support/number.h>

/* One way to break a rule. ap_target.h explains the capital letters. */
typedef struct {
    size_t rule;
    const char *at; /* where the spec reports the error, as a place in the unedited file */
    const char *edits[2];
    void (*change)(ap_target *target);
    bool loses_size; /* the file ends long before the requested size */
} way;

#define WAY(name, place, ...)                                                                      \
    {                                                                                              \
        .rule = PGOREF_AP_RULE_##name, .at = place, __VA_ARGS__                                    \
    }
#define EDIT(name, place, ...) WAY(name, place, .edits = {__VA_ARGS__})
/* Sets the field at which the error is reported. */
#define SET(name, path, value) EDIT(name, path, "set " path "=" value)
#define SET_AFTER(prepare, name, path, value)                                                      \
    WAY(name, path, .edits = {"set " path "=" value}, .change = (prepare))
#define EDIT_AFTER(prepare, name, place, ...)                                                      \
    WAY(name, place, .edits = {__VA_ARGS__}, .change = (prepare))
#define CUT(place, where) WAY(TRUNCATED, place, .edits = {"cut " where}, .loses_size = true)
#define CHANGE(name, place, function) WAY(name, place, .change = (function))

static const way ways[] = {
    CHANGE(FILE_CAP, "15728640", NULL),
    CUT("header.saved_types", "header.saved_types+<4"),
    CUT("header.context_size", "$header.context-1"),
    CUT("files.size", "files.size+<4"),
    CUT("files.size", "files[F].name+P"),
    CUT("table.count", "table.count+<4"),
    CUT("table.size", "table[S]+<20"),
    CUT("table[S].size", "sections[S]+<8"),
    CUT("table[S].size", "M+<16"),
    EDIT(TRUNCATED, "table[Z].size", "cut end-1"),
    EDIT(TRUNCATED, "table[Z].size", "cut end-1<10"),
    SET(TRUNCATED, "table[Z].size", "+1"),

    EDIT_AFTER(ap_with_empty_context, STRING_EMPTY, "header.context_size", "trim header.context=1"),
    EDIT_AFTER(ap_with_empty_name, STRING_EMPTY, "files[F].name_size", "trim files[F].name=1"),
    EDIT(STRING_END, "header.context", "put $header.context-1=2<10"),
    EDIT(STRING_END, "files[F].name", "put $files[F].name-1=01"),
    EDIT(STRING_END, "files[F].name", "put $files[F].name-1=80"),
    EDIT(STRING_NUL, "header.context", "put header.context+X=00"),
    EDIT(STRING_NUL, "files[F].name", "put files[F].name+P=00"),

    EDIT(MAGIC, "header.magic", "flip header.magic+<4:<8"),
    EDIT(VERSION, "header.version", "flip header.version+<4:<8"),
    SET(VERSION_TYPES, "header.version_types", "+8"),
    SET(VERSION_TYPES, "header.version_types", "+H"),
    CHANGE(SAVED_TYPES_ALLOWED, "header.saved_types", ap_forbid_kind),
    SET(HEADER_SIZE, "header.size", "+D"),
    CHANGE(HEADER_CAP, "header.size", ap_exceed_header_cap),

    SET_AFTER(ap_with_no_files, FILES_SIZE, "files.size", "<8"),
    CHANGE(FILES_CAP, "files.size", ap_exceed_files_cap),
    EDIT(FILES_OVERRUN, "files[Y].name_size", "set files.size=+-1"),
    SET(FILES_OVERRUN, "files[F].name_size", "+0x1000000"),
    SET(FILES_OVERRUN, "files[F].name_size", "+0x80000000"),
    SET(FILES_OVERRUN, "files[F].name_size", "0xffffffff"),
    SET(FILE_TYPE, "files[F].type", "3"),
    SET(FILE_TYPE, "files[F].type", "+H"),
    SET(FILE_TYPE, "files[F].type", "0xffffffff"),
    SET(FILES_COUNT, "files.count", "+D"),
    CHANGE(NAME_REPEATED, "files[F].name", ap_repeat_name),

    SET(TABLE_SIZE, "table.size", "+D"),
    EDIT(TABLE_SIZE, "table.size", "set table.count=+0x40000000"), /* the product wraps */
    CHANGE(TABLE_CAP, "table.size", ap_exceed_table_cap),
    SET(SECTION_ZIPPED, "table[S].zipped_size", "+D"),
    SET(SECTION_SIZE, "table[S].size", "<8"),
    CHANGE(SECTION_CAP, "table[S].size", ap_exceed_section_cap),
    SET(SECTION_TYPE, "table[S].type", "<4"),
    SET(SECTION_TYPE, "table[S].type", "+D"),
    EDIT(SECTION_FILE, "table[Z].file", "set table[Z].file=N", "set sections[Z].file=N"),
    EDIT(SECTION_FILE, "table[S].file", "set table[S].file=+H", "set sections[S].file=+H"),
    EDIT(SECTION_FILE, "table[S].file", "set table[S].file=-1", "set sections[S].file=-1"),
    CHANGE(SECTION_ORDER, "table[S].file", ap_misorder_sections),

    SET(CHECKSUM, "table[S].checksum", "+D"),
    /* An edit that writes to a checksum keeps it from being resealed. */
    EDIT(CHECKSUM, "table[S].checksum", "flip M.class_idx+<4:<8", "set table[S].checksum=+0"),
    CHANGE(SECTION_EMPTY, "sections[S].method_count", ap_insert_empty_section),
    SET(SECTION_MISMATCH, "sections[S].file", "+D"),
    EDIT(SECTION_OVERRUN, "$sections[S]", "pad sections[S]=ffffff",
         "set sections[S].method_count=+1"),
    SET(SECTION_OVERRUN, "Q.chunk_size", "+1"),
    SET(SECTION_OVERRUN, "M.chunk_size", "+0x1000000"),
    SET(SECTION_OVERRUN, "M.chunk_size", "+0x80000000"),
    SET(SECTION_OVERRUN, "M.chunk_size", "0xffffffff"),
    SET(METHOD_COUNT, "sections[S].method_count", "+1"),
    SET(METHOD_COUNT, "sections[S].method_count", "+H"),
    SET_AFTER(ap_with_two_methods, METHOD_COUNT, "sections[S].method_count", "+-1"),

    CHANGE(METHOD_ORDER, "M.method_idx", ap_misorder_methods),
    SET(METHOD_TYPES, "M.saved_type", "+8"),
    SET(METHOD_TYPES, "M.saved_type", "+H"),
    SET_AFTER(ap_with_empty_method, METHOD_SIZE, "M.chunk_size", "<16"),
    EDIT_AFTER(ap_with_empty_method, METHOD_OVERRUN, "$M", "set M.saved_type=K"),
    EDIT_AFTER(ap_with_chunk_last, METHOD_OVERRUN, "C.size", "trim M=1"),
    EDIT_AFTER(ap_with_chunk_last, METHOD_OVERRUN, "C.size", "set C.count=+1", "set C.size=+W"),
    EDIT(METHOD_LEFTOVER, "M.chunk_size", "pad M=0<10"),
    EDIT(METHOD_LEFTOVER, "M.chunk_size", "pad M=0<10abcdef"),

    SET_AFTER(ap_with_records, CHUNK_TYPE, "C.type", "J"),
    SET_AFTER(ap_with_records, CHUNK_TYPE, "C.type", "+D"),
    EDIT_AFTER(ap_with_one_record, CHUNK_EMPTY, "C.count", "remove C[0]"),
    SET_AFTER(ap_with_records, CHUNK_SIZE, "C.size", "+D"),
    EDIT_AFTER(ap_with_records, CHUNK_SIZE, "C.size", "set C.count=+D"),
    EDIT_AFTER(ap_with_records, CHUNK_SIZE, "C.size", "set C.count=+0x40000000"), /* it wraps */
    CHANGE(PC_ORDER, "C[R].pc", ap_misorder_records),
    SET_AFTER(ap_with_caches, SLOT_FILE, "C[R].slots[L].file", "N"),
    SET_AFTER(ap_with_caches, SLOT_FILE, "C[R].slots[L].file", "+H"),
    SET_AFTER(ap_with_caches, SLOT_FILE, "C[R].slots[L].file", "H"),
    SET_AFTER(ap_with_caches, SLOT_FILE, "C[R].slots[L].file", "-2"),
    EDIT_AFTER(ap_with_caches, SLOT_FILE, "C[R].slots[L].file", "set C[R].slots[L].file=N",
               "set C[R].slots[L].class_idx=0xffffffff"),

    EDIT(TRAILING, "end", "append 0<10"),
    EDIT(TRAILING, "end", "append 0000000000000000"),
    EDIT_AFTER(ap_with_all_kinds, SAVED_TYPES, "header.saved_types", "flip header.saved_types:<3"),
};

static bool can_break(size_t rule)
{
    return PICK_WAY(&(rng){0}, ways, rule) != NULL;
}

/* Finds the place of the fault in `file`, and then edits it into `out`. */
static pgoref_status edit_file(ap_target *target, const way *chosen, pgoref_buffer *file,
                               pgoref_buffer *out)
{
    generator *g = target->g;
    const char *edits[COUNT_OF(chosen->edits)];
    size_t count = 0;
    for (; count < COUNT_OF(edits) && chosen->edits[count]; count++) {
        edits[count] = ap_expand(target, chosen->edits[count]);
    }
    const char *place = ap_expand(target, chosen->at);
    pgoref_input written = g->output;
    written.bytes = buffer_bytes(file);
    pgoref_status status = g->memory->status;
    if (status == PGOREF_OK) {
        status = pgoref_find_place(&written, bytes_of(place), &g->fault);
    }
    if (status != PGOREF_OK) {
        return status;
    }
    return count > 0 ? pgoref_patch(&written, edits, count, true, out) : buffer_move(out, file);
}

static pgoref_status generate_broken(generator *g, size_t rule, pgoref_buffer *out)
{
    if (rule == PGOREF_AP_RULE_FILE_CAP) { /* a file that is valid in the other dialect */
        g->size = max_size(g->size, pgoref_ap_dialect_caps(AP_OHOS7).file + 1);
        g->output.dialect = AP_OHOS6;
    }
    const way *chosen = NULL;
    do {
        chosen = PICK_WAY(&g->random, ways, rule);
    } while (chosen->loses_size && !g->is_size_free);
    ap_target target;
    if (!ap_choose_target(g, &target)) {
        return PGOREF_NO_MEMORY;
    }
    if (chosen->change) {
        chosen->change(&target);
    }
    if (g->memory->status == PGOREF_OK) {
        ap_fill_to_size(&target);
    }

    pgoref_buffer file = {0};
    const pgoref_input silent = {.format = &ap_format, .dialect = g->output.dialect};
    pgoref_status status = g->memory->status;
    if (status == PGOREF_OK) {
        status = ap_write(&silent, &target.profile, true, &file);
    }
    if (status != PGOREF_NO_MEMORY && file.size > 0) {
        status = edit_file(&target, chosen, &file, out);
    }
    pgoref_buffer_free(&file);
    return status;
}

const golden_format ap_golden = {
    .format = &ap_format,
    .knobs = ap_knobs,
    .knob_count = AP_KNOBS,
    .generate = ap_generate,
    .can_break = can_break,
    .generate_broken = generate_broken,
    .can_misfit = ap_can_misfit,
    .generate_fitted = ap_generate_fitted,
};
