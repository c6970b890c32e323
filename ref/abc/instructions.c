/* The sizes of all instructions, and the spelling of those that a profile counts (spec/abc.md, 6).
 */
#include "abc.h"

#include <pgoref/support/cursor.h>

/* ---- Sizes: a hex digit for each opcode, from 0 ---- */

#define FIRST_SIZES                                                                                \
    "1235252352346aa22222359954312222" /* from 0x00 */                                             \
    "22235343423232323232323233434343" /* from 0x20 */                                             \
    "43434111222222222222222222552222" /* from 0x40 */                                             \
    "22222222222222222222222244454444" /* from 0x60 */                                             \
    "44444444433333311112334544545445" /* from 0x80 */                                             \
    "3522593333"                       /* from 0xA0 */
#define LATER_SIZES "33333333333333663333322222"

#define SIZES_EC "7633233333222222222244444"
#define SIZES_ED "2222222222222222222222222"
#define SIZES_EE "3333334444"
#define SIZES_EF "2233333333333363333334444444444447333333"
#define SIZES_FF "7777775652323333"

enum { FIRST_PREFIX = 0xEB, LAST_CORE_PREFIX = 0xEF, ETS_PREFIX = 0xFF, PREFIXES = 6 };

struct abc_isa {
    uint8_t version[ABC_VERSION_SIZE];
    pgoref_bytes plain;
    pgoref_bytes prefixed[PREFIXES]; /* by their second byte, after 0xEB to 0xEF and 0xFF */
};

#define EC_TO_EF                                                                                   \
    BYTES_LITERAL(SIZES_EC), BYTES_LITERAL(SIZES_ED), BYTES_LITERAL(SIZES_EE),                     \
        BYTES_LITERAL(SIZES_EF)

static const abc_isa isas[] = {
    {{0, 0, 0, 5}, /* OpenHarmony 6.0 */
     BYTES_LITERAL(FIRST_SIZES LATER_SIZES),
     {BYTES_LITERAL(""), EC_TO_EF, BYTES_LITERAL(SIZES_FF)}},
    {{0, 0, 0, 6}, /* 6.1 */
     BYTES_LITERAL(FIRST_SIZES LATER_SIZES),
     {BYTES_LITERAL("787834443537973533"), EC_TO_EF, BYTES_LITERAL(SIZES_FF "2")}},
    {{0, 1, 0, 7}, /* 7.0 */
     BYTES_LITERAL(FIRST_SIZES "3" LATER_SIZES),
     {BYTES_LITERAL("898945554648a84644"), EC_TO_EF, BYTES_LITERAL(SIZES_FF "232333")}},
};

const abc_isa *abc_isa_of(pgoref_bytes version)
{
    for (size_t i = 0; i < COUNT_OF(isas); i++) {
        if (bytes_equal(version, BYTES_OF_VALUE(isas[i].version))) {
            return &isas[i];
        }
    }
    return NULL;
}

/* Returns 0 unless `code`, which is not empty, starts with a whole instruction. */
static size_t instruction_size(const abc_isa *isa, pgoref_bytes code)
{
    pgoref_bytes sizes = isa->plain;
    uint8_t opcode = code.data[0];
    const bool is_prefix =
        (opcode >= FIRST_PREFIX && opcode <= LAST_CORE_PREFIX) || opcode == ETS_PREFIX;
    if (is_prefix && code.size > 1) {
        sizes = isa->prefixed[opcode == ETS_PREFIX ? PREFIXES - 1 : opcode - FIRST_PREFIX];
        opcode = code.data[1];
    }
    const size_t size = opcode < sizes.size ? digit_value(sizes.data[opcode]) : 0;
    return size <= code.size ? size : 0;
}

/* ---- The instructions that a profile counts, which are the same in every version ---- */

enum { JMP = 0x22, JEQ_OBJ = 0x25, JEQZ_OBJ = 0x29, JEQ = 0x39, LAST_JUMP = 0x44, THROW = 0x93 };
enum { FIRST_CALL = 0x9B, CALL_RANGE = 0x9D, FIRST_ACC_CALL = 0x9E, LAST_CALL = 0x9F };
enum { METHOD_ID_SIZE = 2 };

