"""Plants bugs in copies of the core, one at a time, for each engine to find.

Usage: planted.py BUILD SECONDS [WORD]. Fails if an engine misses one.
The engines start from one small seed, since the corpus alone would show most of these at once.
"""

import shutil
import subprocess
import sys
from pathlib import Path

from bugs import BUGS, CORE, Bug
from engines import SMALL_SEED, Run


def plant(bug: Bug, copy: Path) -> None:
    shutil.copytree(CORE, copy, dirs_exist_ok=True)
    (copy / bug.file).write_text(bug.planted_text())
    sources = CORE / bug.file, Path(__file__).with_name("bugs.py")
    newest = max(sources, key=lambda path: path.stat().st_mtime)
    shutil.copystat(newest, copy / bug.file)  # so that a second run need not compile it


def hunt(build: Path, engine: str, seconds: int, bug: Bug, work: Path) -> str:
    library = sorted([*Path("ref").glob("*/*.c"), *Path("ref").glob("*/*/*.c")])
    sources = [work / "core" / bug.file if c == CORE / bug.file else c for c in library]
    planted = f"LIBRARY_SOURCES='{' '.join(map(str, sources))}' FUZZERS={work / engine}"
    command = ["make", "-s", f"B={build}", f"fuzzers-{engine}", f"PLANTED={planted}"]
    subprocess.run(command, check=True)
    harness = "encode" if bug.file == "encode.c" else "decode"
    run = Run(build, engine, harness, work / engine / "work", seconds, SMALL_SEED,
              programs=work / engine)
    outcome = run.run()
    found = f"{outcome.seconds:.1f} s" if outcome.seconds else "the seed"
    return found if outcome.finding else "MISSED"


def main(build: Path, seconds: int, word: str) -> int:
    bugs = {bug: build / "fuzz" / "planted" / bug.name for bug in BUGS if word in bug.name}
    for bug, work in bugs.items():
        plant(bug, work / "core")
    print(f"{'':26}{'libFuzzer':>10}{'AFL++':>10}")
    is_missed = False
    for bug, work in bugs.items():
        times = [hunt(build, engine, seconds, bug, work) for engine in ("libfuzzer", "afl")]
        print(f"{bug.name:26}{times[0]:>10}{times[1]:>10}", flush=True)
        is_missed |= "MISSED" in times
    return int(is_missed or not bugs)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), int(sys.argv[2]), "".join(sys.argv[3:])))
