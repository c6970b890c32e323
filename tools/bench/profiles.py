"""Making profiles to time: from the seed, from JSON, and as reruns of one program."""

import json
import random
import re
import zlib
from collections.abc import Callable
from pathlib import Path

from stopwatch import Bench

# The formats that have a generator, each with the dialect that allows the largest files.
DIALECTS = {"ap": "ohos7", "fdata": "bolt", "art": "union", "trace": "ark"}
MISSED = 0.02  # the share of the records that a run does not reach


def generate(bench: Bench, name: str, size: int, path: str, shape: str = "", seed: int = 0) -> None:
    """`seed` is added to that of the run."""
    options = f"--dialect={DIALECTS[name]} --seed {bench.seed + seed} --size {size} {shape}"
    bench.run(f"gen {options} --shape edges=0 -o {path}")


def encode(bench: Bench, name: str, source: object, path: str) -> None:
    text = json.dumps(source).encode()
    Path(path).write_bytes(bench.run(f"encode --dialect={DIALECTS[name]} - -o -", stdin=text))


def many_file_names(bench: Bench, count: int, path: str) -> None:
    numbers = random.sample(range(10**6), count)
    encode(bench, "ap", {"files": [{"name": f"/data/app/{n}.abc"} for n in numbers]}, path)


# ---- Reruns. Each function gives a line as run number `run` has it, or nothing. ----


def rerun_ap_json(line: bytes, run: int) -> bytes:
    """Only a record before a comma is missed, so that the JSON stays whole."""
    if b'{"pc"' in line and line.endswith(b"},\n") and random.random() < MISSED:
        return b""
    return re.sub(rb'(?<="taken": )\d+', lambda old: b"%d" % vary(int(old[0])), line, count=1)


def rerun_fdata(line: bytes, run: int) -> bytes:
    if random.random() < MISSED:
        return b""
    head, count = line.rsplit(b" ", 1)
    return b"%s %d\n" % (head, vary(int(count)))


def rerun_art(line: bytes, run: int) -> bytes:
    """A rule has no count, so a few of the flags differ."""
    chance = random.random()
    if chance < MISSED:
        return b""
    return line[1:] if chance < 5 * MISSED and line.startswith((b"HS", b"HP")) else line


def rerun_trace(line: bytes, run: int) -> bytes:
    """The process ID changes. All tables miss the same methods, and scale their times alike, so
    that they stay cumulative."""
    if line[:1].isdigit():
        line = re.sub(rb"(?<= )\d+(?= )", lambda old: b"%d%s" % (run, old[0]), line, count=1)
    cells = line[-121:].split()
    if len(cells) != 6 or not cells[0].isdigit():
        return line
    if zlib.crc32(b"%d " % run + cells[0]) % 1000 < 1000 * MISSED:
        return b""
    return line[:-41] + b"%20.3f%20.3f\n" % (float(cells[4]) * run, float(cells[5]) * run)


def vary(count: int) -> int:
    """It only grows, so that it stays above a count of mispredictions."""
    return int(count * (1 + random.random()))


RERUNS: dict[str, Callable[[bytes, int], bytes]] = {
    "ap": rerun_ap_json,
    "fdata": rerun_fdata,
    "art": rerun_art,
    "trace": rerun_trace,
}


def make_reruns(bench: Bench, name: str, original: str, *paths: str) -> None:
    """Each has other counts, and lacks a few records that the others have."""
    dialect = f"--dialect={DIALECTS[name]}"
    text = (
        bench.run(f"decode {dialect} {original}") if name == "ap" else Path(original).read_bytes()
    )
    lines = text.splitlines(keepends=True)
    for run, path in enumerate(paths, 1):
        rerun = b"".join(RERUNS[name](line, run) for line in lines)
        if name == "ap":
            rerun = bench.run(f"encode {dialect} - -o -", stdin=rerun)
        Path(path).write_bytes(rerun)
