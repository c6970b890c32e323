"""`match --program` and `merge --program`, and their library calls, on each kind of program.

MB/s is of the program's files, as they are stored. "x10" is the time and the memory over those for
a tenth of the program and of the profile.
"""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import programs
from profiles import DIALECTS
from rows import heading, row
from stopwatch import Bench, Timing

CLASSES = 30_000


class Pair(NamedTuple):
    kind: str
    profile: str
    program: str
    mapping: str = ""


def make_pairs(bench: Bench, name: str, classes: int) -> Iterator[Pair]:
    """Each profile has about a tenth of its program's methods."""
    if name == "ap":
        programs.ark_program(bench, classes, 120 * classes)
        yield Pair(".abc", "app.ap", "app.abc")
        programs.archive("app.hap", {"ets/app.abc": Path("app.abc").read_bytes()})
        yield Pair(".hap", "app.ap", "app.hap")
    elif name == "fdata":
        names = [f"_ZN3app6Screen{n}4drawEv" for n in range(classes * programs.METHODS)]
        Path("app").write_bytes(programs.elf_file(names))
        Path("app.fdata").write_text(programs.fdata_for(names[:: programs.METHODS]))
        yield Pair("ELF", "app.fdata", "app")
    elif name == "art":
        Path("app.txt").write_text(programs.rules_for(classes))
        programs.jar("app.jar", classes)
        yield Pair("JAR", "app.txt", "app.jar")
        programs.apk("app.apk", classes)
        yield Pair("APK", "app.txt", "app.apk")
        Path("source.txt").write_text(programs.rules_for(classes, "com/app/Screen"))
        Path("mapping.txt").write_text(programs.mapping(classes))
        yield Pair("APK and mapping", "source.txt", "app.apk", "mapping.txt")


def time_pair(bench: Bench, name: str, pair: Pair) -> dict[str, Timing]:
    options = f"--dialect={DIALECTS[name]} {pair.profile} --program {pair.program}"
    for_calls = ["-p", pair.program]
    if pair.mapping:
        options += f" --mapping {pair.mapping}"
        for_calls += ["-m", pair.mapping]
    match, merge = bench.race(
        bench.pgoref(f"match {options}"), bench.pgoref(f"merge {options} -o -")
    )
    calls = bench.calls(*for_calls, pair.profile, DIALECTS[name])
    return {"match --program": match, "merge --program": merge, **calls}


def run(bench: Bench) -> None:
    classes = max(bench.scaled(CLASSES), 400)
    for name in bench.formats:
        tenths = [time_pair(bench, name, pair) for pair in make_pairs(bench, name, classes // 10)]
        for pair, tenth in zip(make_pairs(bench, name, classes), tenths):
            size = sum(os.path.getsize(path) for path in (pair.program, pair.mapping) if path)
            profile_size = os.path.getsize(pair.profile)
            heading(f"{pair.kind}: {size:,} bytes, and a profile of {profile_size:,}")
            for what, timing in time_pair(bench, name, pair).items():
                row(what, size, timing, tenth=tenth[what])
