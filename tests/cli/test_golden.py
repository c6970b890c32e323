"""gen, patch, corpus and shrink."""

import hashlib
import json
import struct
import sys
import zlib
from pathlib import Path

import pytest
from common import RECORDED, RELEASE, pgoref

ZOO = RECORDED / "ap" / "zoo.ap"


def test_count_writes_files_json_and_a_manifest() -> None:
    pgoref("gen", "--seed", 7, "--size", "10K", "--count", 3, "-o", "new/golden")
    cases = json.loads(Path("new/golden/manifest.json").read_bytes())
    assert len({case["sha256"] for case in cases}) == 3
    for seed, case in enumerate(cases, 7):
        file = Path("new/golden", case["file"])
        assert file.read_bytes() == pgoref("gen", "--seed", seed, "--size", 10240, "-o", "-").raw
        assert hashlib.sha256(file.read_bytes()).hexdigest() == case["sha256"]
        assert Path("new/golden", case["json"]).read_bytes() == pgoref("decode", file).raw


def test_the_shape_is_tunable() -> None:
    shape = ["--shape", "files=5", "--shape", "caches=0", "--shape", "idle=100"]
    file = pgoref("gen", *shape, "-o", "-").raw
    profile = pgoref("decode", "-", stdin=file).json()
    methods = [method for section in profile["sections"] for method in section["methods"]]
    assert len(profile["files"]) == 5 and not any(method["caches"] for method in methods)
    assert {branch["taken"] for method in methods for branch in method["branches"]} == {0}
    assert "names for ap" in pgoref("gen", "--shape", "colour=1", "-o", "-", code=2).err


def test_a_rule_outside_the_dialect_is_a_usage_error() -> None:
    assert "ohos6" in pgoref("gen", "--break", "AP-FILE-CAP", "-o", "out", code=2).err
    assert not Path("out").exists()


def test_patch_reseals_with_adler32() -> None:
    fields = {f["path"]: f for f in pgoref("explain", "--json", ZOO).json()["fields"]}
    checksum, start = fields["table[1].checksum"]["offset"], fields["sections[1].method_count"]
    edit = ["--set", "sections[1].methods[0].branches[0].taken=0xffff", "-o", "-"]
    file = pgoref("patch", ZOO, *edit).raw
    assert file[checksum:][:4] == zlib.adler32(file[start["offset"] :]).to_bytes(4, "little")
    stale = pgoref("patch", ZOO, "--no-reseal", *edit).raw
    assert stale != ZOO.read_bytes() and stale[checksum:][:4] == ZOO.read_bytes()[checksum:][:4]


def test_patch_works_on_text_by_the_same_paths() -> None:
    text = b"1 f 0 1 g 0 0 5\n1 g 4 1 h 0 0 6\n"
    fields = pgoref("explain", "--json", "-", stdin=text).json()["fields"]
    first, last = fields[0]["path"].split(".")[0], fields[-2]["path"]
    result = pgoref("patch", "-", "--remove", first, "--set", f"{last}=-x", "-o", "-", stdin=text)
    assert result.raw == b"1 g 4 1 h 0 0 -x\n"


@pytest.mark.parametrize(
    "recipe, message",
    [
        ({"id": "../up", "profile": {}}, "lower-case letters"),
        ({"from": "later"}, "an earlier case"),
        ({"profile": {}, "rule": "AP-NONE"}, "`pgoref rules --all`"),
        ({"profile": {}, "dialects": ["r8"]}, "one of the format's"),
        ({"profile": {}, "grow": ["files=2"]}, "no empty list"),
        ({"profile": {}, "edits": ["set nothing=1"]}, "has no field"),
        ({"profile": {"version_types": 8}}, "[AP-VERSION-TYPES]"),
        ({"profile": {}, "rule": "FDATA-BOM"}, "one of the format's"),
        ({"text": "x"}, 'must have a "profile"'),
    ],
)
def test_a_bad_recipe_is_named(recipe: dict[str, object], message: str) -> None:
    Path("recipes/ap").mkdir(parents=True)
    case = {"id": "mine", "shows": "", **recipe}
    Path("recipes/ap/own.json").write_text(json.dumps({"cases": [case]}))
    said = pgoref("corpus", "--corpus", ".", "--format", "ap", "-o", "out", code=2).err
    assert "own.json" in said and message in said


