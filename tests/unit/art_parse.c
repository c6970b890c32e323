/* ART profiles: the library of pgoref/art.h, and the models of the three tools. */
#include "helpers.h"

#include "formats/art/art.h"

static void log_rule(void *context, const pgoref_art_rule *rule)
{
    put_format(context, "%zu {%.*s} %u %.*s|%.*s|%.*s|%.*s%s\n", rule->line,
               QUOTED(rule->annotation), rule->flags, QUOTED(rule->type), QUOTED(rule->method),
               QUOTED(rule->caches), QUOTED(rule->comment), rule->is_pattern ? " pattern" : "");
}

static void log_comment(void *context, pgoref_bytes comment)
{
    put_format(context, "%.*s\n", QUOTED(comment));
}

static pgoref_art_builder logger(pgoref_buffer *log)
{
    return (pgoref_art_builder){
        .add_class = log_rule, .add_method = log_rule, .add_comment = log_comment, .context = log};
}

typedef pgoref_status parse_call(const pgoref_input *input, const pgoref_art_builder *builder);

static outcome parsed(parse_call *parse, const char *text)
{
    pgoref_buffer log = {0};
    const pgoref_art_builder builder = logger(&log);
    const pgoref_input input = input_of(NULL, NULL, bytes_of(text));
    return outcome_of(parse(&input, &builder), &log);
}

static outcome streamed(pgoref_input input, size_t piece_size)
{
    pgoref_buffer log = {0};
    const pgoref_art_builder builder = logger(&log);
    pgoref_art_stream *stream = pgoref_art_stream_new(&input, &builder);
    for (pgoref_bytes rest = input.bytes; rest.size > 0;) {
        const pgoref_bytes piece = {rest.data, piece_size < rest.size ? piece_size : rest.size};
        pgoref_art_stream_feed(stream, piece);
        pgoref_art_stream_feed(stream, (pgoref_bytes){0});
        rest = bytes_after(rest, piece.size);
    }
    return outcome_of(pgoref_art_stream_finish(stream), &log);
}

static const char mixed[] = "\xEF\xBB\xBF# top\r\n"
                            "La/B; \r"
                            "La.B;\r\n"
                            "\n"
                            "  {boot}SHLa/B;->m(IJ)V+La/C; # why\n"
                            "HLa/B;->m(Q)V\r"
                            "PLa/**->**(**)**";

Test(art_parse, carries_on_after_each_bad_line)
{
    const outcome result = parsed(pgoref_art_parse, mixed);
    cr_expect_eq(result.status, PGOREF_INVALID);
    cr_expect_str_eq(result.text, "# top\n"
                                  "2 {} 0 La/B;|||\n"
                                  "5 {boot} 3 La/B;|m(IJ)V|La/C;|# why\n"
                                  "7 {} 4 La/**|**(**)**|| pattern\n");
    cr_expect_str_eq(result.errors,
                     "in:3:3: found \".\", expected a character of a name, \"/\" or \";\" "
                     "[ART-NAME-CHARACTER]\n"
                     "in:6:11: found \"Q\", expected a type, such as I, [B or Ljava/io/File; "
                     "[ART-TYPE]\n");
    cr_expect_eq(result.offset, 19);
}

Test(art_parse, a_stream_may_be_cut_anywhere)
{
    pgoref_input input = input_of("art", "profman", bytes_of(mixed));
    for (int strict = 0; strict < 2; strict++) {
        input.strict = strict;
        pgoref_buffer log = {0};
        const pgoref_art_builder builder = logger(&log);
        const outcome whole = outcome_of(pgoref_art_parse(&input, &builder), &log);
        for (size_t size = 1; size <= sizeof mixed; size++) {
            const outcome cut = streamed(input, size);
            cr_assert_str_eq(cut.text, whole.text);
            cr_assert_str_eq(cut.errors, whole.errors);
            cr_assert(cut.status == whole.status && cut.offset == whole.offset);
        }
    }
}

Test(art_parse, a_stream_refuses_utf16_once)
{
    const outcome result = streamed(input_of(NULL, NULL, bytes_of("\xFF\xFEL\nx\ny\n")), 2);
    cr_expect_eq(result.status, PGOREF_INVALID);
    cr_expect_str_eq(result.errors, "in: is UTF-16 text; save it as UTF-8\n");
}

Test(art_parse, a_single_rule)
{
    cr_expect_str_eq(parsed(pgoref_art_parse_rule, "HLa;->m()V\n").text, "1 {} 1 La;|m()V||\n");
    cr_expect_str_eq(parsed(pgoref_art_parse_rule, "HLa;").rule, "ART-FLAG-CLASS");
    expect_contains(parsed(pgoref_art_parse_rule, "").errors, "is no rule");
    expect_contains(parsed(pgoref_art_parse_rule, "# La;").errors, "is no rule");
    const outcome two = parsed(pgoref_art_parse_rule, "La;\nLb;");
    expect_contains(two.errors, "is several lines");
    cr_expect_str_eq(two.text, "");
}

