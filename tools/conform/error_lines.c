/* Choosing what to show of a run's standard error. */
#include "process.h"

#include <pgoref/support/number.h>
#include <pgoref/support/text.h>

/* Java and the sanitizers put the cause first, and Python puts it last. */
enum { FIRST_LINES = 10, LAST_LINES = 10, LONGEST_LINE = 300 };

bytes_list error_lines(const run *finished, arena *memory)
{
    pgoref_bytes rest = buffer_bytes(&finished->errors);
    pgoref_bytes line;
    size_t count = 0;
    while (next_list_item(&rest, &line)) {
        count++;
    }
    pgoref_buffer kept = {0};
    rest = buffer_bytes(&finished->errors);
    for (size_t i = 0; next_list_item(&rest, &line); i++) {
        if (i < FIRST_LINES || count - i <= LAST_LINES) {
            line = arena_copy(memory, (pgoref_bytes){line.data, min_size(line.size, LONGEST_LINE)});
            buffer_append(&kept, &line, sizeof line);
        } else if (i == FIRST_LINES) {
            line = bytes_of("[...]");
            buffer_append(&kept, &line, sizeof line);
        }
    }
    bytes_list lines;
    KEEP_LIST(lines, memory, &kept);
    return lines;
}

void print_errors_of(const run *finished)
{
    arena memory = {0};
    const bytes_list lines = error_lines(finished, &memory);
    for (size_t i = 0; i < lines.count; i++) {
        tool_error("it said: %.*s", QUOTED(lines.items[i]));
    }
    arena_free(&memory);
}
