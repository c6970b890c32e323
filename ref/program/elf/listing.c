/* Decodes a function from its first byte to its last, as BOLT does (spec/elf.md, 5). */
#include "listing.h"
#include "search.h"

pgoref_status open_listings(const pgoref_input *input, const binary *program, listings *all)
{
    all->program = program;
    all->by_function = ARENA_NEW(&all->memory, listing, function_count(program));
    make_room_for_forms(&all->decoder, input->bytes.size, &all->memory);
    if (all->memory.status != PGOREF_OK) {
        return all->memory.status;
    }
    return open_disassembler(input, program->is_aarch64, &all->decoder);
}

void close_listings(listings *all)
{
    close_disassembler(&all->decoder);
    pgoref_buffer_free(&all->scratch);
    pgoref_buffer_free(&all->entered);
    arena_free(&all->memory);
}

const instruction *instruction_covering(listing code, uint64_t offset)
{
    if (offset >= decoded_size(code)) {
        return NULL;
    }
    const instruction *found = code.instructions;
    for (uint32_t left = code.count; left > 1; left -= left / 2) {
        found += found[left / 2].offset <= offset ? left / 2 : 0;
    }
    return found;
}

static decoded decode_at(listings *all, const binary_function *function, size_t offset)
{
    const pgoref_bytes rest = bytes_after(function->code, offset);
    const uint64_t address = function->address + offset;
    if (!all->program->is_aarch64) {
        return decode_x86(&all->decoder, rest, address);
    }
    decoded word = decode_aarch64(&all->decoder, rest, address);
    const code_mark *mark = item_up_to(&all->program->marks, sizeof *mark, address);
    if (mark && mark->is_data && mark->address >= function->address) {
        word.kind = FLOW_DATA;
    }
    return word;
}

/* Appends the instructions up to the first of unknown size, and then the end. */
static void sweep(listings *all, const binary_function *function)
{
    size_t offset = 0;
    while (offset < function->code.size) {
        const decoded next = decode_at(all, function, offset);
        instruction *added = next.size > 0 ? buffer_extend(&all->scratch, sizeof *added) : NULL;
        if (!added) {
            break;
        }
        *added = (instruction){.target = next.target - function->address,
                               .offset = (uint32_t)offset,
                               .kind = (uint8_t)next.kind};
        offset += next.size;
    }
    buffer_append(&all->scratch, &(instruction){.offset = (uint32_t)offset}, sizeof(instruction));
}

/* Marks the targets of branches. A branch into the middle of an instruction shows that the sweep
 * took data for code, and lost its way. Returns how many instructions come before the first such
 * place. */
static uint32_t follow_branches(listing code, instruction *instructions)
{
    uint32_t trusted = code.count;
    for (uint32_t i = 0; i < code.count; i++) {
        const uint64_t target = instructions[i].target;
        if (!has_target(instructions[i].kind) || target >= decoded_size(code)) {
            continue;
        }
        const uint32_t hit = (uint32_t)(instruction_covering(code, target) - instructions);
        instructions[hit].starts_block = true;
        if (instructions[hit].offset != target && hit < trusted) {
            trusted = hit;
        }
    }
    return trusted;
}

static bool ends_run(flow kind)
{
    return kind == FLOW_JUMP || kind == FLOW_CONDITIONAL_JUMP || kind == FLOW_INDIRECT_JUMP ||
           kind == FLOW_RETURN || kind == FLOW_UNKNOWN;
}

/* So that no record needs a walk over instructions. */
static void find_blocks(listing *code, instruction *instructions)
{
    const uint32_t count = code->count;
    const uint32_t end = instructions[count].offset;
    instructions[count] =
        (instruction){.offset = end, .landing = end, .run_end = count, .kind = FLOW_UNKNOWN};
    instructions[0].starts_block = true;
    for (uint32_t i = 0; i < count; i++) {
        instruction *each = &instructions[i];
        each[1].starts_block |=
            ends_run(each->kind) || (each->kind == FLOW_NOP && each->starts_block);
    }
    for (uint32_t i = count; i-- > 0;) {
        instruction *each = &instructions[i];
        each->landing = each->kind == FLOW_NOP ? each[1].landing : each->offset;
        each->starts_block |= each->kind == FLOW_NOP && each[1].starts_block;
        code->may_jump_anywhere |= each->kind == FLOW_INDIRECT_JUMP || each->kind == FLOW_UNKNOWN;
        each->run_end = ends_run(each->kind) ? i : each[1].run_end;
    }
}

listing listing_of(listings *all, uint32_t function)
{
    listing *code = &all->by_function[function];
    if (code->instructions) {
        return *code;
    }
    const binary_function *source = function_at(all->program, function);
    const uint32_t size = (uint32_t)source->code.size;
    sweep(all, source);
    const uint32_t count = (uint32_t)BUFFER_COUNT(&all->scratch, instruction) - 1;
    instruction *instructions = arena_take(&all->memory, &all->scratch);
    if (!instructions || all->memory.status != PGOREF_OK) {
        static const instruction only_the_end = {.kind = FLOW_UNKNOWN};
        *code = (listing){.instructions = &only_the_end, .size = size};
        return *code;
    }
    *code = (listing){.instructions = instructions, .count = count, .size = size};
    code->count = follow_branches(*code, instructions);
    find_blocks(code, instructions);
    return *code;
}