def test_shrink_keeps_only_what_a_reader_trips_over() -> None:
    """The reader crashes on any file with a counter of 0x4141414141414141."""
    pgoref("gen", "--size", "20K", "--shape", "branches=40", "-o", "big.ap")
    fields = pgoref("explain", "--json", "big.ap").json()["fields"]
    path = [field["path"] for field in fields if field["path"].endswith("not_taken")][100]
    pgoref("patch", "big.ap", "--set", f"{path}=0x4141414141414141", "-o", "big.ap")
    reader = ["sh", "-c", 'if grep -q AAAAAAAA "$0"; then kill -SEGV $$; fi', "{}"]
    assert (
        "crash" in pgoref("shrink", "big.ap", "-o", "small.ap", "--verdict-only", "--", *reader).err
    )
    (section,) = pgoref("decode", "small.ap").json()["sections"]
    (method,) = section["methods"]
    assert (len(method["branches"]), method["caches"], method["throws"]) == (1, [], [])
    assert Path("small.ap").stat().st_size < 160


@pytest.mark.parametrize("rule", ["AP-PC-ORDER", "AP-CHECKSUM", "AP-FILE-TYPE", "AP-TRAILING"])
def test_shrink_keeps_the_rule_of_an_invalid_file(rule: str) -> None:
    pgoref("gen", "--size", "8K", "--break", rule, "-o", "big.ap")
    pgoref("shrink", "big.ap", "-o", "small.ap", "--", "true", "{}", program=RELEASE)
    assert f"[{rule}]" in pgoref("check", "small.ap", code=1).err
    assert Path("small.ap").stat().st_size < 250


def test_shrink_works_on_text() -> None:
    pgoref("gen", "--format", "fdata", "-o", "big")
    pgoref("shrink", "big", "-o", "small", "--", "false", "{}")
    pgoref("check", "small")
    assert Path("small").read_bytes().count(b"\n") == 1


def test_shrink_needs_misbehaviour() -> None:
    command = [sys.executable, "-c", ""]
    assert (
        "rightly" in pgoref("shrink", ZOO, "-o", "o", "--verdict-only", "--", *command, code=1).err
    )
    assert not Path("o").exists()


def test_the_profiles_of_different_seeds_can_be_merged() -> None:
    pgoref("gen", "--count", 20, "-o", "runs")
    assert pgoref("merge", *Path("runs").glob("*.ap"), "-o", "-").raw.startswith(b".ap")


def build_recipes(*recipes: dict[str, object], code: int = 0, name: str = "ap") -> str:
    Path(f"mine/recipes/{name}").mkdir(parents=True, exist_ok=True)
    cases = [{"shows": "", **recipe} for recipe in recipes]
    Path(f"mine/recipes/{name}/r.json").write_text(json.dumps({"cases": cases}))
    return pgoref("corpus", "--corpus", "mine", "--format", name, "-o", "out", code=code).err


def exported(name: str = "manifest.json") -> dict[str, dict[str, object]]:
    return {case["id"]: case for case in json.loads(Path("out", name).read_bytes())}


def test_a_recipe_starts_from_a_built_in_case_unless_it_has_its_own() -> None:
    taken = {"id": "mine", "from": "example", "set": ["sections[0].methods[0].throws[0].taken=9"]}
    build_recipes(taken)
    assert list(exported()) == ["mine"]
    assert Path("out/cases/ap/mine.ap").read_bytes()[0xC5:] == struct.pack("<IQ", 17, 9)
    build_recipes({"id": "example", "profile": {}}, {"id": "mine", "from": "example"})
    assert exported()["mine"]["size"] == 41
    assert 'from: is "none"' in build_recipes({"id": "mine", "from": "none"}, code=2)


def test_a_family_has_a_case_for_each_position_and_value() -> None:
    family = {"id": "z", "from": "wide", "fields": ["table[*].zipped_size"]}
    build_recipes({**family, "values": ["+1", "-1"], "rule": "AP-SECTION-ZIPPED"})
    cases = exported()
    for row, position in enumerate(["first", "middle", "last"]):
        for word, value in [("plus-1", 1), ("minus-1", -1)]:
            case = cases.pop(f"z-{position}-table-zipped-size-{word}")
            data = Path("out", str(case["file"])).read_bytes()
            table = 44 + 8 + 5 * 19  # after the header and five names
            assert case["offset"] == table + 8 + 20 * row + 4 and case["family"] == "z"
            assert struct.unpack_from("<i", data, table + 12 + 20 * row) == (value,)
    assert cases == {}


def test_a_family_of_rows_mixes_valid_and_invalid_cases() -> None:
    rows = [["ok", "2", ""], ["bad", "3", "AP-FILE-TYPE"]]
    steps = ["files[0].type={1}", 'context="{x3}{y}"']
    build_recipes({"id": "t", "from": "example", "each": rows, "set": steps, "rule": "{2}"})
    assert {i: c.get("rule") for i, c in exported().items()} == {"t-ok": None, "t-bad": rows[1][2]}
    assert json.loads(Path("out/cases/ap/t-ok.json").read_bytes())["context"] == "xxx{y}"


