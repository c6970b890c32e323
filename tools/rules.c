#include "cli/files.h"

typedef struct {
    pgoref_bytes id, class, sentence;
    json_list dialects;
} rule_record;

static const json_member rule_members[] = {
    JSON_MEMBER(rule_record, id, json_bytes, JSON_REQUIRED),
    JSON_MEMBER(rule_record, class, json_bytes, JSON_REQUIRED),
    JSON_MEMBER(rule_record, dialects, json_texts, JSON_QUIET),
    JSON_MEMBER(rule_record, sentence, json_bytes, JSON_REQUIRED),
};
static const json_type rule_type = {JSON_OBJECT_OF(rule_record, rule_members), .one_line = true};
static const json_type rules_type = {JSON_LIST_OF(rule_type)};

static const option_spec option_all = {
    "all", NULL, "also the rules of merging, of bytecode and of the JSON form", 0};

static void select_rules(const arguments *args, const pgoref_format *format,
                         const pgoref_rule *rules, size_t count, pgoref_buffer *records)
{
    for (const pgoref_rule *rule = rules; count > 0; rule++, count--) {
        if ((args->operand_count > 0 && strcasecmp(args->operands[0], rule->id) != 0) ||
            (option_value(args, &option_dialect) &&
             !pgoref_rule_applies(rule, args->settings.dialect))) {
            continue;
        }
        const rule_record record = {bytes_of(rule->id), rule_class(rule), bytes_of(rule->sentence),
                                    dialect_names(format, rule->dialects, args->memory)};
        buffer_append(records, &record, sizeof record);
    }
}

static json_list find_rules(const arguments *args)
{
    const bool all = args->operand_count > 0 || option_value(args, &option_all);
    pgoref_buffer records = {0};
    for (size_t i = 0; pgoref_format_at(i); i++) {
        const pgoref_format *format = pgoref_format_at(i);
        if (!args->settings.format || args->settings.format == format) {
            select_rules(args, format, format->rules, format->rule_count, &records);
            select_rules(args, format, format->other_rules, all ? format->other_rule_count : 0,
                         &records);
        }
    }
    select_rules(args, NULL, json_rules, all ? JSON_RULES : 0, &records);
    return json_keep_list(args->memory, &records, sizeof(rule_record));
}

static void put_rule(pgoref_buffer *out, const rule_record *rule)
{
    put_format(out, "%-26.*s %-10.*s ", QUOTED(rule->id), QUOTED(rule->class));
    put_bytes(out, rule->sentence);
    for (size_t i = 0; i < rule->dialects.count; i++) {
        put_text(out, i == 0 ? " (only " : ", ");
        put_bytes(out, ((const pgoref_bytes *)rule->dialects.items)[i]);
    }
    put_text(out, rule->dialects.count > 0 ? ")\n" : "\n");
}

static int run(const arguments *args)
{
    const json_list rules = find_rules(args);
    if (args->memory->status != PGOREF_OK) {
        return exit_code(args->memory->status);
    }
    if (rules.count == 0) {
        return complain("there is no rule \"%s\" here; `pgoref rules --all` lists them",
                        args->operands[0]);
    }
    output out;
    open_standard_output(&out);
    if (option_value(args, &option_json)) {
        json_write_document(&out.buffer, &rules_type, &rules);
    } else {
        for (size_t i = 0; i < rules.count; i++) {
            put_rule(&out.buffer, (const rule_record *)rules.items + i);
        }
    }
    return close_output(&out, EXIT_FINE);
}

const command rules_command = {
    .name = "rules",
    .usage = "[OPTION...] [ID]",
    .summary = "List the rules that a file can break, one on each line.",
    .details = "A line has the ID, the class and the spec's sentence. Every reader must refuse "
               "corruption.\n"
               "A lenient reader may accept a breach of form, but must survive it.\n\n"
               "Examples:\n"
               "  pgoref rules --dialect ohos6\n"
               "  pgoref rules AP-METHOD-SIZE\n",
    .options = (const option_spec *const[]){&option_format, &option_dialect, &option_all,
                                            &option_json, NULL},
    .most_operands = 1,
    .run = run,
};
