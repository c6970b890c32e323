"""The tree is arranged as ref/README.md says, and the compiler and the spec guard the tables."""

import graphlib
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from common import BUILD, DIALECTS, ROOT, pgoref

# From the bottom up. A folder uses only itself and those before it.
LAYERS = ["support", "model", "json", "ap", "abc", "formats", "profile", "golden", "program"]
SOURCES = [*(ROOT / "ref").rglob("*.c"), *(ROOT / "tools").rglob("*.c")]
SOURCES = [path.relative_to(ROOT) for path in SOURCES if path.parent.name != "bench"]


@pytest.fixture(scope="module")
def uses() -> dict[Path, set[Path]]:
    """For each source file, those that define a symbol that it needs."""
    defined: dict[str, Path] = {}
    needed: dict[Path, set[str]] = {source: set() for source in SOURCES}
    objects = [source.with_suffix(".o") for source in SOURCES]
    listing = subprocess.check_output(["nm", "-AgP", *objects], cwd=BUILD / "obj", text=True)
    for file, name, kind, *_ in map(str.split, listing.splitlines()):
        source = Path(file.rstrip(":")).with_suffix(".c")
        if kind == "U":
            needed[source].add(name)
        else:
            defined[name] = source
    return {source: {defined[n] for n in needed[source] if n in defined} for source in SOURCES}


def format_of(path: Path) -> str | None:
    return path.parts[2] if path.parts[1] == "formats" and len(path.parts) > 3 else None


def test_no_files_need_each_other(uses: dict[Path, set[Path]]) -> None:
    assert len(list(graphlib.TopologicalSorter(uses).static_order())) == len(SOURCES)


def test_the_library_uses_only_lower_layers(uses: dict[Path, set[Path]]) -> None:
    for source, used in uses.items():
        for other in used if source.parts[0] == "ref" else ():
            assert other.parts[0] == "ref", (source, other)
            assert LAYERS.index(other.parts[1]) <= LAYERS.index(source.parts[1]), (source, other)


def test_a_format_is_used_only_by_the_list_and_its_generator(uses: dict[Path, set[Path]]) -> None:
    assert set(DIALECTS) >= {"ap", "art", "fdata", "trace"}
    for source, used in uses.items():
        for name in {format_of(other) for other in used} - {None, format_of(source)}:
            own = rf"ref/formats/list\.c|ref/golden/{name}_.*|ref/program/.*|tools/.*"
            assert re.fullmatch(own, str(source)), (source, name)


def test_the_library_names_no_option_or_command() -> None:
    strings = re.findall(rb"[ -~]{4,}", (BUILD / "libpgoref.so.0").read_bytes())
    options = rb"`pgoref \w+ FILE|--(format|dialect|salvage|tables|abc|flags|pattern|skip)"
    assert [text for text in strings if re.search(options, text)] == []


DESCRIPTION = """
#include <pgoref/support/model.h>
typedef struct { uint32_t n; bytes_list texts; const pgoref_bytes *items; size_t a, b; } thing;
typedef struct { uint32_t n; } other;
const thing usual;
const other foreign;
#define MODEL_OWNER thing
static const model_member members[] = {%s};
DESCRIBE_OBJECT(thing_type, members, MODEL_ONE_LINE, MODEL_DEFAULT(%s));
"""


