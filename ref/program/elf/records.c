#include "records.h"

#include <pgoref/support/number.h>

static const finding fits = {0};
static const finding unchecked = {.is_unchecked = true};

finding break_rule(const record_checker *c, unsigned rule, const char *format, ...)
{
    if (c->reason) {
        va_list arguments;
        va_start(arguments, format);
        put_format_list(c->reason, format, arguments);
        va_end(arguments);
    }
    return (finding){.broken = &elf_rules[rule]};
}

/* ---- Locations ---- */

/* A location of a record, in the function that its name stands for. */
typedef struct {
    listing code;
    uint64_t base; /* the function's address */
    uint64_t offset;
    const instruction *at; /* NULL if it is not decoded */
} spot;

static spot spot_of(const record_checker *c, binary_place place, const fdata_location *location)
{
    const listing code = listing_of(c->code, place.function);
    const uint64_t offset = saturating_add(place.offset, location->offset);
    const uint64_t base = function_at(c->code->program, place.function)->address;
    return (spot){code, base, offset, instruction_covering(code, offset)};
}

static finding check_spot(const record_checker *c, unsigned rule, spot s)
{
    if (s.offset >= s.code.size) {
        return break_rule(c, rule, "0x%jx is past the function's end, 0x%x", (uintmax_t)s.offset,
                          s.code.size);
    }
    if (!s.at) {
        return unchecked;
    }
    if (s.at->kind == FLOW_DATA) {
        return break_rule(c, rule, "0x%jx is data, must be an instruction", (uintmax_t)s.offset);
    }
    if (s.at->offset != s.offset) {
        return break_rule(c, rule, "0x%jx is inside the instruction at 0x%x", (uintmax_t)s.offset,
                          s.at->offset);
    }
    return fits;
}

/* ---- Branches within a function ---- */

/* True if `to` is at the offset, or follows it after only nops. */
static bool arrives_at(uint64_t offset, spot to)
{
    const instruction *there = instruction_covering(to.code, offset);
    return offset == to.offset || (there && offset < to.offset && to.offset <= there->landing);
}

static bool falls_to(const instruction *from, spot to)
{
    return arrives_at(from[1].offset, to);
}

/* BOLT joins a conditional jump and the jump after it into one block. */
static bool next_jumps_to(const instruction *from, spot to)
{
    const instruction *next = instruction_covering(to.code, from[1].landing);
    return next && next->kind == FLOW_JUMP && arrives_at(next->target, to);
}

static bool leads_to(const instruction *from, spot to)
{
    switch (from->kind) {
    case FLOW_PLAIN:
    case FLOW_NOP:
    case FLOW_LOCK:
    case FLOW_DATA:
        return falls_to(from, to);
    case FLOW_CALL:
        return to.offset == 0 || arrives_at(from->target, to) || falls_to(from, to);
    case FLOW_JUMP:
        /* What a tail call returns to may be recorded as its target. */
        return from->target >= to.code.size || arrives_at(from->target, to);
    case FLOW_CONDITIONAL_JUMP:
        return arrives_at(from->target, to) || falls_to(from, to) || next_jumps_to(from, to);
    case FLOW_UNKNOWN:
        return false;
    default:
        return true;
    }
}

/* BOLT added, split and removed blocks, so a source only tells which block it was in. */
static bool run_leads_to(const instruction *from, spot to)
{
    const instruction *last = &to.code.instructions[from->run_end];
    if (to.at->run_end == from->run_end || leads_to(last, to)) {
        return true;
    }
    if (last->kind != FLOW_CONDITIONAL_JUMP) {
        return false;
    }
    const instruction *next_last = &to.code.instructions[last[1].run_end];
    return to.at->run_end == last[1].run_end ||
           (next_last->kind == FLOW_JUMP && arrives_at(next_last->target, to));
}

/* A jump table, an exception or another function can start a block that the listing lacks. */
static finding check_block_start(const record_checker *c, spot within, const instruction *start)
{
    if (start->starts_block) {
        return fits;
    }
    const binary *program = c->code->program;
    const bool follows_call = start[-1].kind == FLOW_CALL || start[-1].kind == FLOW_INDIRECT_CALL;
    if (within.code.may_jump_anywhere || follows_call || !program->is_aarch64) {
        return unchecked;
    }
    if (is_entered(c->code, within.base + start->offset, within.base + start->landing)) {
        return fits;
    }
    return break_rule(c, ELF_RULE_EDGE, "a block must start at 0x%x, but nothing leads there",
                      start->offset);
}

/* For a branch of a translated profile that run_leads_to() accepts. */
static finding check_block_ends(const record_checker *c, spot from, spot to)
{
    if (from.at->kind == FLOW_RETURN) {
        return fits;
    }
    const finding target = check_block_start(c, to, to.at);
    if (target.broken || from.at->kind != FLOW_PLAIN || from.at[1].starts_block ||
        falls_to(from.at, to)) {
        return target;
    }
    const finding source = check_block_start(c, from, from.at);
    return source.broken || source.is_unchecked ? source : target;
}

