/* ART profiles: wildcards, families, and the reader interface. */
#include "helpers.h"

#include "formats/art/art.h"

/* Section 5 of the spec, by trying everything. */
static bool matches_slowly(const char *pattern, const char *text)
{
    if (*pattern == '*') {
        const bool is_pair = pattern[1] == '*';
        return matches_slowly(pattern + 1 + is_pair, text) ||
               (*text && strchr(is_pair ? "ab$/" : "ab$", *text) &&
                matches_slowly(pattern, text + 1));
    }
    if (!*pattern || !*text) {
        return *pattern == *text;
    }
    return (*pattern == '?' ? *text == 'a' || *text == 'b' : *pattern == *text) &&
           matches_slowly(pattern + 1, text + 1);
}

static void random_text(rng *random, const char *alphabet, char *text, uint32_t room)
{
    const uint32_t size = random_below(random, room);
    for (uint32_t i = 0; i < size; i++) {
        text[i] = alphabet[random_below(random, (uint32_t)strlen(alphabet))];
    }
    text[size] = 0;
}

Test(art_names, wildcards_match_as_an_exhaustive_search_does)
{
    rng random = {1};
    size_t matched = 0;
    for (int i = 0; i < 300000; i++) {
        char pattern[10];
        char text[12];
        random_text(&random, "*********aaab//? ", pattern, sizeof pattern);
        random_text(&random, "aaaaaabb///$ ", text, sizeof text);
        const bool expected = matches_slowly(pattern, text);
        matched += expected;
        if (pgoref_art_covers(bytes_of(pattern), bytes_of(text)) != expected) {
            cr_assert_fail("\"%s\" on \"%s\" must give %d", pattern, text, expected);
        }
    }
    cr_expect_gt(matched, 10000);
}

/* A matcher that tries everything would never finish. */
Test(art_names, many_stars_do_not_blow_up)
{
    pgoref_buffer pattern = {0};
    pgoref_buffer name = {0};
    for (int i = 0; i < 200; i++) {
        put_text(&pattern, "**a*a");
    }
    put_char(&pattern, 'b');
    put_repeated(&name, 'a', 100000);
    cr_expect_not(
        pgoref_art_covers(arena_keep(&test_memory, &pattern), arena_keep(&test_memory, &name)));
}

Test(art_names, each_part_is_matched_by_itself)
{
    static const struct {
        const char *pattern, *name;
        bool is_covered;
    } rows[] = {
        {"La/**->**(**)**", "La/b/C$1;-><init>([ILa/D;)La/E;", true},
        {"La/**->**(**)**", "La/B;", false},
        {"La/**", "La/B;->m()V", false},
        {"La/*;", "La/b/C;", false},
        {"La/*", "La/B;", false},
        {"La/**", "La/é;", false},
        {"La/B;->*(*)V", "La/B;->m(La/C;)V", false},
        {"La/B;->get*()?", "La/B;->getX()I", true},
        {"La/B;->get*()?", "La/B;->setX()I", false},
        {"La/B;->get*()?", "La/B;->getX()[I", false},
        {"La/B;->*", "La/B;->m(La/C;)V", true},
        {"La/B;->*", "La/B;", true},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        cr_expect_eq(pgoref_art_covers(bytes_of(rows[i].pattern), bytes_of(rows[i].name)),
                     rows[i].is_covered, "%s on %s", rows[i].pattern, rows[i].name);
    }
}

Test(art_names, a_family_ignores_only_a_compilers_numbers)
{
    static const char *const rows[][2] = {
        {"La2/B$$ExternalSyntheticLambda12;", "La2/B$$ExternalSyntheticLambda#;"},
        {"La;->m$B$$ExternalSyntheticOutline0(La$$Lambda$7;)La$1;",
         "La;->m$B$$ExternalSyntheticOutline#(La$$Lambda$#;)La$#;"},
        {"La;->f1$lambda$3$lambda-14$2()V", "La;->f1$lambda$#$lambda-#$#()V"},
        {"La;->lambda$on2$0$a-B()V", "La;->lambda$on2$#$a-B()V"},
        {"La/B$C1;->component2()I", ""},
        {"Llambda/1;", ""},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        pgoref_buffer key = {0};
        art_family_name(bytes_of(rows[i][0]), &key);
        cr_expect_str_eq(outcome_of(PGOREF_OK, &key).text, rows[i][1]);
    }
}

static void log_record(void *context, size_t function, const pgoref_record *record)
{
    put_format(context, "%zu %s %.*s|%.*s\n", function, record->kind, QUOTED(record->target),
               QUOTED(record->detail));
}

Test(art_names, the_reader_gives_joined_rules)
{
    const pgoref_input input = input_of(NULL, NULL,
                                        bytes_of("HLb;->m()V+]Li;Ld;\n"
                                                 "La;\n"
                                                 "HSLb;->m()V+]Li;Lc;\n"
                                                 "{x}PLb;->m()V+missing_types\n"));
    pgoref_reader *reader = NULL;
    cr_assert_eq(pgoref_reader_open(&input, &reader), PGOREF_OK);
    pgoref_buffer log = {0};
    cr_expect_str_eq(
        outcome_of(pgoref_reader_read_all(reader, log_record, &log), &log).text,
        "0 method |\n0 hot |\n0 startup |\n0 inline_cache Lc;|Li;\n0 inline_cache Ld;|Li;\n"
        "0 method {x}|\n0 post_startup {x}|\n0 inline_cache missing_types|{x}\n"
        "1 class |\n");
    cr_expect_eq(pgoref_reader_function(reader, 0).weight, 8);
    pgoref_reader_close(reader);
}
