/* From symbols to functions, as BOLT finds them (spec/elf.md, 2). */
#include "binary.h"
#include "search.h"

#include <elf.h>

/* ---- Preparing the symbols ---- */

/* `$d` and `$x`, with any suffix after a dot, are AArch64's mapping symbols. */
static bool is_mark(const file_symbol *symbol, const char *mark)
{
    pgoref_bytes name = symbol->name;
    return symbol->type == STT_NOTYPE && bytes_equal(bytes_take_until(&name, '.'), bytes_of(mark));
}

/* Code wins where both marks have one address, as the data is then empty. */
static int compare_marks(const void *left, const void *right)
{
    const code_mark *a = left;
    const code_mark *b = right;
    return a->address != b->address ? COMPARE(a->address, b->address)
                                    : COMPARE(b->is_data, a->is_data);
}

static void move_marks(elf_file *file, binary *program)
{
    file_symbol *symbols = BUFFER_ITEMS(&file->symbols, file_symbol);
    size_t kept = 0;
    for (size_t i = 0; i < BUFFER_COUNT(&file->symbols, file_symbol); i++) {
        const code_mark mark = {symbols[i].address, is_mark(&symbols[i], "$d")};
        if (!mark.is_data && !is_mark(&symbols[i], "$x")) {
            symbols[kept++] = symbols[i];
        } else if (section_at(file, symbols[i].section)->is_code) {
            buffer_append(&program->marks, &mark, sizeof mark);
        }
    }
    buffer_truncate(&file->symbols, kept * sizeof(file_symbol));
    buffer_sort(&program->marks, sizeof(code_mark), compare_marks);
}

static int rank_of_type(uint8_t type)
{
    if (type == STT_FUNC) {
        return 0;
    }
    return type == STT_SECTION ? 2 : 1;
}

static int compare_symbols(const void *left, const void *right)
{
    const file_symbol *a = left;
    const file_symbol *b = right;
    if (a->address != b->address) {
        return COMPARE(a->address, b->address);
    }
    const int by_type = COMPARE(rank_of_type(a->type), rank_of_type(b->type));
    return by_type != 0 ? by_type : COMPARE(a->order, b->order);
}

/* A function is at least as long as its unwinding entry says. An entry is read as having a 32-bit
 * relative address, as compilers write it; one of another encoding then leads to no symbol. */
static void apply_frame_sizes(elf_file *file, const file_section *frames)
{
    enum { WORD = 4, CIE_AT = 4, START_AT = 8, SIZE_AT = 12, HEAD_SIZE = 16 };
    const pgoref_bytes all = frames->content;
    for (uint64_t at = 0; at + HEAD_SIZE <= all.size;
         at += WORD + load_little_endian(all.data + at, WORD)) {
        const uint8_t *entry = all.data + at;
        if (load_little_endian(entry + CIE_AT, WORD) == 0) {
            continue;
        }
        const int32_t distance = (int32_t)load_little_endian(entry + START_AT, WORD);
        const uint64_t start = frames->address + at + START_AT + (uint64_t)distance;
        const uint64_t size = load_little_endian(entry + SIZE_AT, WORD);
        file_symbol *symbol = item_at(&file->symbols, sizeof *symbol, start);
        /* One entry covers a whole PLT. */
        if (symbol && size > symbol->size && !section_at(file, symbol->section)->is_plt) {
            symbol->size = size;
        }
    }
}

static void prepare_symbols(elf_file *file, binary *program)
{
    if (file->is_aarch64) {
        move_marks(file, program);
    }
    add_plt_symbols(file, program);
    buffer_sort(&file->symbols, sizeof(file_symbol), compare_symbols);
    for (size_t i = 0; i < BUFFER_COUNT(&file->sections, file_section); i++) {
        if (bytes_equal(section_at(file, i)->name, bytes_of(".eh_frame"))) {
            apply_frame_sizes(file, section_at(file, i));
        }
    }
}

/* ---- Functions ---- */

/* The latest function, while more symbols can belong to it. Its `code` has all the rest of its
 * section until then. */
