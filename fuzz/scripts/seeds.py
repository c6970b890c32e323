"""Each harness's seeds, dictionary and limit on size. The seeds are made from the corpus.

Usage: seeds.py FOLDER HARNESS...   writes FOLDER/HARNESS/*, HARNESS.dict and HARNESS.options
"""

import json
import shutil
import struct
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import android_seeds
import elf_seeds
import sessions
from fixtures import CORPUS, PROFILES, SEPARATOR, zipped

FUZZ = Path(__file__).resolve().parents[1]
FORMATS = tuple(sorted(folder.name for folder in (CORPUS / "recipes").iterdir()))
CASES: list[dict[str, Any]] = [
    case for case in json.loads((CORPUS / "manifest.json").read_bytes()) if "is_large" not in case
]
DICTIONARIES = {
    "decode": ("ap",), "abc": ("ap", "abc"), "encode": ("ap",), "merge": FORMATS,
    "filter": ("filter", "art"), "art-calls": ("art",), "command": ("command", *FORMATS),
    "recipes": ("recipes", "json", "patch"), "runner": ("runner", "json"),
    "large": ("large", "command", *FORMATS), "elf": ("elf", "fdata"),
    "dex": ("dex", "art"), "class": ("class", "art"), "mapping": ("mapping", "art"),
}


def largest_input(harness: str) -> int:
    sizes = {"decode": 1024, "encode": 1024, "merge": 6144, "generate": 40, "trace-calls": 512,
             "art-calls": 1024, "command": 6144, "dex": 5120, "mapping": 6144}
    return sizes.get(harness, 4096)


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


def archives() -> Iterator[bytes]:
    yield PROFILES["app.hap"]
    inner = zipped({"classes.abc": PROFILES["loops.abc"]}, zipfile.ZIP_STORED)
    yield zipped({"a.zip": inner, "resources/b.zip": b"", "c.hsp": zipped({"d.zip": inner})})


def filters() -> Iterator[bytes]:
    zoo = [PROFILES[name] for name in ("zoo.ap", "abc/zooapp.abc", "abc/zoolib.abc")]
    for lines in (b"file zooapp.abc\nfile x,/opt/demo/zoolib.abc", b"class LApp;\nmethod (Animal)"):
        yield SEPARATOR.join([lines, *zoo])
    for lines in (b"flags HS\nflags P", b"pattern La/**\npattern L?/B;->m*(**)V\nflags H",
                  b"exclude La/*;\nexclude L?/**->m*(**)V"):
        yield SEPARATOR.join([lines, PROFILES["a.txt"]])


def requests() -> Iterator[bytes]:
    """A format, a dialect, a rule, a size and a seed. Rule 99 is none, for a valid file."""
    for number in range(len(FORMATS)):
        yield from (struct.pack("<BBBHQ", number, 0, rule, 2000, 1) for rule in (*range(45), 99))
    yield struct.pack("<BBBHQ", 0, 0, 99, 0, 1) + struct.pack("<BH", 1, 20) * 8


def art_calls() -> Iterator[bytes]:
    return (text + SEPARATOR + b"L*/**?;->m*(**)?\nLa/b/C;->m1(I[La;)V" for text in files("art"))


def trace_calls() -> Iterator[bytes]:
    start = struct.pack("<BB BBIB", 0, 1, 1, 7, 64, 1) + b"draw\0"
    yield start + struct.pack("<BBf BBf BB", 2, 7, 0.25, 4, 1, 3.27, 5, 6)
    yield start + struct.pack("<BBBf", 3, 15, 7, 12.5)


def seeds(harness: str) -> list[bytes]:
    if harness in (*FORMATS, "decode"):
        return files("ap" if harness == "decode" else harness)
    if harness == "json":
        return [text for name in FORMATS for text in files(name, "json")]
    if harness == "command":
        return [*sessions.commands(), *android_seeds.commands()]
    if harness == "encode":  # whose input is choices, and no file
        return [bytes([1]) * 200, bytes(range(1, 200))]
    makers = {
        "merge": merges, "patch": patches, "abc": profiles_with_bytecode, "filter": filters,
        "generate": requests, "art-calls": art_calls, "trace-calls": trace_calls,
        "recipes": sessions.recipes, "runner": sessions.runs,
        "large": sessions.large_inputs, "zip": archives, "elf": elf_seeds.seeds,
        "dex": android_seeds.dex_files, "class": android_seeds.class_files,
        "mapping": android_seeds.mappings,
    }
    return list(makers[harness]())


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
