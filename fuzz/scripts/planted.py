"""Plants bugs in copies of the core, one at a time, for each engine and the proof to find.

Usage: planted.py BUILD SECONDS [WORD]. Fails if an engine misses one.
The engines start from one small seed, since the corpus alone would show most of these at once.
"""

import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from engines import SMALL_SEED, Run

CORE = Path("ref/ap/core")


class Bug(NamedTuple):
    name: str
    file: str  # a bug in encode.c is for the encode harness, and any other for decode
    function: str  # the proof is modular, so only this one's can change
    right: str
    wrong: str


BUGS = [
    Bug("bound-off-by-one", "decode.c", "fits",
        "size.value <= left,", "size.value <= left + 1ULL,"),
    Bug("scratch-off-by-one", "decode.c", "take_words",
        "count <= d->room - d->words)", "count <= d->room - d->words + 1ULL)"),
    Bug("cap-off-by-one", "decode.c", "require_cap",
        "require(d, size.value <= d->options.caps", "require(d, size.value < d->options.caps"),
    Bug("slot-file-off-by-one", "decode.c", "read_slots",
        "(file.value < d->file_count)", "(file.value <= d->file_count)"),
    Bug("wrapped-chunk-product", "decode.c", "read_chunk",
        "count.value * record_size;", "(uint32_t)count.value * record_size;"),
    Bug("wrapped-table-product", "decode.c", "read_table",
        "count.value * ROW_SIZE;", "(uint32_t)count.value * ROW_SIZE;"),
    Bug("wrapped-next-key", "decode.c", "require_ascending",
        "return key.value + 1;", "return (uint32_t)key.value + 1;"),
    Bug("missed-nul", "decode.c", "read_string", "d, end == 0, RULE", "d, true, RULE"),
    Bug("empty-string", "decode.c", "read_string",
        "size.value >= 1, RULE(STRING_EMPTY)", "true, RULE(STRING_EMPTY)"),
    Bug("files-smaller-than-head", "decode.c", "read_files",
        "size.value >= PART_HEAD, RULE(FILES_SIZE)", "size.value >= 1, RULE(FILES_SIZE)"),
    Bug("last-names-not-compared", "repeats.c", "pgoref_ap_first_repeat", "left > 1;", "left > 2;"),
    Bug("swapped-counters", "view.c", "pgoref_ap_get_branch",
        "load_u64(record + 4), load_u64(record + 12)",
        "load_u64(record + 12), load_u64(record + 4)"),
    Bug("search-skips-a-key", "view.c", "search",
        "high = middle;", "high = middle - (middle > 0);"),
    Bug("write-past-capacity", "encode.c", "put",
        "offset <= e->capacity - 4)", "offset <= e->capacity - 3)"),
    Bug("counter-loses-a-byte", "encode.c", "store",
        "(value / 0x1000000000000 % 256)", "(0)"),
]


def plant(bug: Bug, copy: Path) -> None:
    text = (CORE / bug.file).read_text()
    if text.count(bug.right) != 1:
        sys.exit(f"{bug.name}: {CORE / bug.file} must hold `{bug.right}` once; update {__file__}")
    shutil.copytree(CORE, copy, dirs_exist_ok=True)
    (copy / bug.file).write_text(text.replace(bug.right, bug.wrong))
    newest = max(CORE / bug.file, Path(__file__), key=lambda path: path.stat().st_mtime)
    shutil.copystat(newest, copy / bug.file)  # so that a second run need not compile it


def hunt(build: Path, engine: str, seconds: int, bug: Bug, work: Path) -> str:
    sources = [work / "core" / bug.file if c.name == bug.file else c for c in CORE.glob("*.c")]
    planted = f"CORE_SOURCES='{' '.join(map(str, sources))}' FUZZERS={work / engine}"
    command = ["make", "-s", f"B={build}", f"fuzzers-{engine}", f"PLANTED={planted}"]
    subprocess.run(command, check=True)
    harness = "encode" if bug.file == "encode.c" else "decode"
    run = Run(build, engine, harness, work / engine / "work", seconds, SMALL_SEED,
              programs=work / engine)
    outcome = run.run()
    found = f"{outcome.seconds:.1f} s" if outcome.seconds else "the seed"
    return found if outcome.finding else "MISSED"


def prove(bug: Bug, work: Path) -> str:
    command = ["fuzz/proof/prove", str(work / "core"), str(work / "proof"), "-wp-fct", bug.function]
    code = subprocess.run(command, stdout=subprocess.DEVNULL).returncode
    if code > 1:
        sys.exit(f"{bug.name}: the proof could not be made; see {work}/proof/log")
    return "fails" if code else "passes"


def main(build: Path, seconds: int, word: str) -> int:
    bugs = {bug: build / "fuzz" / "planted" / bug.name for bug in BUGS if word in bug.name}
    for bug, work in bugs.items():
        plant(bug, work / "core")
    print(f"{'':26}{'libFuzzer':>10}{'AFL++':>10}{'the proof':>11}")
    is_missed = False
    for bug, work in bugs.items():
        times = [hunt(build, engine, seconds, bug, work) for engine in ("libfuzzer", "afl")]
        print(f"{bug.name:26}{times[0]:>10}{times[1]:>10}{prove(bug, work):>11}", flush=True)
        is_missed |= "MISSED" in times
    return int(is_missed or not bugs)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), int(sys.argv[2]), "".join(sys.argv[3:])))
