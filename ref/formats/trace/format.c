/* Recognising a PGO Trace log, and the format's entry in the table of formats. */
#include "trace.h"

/* Looks for the title of a table, or for its last footer in case the log has lost the title. */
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
    .is_embedded = true,
    .rules = trace_rules,
    .rule_count = TRACE_RULES,
    .all_rule_count = TRACE_ALL_RULES,
    .recognise = recognise,
    .check = trace_check,
    .model = &trace_log_type,
    .read = trace_read,
    .write = trace_write,
    .print = trace_print_log,
    .merger = &trace_merger,
    .indexer = &trace_indexer,
};