def test_runs_repeat_and_number_any_text() -> None:
    runs = "{ab*3}{<n>,*11}{{}*2}{a*0}{a*b}{{x*1}3}{a{**1}3}{"
    expanded = "ababab" + "".join(f"{n:02}," for n in range(11)) + "{}{}{a*b}{x3}{a*3}{"
    build_recipes(
        {"id": "text", "runs": True, "text": runs, "rule": "AP-MAGIC"},
        {
            "id": "edit",
            "runs": True,
            "from": "text",
            "edits": ["append {21*3}"],
            "rule": "AP-MAGIC",
        },
    )
    assert Path("out/cases/ap/text.ap").read_text() == expanded
    assert Path("out/cases/ap/edit.ap").read_text() == expanded + "!!!"


def test_a_family_can_take_every_field() -> None:
    cut = {"edits": ["cut {field}"], "rule": "AP-TRUNCATED", "at": ""}
    build_recipes({"id": "c", "from": "chunks-none", "fields": ["*"], **cut})
    assert len(exported()) == 7 + 5 + 7 + 2 + 4  # header, files, table, section and method


@pytest.mark.parametrize(
    "recipe, message",
    [
        ({"from": "example", "set": ["files[1].type=0"]}, "a path that the content has"),
        ({"from": "example", "set": ["files[0].type=0, 1"]}, "must be PATH=JSON"),
        ({"from": "example", "set": ["files[0].type=x"]}, "[JSON-SYNTAX]"),
        ({"from": "example", "fields": ["none[*].a"], "values": ["1"]}, "has no field"),
        ({"from": "example", "values": ["1", "1"]}, "must be new"),
        ({"text": "x", "rule": "JSON-TYPE"}, "one of the format's"),
        ({"text": "x", "rule": "AP-TRUNCATED", "writer": True}, "without content"),
        ({"source": "{}", "from": "example"}, "the written bytes"),
        ({"source": "{}", "rule": "JSON-TYPE"}, "finds no fault"),
        (
            {"from": "method-order-descending", "rule": "AP-METHOD-ORDER", "writer": True},
            "no fault",
        ),
    ],
)
def test_a_wrong_recipe_of_a_new_kind_is_refused(recipe: dict[str, object], message: str) -> None:
    assert message in build_recipes({"id": "r", **recipe}, code=2)
    assert not Path("out").exists()


def test_cases_for_writers_have_a_manifest_of_their_own() -> None:
    build_recipes(
        {"id": "plain", "profile": {}},
        {"id": "spelled", "source": '{"context": "{x2}"}', "profile": {"context": "xx"}},
        {"id": "wrong", "source": "[]", "rule": "JSON-TYPE"},
    )
    assert {i: c["writer_in"] for i, c in exported().items()} == {"plain": ["ohos6", "ohos7"]}
    assert [c.get("rule") for c in exported("writers.json").values()] == [None, "JSON-TYPE"]
    assert Path("out/cases/ap/spelled.source.json").read_text() == '{"context": "xx"}'
    suite = ["conform", "--corpus", "mine", "--verdict-only"]
    assert "1 of 1" in pgoref(*suite, "--", "true", "{}").out
    assert "2 of 3" in pgoref(*suite, "--encoder", "--", "true", "{}", code=1).out


def test_check_finds_stored_files_that_have_drifted() -> None:
    build_recipes({"id": "a", "profile": {}}, {"id": "b", "profile": {"context": "b"}})
    check = ["corpus", "--corpus", "mine", "--format", "ap", "-o", "out", "--check"]
    assert pgoref(*check).err == ""
    Path("out/cases/ap/a.ap").write_bytes(b"changed")
    Path("out/cases/ap/b.json").unlink()
    said = pgoref(*check, code=1).err
    assert "a.ap: differs" in said and "b.json: is missing" in said and "manifest" not in said
    assert Path("out/cases/ap/a.ap").read_bytes() == b"changed"
    Path("mine/recipes/ap/r.json").write_text('{"cases": []}')
    assert "manifest.json: differs" in pgoref(*check, code=1).err


def test_braces_in_plain_text_are_a_run_only_on_request() -> None:
    plain = {"id": "plain", "text": "{x3}", "rule": "AP-MAGIC"}
    build_recipes(plain, {**plain, "id": "run", "text": "{x4}", "runs": True})
    assert Path("out/cases/ap/plain.ap").read_text() == "{x3}"
    assert Path("out/cases/ap/run.ap").read_text() == "xxxx"