Test(art_parse, a_single_rule_is_looked_for_as_the_input_asks)
{
    const pgoref_input inputs[] = {
        {.bytes = bytes_of("\xEF\xBB\xBF# a comment"), .lenient = true},
        {.bytes = bytes_of("\f # a comment"), .dialect = PGOREF_ART_R8},
    };
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        cr_expect_eq(pgoref_art_parse_rule(&inputs[i], &(pgoref_art_builder){0}), PGOREF_INVALID);
    }
}

static bool is_in_a(void *context, const pgoref_art_rule *rule)
{
    (void)context;
    return pgoref_art_covers(bytes_of("La/*;"), rule->type);
}

static bool is_hot(void *context, const pgoref_art_rule *rule)
{
    (void)context;
    return rule->flags & PGOREF_ART_HOT;
}

Test(art_parse, the_predicate_picks_rules)
{
    pgoref_buffer log = {0};
    pgoref_art_builder builder = logger(&log);
    builder.test_class = is_in_a;
    builder.test_method = is_hot;
    const pgoref_input input =
        input_of(NULL, NULL, bytes_of("La/B;\nLb/B;\nSLa/B;->m()V\nHLb/B;->m()V\n"));
    cr_expect_str_eq(outcome_of(pgoref_art_parse(&input, &builder), &log).text,
                     "1 {} 0 La/B;|||\n4 {} 1 Lb/B;|m()V||\n");
    cr_expect_eq(pgoref_art_parse(&input, &(pgoref_art_builder){0}), PGOREF_OK);
}

Test(art_parse, parameters_come_one_by_one)
{
    pgoref_bytes rest = pgoref_art_split(bytes_of("La;->m(I[[JLa/L;[LI;)V")).parameters;
    pgoref_buffer log = {0};
    for (pgoref_bytes type; pgoref_art_next_parameter(&rest, &type);) {
        put_format(&log, "%.*s ", QUOTED(type));
    }
    cr_expect_str_eq(outcome_of(PGOREF_OK, &log).text, "I [[J La/L; [LI; ");
}

