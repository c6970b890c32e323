/* The digest of a case. It tells suites apart, and is no defence against forgery. */
#include "trial.h"

#include <pgoref/support/names.h>
#include <pgoref/support/number.h>

uint64_t digest_number(uint64_t before, uint64_t number)
{
    uint8_t bytes[8];
    store_little_endian(bytes, number, sizeof bytes);
    return hash_bytes((pgoref_bytes){bytes, sizeof bytes}, before);
}

static uint64_t digest_value(uint64_t digest, const model_type *type, const void *value)
{
    uint64_t bits = 0;
    switch (type->kind) {
    case MODEL_BOOL:
        return digest_number(digest, *(const bool *)value);
    case MODEL_U32:
    case MODEL_I32:
        return digest_number(digest, *(const uint32_t *)value);
    case MODEL_U64:
    case MODEL_I64:
    case MODEL_DOUBLE:
        memcpy(&bits, value, sizeof bits);
        return digest_number(digest, bits);
    case MODEL_BYTES:
        return hash_bytes(*(const pgoref_bytes *)value, digest);
    case MODEL_OBJECT:
        for (const model_member *m = type->members; m < type->members + type->member_count; m++) {
            digest = digest_value(digest, m->type, model_at(value, m->offset));
        }
        return digest;
    case MODEL_LIST:
    case MODEL_ARRAY:
        break;
    }
    const model_list list = model_elements(type, value);
    for (size_t i = 0; i < list.count; i++) {
        digest = digest_value(digest, type->element, model_at(list.items, i * type->element->size));
    }
    return digest_number(digest, list.count);
}

uint64_t digest_case(const test_protocol *protocol, const test_case *test)
{
    const pgoref_rule *rule = expected_rule(protocol, test);
    uint64_t digest = hash_bytes(bytes_of(test->id), protocol->mode);
    digest = hash_bytes(test->file, digest);
    digest = hash_bytes(test->source, digest);
    for (size_t i = 0; i < test->input_count; i++) {
        digest = hash_bytes(test->inputs[i]->file, digest);
    }
    if (rule) {
        digest = digest_number(hash_bytes(bytes_of(rule->id), digest), rule->is_corruption);
    } else if (protocol->form) {
        digest = hash_bytes(bytes_of(protocol->form), digest);
    }
    const bool is_given_content = protocol->mode == TRY_ENCODER && !test->source.data;
    const bool must_print_content = protocol->mode == TRY_READER && !rule;
    if (test->model && (is_given_content || must_print_content)) {
        digest = digest_value(digest, pgoref_content_type(test->format), test->model);
    }
    return digest;
}
