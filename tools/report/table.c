#include "table.h"

#include "colours.h"

#include <pgoref/support/json.h>
#include <pgoref/support/number.h>
#include <pgoref/support/text.h>

/* A cell wider than WIDEST shifts only its own row, and does not widen the column. */
enum { WIDEST = 60, BAR_CELLS = 10 };

typedef struct {
    screen out;
    pgoref_buffer cell;    /* the text of any value other than bytes */
    size_t pending_spaces; /* written only if something follows them on the line */
    bool has_lines;
} printer;

static bool is_number(const model_type *type)
{
    return type->kind >= MODEL_U32 && type->kind <= MODEL_DOUBLE && !type->words;
}

static bool is_table(const model_type *type)
{
    return type->kind == MODEL_LIST && type->element->kind == MODEL_OBJECT;
}

static void put_bar(pgoref_buffer *out, double share)
{
    static const char *const eighths[] = {" ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    const size_t length = share < 1 ? (size_t)(share * BAR_CELLS * 8) : (size_t)BAR_CELLS * 8;
    put_char(out, ' ');
    for (size_t cell = 0; cell < BAR_CELLS; cell++) {
        put_text(out, eighths[min_size(length - min_size(length, 8 * cell), 8)]);
    }
}

static void put_value(printer *p, const model_type *type, const void *value)
{
    const char *word = type->words ? model_word_for(type, value) : NULL;
    if (word) {
        put_text(&p->cell, word);
    } else if (type->is_share) {
        put_format(&p->cell, "%.1f%%", 100 * *(const double *)value);
        if (p->out.is_terminal) {
            put_bar(&p->cell, *(const double *)value);
        }
    } else if (type->kind == MODEL_DOUBLE) {
        put_format(&p->cell, "%.3f", *(const double *)value);
    } else if (type->kind == MODEL_BYTES) {
        put_bytes(&p->cell, *(const pgoref_bytes *)value);
    } else if (type->kind == MODEL_BOOL) {
        put_text(&p->cell, *(const bool *)value ? "yes" : "no");
    } else if (type->kind == MODEL_U64) {
        put_decimal(&p->cell, *(const uint64_t *)value);
    } else if (type->element) {
        const model_list list = model_elements(type, value);
        for (size_t i = 0; i < list.count; i++) {
            if (i > 0) {
                put_text(&p->cell, ", ");
            }
            put_value(p, type->element, model_at(list.items, i * type->element->size));
        }
    } else {
        json_write(&p->cell, type, value, 0);
    }
}

typedef struct {
    pgoref_bytes text;
    size_t width;
    bool is_simple; /* it can be printed as it is */
} cell;

static cell cell_of(pgoref_bytes text)
{
    if (simple_size(text) == text.size) {
        return (cell){text, text.size, true};
    }
    return (cell){text, put_printable(NULL, text), false};
}

/* Returns a member's value, or its heading if `object` is NULL. It lasts until the next call. */
static cell fill_cell(printer *p, const model_type *type, const model_member *member,
                      const void *object)
{
    const bool is_plain = object && !member->type->words && !type->fallback;
    if (is_plain && member->type->kind == MODEL_BYTES) {
        return cell_of(*(const pgoref_bytes *)model_at(object, member->offset));
    }
    if (p->cell.status == PGOREF_OK) {
        buffer_clear(&p->cell);
    }
    if (!object) {
        for (size_t i = 0; i < member->key.size; i++) {
            put_char(&p->cell, member->key.data[i] == '_' ? ' ' : member->key.data[i]);
        }
    } else if (!model_is_omitted(type, member, object)) {
        put_value(p, member->type, model_at(object, member->offset));
    }
    if (is_plain && member->type->kind == MODEL_U64) {
        return (cell){buffer_bytes(&p->cell), p->cell.size, true};
    }
    return cell_of(buffer_bytes(&p->cell));
}

static void print_cell(printer *p, cell content, size_t column_width, bool align_right)
{
    const size_t padding = column_width - min_size(column_width, content.width);
    if (align_right) {
        p->pending_spaces += padding;
    }
    if (content.width > 0) {
        put_repeated(p->out.buffer, ' ', p->pending_spaces);
        if (content.is_simple) {
            put_bytes(p->out.buffer, content.text);
        } else {
            put_printable(p->out.buffer, content.text);
        }
        p->pending_spaces = 0;
    }
    if (!align_right) {
        p->pending_spaces += padding;
    }
    p->pending_spaces += 2;
}

static void end_line(printer *p)
{
    put_char(p->out.buffer, '\n');
    p->pending_spaces = 0;
    p->has_lines = true;
}

/* A column of width 0 has nothing in it, and is left out. */
static void print_row(printer *p, const model_type *type, const void *row, const size_t *widths)
{
    p->pending_spaces = 2;
    for (size_t c = 0; c < type->member_count; c++) {
        const model_member *member = &type->members[c];
        const bool has_bar = member->type->is_share && p->out.is_terminal;
        if (widths[c] > 0) {
            print_cell(p, fill_cell(p, type, member, row), widths[c],
                       is_number(member->type) && (row || !has_bar));
        }
    }
}

static void print_table(printer *p, const model_type *type, model_list rows)
{
    size_t widths[MODEL_MOST_MEMBERS] = {0};
    for (size_t i = 0; i < rows.count; i++) {
        const void *row = model_at(rows.items, i * type->size);
        for (size_t c = 0; c < type->member_count; c++) {
            if (widths[c] < WIDEST) {
                const size_t width = fill_cell(p, type, &type->members[c], row).width;
                widths[c] = max_size(widths[c], min_size(width, WIDEST));
            }
        }
    }
    for (size_t c = 0; c < type->member_count; c++) {
        if (widths[c] > 0) {
            widths[c] = max_size(widths[c], type->members[c].key.size);
        }
    }
    put_colour(p->out.buffer, p->out.has_colour, DIM);
    print_row(p, type, NULL, widths);
    put_colour(p->out.buffer, p->out.has_colour, PLAIN);
    end_line(p);
    for (size_t i = 0; i < rows.count; i++) {
        print_row(p, type, model_at(rows.items, i * type->size), widths);
        end_line(p);
    }
}

static void print_heading(printer *p, const model_type *type, const model_member *member)
{
    if (p->has_lines) {
        put_char(p->out.buffer, '\n');
    }
    put_colour(p->out.buffer, p->out.has_colour, BOLD);
    print_cell(p, fill_cell(p, type, member, NULL), 0, false);
    put_colour(p->out.buffer, p->out.has_colour, PLAIN);
    end_line(p);
}

static void print_object(printer *p, const model_type *type, const void *object, size_t indent)
{
    size_t key_width = 0;
    for (size_t i = 0; i < type->member_count; i++) {
        const model_member *member = &type->members[i];
        if (member->type->kind != MODEL_OBJECT && !is_table(member->type)) {
            key_width = max_size(key_width, member->key.size);
        }
    }
    for (size_t i = 0; i < type->member_count; i++) {
        const model_member *member = &type->members[i];
        const void *value = model_at(object, member->offset);
        if (model_is_omitted(type, member, object) ||
            (member->type->element && model_elements(member->type, value).count == 0)) {
            continue;
        }
        if (member->type->kind == MODEL_OBJECT) {
            print_heading(p, type, member);
            print_object(p, member->type, value, 2);
        } else if (is_table(member->type)) {
            print_heading(p, type, member);
            print_table(p, member->type->element, model_elements(member->type, value));
        } else {
            p->pending_spaces = indent;
            print_cell(p, fill_cell(p, type, member, NULL), key_width, false);
            print_cell(p, fill_cell(p, type, member, object), 0, false);
            end_line(p);
        }
    }
}

pgoref_status put_report_text(screen out, const model_type *type, const void *report)
{
    printer p = {.out = out};
    print_object(&p, type, report, 0);
    const pgoref_status status = p.cell.status;
    pgoref_buffer_free(&p.cell);
    return status;
}
