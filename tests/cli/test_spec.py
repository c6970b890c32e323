"""The spec, the rule tables, the corpus and the schemas agree."""

import hashlib
import json
import re
from pathlib import Path
from typing import Any

import jsonschema
import pytest
from common import DIALECTS, RELEASE, ROOT, pgoref

CORPUS = ROOT / "corpus"


def manifest() -> list[dict[str, Any]]:
    cases: list[dict[str, Any]] = json.loads((CORPUS / "manifest.json").read_bytes())
    return cases


def test_each_rule_has_its_sentence_and_class_in_the_spec() -> None:
    row = re.compile(r"^\| `([A-Z0-9-]+)` \| ([^|]* MUST .*?) \| (corruption|form)\b", re.MULTILINE)
    in_spec = [
        (name, sentence.replace("\\|", "|"), kind)
        for page in (ROOT / "spec").glob("*.md")
        for name, sentence, kind in row.findall(page.read_text())
    ]
    rules = pgoref("rules", "--all", "--json").json()
    assert sorted(in_spec) == sorted((r["id"], r["sentence"], r["class"]) for r in rules)


def test_each_rule_has_a_failing_case() -> None:
    rules = {rule["id"] for rule in pgoref("rules", "--json").json()}
    assert rules - {case.get("rule") for case in manifest()} == set()


def test_each_folder_of_recipes_is_for_a_listed_format() -> None:
    assert {folder.name for folder in (CORPUS / "recipes").iterdir()} == set(DIALECTS)


def test_each_ap_rule_has_its_place_in_the_order_of_checks() -> None:
    section = (ROOT / "spec" / "ap.md").read_text().split("\n## 4.")[1].split("\n## 5.")[0]
    named = {word.removeprefix("AP-") for word in re.findall(r"[A-Z][A-Z-]+", section)}
    rules = pgoref("rules", "--json", "--format", "ap").json()
    assert {rule["id"].removeprefix("AP-") for rule in rules} - named == set()


def test_each_ap_rule_has_its_predicate_in_the_proof() -> None:
    logic = (ROOT / "fuzz" / "proof" / "format.acsl").read_text()
    rules = pgoref("rules", "--json", "--format", "ap").json()
    names = sorted(rule["id"].removeprefix("AP-").replace("-", "_") for rule in rules)
    assert sorted(re.findall(r"predicate AP_(\w+)", logic)) == names
    assert sorted(re.findall(r"\bON\((\w+),", logic.split("predicate holds(")[1])) == names


def test_no_format_accepts_the_invalid_cases_of_another() -> None:
    cases = [c for c in manifest() if "invalid_in" in c and not c.keys() & {"merge", "is_large"}]
    verdicts = pgoref("check", "--json", *(CORPUS / case["file"] for case in cases), code=1).json()
    pairs = zip(cases, verdicts, strict=True)
    assert [c["file"] for c, v in pairs if v["valid"] and v["format"] != c["format"]] == []


def test_the_worked_example_is_right() -> None:
    page = (ROOT / "spec" / "ap.md").read_text()
    expected = b""
    for offset, digits in re.findall(r"^([0-9a-f]{4})  ((?:[0-9a-f]{2} )+)", page, re.MULTILINE):
        assert int(offset, 16) == len(expected)
        expected += bytes.fromhex(digits)
    source = page.split("```json")[1].split("```")[0]
    assert pgoref("encode", "-", "-o", "-", stdin=source.encode()).raw == expected


def files_in(folder: Path) -> dict[Path, bytes]:
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_the_corpus_is_what_its_recipes_make() -> None:
    pgoref("corpus", "--small", "-o", "small", program=RELEASE)
    assert files_in(Path("small/cases")) == files_in(CORPUS / "cases"), "run `make corpus`"
    for name in ("manifest.json", "writers.json"):
        assert Path("small", name).read_bytes() == (CORPUS / name).read_bytes()
    assert sum(map(len, files_in(CORPUS).values())) < 3_000_000


def test_the_ap_cases_are_many_and_distinct() -> None:
    cases = [case for case in manifest() if case["format"] == "ap" and "merge" not in case]
    first_with: dict[str, str] = {}
    for case in (case for case in cases if "-input-" not in case["id"]):
        assert first_with.setdefault(case["sha256"], case["id"]) == case["id"]
    assert len(cases) >= 400


@pytest.mark.parametrize("dialect", [d for dialects in DIALECTS.values() for d in dialects])
def test_faults_are_where_an_export_says(dialect: str) -> None:
    pgoref(
        "corpus",
        "-o",
        ".",
        "--format",
        next(f for f in DIALECTS if dialect in DIALECTS[f]),
        program=RELEASE,
    )
    cases = [case for case in json.loads(Path("manifest.json").read_bytes()) if "merge" not in case]
    for case in cases:
        assert hashlib.sha256(Path(case["file"]).read_bytes()).hexdigest() == case["sha256"]
    invalid = [case for case in cases if dialect in case.get("invalid_in", [])]
    files = [case["file"] for case in invalid]
    verdicts = pgoref("check", "--json", "--dialect", dialect, *files, code=1).json()
    for case, verdict in zip(invalid, verdicts, strict=True):
        keys = ["rule", *(["offset"] if case["format"] == "ap" else ["line", "column"])]
        found = verdict["errors"][0]
        assert [found.get(key) for key in keys] == [case[key] for key in keys], case["id"]


@pytest.mark.parametrize("name", DIALECTS)
def test_the_schema_takes_all_expected_json_and_no_unknown_key(name: str) -> None:
    schema = json.loads((ROOT / "spec" / f"{name}.schema.json").read_bytes())
    validator = jsonschema.validators.validator_for(schema)
    validator.check_schema(schema)
    stored = [case for case in manifest() if case["format"] == name and "is_large" not in case]
    valid = [case for case in stored if "valid_in" in case and "json" in case]
    documents = [json.loads((CORPUS / case["json"]).read_bytes()) for case in valid]
    assert documents
    for document in documents:
        validator(schema).validate(document)
    assert not validator(schema).is_valid({**documents[0], "unknown": 1})
