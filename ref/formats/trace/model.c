/* The JSON form of a log (spec/trace.md, 4). */
#include "trace.h"

#define MODEL_OWNER trace_row
static const model_member row_members[] = {
    MODEL_MEMBER(id, model_u32, REQUIRED),        MODEL_MEMBER(name, model_bytes, REQUIRED),
    MODEL_MEMBER(code_size, model_u32, OPTIONAL), MODEL_MEMBER(hotness, model_bool, OPTIONAL),
    MODEL_MEMBER(count, model_u64, REQUIRED),     MODEL_MEMBER(avg_us, model_u64, REQUIRED),
    MODEL_MEMBER(total_us, model_u64, REQUIRED),
};
DESCRIBE_OBJECT(trace_row_type, row_members, MODEL_ONE_LINE);
#undef MODEL_OWNER
static DESCRIBE_LIST(rows_type, trace_row_type, MODEL_INDENTED);

#define MODEL_OWNER trace_prefix_change
static const model_member change_members[] = {
    MODEL_MEMBER(line, model_u32, REQUIRED),
    MODEL_MEMBER(prefix, model_bytes, REQUIRED),
};
static DESCRIBE_OBJECT(change_type, change_members, MODEL_ONE_LINE);
#undef MODEL_OWNER
static DESCRIBE_LIST(changes_type, change_type, MODEL_INDENTED);

const trace_table trace_empty_table = {
    .prefix = {(const uint8_t *)TRACE_HOST_PREFIX, sizeof TRACE_HOST_PREFIX - 1},
    .has_notice = true,
    .footers = {TRACE_NO_FOOTER, 0, 0}};
#define MODEL_OWNER trace_table
static const model_member table_members[] = {
    MODEL_MEMBER(prefix, model_bytes, OPTIONAL),
    MODEL_MEMBER(has_notice, model_bool, OMIT_DEFAULT),
    MODEL_ITEMS_MEMBER(rows, row_count, rows_type, OPTIONAL),
    MODEL_MEMBER_AS("merge_before_save_ms", footers[0], model_double, OMIT_DEFAULT),
    MODEL_MEMBER_AS("merge_with_exist_ap_ms", footers[1], model_double, OPTIONAL),
    MODEL_MEMBER_AS("save_and_rename_ms", footers[2], model_double, OPTIONAL),
    MODEL_ITEMS_MEMBER_AS("prefix_changes", changes, change_count, changes_type, OMIT_DEFAULT),
};
static DESCRIBE_OBJECT(table_type, table_members, MODEL_INDENTED, MODEL_DEFAULT(trace_empty_table));
#undef MODEL_OWNER
static DESCRIBE_LIST(tables_type, table_type, MODEL_INDENTED);

#define MODEL_OWNER trace_log
static const model_member log_members[] = {
    MODEL_ITEMS_MEMBER(tables, table_count, tables_type, REQUIRED),
};
DESCRIBE_OBJECT(trace_log_type, log_members, MODEL_INDENTED, .format = "trace");
#undef MODEL_OWNER