static abc_site site_of(uint8_t opcode)
{
    if (opcode >= JMP && opcode <= LAST_JUMP) {
        return ABC_JUMP;
    }
    if (opcode >= FIRST_CALL && opcode <= LAST_CALL) {
        return ABC_VIRTUAL_CALL;
    }
    return opcode == THROW ? ABC_THROW : ABC_OTHER;
}

size_t abc_find_sites(const abc_isa *isa, pgoref_bytes code, uint8_t *sites)
{
    memset(sites, ABC_INSIDE, code.size);
    size_t pc = 0;
    while (pc < code.size) {
        const size_t size = instruction_size(isa, bytes_after(code, pc));
        if (size == 0) {
            break;
        }
        sites[pc] = (uint8_t)site_of(code.data[pc]);
        pc += size;
    }
    return pc;
}

uint32_t abc_method_id(const abc_isa *isa, pgoref_bytes call)
{
    cursor c = cursor_at(call, instruction_size(isa, call) - METHOD_ID_SIZE);
    return cursor_number(&c, METHOD_ID_SIZE);
}

/* ---- Spelling ---- */

/* Reads the low `bits` of `value`, which are at most 32, as two's complement. */
static int64_t as_signed(uint32_t value, size_t bits)
{
    const int64_t range = (int64_t)1 << min_size(bits, 32);
    return value < range / 2 ? value : value - range;
}

/* A conditional jump has two opcodes, for a distance of one byte and of two. */
static void put_jump(pgoref_buffer *out, uint8_t opcode, cursor operands)
{
    static const char *const conditional[] = {
        "jeq.obj", "jne.obj", "jeqz.obj", "jnez.obj", "jeqz", "jnez", "jltz", "jgtz",
        "jlez",    "jgez",    "jeq",      "jne",      "jlt",  "jgt",  "jle",  "jge"};
    put_text(out, opcode < JEQ_OBJ ? "jmp" : conditional[(opcode - JEQ_OBJ) / 2]);
    if ((opcode >= JEQ_OBJ && opcode < JEQZ_OBJ) || opcode >= JEQ) {
        put_text(out, " v");
        put_decimal(out, cursor_number(&operands, 1));
        put_char(out, ',');
    }
    const size_t size = operands.rest.size;
    put_char(out, ' ');
    put_signed(out, as_signed(cursor_number(&operands, size), 8 * size));
}

/* The registers have 4 bits each, except in a range. A number ends the operands of an .acc call. */
static void put_call(pgoref_buffer *out, uint8_t opcode, cursor operands)
{
    static const char *const calls[] = {"call.virt.short", "call.virt", "call.virt.range",
                                        "call.virt.acc.short", "call.virt.acc"};
    const size_t size = operands.rest.size - METHOD_ID_SIZE;
    uint32_t packed = cursor_number(&operands, size);
    put_text(out, calls[opcode - FIRST_CALL]);
    put_text(out, " id");
    put_decimal(out, cursor_number(&operands, METHOD_ID_SIZE));
    const size_t bits = opcode == CALL_RANGE ? 8 : 4;
    for (size_t left = 8 * size / bits; left > 0; left--, packed >>= bits) {
        const uint32_t value = packed & ((1U << bits) - 1);
        if (left == 1 && opcode >= FIRST_ACC_CALL) {
            put_text(out, ", ");
            put_signed(out, as_signed(value, bits));
        } else {
            put_text(out, ", v");
            put_decimal(out, value);
        }
    }
}

void abc_put_instruction(pgoref_buffer *out, const abc_isa *isa, pgoref_bytes code)
{
    const size_t size = code.size > 0 ? instruction_size(isa, code) : 0;
    if (size == 0) {
        return;
    }
    const uint8_t opcode = code.data[0];
    cursor operands = {{code.data + 1, size - 1}, false};
    const abc_site site = site_of(opcode);
    if (site == ABC_JUMP) {
        put_jump(out, opcode, operands);
    } else if (site == ABC_VIRTUAL_CALL) {
        put_call(out, opcode, operands);
    } else if (site == ABC_THROW) {
        put_text(out, "throw v");
        put_decimal(out, cursor_number(&operands, 1));
    }
}
