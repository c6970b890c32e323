"""Whether the rules of an ART profile fit a program (spec/android.md)."""

import csv
import re
import resource
from pathlib import Path

import pytest
from android_files import (CONTAINER, D8, FILES, JAR, MAPPING, R8, archive, class_file, misfits,
                           verdict, write)
from common import RELEASE, ROOT, pgoref

RENAMED = ["--program", R8, "--mapping", MAPPING]

# ---- Against profgen's recorded verdicts. The exceptions are those of spec/android.md, 3. ----

ONLY_CALLED = {"Ljava/lang/Object;-><init>()V", "Ljava/**->**(**)**"}
INHERITED = {"Lshop/Cart;->log(Ljava/lang/String;)V"}
RESIDUAL = {"Lshop/a;->hashCode()I"}
UNLISTED = {"Lshop/Base;->hashCode()I", "Lshop/Cart$$ExternalSyntheticLambda0;->run()V"}
MOVED_OR_CHANGED = {"Lshop/Cart;->lambda$later$0()V", "Lshop/Cart;->total(ILjava/lang/String;)I"}
ADDED_BY_D8 = {
    "Lshop/Cart$$ExternalSyntheticLambda0;",
    "Lshop/Cart$$ExternalSyntheticLambda0;->run()V",
    "Lshop/Cart;->lambda$later$0$shop-Cart()V",
}


@pytest.mark.parametrize(
    "column, options, stricter, laxer",
    [
        ("d8.dex", ["--program", D8], ONLY_CALLED | INHERITED, set()),
        ("d8.dex", ["--program", CONTAINER], ONLY_CALLED | INHERITED, set()),
        ("r8.dex", RENAMED, ONLY_CALLED | RESIDUAL, UNLISTED | MOVED_OR_CHANGED),
        ("shop.jar", ["--program", JAR], set(), ADDED_BY_D8),
    ],
    ids=["d8", "container", "r8", "jar"],
)
def test_the_misfits_are_the_rules_that_profgen_does_not_find(
    column: str, options: list[object], stricter: set[str], laxer: set[str]
) -> None:
    text = (FILES / "profgen.tsv").read_text(encoding="utf-8")
    rows = list(csv.DictReader(text.splitlines(), delimiter="\t"))
    absent = {row["rule"].removeprefix("HSP") for row in rows if row[column] == "absent"}
    found = set(misfits([row["rule"] for row in rows], *options))
    assert (found - absent, absent - found) == (stricter, laxer)


# ---- The rules of fit ----

# A rule that fits r8.dex with its mapping, one like it that does not, and why.
FIT_CASES = [
    ("Lshop/Cart;", "Lshop/Car;", "ANDROID-CLASS", "has no such class"),
    ("Lshop/Base;", "Lshop/Tax;", "ANDROID-CLASS", "in the mapping, but not in the program"),
    ("Lshop/Shop;", "Lshop/d;", "ANDROID-CLASS", "needs no mapping"),
    ("HLshop/Cart;->*", "HLshop/Car;->*", "ANDROID-CLASS", "has no such class"),
    ("HLshop/Circle;->area()D", "HLshop/Circle;->are()D", "ANDROID-METHOD", "no method of this"),
    ("HLshop/Shape;->area()D", "HLshop/Shape;->area()F", "ANDROID-SIGNATURE", "only as ()D"),
    ("HLshop/Cart;->add(I)V", "HLshop/Cart;->add(J)V", "ANDROID-SIGNATURE", "(I)V and 1 more"),
    ("HLshop/Cart;->add(I)V", "HLshop/Cart;->twice(I)I", "ANDROID-INLINED", "R8 inlined"),
    ("HLshop/Cart;->add(I)V", "HLshop/Tax;->rate(I)I", "ANDROID-INLINED", "R8 inlined"),
    ("HLshop/Cart;-><init>()V", "HLjava/lang/Object;-><init>()V", "ANDROID-DEFINED", "calls it"),
    ("Lshop/Ca?t;", "Lshop/Ca??t;", "ANDROID-WILDCARD", "covers nothing"),
    ("HL**->area()?", "HL**->area(?)?", "ANDROID-WILDCARD", "covers nothing"),
]


def test_each_misfit_has_its_rule_line_and_reason() -> None:
    rules = [case[1] for case in FIT_CASES] + [case[0] for case in FIT_CASES]
    rows = {row["name"]: row for row in verdict(rules, *RENAMED)["largest_misfits"]}
    assert len(rows) == len(FIT_CASES)
    for line, (_, stale, rule, reason) in enumerate(FIT_CASES, 1):
        row = rows[stale.removeprefix("H")]
        assert row["rule"] == rule and row["weight"] == 1, stale
        assert row["reason"].startswith(f"line {line}: ") and reason in row["reason"], stale


