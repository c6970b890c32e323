/* The pgoref command: picks a subcommand. Each has a file of its name in this folder. */
#include "cli/command.h"
#include "cli/output.h"

#include <fcntl.h>
#include <malloc.h>
#include <signal.h>

extern const command check_command, decode_command, encode_command, explain_command, rules_command,
    patch_command, gen_command, corpus_command, conform_command, shrink_command, merge_command,
    merge_fdata_command, show_command, diff_command, match_command;

static const command *const commands[] = {
    &check_command, &decode_command,      &encode_command, &explain_command, &rules_command,
    &patch_command, &gen_command,         &corpus_command, &conform_command, &shrink_command,
    &merge_command, &merge_fdata_command, &show_command,   &diff_command,    &match_command,
};

static void put_overview(pgoref_buffer *out)
{
    put_text(out, "Usage: pgoref COMMAND [OPTION...] [ARGUMENT...]\n\n"
                  "Check, read, make and test profile-guided-optimisation files.\n\nCommands:\n");
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        put_format(out, "  %-12s %s\n", commands[i]->name, commands[i]->summary);
    }
    put_text(out, "\nFormats and their dialects, the default first:\n");
    for (size_t i = 0; pgoref_format_at(i); i++) {
        put_format(out, "  %-12s", pgoref_format_name(pgoref_format_at(i)));
        const char *dialect = NULL;
        for (unsigned d = 0; (dialect = pgoref_format_dialect(pgoref_format_at(i), d)); d++) {
            put_format(out, " %s", dialect);
        }
        put_char(out, '\n');
    }
    put_text(out,
             "\nExamples:\n"
             "  pgoref check app.ap\n"
             "  pgoref gen --seed 1 --break AP-CHECKSUM -o bad.ap\n"
             "  pgoref conform -- pgoref decode --format ap {}\n"
             "  pgoref patch --help\n"
             "  pgoref --version\n\n"
             "The format comes from the content, and - is standard input or output.\n"
             "Exit codes: 0 success; 1 invalid input, a conflict, failed cases or a difference;\n"
             "2 usage or I/O.\n");
}

static void end_on_signal(int number)
{
    remove_unfinished_output(); /* NOLINT(bugprone-signal-handler,cert-sig30-c): only unlink() */
    signal(number, SIG_DFL);
    raise(number);
}

static void handle_signals(void)
{
    static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE};
    for (size_t i = 0; i < COUNT_OF(fatal); i++) {
        if (signal(fatal[i], end_on_signal) == SIG_IGN) {
            signal(fatal[i], SIG_IGN);
        }
    }
    signal(SIGXFSZ, SIG_IGN); /* so that the write fails, and is reported */
}

/* If a standard descriptor is closed, the next opened file takes its number, and could get our
 * messages. So /dev/null is opened there, in the wrong direction, so that using it still fails. */
static bool reserve_standard_descriptors(void)
{
    for (int descriptor = 0; descriptor <= 2; descriptor++) {
        if (fcntl(descriptor, F_GETFD) < 0 &&
            open("/dev/null", descriptor == 0 ? O_WRONLY : O_RDONLY) != descriptor) {
            return false;
        }
    }
    return true;
}

/* A version may follow the name, as in Debian's merge-fdata-19. */
static bool is_merge_fdata(const char *path)
{
    return bytes_start_with(bytes_after_last(bytes_of(path), '/'), bytes_of("merge-fdata"));
}

/* By default glibc puts ever larger blocks on its heap, where what is freed stays in use. That adds
 * a fifth to the memory of a large `diff`. */
static void keep_large_blocks_apart(void)
{
    enum { LARGE = 2 << 20 };
    mallopt(M_MMAP_THRESHOLD, LARGE);
    mallopt(M_TRIM_THRESHOLD, 2 * LARGE);
}

int main(int argc, char **argv)
{
    keep_large_blocks_apart();
    if (!reserve_standard_descriptors()) {
        return EXIT_ERROR;
    }
    handle_signals();
    if (argc > 0 && is_merge_fdata(argv[0])) {
        return run_command(&merge_fdata_command, argc, argv);
    }
    if (argc < 2) {
        return tool_error("needs a command; `pgoref --help` lists them");
    }
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(argv[1], commands[i]->name) == 0) {
            return run_command(commands[i], argc - 1, argv + 1);
        }
    }
    output out;
    open_standard_output(&out);
    if (strcmp(argv[1], "--version") == 0) {
        put_format(&out.buffer, "pgoref %s\n", pgoref_version());
    } else if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 ||
               strcmp(argv[1], "help") == 0) {
        put_overview(&out.buffer);
    } else {
        return tool_error("there is no command \"%s\"; `pgoref --help` lists them", argv[1]);
    }
    return close_output(&out, EXIT_OK);
}