@pytest.mark.parametrize(
    "member, default, compiles",
    [
        ("MODEL_MEMBER(n, model_u32, REQUIRED)", "usual", True),
        ("MODEL_MEMBER(n, model_u32, REQUIRED)", "foreign", False),
        ("MODEL_MEMBER(n, model_i32, REQUIRED)", "usual", False),
        ("MODEL_MEMBER(n, model_u64, REQUIRED)", "usual", False),
        ("MODEL_MEMBER(texts, model_bytes, REQUIRED)", "usual", False),
        ("MODEL_MEMBER(items, model_texts, REQUIRED)", "usual", False),
        ("MODEL_LIST_MEMBER(texts, model_texts, REQUIRED)", "usual", True),
        ("MODEL_LIST_MEMBER(texts, model_bytes, REQUIRED)", "usual", False),
        ("MODEL_ITEMS_MEMBER(items, a, model_texts, REQUIRED)", "usual", True),
        ("MODEL_ITEMS_MEMBER(items, b, model_texts, REQUIRED)", "usual", False),
        ("MODEL_MEMBER(n, model_u32, REQUIRED)," * 33, "usual", False),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_wrong_description_does_not_compile(member: str, default: str, compiles: bool) -> None:
    Path("thing.c").write_text(DESCRIPTION % (member, default))
    command = ["cc", "-D_GNU_SOURCE", "-fsyntax-only", f"-I{ROOT}/ref/include", "thing.c"]
    assert (subprocess.run(command, capture_output=True).returncode == 0) == compiles


def rule_header(row: str, *options: str) -> subprocess.CompletedProcess[str]:
    Path("ap.md").write_text(
        f"| Rule | Requirement | Class | Why |\r\n|---|---|---|---|\r\n{row}\r\n"
    )
    command = ["awk", "-v", "name=ap", *options, "-f", str(ROOT / "spec" / "rules.awk"), "ap.md"]
    return subprocess.run(command, capture_output=True, text=True)


def test_a_rule_row_becomes_c() -> None:
    header = rule_header('| `AP-A-B` | "\\" MUST \\| x??/ | form; `ohos7` only | So. |').stdout
    sentence = r'"\"\\\" MUST | x\?\?/"'
    assert (
        f'[AP_RULE_A_B] = {{"AP-A-B", {sentence}, false, 1U << AP_DIALECT(OHOS7), "So."}}' in header
    )


@pytest.mark.parametrize(
    "row, message",
    [
        ("| `AP-A` | It MUST. | form |", "has 3 cells, must have 4"),
        ("| `ART-A` | It MUST. | form | So. |", "must be like `AP-"),
        ("| `AP-A` | It MUST. | fatal | So. |", "must be corruption or form"),
    ],
)
def test_a_malformed_rule_row_stops_the_build(row: str, message: str) -> None:
    result = rule_header(row)
    assert result.returncode == 1 and "ap.md:3: " in result.stderr and message in result.stderr


def test_a_new_ap_rule_joins_the_end_of_the_public_enum() -> None:
    old = Path(shutil.copy(ROOT / "ref/include/pgoref/ap.h", "ap.h")).read_text()
    rule_header(
        "| `AP-MAGI` | It MUST. | form | So. |\n| `AP-MAGIC` | It MUST. | form | So. |",
        "-v",
        "public=ap.h",
    )
    end = "    PGOREF_AP_RULES\n"
    assert Path("ap.h").read_text() == old.replace(end, "    PGOREF_AP_RULE_MAGI,\n" + end) != old


def test_a_new_format_is_one_folder_and_one_line() -> None:
    for name in ("ref", "spec", "tools", "corpus/recipes"):
        shutil.copytree(ROOT / name, name)
    shutil.copy(ROOT / "Makefile", ".")
    # These keep their times, so make compiles only what the new format changes.
    for name in ("spec", "obj/ref", "obj/tools"):
        shutil.copytree(BUILD / name, f"build/{name}")
    for source, folder in [
        ("format.c", "ref/formats/folded"),
        ("folded.md", "spec"),
        ("recipes.json", "corpus/recipes/folded"),
    ]:
        Path(folder).mkdir(exist_ok=True)
        shutil.copy(ROOT / "tests" / "example" / source, folder)
    formats = Path("ref/formats/list.c")
    formats.write_text(formats.read_text().replace("X(art)", "X(art) X(folded)"))
    subprocess.run(["env", "MAKEFLAGS=", "make", "-s", "CFLAGS=-O0", "build/pgoref"], check=True)

    new = Path("build/pgoref").resolve()
    suite = ["conform", "--format", "folded", "--corpus", "corpus"]
    assert "7 of 7" in pgoref(*suite, "--", new, "decode", "--format=folded", "{}", program=new).out
    Path("a").write_text("main;f 3\nmain;g 1\n")
    summary = pgoref("show", "--json", "--top", 1, "a", program=new).json()
    assert summary["heaviest_functions"] == [{"weight": 3, "share": 0.75, "function": "f"}]
    assert "cannot be merged" in pgoref("merge", "a", "-o", "b", code=2, program=new).err
    assert "no generator" in pgoref("gen", "--format=folded", "-o", "b", code=2, program=new).err