def test_each_rule_of_fit_has_a_case() -> None:
    table = (ROOT / "spec" / "android.md").read_text().split("| Fit rule |")[1].split("\n\n")[0]
    assert set(re.findall(r"^\| `(\S+)`", table, re.MULTILINE)) == {case[2] for case in FIT_CASES}


def test_a_repeated_rule_weighs_once_for_each_annotation() -> None:
    rules = ["HLa;->m()V", "SLa;->m()V", "{x}HLa;->m()V", "# no rule", "Lshop/Cart;", "I"]
    result = verdict(rules, "--program", D8)
    assert (result["misfits"], result["stale_weight"]) == (2, 0.5)


@pytest.mark.parametrize("program, unchecked", [(JAR, 7), (D8, 2)], ids=["jar", "dex"])
def test_what_a_program_cannot_tell_is_unchecked(program: Path, unchecked: int) -> None:
    fitting = ["[[I", "[Lshop/Cart;", "V"]
    arrays = ["[Ljava/lang/String;", "H[Lshop/Cart;->clone()Ljava/lang/Object;"]
    of_d8 = [
        "Lshop/Cart$$ExternalSyntheticLambda7;",
        "Lshop/Shape$-CC;",
        "HLshop/Cart;->$r8$lambda$x()V",
        "HLshop/Cart;->-$$Nest$mtwice(Lshop/Cart;I)I",
        "HLshop/Cart;->lambda$new$3$shop-Cart()V",
    ]
    stale = [
        "Lshop/Gone$$ExternalSyntheticLambda0;",
        "HLshop/Gone;->$r8$lambda$x()V",
        "HLshop/Cart;->lambda$new$3$shop-Card()V",
        "HLshop/Cart;->lambda$later$1()V",
    ]
    rules = fitting + arrays + of_d8 + stale
    result = verdict(rules, "--program", program)
    assert result["unchecked_weight"] == pytest.approx(unchecked / len(rules))
    assert result["misfits"] == len(rules) - len(fitting) - unchecked


def test_a_damaged_first_input_is_blamed_and_not_the_program() -> None:
    Path("cut.fdata").write_text("1 a 0 1 b 0 0 1\n1 a 0 1")
    program = ROOT / "tests" / "android" / "shop.jar"
    assert "FDATA-TRUNCATED" in pgoref("merge", "cut.fdata", "--program", program, code=1).err


def test_a_renamed_program_without_its_mapping_gets_a_hint() -> None:
    profile = write("a.txt", "Lshop/Cart;\n")
    assert "give its mapping" in pgoref("match", profile, "--program", R8, code=1).err
    assert pgoref("match", write("b.txt", "Lshop/d;\n"), "--program", R8).err == ""


# ---- Which files are code ----

CLASSES = ["Base", "Cart", "Circle", "Shape", "Shop", "Square", "Tax"]


def defined(*programs: Path) -> list[str]:
    absent = misfits([f"Lshop/{name};" for name in CLASSES], "--program", *programs)
    return [name for name in CLASSES if f"Lshop/{name};" not in absent]


def contents(paths: list[str]) -> dict[str, bytes]:
    """One class for each path, in the order of CLASSES. A file of code is known by its content."""
    files = {path: class_file(name) for path, name in zip(paths, CLASSES)}
    return {
        path: archive({"A.class": code}) if path.endswith((".jar", ".apk")) else code
        for path, code in files.items()
    }


ANYWHERE = (["assets/A.class", "a/b.dex", "lib/c.jar"],
            ["assets/classes.dex", "base/res/raw/d.apk", "META-INF/9/A.class", "module-info.class"])


@pytest.mark.parametrize(
    "name, code, data",
    [
        ("a.apk", ["classes.dex", "classes2.dex", "classes10.dex"],
         ["assets/classes.dex", "classes1.dex", "A.class", "a.jar"]),
        ("a.aab", ["base/dex/classes.dex", "feature/dex/classes2.dex"],
         ["base/assets/classes.dex", "base/root/a.jar", "base/dex/classes02.dex", "classes.dex"]),
        ("a.aar", ["classes.jar", "libs/a.jar"], ["lint.jar", "assets/a.jar", "libs/a.txt"]),
        ("a.zip", *ANYWHERE),
    ],
    ids=["apk", "aab", "aar", "zip"],
)
def test_only_the_code_of_an_archive_is_read(name: str, code: list[str], data: list[str]) -> None:
    assert defined(write(name, archive(contents(code + data)))) == CLASSES[:len(code)]


