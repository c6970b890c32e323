#include "trace.h"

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
    .other_rules = trace_other_rules,
    .other_rule_count = TRACE_OTHER_RULES,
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
