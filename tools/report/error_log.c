#include "error_log.h"

#include "hints.h"

static const error_record no_place = {.offset = UINT64_MAX};
#define MODEL_OWNER error_record
static const model_member error_members[] = {
    MODEL_MEMBER(rule, model_bytes, OMIT_DEFAULT), MODEL_MEMBER(offset, model_u64, OMIT_DEFAULT),
    MODEL_MEMBER(size, model_u64, OMIT_DEFAULT),   MODEL_MEMBER(line, model_u64, OMIT_DEFAULT),
    MODEL_MEMBER(column, model_u64, OMIT_DEFAULT), MODEL_MEMBER(path, model_bytes, OMIT_DEFAULT),
    MODEL_MEMBER(message, model_bytes, REQUIRED),  MODEL_MEMBER(is_note, model_bool, OMIT_DEFAULT),
};
static DESCRIBE_OBJECT(error_record_type, error_members, MODEL_ONE_LINE, MODEL_DEFAULT(no_place));
#undef MODEL_OWNER
DESCRIBE_LIST(error_records_type, error_record_type, MODEL_INDENTED);

void log_error(void *context, const pgoref_error *error)
{
    hinted_error hinted;
    error = add_hint(error, &hinted);
    error_log *log = context;
    arena *memory = log->memory;
    const error_record record = {bytes_of(error->rule ? error->rule->id : ""),
                                 error->has_offset ? error->offset : no_place.offset,
                                 error->size,
                                 error->line,
                                 error->column,
                                 arena_copy(memory, bytes_of(error->path ? error->path : "")),
                                 arena_copy(memory, bytes_of(error->message)),
                                 error->is_note};
    buffer_append(&log->records, &record, sizeof record);
}

error_records finish_error_log(error_log *log)
{
    error_records kept;
    KEEP_LIST(kept, log->memory, &log->records);
    return kept;
}
