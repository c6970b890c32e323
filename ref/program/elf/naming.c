/* The names that BOLT gives to symbols (spec/elf.md, 2). */
#include "binary.h"
#include "search.h"

#include <pgoref/reader.h>

/* A global's name, or what `f/1` and `f/2`, or `f/a.c/1` and `f/a.c/2`, have in common. */
typedef struct {
    binary_place global;
    uint32_t local_count;
    uint32_t first_local; /* in `numbered` */
    bool has_global;
    bool is_listable; /* it is a function's name, up to its first slash */
} stem;

typedef struct {
    binary_place place;
    uint32_t stem, number;
} local;

static const stem *find_stem(const binary *program, pgoref_bytes text)
{
    return NAMES_FIND_VALUE(&program->stems, stem, text);
}

/* ---- Adding ---- */

/* Returns the stem's number, or NO_NAME without memory. */
static uint32_t add_name(binary *program, pgoref_bytes text, bool is_global, binary_place place)
{
    const uint32_t number = names_add(&program->stems, text);
    stem *entry = NAMES_VALUE(&program->stems, stem, number);
    if (!entry) {
        return NO_NAME;
    }
    place.rank = program->name_count++;
    if (!is_global) {
        const local added = {place, number, ++entry->local_count};
        buffer_append(&program->locals, &added, sizeof added);
    } else if (!entry->has_global) {
        entry->has_global = true;
        entry->global = place;
    }
    return number;
}

static void name_function(binary *program, const file_symbol *symbol, uint32_t index,
                          uint32_t number)
{
    binary_function *function = &BUFFER_ITEMS(&program->functions, binary_function)[index];
    if (function->name.size == 0) {
        function->name = names_at(&program->stems, number);
        function->local_number =
            symbol->is_global ? 0 : BUFFER_ITEMS(&program->stems.values, stem)[number].local_count;
    }
    const pgoref_bytes head = {symbol->name.data, bytes_index(symbol->name, '/')};
    if (head.size < symbol->name.size) {
        number = names_add(&program->stems, head);
    }
    stem *listed = NAMES_VALUE(&program->stems, stem, number);
    if (listed) {
        listed->is_listable = true;
    }
    const pgoref_bytes family = pgoref_lto_common_name(symbol->name);
    if (family.size > 0) {
        const family_member member = {index, names_add(&program->families, family)};
        names_add(&program->members, BYTES_OF_VALUE(member));
    }
}

void add_names(binary *program, const file_symbol *symbol, binary_place place)
{
    if (symbol->name.size == 0) {
        return;
    }
    const uint32_t number = add_name(program, symbol->name, symbol->is_global, place);
    if (number != NO_NAME && place.function != NO_FUNCTION && place.offset == 0) {
        name_function(program, symbol, place.function, number);
    }
    if (symbol->source.size > 0) {
        put_bytes(&program->scratch, symbol->name);
        put_char(&program->scratch, '/');
        put_bytes(&program->scratch, symbol->source);
        add_name(program, buffer_bytes(&program->scratch), false, place);
        buffer_clear(&program->scratch);
    }
}

pgoref_status finish_names(binary *program)
{
    const size_t count = BUFFER_COUNT(&program->locals, local);
    program->numbered = arena_allocate(&program->memory, count, sizeof(uint32_t));
    const pgoref_status statuses[] = {program->stems.status,    program->locals.status,
                                      program->families.status, program->members.status,
                                      program->scratch.status,  program->memory.status};
    for (size_t i = 0; i < COUNT_OF(statuses); i++) {
        if (statuses[i] != PGOREF_OK) {
            return statuses[i];
        }
    }
    stem *stems = BUFFER_ITEMS(&program->stems.values, stem);
    uint32_t first = 0;
    for (uint32_t i = 0; i < names_count(&program->stems); i++) {
        stems[i].first_local = first;
        first += stems[i].local_count;
    }
    for (uint32_t i = 0; i < count; i++) {
        const local *each = &BUFFER_ITEMS(&program->locals, local)[i];
        program->numbered[stems[each->stem].first_local + each->number - 1] = i;
    }
    return PGOREF_OK;
}

/* ---- Finding ---- */

uint32_t function_containing(const binary *program, uint64_t address)
{
    const binary_function *function = item_up_to(&program->functions, sizeof *function, address);
    if (!function || address - function->address >= function->code.size) {
        return NO_FUNCTION;
    }
    return (uint32_t)(function - function_at(program, 0));
}

static bool find_local(const binary *program, pgoref_bytes name, binary_place *place)
{
    const pgoref_bytes digits = bytes_after_last(name, '/');
    uint64_t number = 0;
    if (digits.size == name.size || parse_digits(digits, 10, &number) != NUMBER_OK ||
        digits.data[0] == '0') {
        return false;
    }
    const stem *found = find_stem(program, (pgoref_bytes){name.data, name.size - digits.size - 1});
    if (!found || number > found->local_count) {
        return false;
    }
    const uint32_t position = program->numbered[found->first_local + number - 1];
    *place = BUFFER_ITEMS(&program->locals, local)[position].place;
    return true;
}

static bool find_symbol(const binary *program, pgoref_bytes name, binary_place *place)
{
    /* BOLT writes `PG` before the name of an assembler's private label. */
    if (bytes_start_with(name, bytes_of("PG.L"))) {
        name = bytes_after(name, strlen("PG"));
    }
    const stem *found = find_stem(program, name);
    if (found && found->has_global) {
        *place = found->global;
        return true;
    }
    return find_local(program, name, place);
}

/* BOLT names the PLT entry of one of the program's own functions after any alias of it. */
static bool find_linked_entry(const binary *program, pgoref_bytes name, binary_place *place)
{
    const pgoref_bytes suffix = bytes_of("@PLT");
    binary_place target;
    if (!bytes_end_with(name, suffix) ||
        !find_symbol(program, (pgoref_bytes){name.data, name.size - suffix.size}, &target) ||
        target.function == NO_FUNCTION) {
        return false;
    }
    const uint64_t address = function_at(program, target.function)->address + target.offset;
    const plt_link *link = item_at(&program->links, sizeof *link, address);
    const uint32_t function = link ? function_containing(program, link->entry) : NO_FUNCTION;
    if (function == NO_FUNCTION) {
        return false;
    }
    const uint64_t offset = link->entry - function_at(program, function)->address;
    *place = (binary_place){function, (uint32_t)offset, target.rank};
    return true;
}

bool find_name(const binary *program, pgoref_bytes name, binary_place *place)
{
    return find_symbol(program, name, place) || find_linked_entry(program, name, place);
}

bool has_listed_name(const binary *program, pgoref_bytes name)
{
    const stem *found = find_stem(program, name);
    return found && found->is_listable;
}

uint32_t find_family(const binary *program, pgoref_bytes name)
{
    return names_find(&program->families, pgoref_lto_common_name(name));
}

bool is_in_family(const binary *program, uint32_t function, uint32_t family)
{
    const family_member member = {function, family};
    return names_find(&program->members, BYTES_OF_VALUE(member)) != NO_NAME;
}

bool is_invented_name(pgoref_bytes name)
{
    static const char *const prefixes[] = {"__BOLT_",  "ANONYMOUS.", "JUMP_TABLE/", "DATAat0x",
                                           "FUNCat0x", "HOLEat0x",   "RELSYMat0x",  "SYMBOLat0x"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (bytes_start_with(name, bytes_of(prefixes[i]))) {
            return true;
        }
    }
    return bytes_end_with(name, bytes_of("@GOT"));
}