Test(art_parse, messages_say_what_each_tool_does)
{
    static const char *const rows[][3] = {
        {"r8", "[La;", "R8 reads this line as something else (\"La;\"): names an array"},
        {"r8", "[La; ", "R8 rejects this line: ends in blanks"},
        {"r8", "HLa;->m()V+?", "(\"HLa;->m()V\", without the inline caches): found \"?\""},
        {"r8", "HLa;->*()V", "its wildcards taken literally"},
        {"r8", "La;\xE2\x80\x80#",
         "note: R8 keeps this line, though it is malformed: found U+2000"},
        {"profgen", "La;->m()V+La; # x", "profgen silently drops this line: has inline caches"},
        {"profgen", "[La;->m()V", "profgen silently drops this line"},
        {"profgen", "HLa;->m-", "profgen rejects this line by crashing"},
        {"profgen", "La/** ", "(\"La/** \", the blanks being part of the name)"},
        {"profgen", "La/\xFF;", "keeps this line, though it is malformed: found the byte 0xff"},
        {"profman", "La;->m()V", "profman silently drops this line: has no flags"},
        {"profman", "La;->*", "profman reads this line as something else (\"La;\")"},
        {"profman", "HLa;->", "profman reads this line as something else (\"La;\")"},
        {"profman", "HLa;->m()V+La;,", "profman reads this line as something else"},
        {"profman", "HLa;->m()V+missing_types,x", "profman reads this line as something else"},
        {"profman", "HLa;->m()V+junk", "profman rejects this line"},
        {"profman", "SLa;->m()V+La;", "(\"SLa;->m()V\", without the inline caches)"},
        {"profman", "# x\rLa;", "a comment that goes on over the next line"},
        {"portable", "[I", "R8 rejects this line; profgen silently drops this line: names an"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const outcome result = checked(input_of("art", rows[i][0], bytes_of(rows[i][1])));
        expect_contains(result.errors, rows[i][2]);
    }
}

static pgoref_bytes random_line(rng *random)
{
    static const char *const slots[][6] = {{"", "", "", "", "{a}", " "},
                                           {"H", "H", "", "", "S", "HH"},
                                           {"La/B;", "La B;", "La/**", "[La;", "[I", "S"},
                                           {"", "", "->m(I)V", "->*", "->*()*", "->m()La b;"},
                                           {"", "", "", "", "+La;", "+]La;missing_types"},
                                           {"", "", "", " ", " # c", "#c"}};
    static const char noise[] = "L;/-><()[]*?+,#.V \t\f\xC2";
    pgoref_buffer text = {0};
    for (size_t i = 0; i < COUNT_OF(slots); i++) {
        put_text(&text, RANDOM_ITEM(random, slots[i]));
    }
    while (random_chance(random, 40)) {
        const uint32_t at = random_below(random, (uint32_t)text.size);
        text.data[at] = (uint8_t)RANDOM_ITEM(random, noise);
    }
    return arena_keep(&test_memory, &text);
}

/* The marks only spare most lines the tools' models, so the two must agree. And whatever a
 * dialect accepts must survive being written. */
Test(art_parse, the_verdict_is_the_tools_on_random_lines)
{
    rng random = {7};
    for (int i = 0; i < 6000; i++) {
        const pgoref_bytes text = random_line(&random);
        art_line line = {.text = text};
        art_scan(&line);
        bool all_keep = true;
        for (unsigned tool = PGOREF_ART_R8; tool <= PGOREF_ART_PORTABLE; tool++) {
            const pgoref_input input = {
                .bytes = text, .format = pgoref_format_named("art"), .dialect = tool};
            const bool keeps = tool == PGOREF_ART_PORTABLE
                                   ? all_keep
                                   : art_read_as(tool, &line).outcome == ART_KEPT;
            all_keep &= keeps;
            pgoref_buffer out = {0};
            art_profile model = {0};
            const bool survives = !keeps || (art_read(&input, &test_memory, &model) == PGOREF_OK &&
                                             art_write(&input, &model, false, &out) == PGOREF_OK);
            pgoref_buffer_free(&out);
            if ((pgoref_check(&input) == PGOREF_OK) != keeps || !survives) {
                cr_assert_fail("dialect %u: \"%.*s\"", tool, QUOTED(text));
            }
        }
    }
}

Test(art_parse, salvage_keeps_the_good_lines)
{
    pgoref_input input = input_of("art", NULL, bytes_of("La;\nHLa;->m(La"));
    input.salvage = true;
    const outcome result = decoded(input);
    cr_expect_eq(result.status, PGOREF_OK);
    expect_contains(result.text, "{\"class\": \"La;\"}\n");
    expect_contains(result.errors, "in:2:11: note: line left out: found the end of the line");
}

Test(art_parse, a_profile_is_told_from_other_text)
{
    static const char *const profiles[] = {
        "# only a comment", "\xEF\xBB\xBFLa/B;\r\n", "title\nLa/B;\n", "[La.B;\n",
        "hLa/B;->m()V\n",   "La B;\nLc D;\n",        "La/B\n",         "S\n"};
    static const char *const others[] = {
        "1 main 0 1 f 0 0 5\n", "no_lbr\n", "# Notes\n* a point\nText.\n", "{\"lines\": []}\n",
        "Loading it;\nLost\n",  "\n\n",     "I/art: in La/B;->m()V\n"};
    for (size_t i = 0; i < COUNT_OF(profiles); i++) {
        cr_expect(art_recognise(bytes_of(profiles[i])), "%s", profiles[i]);
    }
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        cr_expect_not(art_recognise(bytes_of(others[i])), "%s", others[i]);
    }
}

Test(art_parse, a_long_start_of_other_text_is_hopeless)
{
    pgoref_buffer text = {0};
    for (int i = 0; i < 1001; i++) {
        cr_assert_not(i >= 999 &&
                      art_prefix_is_invalid(&(pgoref_input){.bytes = buffer_bytes(&text)}));
        put_text(&text, "x\n");
    }
    const pgoref_input input = input_of("art", NULL, arena_keep(&test_memory, &text));
    cr_expect(art_prefix_is_invalid(&input));
    const outcome result = checked(input);
    cr_expect_str_eq(result.rule, "ART-NOT-PROFILE");
    cr_expect_str_eq(strchr(result.errors, '\n'), "\n");
}

Test(art_parse, encode_refuses_what_would_not_read_back)
{
    static const char *const rows[][2] = {
        {"{}", "must be one rule or comment"},
        {"{'comment': '# a\\nLa;'}", "must be one rule or comment"},
        {"{'comment': 'La;'}", "when read back, class"},
        {"{'class': 'La;->m()V'}", "when read back, class"},
        {"{'class': 'La;', 'flags': 'H'}", "[ART-FLAG-CLASS]"},
        {"{'class': 'La;', 'method': 'm()V', 'caches': [{'seen': ['La;,Lb;']}]}", "caches[0].seen"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const pgoref_bytes json =
            arena_format(&test_memory, "{'lines': [{'class': 'La;'}, %s]}", rows[i][0]);
        const outcome result = encoded(input_of("art", NULL, json_of((const char *)json.data)));
        expect_contains(result.errors, "in: lines[1]: ");
        expect_contains(result.errors, rows[i][1]);
        cr_expect_eq(result.output.size, 0);
    }
}
