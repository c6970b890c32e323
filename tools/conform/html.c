/* The HTML report: one page with no script and nothing to fetch. It has a row for each rule and a
 * column for each implementation. A click on a cell shows its failures. */
#include "results.h"

#include <inttypes.h>

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width\">\n<title>pgoref "
    "conformance</title>\n<style>\n"
    ":root{color-scheme:light dark}\n"
    "body{font:15px/1.4 system-ui,sans-serif;margin:1.5em auto;max-width:80em;padding:0 1em}\n"
    "table{border-collapse:collapse;width:100%;table-layout:fixed}\n"
    "th,td{border:1px solid #8884;padding:.35em "
    ".6em;text-align:left;vertical-align:top;overflow-wrap:anywhere}\n"
    "thead th{position:sticky;top:0;background:Canvas}\nthead th:first-child{width:38%}\n"
    "small{display:block;font-weight:400;opacity:.75}\nsummary{cursor:pointer}\n"
    ".pass{background:#2a52}\n.fail{background:#e333}\n.known{background:#eb03}\n"
    "dl{font-size:.85em;margin:.3em 0}\ndt{font-weight:600;margin-top:.6em}\ndd{margin:0}\n"
    "</style>\n<h1>pgoref conformance</h1>\n<table>\n<thead><tr><th>Rule";

static const tally *find_row(const results *column, pgoref_bytes rule)
{
    for (size_t i = 0; i < column->rule_count; i++) {
        if (bytes_equal(column->rules[i].rule, rule)) {
            return &column->rules[i];
        }
    }
    return NULL;
}

static void put_tagged(pgoref_buffer *out, const char *open, pgoref_bytes text, const char *close)
{
    if (text.size > 0) {
        put_text(out, open);
        put_xml_escaped(out, text);
        put_text(out, close);
    }
}

static void put_score(pgoref_buffer *out, const tally *row)
{
    const uint64_t passes = row->passed + row->unexpected_passes;
    put_format(out, "%s %" PRIu64 " of %" PRIu64, passes == row->cases ? "✓" : "✗", passes,
               row->cases);
}

static void put_said_line(void *context, size_t number, pgoref_bytes line)
{
    (void)number;
    put_tagged(context, "<dd><samp>", line, "</samp></dd>");
}

/* Shows a few failures of each family in full, and only names the others. */
static void put_failures(pgoref_buffer *out, const results *column, const tally *row)
{
    names families = {.borrows = true};
    pgoref_buffer others = {0};
    size_t other_count = 0;
    for (size_t i = 0; i < column->case_count; i++) {
        const case_result *test = &column->cases[i];
        if (test->failure == NO_FAILURE || !belongs_to_row(test, row)) {
            continue;
        }
        if (count_in_family(&families, test) >= SHOWN_PER_FAMILY) {
            put_tagged(&others, other_count++ > 0 ? ", " : "", test->id, "");
            continue;
        }
        put_tagged(out, "\n<dt>", test->id, "</dt>");
        put_tagged(out, "<dd>", test->shows, "</dd>");
        put_tagged(out, "<dd><b>", test->detail, "</b></dd>");
        visit_said_lines(test, put_said_line, out);
        put_tagged(out, "<dd><code>", test->reproduce, "</code></dd>");
    }
    if (other_count > 0) {
        put_format(out, "\n<dt>%zu more from the same families</dt><dd>", other_count);
        buffer_move(out, &others);
        put_text(out, "</dd>");
    }
    out->status = first_failure(out->status, families.status);
    names_free(&families);
}

static void put_cell(pgoref_buffer *out, const results *column, const tally *row)
{
    if (row->failed + row->known_failures == 0) {
        put_text(out, "<td class=\"pass\">");
        put_score(out, row);
        return;
    }
    put_format(out, "<td class=\"%s\"><details><summary>", row->failed > 0 ? "fail" : "known");
    put_score(out, row);
    put_failure_counts(out, column, row);
    put_text(out, "</summary><dl>");
    put_failures(out, column, row);
    put_text(out, "</dl></details>");
}

/* Text between backticks becomes <code>, as in the spec. */
static void put_sentence(pgoref_buffer *out, pgoref_bytes sentence)
{
    put_text(out, "<small>");
    while (sentence.size > 0) {
        put_xml_escaped(out, bytes_take_until(&sentence, '`'));
        put_tagged(out, "<code>", bytes_take_until(&sentence, '`'), "</code>");
    }
    put_text(out, "</small>");
}

static void put_row(pgoref_buffer *out, const results *columns, size_t count, pgoref_bytes rule)
{
    const char *sentence = rule_sentence(rule);
    put_tagged(out, "\n<tr><th>", rule, "");
    put_sentence(out, bytes_of(*sentence ? sentence
                                         : "Valid cases must be accepted, with the right output."));
    for (size_t i = 0; i < count; i++) {
        const tally *row = find_row(&columns[i], rule);
        if (row) {
            put_cell(out, &columns[i], row);
        } else {
            put_text(out, "<td>not run");
        }
    }
}

void put_html_report(pgoref_buffer *out, const results *columns, size_t count)
{
    put_text(out, head);
    for (const results *column = columns; column < columns + count; column++) {
        put_text(out, "<th>");
        put_xml_escaped(out, column->name);
        put_tagged(out, "<small>", column->format, ", ");
        put_tagged(out, "", column->dialect, ", ");
        put_tagged(out, "", column->level, "</small>");
        put_tagged(out, "<small>suite ", column->suite_version, "</small>");
        put_tagged(out, "<small>digest ", column->suite_digest, "</small>");
        put_score(out, &column->total);
        if (column->not_run > 0) {
            put_format(out, "; %" PRIu64 " more were not run", column->not_run);
        }
    }
    put_text(out, "</thead>\n<tbody>");
    /* Each rule gets one row, at the first column that has the rule. */
    for (size_t c = 0; c < count; c++) {
        for (size_t r = 0; r < columns[c].rule_count; r++) {
            size_t first = 0;
            while (!find_row(&columns[first], columns[c].rules[r].rule)) {
                first++;
            }
            if (first == c) {
                put_row(out, columns, count, columns[c].rules[r].rule);
            }
        }
    }
    put_text(out, "\n</tbody>\n</table>\n</html>\n");
}
