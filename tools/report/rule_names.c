#include "rule_names.h"

pgoref_bytes rule_prefix(const pgoref_format *format)
{
    const pgoref_bytes id = bytes_of(pgoref_format_any_rule(format, 0)->id);
    return (pgoref_bytes){id.data, bytes_index(id, '-') + 1};
}

pgoref_bytes rule_class(const pgoref_rule *rule)
{
    return bytes_of(rule->is_corruption ? "corruption" : "form");
}

bytes_list dialect_names(const pgoref_format *format, unsigned mask, arena *memory)
{
    pgoref_buffer list = {0};
    for (unsigned d = 0; mask >> d; d++) {
        if (mask >> d & 1) {
            const pgoref_bytes name = bytes_of(pgoref_format_dialect(format, d));
            buffer_append(&list, &name, sizeof name);
        }
    }
    bytes_list kept;
    KEEP_LIST(kept, memory, &list);
    return kept;
}
