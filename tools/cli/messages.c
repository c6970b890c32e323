/* Standard error, exit codes, and errors as data. */
#include "cli.h"

#include "support/report.h"
#include "support/text.h"

#include <stdio.h>
#include <unistd.h>

static void print_line(pgoref_buffer *line)
{
    put_char(line, '\n');
    const char *text = buffer_string(line);
    fputs(line->status == PGOREF_OK ? text : "pgoref: out of memory\n", stderr);
    pgoref_buffer_free(line);
}

void print_error(void *context, const pgoref_error *error)
{
    (void)context;
    pgoref_error named = *error;
    named.file = error->file ? error->file : "pgoref";
    pgoref_buffer line = {0};
    put_error(&line, &named);
    print_line(&line);
}

static const pgoref_input the_tool = {.reporter = {print_error, NULL}};

int complain(const char *format, ...)
{
    va_list list;
    va_start(list, format);
    report_list(&the_tool, (pgoref_error){0}, format, list);
    va_end(list);
    return EXIT_TROUBLE;
}

int usage_error(const arguments *args, const char *format, ...)
{
    char message[1024];
    va_list list;
    va_start(list, format);
    vsnprintf(message, sizeof message, format, list);
    va_end(list);
    return complain("%s: %s; see `pgoref %s --help`", args->command->name, message,
                    args->command->name);
}

void show_progress(const char *format, ...)
{
    if (isatty(STDERR_FILENO)) {
        va_list list;
        va_start(list, format);
        fputs("\r\033[K", stderr);
        vfprintf(stderr, format, list);
        va_end(list);
    }
}

pgoref_bytes rule_prefix(const pgoref_format *format)
{
    const pgoref_bytes id = bytes_of(format->rules[0].id);
    return (pgoref_bytes){id.data, bytes_index(id, '-') + 1};
}

pgoref_bytes rule_class(const pgoref_rule *rule)
{
    return bytes_of(rule->is_corruption ? "corruption" : "form");
}

json_list dialect_names(const pgoref_format *format, unsigned mask, arena *memory)
{
    pgoref_buffer list = {0};
    for (unsigned d = 0; mask >> d; d++) {
        const pgoref_bytes name = bytes_of(format->dialects[d]);
        buffer_append(&list, &name, (mask >> d & 1) * sizeof name);
    }
    return json_keep_list(memory, &list, sizeof(pgoref_bytes));
}

int exit_code(pgoref_status status)
{
    if (status == PGOREF_NO_MEMORY) {
        fputs("pgoref: out of memory\n", stderr);
    }
    const bool is_finding = status == PGOREF_INVALID || status == PGOREF_CONFLICT;
    return status == PGOREF_OK ? EXIT_FINE : is_finding ? EXIT_FINDING : EXIT_TROUBLE;
}

static const error_record placeless = {.offset = UINT64_MAX};
static const json_member error_members[] = {
    JSON_MEMBER(error_record, rule, json_bytes, JSON_QUIET),
    JSON_MEMBER(error_record, offset, json_u64, JSON_QUIET),
    JSON_MEMBER(error_record, size, json_u64, JSON_QUIET),
    JSON_MEMBER(error_record, line, json_u64, JSON_QUIET),
    JSON_MEMBER(error_record, column, json_u64, JSON_QUIET),
    JSON_MEMBER(error_record, path, json_bytes, JSON_QUIET),
    JSON_MEMBER(error_record, message, json_bytes, JSON_REQUIRED),
    JSON_MEMBER(error_record, is_note, json_bool, JSON_QUIET),
};
static const json_type error_record_type = {JSON_OBJECT_OF(error_record, error_members),
                                            .fallback = &placeless, .one_line = true};
const json_type error_records_type = {JSON_LIST_OF(error_record_type)};

void log_error(void *context, const pgoref_error *error)
{
    error_log *log = context;
    arena *memory = log->memory;
    const error_record record = {bytes_of(error->rule ? error->rule->id : ""),
                                 error->has_offset ? error->offset : placeless.offset,
                                 error->size,
                                 error->line,
                                 error->column,
                                 arena_copy(memory, bytes_of(error->path ? error->path : "")),
                                 arena_copy(memory, bytes_of(error->message)),
                                 error->is_note};
    buffer_append(&log->records, &record, sizeof record);
}

json_list finish_error_log(error_log *log)
{
    return json_keep_list(log->memory, &log->records, sizeof(error_record));
}
