"""Plants bugs in the core, one at a time, and counts those that the proof rejects.

Usage: proof.py BUILD FLAGS SAMPLE SEED KIND...
A KIND is `planted`, `operators` or `constants`. FLAGS are the compiler's.
"""

import random
import re
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from bugs import BUGS, CORE
from mutate import Mutant, rewrite
from prove import JOBS, Broken, Proof
from score import read_list

LISTS = [Path(__file__).with_name("excluded") / f"ap-{part}.txt" for part in ("decoder", "encoder")]
MARKS = {"planted": 100, "operators": 95, "constants": 0}


class Change(NamedTuple):
    name: str
    file: str
    function: str
    text: str  # of the whole file


def planted_bugs() -> list[Change]:
    return [Change(bug.name, bug.file, bug.function, bug.planted_text()) for bug in BUGS]


def small_changes(kind: str, flags: list[str]) -> list[Change]:
    """All mutants of this kind, less those that are listed as equivalent."""
    listed = {entry: why for path in LISTS for entry, why in read_list(path).items()}
    mutants: list[Mutant] = []
    for path in sorted(CORE.iterdir()):
        rewrite(path, "", flags, mutants)
    changes = []
    for mutant in mutants:
        is_operator = re.match(r"\S+ to \S|no ", mutant.change) is not None
        if mutant.plain and is_operator == (kind == "operators"):
            if listed.get(mutant.key) != "equivalent":
                (start, end), code = mutant.plain
                text = (CORE / mutant.file).read_text()
                text = text[:start] + code + text[end:]
                changes.append(Change(mutant.key, mutant.file, mutant.function, text))
    return changes


def verdict_on(change: Change, work: Path, flags: list[str]) -> str:
    shutil.copytree(CORE, work / "core", dirs_exist_ok=True)
    changed = work / "core" / change.file
    changed.write_text(change.text)
    compiler = ["gcc", *flags, "-w", "-fsyntax-only", "-xc", str(changed)]
    if subprocess.run(compiler, stderr=subprocess.DEVNULL).returncode != 0:
        return "does not compile"
    try:
        failures = (
            Proof(work / "core", work, stops_early=True).prove_function(change.function).failures
        )
    except Broken as error:
        return f"NO VERDICT: {error}"
    return f"rejected: {failures[0]}" if failures else "SURVIVED"


def score(kind: str, changes: list[Change], work: Path, flags: list[str]) -> bool:
    # A rejection means nothing if the function fails without the bug too.
    originals = {c.function: c._replace(text=(CORE / c.file).read_text()) for c in changes}
    with ThreadPoolExecutor(JOBS) as pool:
        controls = [pool.submit(verdict_on, c, work / f, flags) for f, c in originals.items()]
    for function, control in zip(originals, controls):
        if control.result() != "SURVIVED":
            sys.exit(f"{function} does not prove as it stands: {control.result()}")

    verdicts = []
    with ThreadPoolExecutor(JOBS) as pool:
        runs = [pool.submit(verdict_on, c, work / str(n), flags) for n, c in enumerate(changes)]
        for change, run in zip(changes, runs):
            verdicts.append(run.result())
            print(f"{change.name}\n    {verdicts[-1]}", flush=True)
    total = len(verdicts) - verdicts.count("does not compile")
    rejected = sum(verdict.startswith("rejected") for verdict in verdicts)
    print(f"{kind}: the proof rejects {rejected} of {total}")
    return total > 0 and 100 * rejected >= MARKS[kind] * total


def main(build: Path, flags: list[str], sample: int, seed: int, kinds: list[str]) -> int:
    passes = []
    for kind in kinds:
        changes = planted_bugs() if kind == "planted" else small_changes(kind, flags)
        print(f"{kind}: there are {len(changes)}")
        changes = random.Random(seed).sample(changes, min(sample, len(changes)))
        passes.append(score(kind, changes, build / "proof" / kind, flags))
    return int(not all(passes))


if __name__ == "__main__":
    build, flags, sample, seed, *kinds = sys.argv[1:]
    sys.exit(main(Path(build), shlex.split(flags), int(sample), int(seed), kinds))