static finding check_edge(const record_checker *c, spot from, spot to)
{
    const finding target = check_spot(c, ELF_RULE_OFFSET, to);
    if (target.broken || from.offset == to.offset) {
        return target;
    }
    if (!from.at) {
        return unchecked;
    }
    const instruction *source = from.at;
    if (c->is_bolted && to.at && (leads_to(source, to) || run_leads_to(source, to))) {
        return check_block_ends(c, from, to);
    }
    if (source->kind == FLOW_PLAIN && to.at && falls_to(source, to)) {
        return check_block_start(c, to, source + 1);
    }
    if (leads_to(source, to) || (source->kind == FLOW_LOCK && leads_to(source + 1, to))) {
        return target;
    }
    const instruction *decider = c->is_bolted ? &to.code.instructions[source->run_end] : source;
    if (target.is_unchecked || decider->kind == FLOW_UNKNOWN) {
        return unchecked;
    }
    if (source->kind == FLOW_JUMP || source->kind == FLOW_CONDITIONAL_JUMP) {
        return break_rule(c, ELF_RULE_EDGE, "the jump at 0x%x does not lead to 0x%jx",
                          source->offset, (uintmax_t)to.offset);
    }
    return break_rule(c, ELF_RULE_EDGE, "0x%x leads on to 0x%x, not to 0x%jx", source->offset,
                      source[1].offset, (uintmax_t)to.offset);
}

/* ---- Records ---- */

static bool stays_within(const fdata_record *record)
{
    return record->from.kind != FDATA_OTHER && record->to.kind != FDATA_OTHER &&
           bytes_equal(record->from.name, record->to.name);
}

static finding check_exit(const record_checker *c, spot from)
{
    const finding found = check_spot(c, ELF_RULE_OFFSET, from);
    if (found.broken || found.is_unchecked) {
        return found;
    }
    const flow kind = from.at->kind;
    if (kind == FLOW_PLAIN || kind == FLOW_NOP || kind == FLOW_LOCK) {
        return break_rule(c, ELF_RULE_EXIT, "0x%x must be a call, a jump or a return",
                          from.at->offset);
    }
    return kind == FLOW_UNKNOWN ? unchecked : fits;
}

finding check_source(const record_checker *c, fdata_type type, const fdata_record *record,
                     binary_place owner)
{
    if (c->is_bolted && type != FDATA_BRANCH) {
        return unchecked;
    }
    const spot from = spot_of(c, owner, &record->from);
    if (type != FDATA_BRANCH) {
        return check_spot(c, ELF_RULE_OFFSET, from);
    }
    if (stays_within(record)) {
        const finding source = check_spot(c, ELF_RULE_OFFSET, from);
        return source.broken ? source : check_edge(c, from, spot_of(c, owner, &record->to));
    }
    if (c->is_bolted) {
        const finding found = check_exit(&(record_checker){.code = c->code}, from);
        return found.broken ? unchecked : found;
    }
    return check_exit(c, from);
}

/* A linker puts one between a call and a target that is too far away. BOLT removes it. */
static bool is_veneer(const binary *program, const binary_function *function)
{
    return program->is_aarch64 && (bytes_end_with(function->name, bytes_of("_veneer")) ||
                                   bytes_start_with(function->name, bytes_of("__AArch64")));
}

static finding check_direct_callee(const record_checker *c, const fdata_record *record,
                                   uint64_t address, binary_place callee)
{
    const binary *program = c->code->program;
    const uint32_t reached = function_containing(program, address);
    if (reached == NO_FUNCTION) {
        return unchecked;
    }
    const binary_function *function = function_at(program, reached);
    const uint64_t offset = address - function->address;
    if (reached == callee.function) {
        /* Instrumentation writes 0 for some other entry points. */
        if (record->to.offset == 0 || callee.offset + record->to.offset == offset) {
            return fits;
        }
    } else if (is_in_family(program, reached, find_family(program, record->to.name))) {
        return fits;
    } else if (function->name.size == 0 || is_veneer(program, function)) {
        return unchecked;
    }
    return break_rule(c, ELF_RULE_CALLEE, "the code leads to %.*s%s%.0u at 0x%jx",
                      QUOTED(function->name), function->local_number > 0 ? "/" : "",
                      function->local_number, (uintmax_t)offset);
}

finding check_callee(const record_checker *c, const fdata_record *record,
                     const binary_place *caller, binary_place callee)
{
    if (caller) {
        const spot from = spot_of(c, *caller, &record->from);
        const instruction *source = from.at;
        const bool is_recursion = source && source->kind == FLOW_CALL && record->to.offset == 0 &&
                                  record->from.offset != 0;
        if (stays_within(record) && !is_recursion) {
            return fits;
        }
        if (source && has_target(source->kind) && !c->is_bolted) {
            return check_direct_callee(c, record, from.base + source->target, callee);
        }
    }
    if (record->to.offset == 0) {
        return fits;
    }
    return check_spot(c, ELF_RULE_CALLEE, spot_of(c, callee, &record->to));
}
