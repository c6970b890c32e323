/* The JSON form of a log (spec/trace.md, 4). */
#include "trace.h"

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
