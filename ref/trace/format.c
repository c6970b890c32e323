/* The rules of spec/trace.md, word for word, the JSON form, and the format's table. */
#include "trace.h"

#define RULE(name) [TRACE_RULE_##name]
#define CORRUPTION true
#define FORM false

const pgoref_rule trace_rules[TRACE_RULES] = {
    RULE(NO_TABLE) = {"TRACE-NO-TABLE", "A log MUST hold at least one table.", CORRUPTION, 0},
    RULE(TITLE) = {"TRACE-TITLE",
                   "A message that holds the title, and is no row, MUST hold nothing else.", FORM,
                   0},
    RULE(STRAY) = {"TRACE-STRAY",
                   "A separator, and a message with columns while any table is open, MUST come "
                   "from a source that has a table open.",
                   CORRUPTION, 0},
    RULE(TRUNCATED) = {"TRACE-TRUNCATED",
                       "A table MUST end before its source's next notice or title, and before "
                       "the log does.",
                       CORRUPTION, 0},
    RULE(ORDER) = {"TRACE-ORDER",
                   "A title MUST be followed by the caption, the headings, any rows, a separator, "
                   "the last two footers or all three, and a separator, in that order.",
                   CORRUPTION, 0},
    RULE(COLUMNS) = {"TRACE-COLUMNS",
                     "A row MUST end in six cells of 20 bytes, each starting with a space and "
                     "ending in a digit.",
                     CORRUPTION, 0},
    RULE(NAME_WIDTH) = {"TRACE-NAME-WIDTH", "A row MUST have at least 40 bytes before its cells.",
                        FORM, 0},
    RULE(ID) = {"TRACE-ID", "Id MUST be a whole number of at most 4,294,967,295.", CORRUPTION, 0},
    RULE(CODE_SIZE) = {"TRACE-CODE-SIZE",
                       "CodeSize MUST be a whole number of at most 4,294,967,295.", CORRUPTION, 0},
    RULE(HOTNESS) = {"TRACE-HOTNESS", "Hotness MUST be 0 or 1.", CORRUPTION, 0},
    RULE(COUNT) = {"TRACE-COUNT",
                   "Count MUST be from 1 to 10^15, spelled as by `%g` if that is exact, and "
                   "otherwise as a whole number.",
                   CORRUPTION, 0},
    RULE(TIME) = {"TRACE-TIME",
                  "Avg and Total MUST be a whole number, a point and three digits, and at most "
                  "10^12.",
                  CORRUPTION, 0},
    RULE(ROW_REPEATED) = {"TRACE-ROW-REPEATED",
                          "Two rows of a table MUST NOT agree in all of name, Id and CodeSize.",
                          CORRUPTION, 0},
    RULE(FOOTER) = {"TRACE-FOOTER",
                    "A footer MUST be its label, padded to 40 bytes, and a finite number without "
                    "a sign, spelled as by `%g`.",
                    CORRUPTION, 0},
};

const pgoref_rule trace_rule_writable = {
    "TRACE-WRITABLE", "The tables that a writer is given MUST read back unchanged.", FORM, 0};

static const json_member row_members[] = {
    JSON_MEMBER(trace_row, id, json_u32, JSON_REQUIRED),
    JSON_MEMBER(trace_row, name, json_bytes, JSON_REQUIRED),
    JSON_MEMBER(trace_row, code_size, json_u32, JSON_OPTIONAL),
    JSON_MEMBER(trace_row, hotness, json_bool, JSON_OPTIONAL),
    JSON_MEMBER(trace_row, count, json_u64, JSON_REQUIRED),
    JSON_MEMBER(trace_row, avg_us, json_u64, JSON_REQUIRED),
    JSON_MEMBER(trace_row, total_us, json_u64, JSON_REQUIRED),
};
static const json_type row_type = {JSON_OBJECT_OF(trace_row, row_members), .one_line = true};
static const json_type rows_type = {JSON_LIST_OF(row_type)};

static const json_member change_members[] = {
    JSON_MEMBER(trace_prefix_change, line, json_u32, JSON_REQUIRED),
    JSON_MEMBER(trace_prefix_change, prefix, json_bytes, JSON_REQUIRED),
};
static const json_type change_type = {JSON_OBJECT_OF(trace_prefix_change, change_members),
                                      .one_line = true};
static const json_type changes_type = {JSON_LIST_OF(change_type)};

const trace_table trace_empty_table = {
    .prefix = {(const uint8_t *)TRACE_HOST_PREFIX, sizeof TRACE_HOST_PREFIX - 1},
    .has_notice = true,
    .footers = {TRACE_NO_FOOTER, 0, 0}};
static const json_member table_members[] = {
    JSON_MEMBER(trace_table, prefix, json_bytes, JSON_OPTIONAL),
    JSON_MEMBER(trace_table, has_notice, json_bool, JSON_QUIET),
    JSON_MEMBER(trace_table, rows, rows_type, JSON_OPTIONAL),
    JSON_MEMBER_AS("merge_before_save_ms", trace_table, footers[0], json_double, JSON_QUIET),
    JSON_MEMBER_AS("merge_with_exist_ap_ms", trace_table, footers[1], json_double, JSON_OPTIONAL),
    JSON_MEMBER_AS("save_and_rename_ms", trace_table, footers[2], json_double, JSON_OPTIONAL),
    JSON_MEMBER_AS("prefix_changes", trace_table, changes, changes_type, JSON_QUIET),
};
static const json_type table_type = {JSON_OBJECT_OF(trace_table, table_members),
                                     .fallback = &trace_empty_table};
static const json_type tables_type = {JSON_LIST_OF(table_type)};

static const json_member log_members[] = {
    JSON_MEMBER(trace_log, tables, tables_type, JSON_REQUIRED),
};
const json_type trace_log_type = {JSON_OBJECT_OF(trace_log, log_members), .format = "trace"};

/* By the start of a table, or by its end if the log has lost that. */
static bool recognise(pgoref_bytes bytes)
{
    return bytes_find(bytes, bytes_of("========== PGO Trace ==========")) < bytes.size ||
           bytes_find(bytes, trace_lines[TRACE_END - 1].text) < bytes.size;
}

const pgoref_format trace_format = {
    .name = "trace",
    .extension = ".log",
    .dialects = (const char *const[]){"ark", NULL},
    .is_text = true,
    .rules = trace_rules,
    .rule_count = TRACE_RULES,
    .other_rules = &trace_rule_writable,
    .other_rule_count = 1,
    .recognise = recognise,
    .check = trace_check,
    .model_type = &trace_log_type,
    .read = trace_read,
    .write = trace_write,
    .knobs = trace_knobs,
    .knob_count = TRACE_KNOBS,
    .generate = trace_generate,
    .generate_broken = trace_generate_broken,
    .merger = &trace_merger,
    .indexer = &trace_indexer,
    .summariser = &trace_summariser,
};