def test_a_folder_is_searched_wherever_it_lies() -> None:
    for path, content in contents(ANYWHERE[0] + ANYWHERE[1]).items():
        write(f"assets/app/{path}", content)
    more = write("more", class_file("Tax"))
    assert defined(Path("assets/app"), more) == [*CLASSES[:3], "Tax"]


def test_a_method_that_one_dex_file_calls_may_be_defined_in_another() -> None:
    base = class_file("Base").replace(b"shop/Base", b"shop/Cart")
    rule = "Lshop/Cart;->log(Ljava/lang/String;)V"
    assert misfits([f"H{rule}"], "--program", D8) == {rule: "ANDROID-DEFINED"}
    assert misfits([f"H{rule}"], "--program", D8, write("Cart.class", base)) == {}


# ---- merge ----


def test_merge_keeps_all_but_the_misfits() -> None:
    fitting = [
        "# header",
        "",
        "# about the next rule",
        "Lshop/*;",
        "{app}HLshop/Cart;->add(I)V+]Lshop/Shape;La/Gone;,Lshop/Circle;",
        "SPLshop/Shape;->area()D",
        "[Ljava/lang/String;",
        "# footer",
    ]
    stale = ["Lshop/Gone; # why", "HLshop/Cart;->add(J)V+La;", "Lgone/**"]
    profile = write("a.txt", "\r\n".join(fitting[:4] + stale + fitting[4:]))
    merged = pgoref("merge", profile, "-o", "-", *RENAMED)
    assert merged.out.splitlines() == fitting and "left out 3 misfits" in merged.err


@pytest.mark.parametrize(
    "lines, expected",
    [
        ("Lshop/Cart;|# gone||Lgone;|# its own|Lshop/Shape;", "Lshop/Cart;|# its own|Lshop/Shape;"),
        ("# gone|Lgone;|Lshop/Cart;", "Lshop/Cart;"),
        ("# head||# gone|Lgone;|# its own||Lshop/Cart;", "# head||# its own|Lshop/Cart;"),
        ("# head|#|Lgone;|Lshop/Cart;", "# head|#||Lshop/Cart;"),
        ("Lgone;|# its own|#|Lshop/Cart;", "|# its own|#|Lshop/Cart;"),
    ],
)
def test_merge_drops_a_rule_with_its_comments(lines: str, expected: str) -> None:
    merged = pgoref("merge", write("a.txt", lines.replace("|", "\n")), "--program", JAR)
    assert merged.out.splitlines() == expected.split("|")


def test_merge_gives_a_wildcard_the_same_verdict_in_each_input() -> None:
    first = write("a.txt", "HLshop/C*;->*\nHLgone/**;->*\n")
    second = write("b.txt", "SLgone/**;->*\nLnone/**\nSLshop/C*;->*\nLshop/S*;\n")
    merged = pgoref("merge", first, second, "--program", JAR)
    assert merged.out.splitlines() == ["HSLshop/C*;->*", "Lshop/S*;"]


def test_merge_also_filters_and_salvages() -> None:
    lines = ["HLshop/Cart;->add(I)V", "HLa;->m()V", "Lshop/Cart;", "HLshop/C", "HLshop/T*;->*"]
    options = ["--salvage", "--flags", "H", "--exclude", "Lshop/T**", "--program", JAR]
    merged = pgoref("merge", write("a.txt", "\n".join(lines)), "-o", "-", *options)
    assert merged.out.splitlines() == lines[:1] and merged.err.count("line left out") == 1


def test_merge_does_not_skip_its_inputs_for_a_wrong_mapping() -> None:
    mapping = write("m.txt", "# pg_map_id: 1234567\n")
    options = ["--skip-invalid", "--program", R8, "--mapping", mapping]
    error = pgoref("merge", write("a.txt", "La;\n"), "-o", "b.txt", *options, code=1).err
    assert "MAPPING-ID" in error and "skipped" not in error and not Path("b.txt").exists()


# ---- Time ----


def test_many_wildcards_against_many_names_take_linear_time() -> None:
    """Trying each pair would take minutes."""
    count = 30_000
    patterns = "".join(f"HL**/C{i};->**(**)**\nHL**->m{i}(**)**\n" for i in range(count))
    names = "".join(f"La/C{i};->n()V\n" for i in range(count))
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    found = pgoref("match", write("a.txt", patterns), "-", stdin=names.encode(), program=RELEASE)
    assert found.out.split()[:4] == ["exact", "0", "pattern", str(count)]
    assert resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before < 5
