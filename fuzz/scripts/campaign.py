"""A long campaign with both engines, on one core. It can be stopped at any time and continued.

Usage: campaign.py FOLDER add BUILD HARNESS...   copy programs and seeds; safe beside `run`
       campaign.py FOLDER run HOURS HARNESS...   fuzz for that much CPU, and until nothing is new
       campaign.py FOLDER report
       campaign.py FOLDER save HARNESS...        minimise what it kept into fuzz/corpus/
"""

import contextlib
import ctypes
import os
import re
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from corpus import pack, unpack
from engines import HANG_SECONDS, Run, environment
from ledger import ENGINES, QUIET_SECONDS, Ledger, Turn
from seeds import write_seeds

TURN_SECONDS = 120
PR_SET_CHILD_SUBREAPER = 36


def replace(source: Path, copy: Path) -> None:
    """A turn that is under way keeps the old file."""
    copy.parent.mkdir(parents=True, exist_ok=True)
    os.replace(shutil.copy(source, f"{copy}.new"), copy)


def run_of(folder: Path, harness: str, engine: str) -> Run:
    return Run(folder, engine, harness, folder / harness / "turn", TURN_SECONDS,
               programs=folder / "programs" / engine)


def add(folder: Path, build: Path, harnesses: list[str]) -> None:
    replace(build / "libpgoref-mutator.so", folder / "libpgoref-mutator.so")
    for harness in harnesses:
        for engine in ENGINES:
            replace(build / "fuzz" / engine / "bin" / harness,
                    run_of(folder, harness, engine).program)
        home = folder / harness
        for name in ("corpus", "findings"):
            (home / name).mkdir(parents=True, exist_ok=True)
        write_seeds(home / "seeds", harness)
        unpack(harness, home / "seeds" / harness)
        replace(home / "seeds" / f"{harness}.dict", home / "corpus.dict")
        (home / "seeds" / harness).rename(home / f"new-seeds-{time.time_ns()}")
        check = Run(folder, "libfuzzer", harness, home, 0, programs=folder / "programs/libfuzzer")
        for finding in findings(folder, harness):
            if not check.fails_on(finding):
                finding.rename(home / "corpus" / finding.name)


def merge(folder: Path, harness: str, *arguments: str | Path) -> int:
    """Copies the inputs that add something into the first folder. Returns the number of new edges.

    One build judges what is new, so the engines are measured alike.
    """
    program = run_of(folder, harness, "libfuzzer").program
    command = [str(program), f"-timeout={HANG_SECONDS}",
               f"-artifact_prefix={folder / harness}/findings/", *map(str, arguments)]
    with environment() as env:
        log = subprocess.run(command, env=env, capture_output=True, check=True).stderr
    return int(re.findall(rb"(\d+) new coverage edges", log)[-1])


def cpu_seconds_of_children() -> float:
    """Waits for them all, including the target that AFL++ leaves behind."""
    try:
        while True:
            os.wait()
    except ChildProcessError:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime


def take_turn(folder: Path, harness: str, engine: str) -> Turn:
    home = folder / harness
    run = run_of(folder, harness, engine)
    for seeds in list(home.glob("new-seeds-*")):
        merge(folder, harness, "-merge=1", home / "corpus", seeds)
        shutil.rmtree(seeds)
    shutil.rmtree(run.work, ignore_errors=True)
    for name in ("out", "kept"):
        (run.work / name).mkdir(parents=True)

    before = cpu_seconds_of_children()
    outcome = run.fuzz(home / "corpus")
    cpu_seconds = cpu_seconds_of_children() - before

    if outcome.finding:
        shutil.copy(outcome.finding, home / "findings" / f"{engine}-{time.time():.0f}")
    found = [run.work / "kept", *run.work.glob("out/*/queue")]
    edges = merge(folder, harness, "-merge=1", home / "corpus", *found)
    return Turn(harness, engine, round(time.time()), round(cpu_seconds, 1), outcome.executions,
                edges)


def findings(folder: Path, harness: str = "*") -> list[Path]:
    return sorted(folder.glob(f"{harness}/findings/*"))


def report(folder: Path) -> int:
    print(Ledger(folder).table())
    for finding in findings(folder):
        print(f"FINDING. Replay it: make replay HARNESS={finding.parts[-3]} INPUT={finding}")
    return int(bool(findings(folder)))


def run(folder: Path, hours: float, harnesses: list[str]) -> None:
    """A harness with a finding waits until `add` brings a program that passes it."""
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    ledger = Ledger(folder)
    while True:
        totals = [ledger.total(harness, engine) for harness in harnesses for engine in ENGINES
                  if not findings(folder, harness)]
        if ledger.cpu_seconds() >= hours * 3600:
            totals = [total for total in totals if total.quiet_seconds < QUIET_SECONDS]
        if not totals:
            return
        # Most time goes where coverage still grows, but none is left out for long.
        due = min(totals, key=lambda total: total.quiet_seconds + total.cpu_seconds / 4)
        ledger.append(take_turn(folder, due.harness, due.engine))


def save(folder: Path, harnesses: list[str]) -> None:
    """Keeps few inputs that reach every edge, however often each is taken."""
    count = size = packed = 0
    for harness in harnesses:
        with tempfile.TemporaryDirectory() as least:
            merge(folder, harness, "-set_cover_merge=1", "-use_counters=0", least,
                  folder / harness / "corpus")
            inputs = [path.read_bytes() for path in Path(least).iterdir()]
        count += len(inputs)
        size += sum(map(len, inputs))
        packed += pack(harness, inputs).stat().st_size
    print(f"{count:,} inputs of {size:,} bytes, in archives of {packed:,} bytes")


def main(folder: Path, action: str, *rest: str) -> int:
    if action == "add":
        add(folder, Path(rest[0]), list(rest[1:]))
        return 0
    if action == "save":
        save(folder, list(rest))
        return 0
    if action == "run":
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with contextlib.suppress(KeyboardInterrupt):  # only the turn under way is lost
            run(folder, float(rest[0]), list(rest[1:]))
    return report(folder)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), *sys.argv[2:]))
