"""Each harness's seeds, dictionary and limit on size. The seeds are made from the corpus.

Usage: seeds.py FOLDER HARNESS...   writes FOLDER/HARNESS/*, HARNESS.dict and HARNESS.options
"""

import json
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

FUZZ = Path(__file__).resolve().parents[1]
CORPUS = FUZZ.parent / "corpus"
SEPARATOR = b"\n--8<--\n"  # PGOREF_MUTATOR_SEPARATOR
FORMATS = tuple(sorted(folder.name for folder in (CORPUS / "recipes").iterdir()))
CASES: list[dict[str, Any]] = [
    case for case in json.loads((CORPUS / "manifest.json").read_bytes()) if "is_large" not in case
]
DICTIONARIES = {"decode": ("ap",), "abc": ("ap", "abc"), "encode": ("ap",), "merge": FORMATS}


def largest_input(harness: str) -> int:
    return {"decode": 1024, "encode": 1024, "merge": 6144}.get(harness, 4096)


def files(name: str, key: str = "file", having: str = "file") -> list[bytes]:
    chosen = [case for case in CASES if case["format"] == name and key in case and having in case]
    return [(CORPUS / case[key]).read_bytes() for case in chosen]


def merges() -> Iterator[bytes]:
    for case in CASES:
        if "merge" in case:
            yield SEPARATOR.join((CORPUS / name).read_bytes() for name in case["merge"][:3])
    for name in FORMATS:
        valid = sorted(files(name, having="valid_in"), key=len)
        yield from (SEPARATOR.join(valid[i:i + 3]) for i in range(0, len(valid), 3))


def patches() -> Iterator[bytes]:
    built = {(case["format"], case["id"]): case["file"] for case in CASES if "file" in case}
    for recipes in sorted(CORPUS.glob("recipes/*/*.json")):
        for recipe in json.loads(recipes.read_bytes())["cases"]:
            source = built.get((recipes.parent.name, recipe.get("from")))
            if source and "edits" in recipe:
                edits = "\n".join(recipe["edits"]).encode()
                yield (CORPUS / source).read_bytes() + SEPARATOR + edits


def profiles_with_bytecode() -> Iterator[bytes]:
    bytecode = [path.read_bytes() for path in sorted(CORPUS.glob("recorded/abc/*.abc"))]
    for profile in (path.read_bytes() for path in sorted(CORPUS.glob("recorded/*/*.ap"))):
        named = [abc for abc in bytecode if abc[11:7:-1].hex().encode() in profile]
        yield SEPARATOR.join([profile, *(named or bytecode[:1])])


def seeds(harness: str) -> list[bytes]:
    if harness in (*FORMATS, "decode"):
        return files("ap" if harness == "decode" else harness)
    if harness == "json":
        return [text for name in FORMATS for text in files(name, "json")]
    if harness == "encode":  # whose input is choices, and no file
        return [bytes([1]) * 200, bytes(range(1, 200))]
    return list({"merge": merges, "patch": patches, "abc": profiles_with_bytecode}[harness]())


def write_seeds(folder: Path, harness: str) -> None:
    """With the inputs that once found a fault."""
    shutil.rmtree(folder / harness, ignore_errors=True)
    (folder / harness).mkdir(parents=True)
    cases = [case for case in CASES if "file" in case]
    names_of_cases = {(CORPUS / case["file"]).read_bytes(): f"-{case['id']}" for case in cases}
    for number, seed in enumerate(seeds(harness)):
        if 0 < len(seed) <= largest_input(harness):
            (folder / harness / f"{number:04}{names_of_cases.get(seed, '')}").write_bytes(seed)
    for saved in FUZZ.glob(f"saved/{harness}/*"):
        shutil.copy(saved, folder / harness)
    names = DICTIONARIES.get(harness, (harness,))
    paths = [FUZZ / "dictionaries" / f"{name}.dict" for name in names]
    words = "".join(path.read_text() for path in paths if path.exists())
    (folder / f"{harness}.dict").write_text(words)
    (folder / f"{harness}.options").write_text(f"[libfuzzer]\nmax_len = {largest_input(harness)}\n")


if __name__ == "__main__":
    for each in sys.argv[2:]:
        write_seeds(Path(sys.argv[1]), each)
