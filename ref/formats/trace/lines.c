/* One line of a log: its prefix, its source and its kind (spec/trace.md, 1 and 2). */
#include "trace.h"

#include <pgoref/support/number.h>
#include <pgoref/support/text.h>

#define THRICE(literal) literal literal literal
#define BAR THRICE("=========================")

enum { WIDE_GAP = 8, LARGEST_ID = 999999999, DATE_AND_TIME = sizeof "07-04 10:15:20.100" - 1 };

const trace_line_form trace_lines[TRACE_OTHER] = {
    {BYTES_LITERAL("only print methods which (total time > 10 ms || count > 10) on ohos device"),
     "notice", "the notice"},
    {BYTES_LITERAL(BAR " PGO Trace " BAR), "title", "the title"},
    {BYTES_LITERAL(THRICE(THRICE("               ")) "Profile Bytecode Time(ms)"), "caption",
     "the caption"},
    {BYTES_LITERAL(
         "Name                                                      Id            CodeSize"
         "             Hotness               Count             Avg(ms)           Total(ms)"),
     "headings", "the headings"},
    {BYTES_LITERAL(""), "rows", "a row"},
    {BYTES_LITERAL(BAR "===========" BAR), "separator", "a separator"},
    {BYTES_LITERAL("MergeBeforeSave(ms)"), "merge_before_save_ms", "the footer MergeBeforeSave"},
    {BYTES_LITERAL("MergeWithExistAP(ms)"), "merge_with_exist_ap_ms",
     "the footer MergeWithExistAP"},
    {BYTES_LITERAL("SaveAndRename(ms)"), "save_and_rename_ms", "the footer SaveAndRename"},
    {BYTES_LITERAL(BAR "===========" BAR), "end", "a separator"},
};

static const trace_source bare = {0, TRACE_NO_PROCESS, 0};

static pgoref_bytes take_run(pgoref_bytes *rest, uint8_t first, uint8_t last)
{
    pgoref_bytes run = {rest->data, 0};
    while (run.size < rest->size && run.data[run.size] >= first && run.data[run.size] <= last) {
        run.size++;
    }
    *rest = bytes_after(*rest, run.size);
    return run;
}

/* Takes the two numbers after a time: "  8123  8160 ", or " 8123-8160 " in an IDE. */
static bool take_ids(pgoref_bytes *rest, uint64_t *process, uint64_t *thread)
{
    if (take_run(rest, ' ', ' ').size == 0 ||
        !trace_parse_whole(take_run(rest, '0', '9'), LARGEST_ID, process)) {
        return false;
    }
    if (take_run(rest, ' ', ' ').size == 0 && take_run(rest, '-', '-').size == 0) {
        return false;
    }
    return trace_parse_whole(take_run(rest, '0', '9'), LARGEST_ID, thread) &&
           take_run(rest, ' ', ' ').size > 0;
}

/* Sets the line's stamp, process and thread, if its prefix has a part like ".100  8123  8160 ". */
static void find_thread(trace_line *line)
{
    pgoref_bytes rest = line->prefix;
    bytes_take_until(&rest, '.');
    while (rest.size > 0) {
        uint64_t process = 0;
        uint64_t thread = 0;
        const pgoref_bytes fraction = take_run(&rest, '0', '9');
        if (fraction.size > 0 && take_ids(&rest, &process, &thread)) {
            const pgoref_bytes stamp =
                bytes_between(line->prefix.data, fraction.data + min_size(fraction.size, 3));
            line->stamp = bytes_after(stamp, stamp.size - min_size(stamp.size, DATE_AND_TIME));
            line->source.process = (uint32_t)process;
            line->source.thread = (uint32_t)thread;
            return;
        }
        bytes_take_until(&rest, '.');
    }
}

trace_line trace_split_line(pgoref_bytes text)
{
    static const pgoref_bytes tags[] = {BYTES_LITERAL("trace] "), BYTES_LITERAL("default] ")};
    static const pgoref_bytes colour_reset = BYTES_LITERAL("\033[0m");
    while (bom_size(text) > 0) {
        text = bytes_after(text, bom_size(text));
    }
    trace_line line = {{text.data, 0}, text, bare, {0}};
    for (pgoref_bytes rest = text; line.source.tag == 0 && rest.size > 0;) {
        bytes_take_until(&rest, '[');
        for (uint32_t i = 0; i < COUNT_OF(tags); i++) {
            if (bytes_start_with(rest, tags[i])) {
                line.source.tag = i + 1;
                line.message = bytes_after(rest, tags[i].size);
                line.prefix.size = text.size - line.message.size;
            }
        }
    }
    find_thread(&line);
    line.message = trim_end(line.message);
    if (bytes_end_with(line.message, colour_reset)) {
        line.message.size -= colour_reset.size;
    }
    return line;
}

trace_line trace_as_bare(trace_line line)
{
    const uint8_t *start = line.prefix.data;
    return (trace_line){{start, 0}, {start, line.prefix.size + line.message.size}, bare, {0}};
}

bool trace_has_columns(pgoref_bytes message)
{
    bool has_columns = message.size >= (size_t)TRACE_CELLS * TRACE_CELL;
    for (size_t i = 1; has_columns && i <= TRACE_CELLS; i++) {
        const uint8_t *cell = message.data + message.size - i * TRACE_CELL;
        has_columns = cell[0] == ' ' && digit_value(cell[TRACE_CELL - 1]) < 10;
    }
    return has_columns;
}

static bool take_last_time(pgoref_bytes *text)
{
    size_t start = text->size;
    while (start > 0 && !is_blank(text->data[start - 1])) {
        start--;
    }
    uint64_t us = 0;
    const bool is_time = trace_parse_time(bytes_after(*text, start), &us);
    *text = trim_end((pgoref_bytes){text->data, start});
    return is_time;
}

/* A damaged row must be refused, and not skipped like another thread's line. */
static bool resembles_a_row(pgoref_bytes message)
{
    size_t numbers = 0;
    for (size_t i = 0, gap = 0; i < message.size; i++) {
        if (gap >= WIDE_GAP && digit_value(message.data[i]) < 10) {
            numbers++;
        }
        if (message.data[i] == ' ') {
            gap++;
        } else {
            gap = 0;
        }
    }
    size_t times = 0;
    while (times < 2 && take_last_time(&message)) {
        times++;
    }
    return numbers >= 2 || times == 2;
}

trace_line_kind trace_classify(pgoref_bytes message)
{
    if (trace_has_columns(message) || resembles_a_row(message)) {
        return TRACE_ROW;
    }
    if (bytes_find(message, trace_lines[TRACE_TITLE].text) < message.size) {
        return TRACE_TITLE;
    }
    for (trace_line_kind kind = TRACE_NOTICE; kind < TRACE_END && message.size > 0; kind++) {
        const pgoref_bytes text = trace_lines[kind].text;
        if (kind >= TRACE_FOOTER ? bytes_start_with(message, text) : bytes_equal(message, text)) {
            return kind;
        }
    }
    return TRACE_OTHER;
}
