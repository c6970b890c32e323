"""ART profiles through the command: real profiles, and what R8 and profgen were seen to do."""

import csv
import random
import re
import subprocess
from pathlib import Path

import pytest

from common import RELEASE, THIRD_PARTY, needs_third_party, pgoref

REAL = THIRD_PARTY / "art"


def table(name: str) -> list[list[str]]:
    with open(REAL / name, newline="") as file:
        return list(csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def write(name: str, text: str) -> Path:
    Path(name).write_bytes(text.encode())
    return Path(name)


def merged(*texts: str, options: tuple[str, ...] = ()) -> str:
    paths = [write(f"{i}.txt", text) for i, text in enumerate(texts)]
    return pgoref("merge", "--format", "art", *options, *paths, "-o", "-", program=RELEASE).out


def losses(dialect: str, text: bytes) -> list[str]:
    """The errors of `check`, each without its place."""
    done = subprocess.run(
        [RELEASE, "check", "--dialect", dialect, "-"], input=text, capture_output=True
    )
    errors = [line.split(": ", 1)[1] for line in done.stderr.decode().splitlines()]
    errors = [error for error in errors if not error.startswith("note: ")]
    assert done.returncode == (1 if errors else 0)
    return errors


APP = """\
# the entry point
HSPLcom/app/Main;->run()V
Lcom/app/Main;
PLcom/app/Größe;->get()I
HLcom/app/ui/**->**(**)**
SLorg/lib/Cache;->get()I
HLorg/lib/Cache;->get()I+Lorg/lib/Map;
[Lorg/lib/Cache;
"""


def test_art_layout_changes_nothing() -> None:
    saved = "\ufeff" + APP.rstrip().replace("\n", " \t\r\n  ")
    for command in ("decode", "show"):
        clean = pgoref(command, "-", stdin=APP.encode()).out
        assert pgoref(command, "-", stdin=saved.encode()).out == clean
    assert merged(saved) == merged(APP)


def test_art_show_counts_by_flag_and_package() -> None:
    summary = pgoref("show", "--json", "--top", 2, write("a.txt", APP)).json()
    assert [summary[key] for key in ("class_rules", "method_rules", "repeated_rules")] == [2, 5, 1]
    assert [summary[key] for key in ("hot", "startup", "post_startup")] == [3, 2, 2]
    assert [row["flags"] for row in summary["by_flags"]] == ["HSP", "P", "HS", "H"]
    assert summary["largest_packages"] == [
        {"package": "com/app", "classes": 1, "methods": 2, "share": 3 / 6},
        {"package": "org/lib", "classes": 1, "methods": 1, "share": 2 / 6},
    ]
    assert pgoref("show", "--json", "--flags", "P", "a.txt").json()["method_rules"] == 2


@pytest.mark.parametrize(
    "options, kept",
    [
        ("--flags HS", [2, 3, 5]),
        ("--flags S", [1, 2, 3, 5, 6]),
        ("--flags P --flags HS", [0, 2, 3, 5]),
        ("--pattern Lcom/app/**", [0, 1, 2, 3, 4]),
        ("--pattern **->get()I --flags H", [4, 5]),
    ],
)
def test_art_merge_filters_the_joined_rules(options: str, kept: list[int]) -> None:
    lines = [
        "PLcom/app/Größe;->get()I",
        "Lcom/app/Main;",
        "# the entry point",
        "HSPLcom/app/Main;->run()V",
        "HLcom/app/ui/**->**(**)**",
        "HSLorg/lib/Cache;->get()I+Lorg/lib/Map;",
        "[Lorg/lib/Cache;",
    ]
    result = merged(APP, options=tuple(options.split()))
    assert result.strip().splitlines() == [lines[i] for i in kept]


@pytest.mark.parametrize(
    "option, value",
    [("--flags", "hot"), ("--flags", ""), ("--pattern", "com.app.*"), ("--pattern", "HLa;->*"),
     ("--exclude", "com.app.*")],
)
def test_art_refuses_a_senseless_filter(option: str, value: str) -> None:
    for command in (["show"], ["merge", "-o", "-"]):
        result = pgoref(*command, option, value, write("a.txt", APP), code=2)
        assert f'{option} is "{value}", must be' in result.err


def test_art_merge_adds_nothing_of_a_skipped_input() -> None:
    assert merged("La;\n", "Lb;\nHLb;\n", options=("--skip-invalid",)) == "La;\n"


def test_art_merge_ignores_order_and_grouping_with_comments() -> None:
    lines = [
        "La;",
        "Lb; # b",
        "HLa;->m()V+Lc;",
        "SLa;->m()V+]Lc;Ld;",
        "{x}La;",
        "# one",
        "# two",
        "#",
        "# (also)",
        "",
    ]
    dice = random.Random(1)
    for _ in range(60):
        a, b, c = ("\n".join(dice.choices(lines, k=5)) + "\n" for _ in range(3))
        result = merged(a, b, c)
        assert merged(c, merged(b, a)) == result == merged(result, a), (a, b, c)


def test_art_explain_stops_at_the_first_fault() -> None:
    text = b"# a\n\n{x}SHLa;->m()V+Lb; # c\r\nLa\nLb;\n"
    fields = pgoref("explain", "--json", "-", stdin=text, code=1).json()["fields"]
    assert [(field["path"], field["offset"], field["value"]) for field in fields] == [
        ("lines[0].comment", 0, "# a"),
        ("lines[0].end", 3, "\n"),
        ("lines[1].annotation", 6, "x"),
        ("lines[1].flags", 8, "SH"),
        ("lines[1].class", 10, "La;"),
        ("lines[1].method", 15, "m()V"),
        ("lines[1].caches", 20, "Lb;"),
        ("lines[1].comment", 24, "# c"),
        ("lines[1].end", 27, "\r\n"),
    ]


def test_art_gen_uses_what_the_dialect_allows() -> None:
    extras = ("wildcard_rules", "array_rules", "inline_cache_rules", "annotated_rules")
    for dialect, used in (
        ("union", [1, 1, 1, 1]),
        ("profgen", [1, 0, 0, 0]),
        ("profman", [0, 1, 1, 1]),
        ("portable", [0, 0, 0, 0]),
    ):
        text = pgoref("gen", "--dialect", dialect, "--seed", 1, "--size", 50000, "-o", "-").raw
        summary = pgoref("show", "--json", "--dialect", dialect, "-", stdin=text).json()
        assert [summary[key] > 0 for key in extras] == used


def test_an_invalid_input_leaves_no_flag_cache_or_comment_behind() -> None:
    rule = "La;->m()V"
    bad = f"# head\n\n# why\nHSP{rule}+]Lr;Lt;]Ls;Lt;\nLnew;\nHLb;\n# foot\n"
    result = merged(f"H{rule}+]Lr;Lu;\n", bad, f"S{rule}\nLz;\n", options=("--skip-invalid",))
    assert result == f"HS{rule}+]Lr;Lu;\nLz;\n"


@pytest.mark.parametrize(
    "line",
    ["HLa;->{long}()V+{types}", "HLa;->m()V+]L{long};{types}", "{{{long}}}HLa;->m()V+{types}"],
)
def test_art_diff_grows_as_its_input_does(line: str) -> None:
    def output_size(n: int) -> int:
        for letter in "xy":
            types = ",".join(f"L{letter}{i:05};" for i in range(n // 4))
            write(letter, line.format(long="m" * n, types=types) + "\n")
        return len(pgoref("diff", "x", "y", code=1, program=RELEASE).raw)

    assert output_size(20_000) < 11 * output_size(2_000)


def test_art_diff_keeps_a_long_name_whole_and_long_receivers_apart() -> None:
    long = "m" * 1000
    old, new = (write(end, f"HLa;->{long}()V+]L{long}{end};Lt;\n") for end in "xy")
    result = pgoref("diff", "--json", old, new, code=1)
    assert [row["function"] for row in result.json()["changed"]] == [f"La;->{long}()V"]
    assert not result.err


def test_art_diff_separates_rules_flags_and_renumbering() -> None:
    def build(number: int, rest: str) -> str:
        synthetic = f"La/B$$ExternalSyntheticLambda{number};"
        return (
            f"{synthetic}\nH{synthetic}->run()V\nSLa/B;->use({synthetic})V\n"
            f"HLa/B;->call()V+]La/I;{synthetic}\n{rest}"
        )

    old = write("old.txt", build(1, "HLa/B;->m()V\nHLa/B;->m()V\nLa/Gone1;\n"))
    new = write("new.txt", build(4, "HPLa/B;->m()V\nLa/Gone2;\n"))
    found = pgoref("diff", "--json", old, new, code=1).json()
    assert [row["function"] for row in found["removed"] + found["added"]] == [
        "La/Gone1;",
        "La/Gone2;",
    ]
    assert [
        row["old_name"].replace("1", "4") == row["function"] for row in found["renumbered"]
    ] == [True] * 3
    assert [
        (row["function"], row["site"], row["before"], row["after"]) for row in found["changed"]
    ] == [("La/B;->m()V", "post_startup", 0, 1)]
    pgoref("diff", write("a.txt", APP), write("merged.txt", merged(APP)))


def test_art_match_follows_wildcards_and_no_renumbering() -> None:
    profile = write("a.txt", APP + "La/B$$ExternalSyntheticLambda0;\n")
    expected = {
        "Lcom/app/Main;->run()V": "exact",
        "Lcom/app/ui/a/B;->m(Lc/D;)V": "pattern",
        "Lcom/app/ui/B;": "none",
        "La/B$$ExternalSyntheticLambda1;": "none",
    }
    rows = pgoref("match", "--json", profile, *expected).json()["names"]
    assert {row["name"]: row["match"] for row in rows} == expected


@needs_third_party
def test_art_samples_have_their_counts_and_survive_json() -> None:
    heading, *rows = table("SOURCES.tsv")
    for row in (dict(zip(heading, row)) for row in rows):
        path = REAL / row["file"]
        summary = pgoref("show", "--json", path, program=RELEASE).json()
        for key in (
            "class_rules",
            "method_rules",
            "comment_lines",
            "wildcard_rules",
            "inline_cache_rules",
            "array_rules",
        ):
            assert summary[key] == int(row[key]), (path, key)
        json = pgoref("decode", "--strict", path, program=RELEASE).raw
        again = pgoref("encode", "-", "-o", "-", stdin=json, program=RELEASE).out
        assert again.splitlines() == [line for line in path.read_text().splitlines() if line]


def unescape(text: str) -> str:
    units = re.sub(r"\\u(....)", lambda match: chr(int(match[1], 16)), text)
    return units.encode("utf-16", "surrogatepass").decode("utf-16")


def as_joined(rules: list[str]) -> dict[str, set[str]]:
    """Each rule's flags, by its name."""
    joined: dict[str, set[str]] = {}
    for rule in filter(None, rules):
        name = rule.lstrip("HSP")
        joined.setdefault(name, set()).update(rule.removesuffix(name))
    return joined


@needs_third_party
def test_art_dialects_agree_with_the_observed_cases() -> None:
    for name, escaped, *observations in table("observed-cases.tsv"):
        text = unescape(escaped)
        written = as_joined([line.split("#")[0].strip() for line in text.splitlines()])
        has_wildcard = "*" in text or "?" in text
        for dialect, seen in zip(("r8", "profgen"), observations):
            listed = unescape(seen.partition("[")[2][:-1]).split(", ")
            if "REJECT" in seen or "THROWS" in seen:
                fate = "rejects this line" + (" by crashing:" if "THROWS" in seen else ":")
            elif has_wildcard:  # profgen lists no patterns, and R8 has none
                fate = "" if dialect == "profgen" else "reads this line as something else"
            elif as_joined(listed) == written:
                fate = ""
            else:
                fate = f'something else ("{listed[0]}"' if listed[0] else "silently drops"
            errors = losses(dialect, text.encode().replace("\ufffd".encode(), b"\xff"))
            assert [fate in error for error in errors] == [True] * bool(fate), (name, errors)


@needs_third_party
def test_art_dialects_agree_with_the_observed_files() -> None:
    for name, r8, profgen in table("observed-files.tsv"):
        text = (REAL / name).read_bytes()
        rules = [line for line in text.decode().splitlines() if line and line[0] != "#"]
        classes, methods, _, rejected = map(int, re.findall(r"=(\d+)", r8))
        assert sum("R8 rejects" in error for error in losses("r8", text)) == rejected
        assert len(rules) - rejected == classes + methods
        errors = losses("profgen", text)
        if match := re.search(r"REJECT\((\d+)\)", profgen):
            assert sum("profgen rejects" in error for error in errors) == int(match[1])
        else:
            assert all("profgen silently drops" in error for error in errors)
            exact = [rule for rule in rules if "*" not in rule and "?" not in rule]
            assert f"exact={len(exact) - len(errors)}" in profgen


def test_merge_says_that_a_weight_changes_nothing() -> None:
    result = pgoref("merge", "--weight", "3,-", "-o", "-", stdin=b"La/B;\n")
    assert result.out == "La/B;\n" and "weight changes nothing" in result.err


def test_match_takes_the_rules_of_another_profile() -> None:
    Path("a.txt").write_text("HLa/**->m(**)**\nLb/C;\n")
    rules = b"HSPLa/B;->m(I)V+La/C;\n{boot}Lb/C; # why\nPLb/C;->m()V\n"
    names = pgoref("match", "--json", "a.txt", stdin=rules).json()["names"]
    assert [name["match"] for name in names] == ["pattern", "exact", "none"]


def test_filters_that_keep_nothing_do_not_empty_the_file() -> None:
    Path("a.txt").write_text("La/b/C;\n")
    assert "no rule" in pgoref("merge", "--pattern", "La/*;", "a.txt", "-o", "a.txt", code=1).err
    assert Path("a.txt").read_text() == "La/b/C;\n"


@pytest.mark.parametrize(
    "pattern, rule, is_kept",
    [
        ("Lcom/app/ui/**", "HSPLcom/app/**->**(**)**", True),
        ("Lcom/app/ui/**", "Lcom/**/Main;", True),
        ("Lcom/app/ui/A;->run()V", "HLcom/app/u?/*;->r*(**)**", True),
        ("Lcom/app/ui/A;->run()V", "HLcom/app/ui/A;->*", True),
        ("L**/ui/**", "Lcom/app/**", True),
        ("Lcom/app/ui/**", "Lcom/app/*;", False),
        ("Lcom/app/ui/**", "HLcom/lib/**->**(**)**", False),
        ("Lcom/app/ui/A;->run()V", "Lcom/app/**", False),
        ("Lcom/app/ui/A;->run()V", "HLcom/app/**->get*(**)**", False),
    ],
)
def test_a_pattern_keeps_a_wildcard_that_covers_its_names(
    pattern: str, rule: str, is_kept: bool
) -> None:
    profile = f"{rule}\n".encode()
    merged = pgoref("merge", "--pattern", pattern, "-", "-o", "-", stdin=profile, code=not is_kept)
    assert merged.raw == (profile if is_kept else b"")


def test_exclude_drops_what_its_patterns_cover() -> None:
    dropped = ["La/B;", "# why", "HLa/B;->m()V", "La/Größe;", "La/?;", "HLa/*;->*", "Lb/**/C;",
               "HLc/D;->on*(**)V"]
    kept = ["La/b/C;", "Lc/D;", "HLc/D;->run()V"]
    partly = ["La/**;", "HLc/D;->*", "HLc/D;->o*(**)V"]
    options = ["--exclude", "La/*;", "--exclude", "Lb/**", "--exclude", "Lc/D;->on*(**)**"]
    profile = write("a.txt", "\n".join(dropped + kept + partly))
    result = pgoref("merge", *options, profile, "-o", "-")
    assert sorted(result.out.splitlines()) == sorted(kept + partly)
    notes = [line.split("keeps ")[1].split(", although")[0] for line in result.err.splitlines()]
    assert notes == [rule.removeprefix("H") for rule in partly]


def test_exclude_combines_with_pattern_and_does_not_empty_the_file() -> None:
    options = ("--pattern", "La/**", "--exclude", "La/C;")
    assert merged("La/B;\nLa/C;\nLb/D;\n", options=options) == "La/B;\n"
    profile = write("a.txt", "La/B;\n")
    assert "no rule" in pgoref("merge", "--exclude", "L**", profile, "-o", profile, code=1).err
