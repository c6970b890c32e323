# Turns the rule tables of a spec into a C header: an enum, and the rows of a pgoref_rule array.
#
# Usage: awk -v name=art -f rules.awk spec/art.md...
#
# A rule table has the columns "Requirement" and "Class" in second and third place, and the reason
# in the last. If its first column is "Rule", a file can break its rules. Any other heading, such
# as "Merge rule", marks rules that are about something else. README.md in this folder has more.
#
# With -v public=HEADER, that header holds the enum of the file rules, so that it can be copied
# alone. Rules that it lacks are appended to that enum; the others keep their numbers.

BEGIN {
    prefix = toupper(name)
}

function fail(message) {
    printf "%s:%d: %s\n", FILENAME, FNR, message > "/dev/stderr"
    has_failed = 1
    exit 1
}

# Sets cell[1] to cell[cell_count].
function split_row(row,    i) {
    gsub(/\\\|/, "\001", row)
    sub(/^\|/, "", row)
    sub(/\|[ \t\r]*$/, "", row)
    cell_count = split(row, cell, "|")
    for (i = 1; i <= cell_count; i++) {
        gsub(/^ +| +$/, "", cell[i])
        gsub(/\001/, "|", cell[i])
    }
}

function c_string(text) {
    gsub(/[\\"?]/, "\\\\&", text)
    return "\"" text "\""
}

# "r8, profgen" gives "1U << ART_DIALECT(R8) | 1U << ART_DIALECT(PROFGEN)".
function dialect_mask(list,    count, dialects, i, mask) {
    if (list == "" || list == "all") {
        return "0"
    }
    count = split(toupper(list), dialects, /, */)
    for (i = 1; i <= count; i++) {
        mask = mask (i > 1 ? " | " : "") "1U << " prefix "_DIALECT(" dialects[i] ")"
    }
    return mask
}

function read_heading(    i) {
    heading_count = cell_count
    is_file_table = cell[1] == "Rule"
    dialect_column = 0
    for (i = 1; i <= cell_count; i++) {
        if (cell[i] == "Dialects") {
            dialect_column = i
        }
    }
}

function read_rule(    id, constant, class, dialects) {
    if (cell_count != heading_count) {
        fail("the row has " cell_count " cells, must have " heading_count)
    }
    id = cell[1]
    if (id !~ "^`" prefix "(-[A-Z0-9]+)+`$") {
        fail("the ID is " id ", must be like `" prefix "-SOME-WORDS`")
    }
    gsub(/`/, "", id)
    if (id in seen) {
        fail(id " is given twice")
    }
    seen[id] = 1
    if (cell[3] !~ /^(corruption|form)(; .* only)?$/) {
        fail("the class is \"" cell[3] "\", must be corruption or form")
    }
    class = dialects = cell[3]
    sub(/;.*/, "", class)
    gsub(/^[a-z]+(; )?|`| only$/, "", dialects)

    constant = prefix "_RULE_" substr(id, length(prefix) + 2)
    gsub(/-/, "_", constant)
    if (is_file_table) {
        constant = (public ? "PGOREF_" : "") constant
        file_rules[++file_rule_count] = constant
    } else {
        other_rules[++other_rule_count] = constant
    }
    rows = rows "    [" constant "] = {" c_string(id) ", " c_string(cell[2]) ", " \
        (class == "corruption" ? "true" : "false") ", " \
        dialect_mask(dialect_column ? cell[dialect_column] : dialects) ", " \
        c_string(cell[cell_count]) "}, \\\n"
}

!/^\|/ {
    heading_count = 0
    next
}

{
    split_row($0)
    if (cell[2] == "Requirement" && cell[3] == "Class") {
        read_heading()
    } else if (heading_count && cell[1] !~ /^-+$/) {
        read_rule()
    }
}

function update_public_header(    line, text, missing, i, enum_end) {
    while ((getline line < public) > 0) {
        text = text line "\n"
    }
    close(public)
    for (i = 1; i <= file_rule_count; i++) {
        if (!index(text, "    " file_rules[i] ",")) {
            missing = missing "    " file_rules[i] ",\n"
        }
    }
    if (missing) {
        enum_end = "    PGOREF_" prefix "_RULES\n"
        sub(enum_end, missing enum_end, text)
        printf "%s", text > public
    }
}

function print_enum(    i) {
    print "enum {"
    for (i = 1; !public && i <= file_rule_count; i++) {
        print "    " file_rules[i] ","
    }
    print "    " prefix "_RULES" (public ? " = PGOREF_" prefix "_RULES" : "") ", /* of a file */"
    for (i = 1; i <= other_rule_count; i++) {
        print "    " other_rules[i] (i == 1 ? " = " prefix "_RULES" : "") ","
    }
    print "    " prefix "_ALL_RULES = " prefix "_RULES + " other_rule_count + 0 "\n};"
}

END {
    if (has_failed) {
        exit 1
    }
    if (!file_rule_count) {
        fail("has no table with the columns Rule, Requirement and Class")
    }
    if (public) {
        update_public_header()
    }
    print "/* Made by spec/rules.awk from spec/" name ".md. */"
    print "#ifndef SPEC_" prefix "_RULES_H\n#define SPEC_" prefix "_RULES_H"
    print "#include <pgoref/pgoref.h>"
    if (public) {
        print "#include <pgoref/" name ".h>"
    }
    print_enum()
    print "extern const pgoref_rule " name "_rules[" prefix "_ALL_RULES];"
    print "#define " prefix "_RULE_TABLE { \\\n" rows "}\n#endif"
}