typedef struct {
    binary_function *function; /* may be NULL */
    uint64_t size;             /* 0: it runs up to the next function */
} open_function;

static void close_function(const open_function *open, uint64_t next_address)
{
    if (open->function) {
        const uint64_t size = open->size > 0 ? open->size : next_address - open->function->address;
        if (size < open->function->code.size) {
            open->function->code.size = (size_t)size;
        }
    }
}

static bool is_label(const file_symbol *symbol)
{
    return symbol->type == STT_NOTYPE && !symbol->is_global;
}

static bool is_within(const open_function *open, const file_symbol *symbol)
{
    if (!open->function) {
        return false;
    }
    const uint64_t offset = symbol->address - open->function->address;
    if (offset >= open->function->code.size) {
        return false;
    }
    return open->size > 0 ? offset < open->size : offset == 0 || is_label(symbol);
}

static binary_place place_within(binary *program, open_function *open, const file_symbol *symbol)
{
    const uint32_t offset = (uint32_t)(symbol->address - open->function->address);
    if (offset == 0) {
        const bool is_alias = symbol->type == STT_FUNC || (open->size == 0 && !is_label(symbol));
        if (!is_alias) {
            return (binary_place){.function = NO_FUNCTION};
        }
        open->size = symbol->size > open->size ? symbol->size : open->size;
    } else {
        put_bytes(&program->entries, BYTES_OF_VALUE(symbol->address));
    }
    return (binary_place){.function = (uint32_t)function_count(program) - 1, .offset = offset};
}

static binary_place place_symbol(const elf_file *file, binary *program, open_function *open,
                                 const file_symbol *symbol)
{
    const file_section *section = section_at(file, symbol->section);
    const uint64_t offset = symbol->address - section->address;
    if (!section->is_code || offset >= section->content.size) {
        return (binary_place){.function = NO_FUNCTION};
    }
    if (is_within(open, symbol)) {
        return place_within(program, open, symbol);
    }
    close_function(open, symbol->address);
    const uint32_t index = (uint32_t)function_count(program);
    *open =
        (open_function){buffer_extend(&program->functions, sizeof(binary_function)), symbol->size};
    if (!open->function) {
        return (binary_place){.function = NO_FUNCTION};
    }
    *open->function = (binary_function){.address = symbol->address,
                                        .code = bytes_after(section->content, (size_t)offset)};
    return (binary_place){.function = index};
}

static void find_functions(const elf_file *file, binary *program)
{
    open_function open = {0};
    for (size_t i = 0; i < BUFFER_COUNT(&file->symbols, file_symbol); i++) {
        const file_symbol *symbol = &BUFFER_ITEMS(&file->symbols, file_symbol)[i];
        add_names(program, symbol, place_symbol(file, program, &open, symbol));
    }
    close_function(&open, UINT64_MAX);
    for (size_t i = 0; i < function_count(program); i++) {
        binary_function *function = &BUFFER_ITEMS(&program->functions, binary_function)[i];
        function->code = arena_copy(&program->memory, function->code);
    }
}

pgoref_status read_binary(const pgoref_input *input, binary *program)
{
    elf_file file = {0};
    pgoref_status status = read_elf_file(input, &file);
    if (status == PGOREF_OK) {
        program->is_aarch64 = file.is_aarch64;
        prepare_symbols(&file, program);
        find_functions(&file, program);
        status = first_failure(file.symbols.status, finish_names(program));
        status = first_failure(status, program->entries.status);
    }
    free_elf_file(&file);
    status = first_failure(status, first_failure(program->marks.status, program->links.status));
    return first_failure(status, first_failure(program->functions.status, program->memory.status));
}

void free_binary(binary *program)
{
    pgoref_buffer_free(&program->functions);
    pgoref_buffer_free(&program->entries);
    pgoref_buffer_free(&program->marks);
    pgoref_buffer_free(&program->links);
    names_free(&program->stems);
    pgoref_buffer_free(&program->locals);
    names_free(&program->families);
    names_free(&program->members);
    pgoref_buffer_free(&program->scratch);
    arena_free(&program->memory);
}
