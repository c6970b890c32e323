#include "report.h"

#include "../report/table.h"

#include <unistd.h>

void put_style(output *out, const char *style)
{
    put_colour(&out->buffer, out->has_colour, style);
}

bool is_for_a_screen(const arguments *args)
{
    return !option_value(args, &option_json) && isatty(STDOUT_FILENO);
}

void open_report(const arguments *args, output *out)
{
    open_standard_output(out);
    out->escapes = out->is_terminal && option_value(args, &option_json);
}

int print_report(const arguments *args, const model_type *type, const void *report, int code)
{
    output out;
    open_report(args, &out);
    if (option_value(args, &option_json)) {
        json_write_document(&out.buffer, type, report);
    } else {
        const screen where = {&out.buffer, out.is_terminal, out.has_colour};
        code = worse_code(code, exit_code(put_report_text(where, type, report)));
    }
    return close_output(&out, code);
}
