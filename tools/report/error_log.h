/* Errors as data, for JSON reports. */
#ifndef REPORT_ERROR_LOG_H
#define REPORT_ERROR_LOG_H

#include <pgoref/support/model.h>

/* An error as reports hold it. */
typedef struct error_record {
    pgoref_bytes rule;
    uint64_t offset, size, line, column;
    pgoref_bytes path, message;
    bool is_note;
} error_record;

typedef LIST_OF(error_record) error_records;
DECLARE_LIST(error_records_type, error_record);

/* A reporter's context, for log_error(). Set `memory` and zero the rest. */
typedef struct error_log {
    arena *memory;
    pgoref_buffer records;
} error_log;

void log_error(void *context, const pgoref_error *error);

/* Moves the records into the log's arena, and returns them. */
error_records finish_error_log(error_log *log);

#endif
