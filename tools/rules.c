/* `pgoref rules`: lists the rules of the specs. */
#include "cli/output.h"
#include "report/rule_names.h"

#include <pgoref/program.h>

typedef struct {
    pgoref_bytes id, class, sentence, reason;
    bytes_list dialects;
} rule_record;

typedef LIST_OF(rule_record) rule_records;

#define MODEL_OWNER rule_record
static const model_member rule_members[] = {
    MODEL_MEMBER(id, model_bytes, REQUIRED),
    MODEL_MEMBER(class, model_bytes, REQUIRED),
    MODEL_LIST_MEMBER(dialects, model_texts, OMIT_DEFAULT),
    MODEL_MEMBER(sentence, model_bytes, REQUIRED),
    MODEL_MEMBER(reason, model_bytes, OMIT_DEFAULT),
};
static DESCRIBE_OBJECT(rule_type, rule_members, MODEL_ONE_LINE);
#undef MODEL_OWNER
static DESCRIBE_LIST(rules_type, rule_type, MODEL_INDENTED);

static const option_spec option_all = {
    "all", NULL, "also the rules of merging, of programs and of the JSON form", 0};

static const option_spec option_why = {"why", NULL, "also give the spec's reason for each rule", 0};

static bool is_selected(const arguments *args, const pgoref_rule *rule)
{
    if (args->operand_count > 0 && strcasecmp(args->operands[0], rule->id) != 0) {
        return false;
    }
    return !option_value(args, &option_dialect) ||
           pgoref_rule_applies(rule, args->settings.dialect);
}

typedef const pgoref_rule *rule_getter(const pgoref_format *format, size_t i);

static void select_rules(const arguments *args, const pgoref_format *format, rule_getter *rule_at,
                         pgoref_buffer *records)
{
    const pgoref_rule *rule = NULL;
    for (size_t i = 0; (rule = rule_at(format, i)); i++) {
        if (is_selected(args, rule)) {
            const rule_record record = {
                .id = bytes_of(rule->id),
                .class = rule_class(rule),
                .sentence = bytes_of(rule->sentence),
                .reason = bytes_of(option_value(args, &option_why) ? rule->reason : ""),
                .dialects = dialect_names(format, rule->dialects, args->memory)};
            buffer_append(records, &record, sizeof record);
        }
    }
}

/* A NULL format selects the rules that belong to none. */
static void select_every_rule(const arguments *args, const pgoref_format *format,
                              pgoref_buffer *records)
{
    select_rules(args, format, pgoref_format_any_rule, records);
    select_rules(args, format, pgoref_program_rule, records);
}

static rule_records find_rules(const arguments *args)
{
    const bool all = args->operand_count > 0 || option_value(args, &option_all);
    pgoref_buffer records = {0};
    const pgoref_format *format = NULL;
    for (size_t i = 0; (format = pgoref_format_at(i)); i++) {
        if (args->settings.format && args->settings.format != format) {
            continue;
        }
        if (all) {
            select_every_rule(args, format, &records);
        } else {
            select_rules(args, format, pgoref_format_rule, &records);
        }
    }
    if (all) {
        select_every_rule(args, NULL, &records);
    }
    rule_records kept;
    KEEP_LIST(kept, args->memory, &records);
    return kept;
}

static void put_rule(pgoref_buffer *out, const rule_record *rule)
{
    put_format(out, "%-26.*s %-10.*s ", QUOTED(rule->id), QUOTED(rule->class));
    put_bytes(out, rule->sentence);
    for (size_t i = 0; i < rule->dialects.count; i++) {
        put_text(out, i == 0 ? " (only " : ", ");
        put_bytes(out, rule->dialects.items[i]);
    }
    put_text(out, rule->dialects.count > 0 ? ")\n" : "\n");
    if (rule->reason.size > 0) {
        put_text(out, "    ");
        put_bytes(out, rule->reason);
        put_char(out, '\n');
    }
}

static int run(const arguments *args)
{
    const rule_records rules = find_rules(args);
    if (args->memory->status != PGOREF_OK) {
        return exit_code(args->memory->status);
    }
    if (rules.count == 0) {
        return tool_error("there is no rule \"%s\" here; `pgoref rules --all` lists them",
                          args->operands[0]);
    }
    output out;
    open_standard_output(&out);
    if (option_value(args, &option_json)) {
        json_write_document(&out.buffer, &rules_type, &rules);
    } else {
        for (size_t i = 0; i < rules.count; i++) {
            put_rule(&out.buffer, &rules.items[i]);
        }
    }
    return close_output(&out, EXIT_OK);
}

const command rules_command = {
    .name = "rules",
    .usage = "[OPTION...] [ID]",
    .summary = "List the rules that a file can break, one on each line.",
    .details = "A line has the ID, the class and the spec's sentence. Every reader must refuse "
               "corruption.\n"
               "A lenient reader may accept a violation of form, but must not crash on it.\n\n"
               "Examples:\n"
               "  pgoref rules --dialect ohos6\n"
               "  pgoref rules AP-METHOD-SIZE\n",
    .options = (const option_spec *const[]){&option_format, &option_dialect, &option_all,
                                            &option_why, &option_json, NULL},
    .most_operands = 1,
    .run = run,
};
