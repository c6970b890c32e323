/* The JUnit XML report. A known failure is a skipped test, and an unexpected pass a failed one. */
#include "results.h"

#include <pgoref/support/text.h>

#include <inttypes.h>

void put_xml_escaped(pgoref_buffer *out, pgoref_bytes text)
{
    const pgoref_bytes special = bytes_of("&<>\"'");
    while (text.size > 0) {
        size_t plain = 0;
        while (plain < text.size && bytes_index(special, text.data[plain]) == special.size) {
            plain++;
        }
        put_printable(out, (pgoref_bytes){text.data, plain});
        if (plain < text.size) {
            put_format(out, "&#%d;", text.data[plain++]);
        }
        text = bytes_after(text, plain);
    }
}

static void put_line(void *context, size_t number, pgoref_bytes line)
{
    (void)number;
    if (line.size > 0) {
        put_xml_escaped(context, line);
        put_char(context, '\n');
    }
}

static void put_outcome(pgoref_buffer *out, const case_result *test)
{
    if (test->result == UNEXPECTED_PASS) {
        put_text(out,
                 "<failure type=\"unexpected-pass\" message=\"is listed as a known failure\"/>");
    } else if (test->result == KNOWN_FAILURE) {
        put_text(out, "<skipped message=\"known failure\"/>");
    } else if (test->result == FAILED) {
        put_format(out, "<failure type=\"%s\" message=\"",
                   model_word_for(&failure_type, &test->failure));
        put_xml_escaped(out, test->detail);
        put_text(out, "\">");
        put_line(out, 0, test->shows);
        put_line(out, 0, bytes_of(rule_sentence(test->rule)));
        visit_said_lines(test, put_line, out);
        put_line(out, 0, test->reproduce);
        put_text(out, "</failure>");
    }
}

void put_junit_report(pgoref_buffer *out, const results *all)
{
    const tally *total = &all->total;
    put_text(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite name=\"");
    put_xml_escaped(out, all->name);
    put_format(out,
               "\" tests=\"%" PRIu64 "\" failures=\"%" PRIu64 "\" errors=\"0\" skipped=\"%" PRIu64
               "\">\n",
               total->cases, total->failed + total->unexpected_passes, total->known_failures);
    put_format(out,
               "  <properties><property name=\"suite_version\" value=\"%s\"/>"
               "<property name=\"suite_digest\" value=\"%s\"/>"
               "<property name=\"not_run\" value=\"%" PRIu64 "\"/></properties>\n",
               all->suite_version.data, all->suite_digest.data, all->not_run);
    for (const case_result *test = all->cases; test < all->cases + all->case_count; test++) {
        put_format(out, "  <testcase classname=\"%s.%s\" name=\"%s\">", all->format.data,
                   test->rule.size > 0 ? (const char *)test->rule.data : "valid", test->id.data);
        put_outcome(out, test);
        put_text(out, "</testcase>\n");
    }
    put_text(out, "</testsuite>\n</testsuites>\n");
}
