/* Fuzzes the command on large inputs. In a session, {TEXT*N} stands for many copies of TEXT, with
 * <n> as the number of each, and the JSON in a file named *.ap is encoded. The number of copies
 * goes up for as long as the cost of each byte does. */
#include "../command/session.h"

#include <pgoref/content/ap.h>

enum { FIRST_COPIES = 100, GROWTH = 3, LARGEST_TEXT = 256 << 10, LARGEST_JSON = 4 << 20 };
enum { SAME_WIDTH = 100000 }; /* added to the number for <w> */
enum { OHOS6, OHOS7, OHOS6_CAP = 1 << 20 };

/* Returns the position of the last brace that is still open, or the size. */
static size_t open_brace(pgoref_bytes text)
{
    size_t closed = 0;
    for (size_t i = text.size; i > 0; i--) {
        if (text.data[i - 1] == '}') {
            closed++;
        } else if (text.data[i - 1] == '{' && closed-- == 0) {
            return i - 1;
        }
    }
    return text.size;
}

static void put_copy(pgoref_buffer *out, pgoref_bytes unit, uint64_t number)
{
    for (size_t i = 0; i < unit.size; i++) {
        const pgoref_bytes rest = bytes_after(unit, i);
        if (unit.data[i] == '<' &&
            (bytes_start_with(rest, bytes_of("<n>")) || bytes_start_with(rest, bytes_of("<w>")))) {
            put_decimal(out, rest.data[1] == 'w' ? SAME_WIDTH + number : number);
            i += 2;
        } else {
            put_char(out, unit.data[i]);
        }
    }
}

/* Returns no data if the result is larger than `most`. */
static pgoref_bytes expand(trial *t, pgoref_bytes text, uint64_t copies, size_t most)
{
    const pgoref_bytes mark = bytes_of("*N}");
    pgoref_buffer out = {0};
    for (size_t end; (end = bytes_find(text, mark)) < text.size;) {
        const size_t start = open_brace((pgoref_bytes){text.data, end});
        buffer_append(&out, text.data, start);
        for (uint64_t i = 0; start + 1 < end && i < copies && out.size <= most; i++) {
            put_copy(&out, bytes_between(text.data + start + 1, text.data + end), i);
        }
        text = bytes_after(text, end + mark.size);
        if (bytes_start_with(text, bytes_of("]")) &&
            bytes_end_with(buffer_bytes(&out), bytes_of(","))) {
            buffer_truncate(&out, out.size - 1); /* which JSON does not allow */
        }
    }
    put_bytes(&out, text);
    const pgoref_bytes result = keep(t, &out);
    return result.size <= most ? result : (pgoref_bytes){0};
}

static void note_large_buffer(void *context, const pgoref_field *field)
{
    const bool is_buffer_size = bytes_end_with(bytes_of(field->path), bytes_of(".size"));
    *(bool *)context |= is_buffer_size && field->value > OHOS6_CAP;
}

/* The dialects differ only in their caps, and no file here reaches that of ohos7. */
static void require_cap(pgoref_input input, const pgoref_ap_profile *content)
{
    bool is_over_cap = false;
    const bool is_valid = pgoref_explain(&input, note_large_buffer, &is_over_cap) == PGOREF_OK;
    REQUIRE(is_valid == is_valid_content(content));
    input.dialect = OHOS6;
    REQUIRE((pgoref_check(&input) == PGOREF_OK) == (is_valid && !is_over_cap));
}

/* Returns the file, even an invalid one, or no data. */
static pgoref_bytes encode(trial *t, pgoref_bytes json)
{
    pgoref_input input = {.bytes = json, .format = pgoref_format_named("ap"), .dialect = OHOS7};
    pgoref_ap_profile content;
    if (!json.data || json_read(&input, input.format->model, &t->memory, &content) != PGOREF_OK) {
        return (pgoref_bytes){0};
    }
    pgoref_buffer out = {0};
    pgoref_write_content_as_given(&input, &content, &out);
    input.bytes = keep(t, &out);
    require_cap(input, &content);
    return input.bytes;
}

/* Returns the size of all that the session then holds, or 0 if it cannot be that large. */
static size_t enlarge(trial *t, pgoref_bytes head, uint64_t copies, session *s)
{
    head = expand(t, head, copies, LARGEST_TEXT / 4);
    session line;
    if (!head.data || !read_session(t, head, &line)) {
        return 0;
    }
    s->words = line.words;
    size_t size = head.size;
    for (stored_file *file = s->files; file < s->files + s->file_count; file++) {
        if (bytes_end_with(bytes_of(file->path), bytes_of(".ap"))) {
            file->content = encode(t, expand(t, file->content, copies, LARGEST_JSON));
        } else {
            file->content = expand(t, file->content, copies, LARGEST_TEXT);
        }
        if (!file->content.data) {
            return 0;
        }
        size += file->content.size;
    }
    return size;
}

static bool reads_profiles(const session *s)
{
    static const char *const commands[] = {"check", "decode", "encode", "explain", "patch",
                                           "merge", "show",   "diff",   "match"};
    for (size_t i = 0; s->words.count > 0 && i < COUNT_OF(commands); i++) {
        if (bytes_equal(s->words.items[0], bytes_of(commands[i]))) {
            return true;
        }
    }
    return false;
}

typedef struct {
    double size, cost;
} measure;

/* The size is 0 if the session cannot be run with so many copies. */
static measure run_with(trial *t, session s, uint64_t copies)
{
    pgoref_bytes input = t->bytes;
    const size_t size = enlarge(t, next_file(t, &input), copies, &s);
    if (size == 0) {
        return (measure){0};
    }
    const ending_state end = check_session(t, &s);
    const uint64_t printed = end.streams.output.size + end.streams.errors.size;
    return (measure){end.is_refused ? 0 : (double)size,
                     (double)(end.used.steps + printed) + (double)end.used.allocated / 8};
}

void fuzz_large(trial *t)
{
    session s;
    if (!read_session(t, t->bytes, &s) || !reads_profiles(&s)) {
        return;
    }
    const measure least = run_with(t, s, s.copies > 0 ? s.copies : 1);
    double rate = 0;
    for (uint64_t copies = FIRST_COPIES; s.copies == 0; copies *= GROWTH) {
        const measure next = run_with(t, s, copies);
        const double rate_before = rate;
        if (next.size <= least.size) {
            return;
        }
        rate = (next.cost - least.cost) / (next.size - least.size);
        if (rate <= 1.2 * rate_before) {
            return;
        }
    }
}
