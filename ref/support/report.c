#include <pgoref/support/report.h>

#include <pgoref/support/text.h>
#include <stdio.h>

pgoref_status report_list(const pgoref_input *input, pgoref_error error, const char *format,
                          va_list arguments)
{
    if (input->reporter.report) {
        /* The message is on the stack, so that reporting works when memory has run out. */
        char message[2048];
        vsnprintf(message, sizeof message, format, arguments);
        error.message = message;
        if (!error.file) {
            error.file = input->name;
        }
        input->reporter.report(input->reporter.context, &error);
    }
    return PGOREF_INVALID;
}

pgoref_status report(const pgoref_input *input, pgoref_error error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report_list(input, error, format, arguments);
    va_end(arguments);
    return PGOREF_INVALID;
}

pgoref_status report_built(const pgoref_input *input, pgoref_error error, pgoref_buffer *path,
                           pgoref_buffer *message)
{
    error.path = path->size > 0 ? buffer_string(path) : NULL;
    const char *text = buffer_string(message);
    pgoref_status status = first_failure(path->status, message->status);
    if (status == PGOREF_OK) {
        status = report(input, error, "%s", text);
    }
    pgoref_buffer_free(path);
    pgoref_buffer_free(message);
    return status;
}

pgoref_status report_unsupported(const pgoref_input *input, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report_list(input, (pgoref_error){0}, format, arguments);
    va_end(arguments);
    return PGOREF_UNSUPPORTED;
}

void put_error(pgoref_buffer *out, const pgoref_error *error)
{
    if (error->file) {
        put_printable(out, bytes_of(error->file));
        if (error->line > 0) {
            put_format(out, ":%zu:%zu", error->line, error->column);
        }
        put_text(out, ": ");
    }
    if (error->has_offset && error->line == 0) {
        put_format(out, "offset 0x%zx: ", error->offset);
    }
    if (error->is_note) {
        put_text(out, "note: ");
    }
    if (error->path && error->path[0]) {
        put_printable(out, bytes_of(error->path));
        put_text(out, ": ");
    }
    put_printable(out, bytes_of(error->message));
    if (error->rule) {
        put_format(out, " [%s]", error->rule->id);
    }
}

void keep_if_first(void *context, const pgoref_error *error)
{
    first_error *kept = context;
    if (!kept->found && !error->is_note) {
        kept->found = true;
        kept->error = *error;
        kept->error.file = kept->error.path = kept->error.message = NULL;
        put_error(&kept->line, error);
    }
}

pgoref_reporter keep_first_error(first_error *kept)
{
    return (pgoref_reporter){keep_if_first, kept};
}
