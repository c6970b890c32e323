"""Every command and library call, on files from the seed and on awkward shapes.

MB/s is of the profile, but of the JSON for decode and encode. "limit" is the time over that of
only reading and checksumming the profile. "peer" is the peer's time over ours. "x10" is the time
and the memory over those for a tenth of the input.
"""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from profiles import DIALECTS, generate, make_reruns, many_file_names
from rows import heading, row
from stopwatch import Bench, Command, Timing

SMALL, LARGE = 20_000, 12_000_000


def peer_of(bench: Bench, name: str, what: str, files: list[str]) -> Command | None:
    paths = [word for file in files for word in ("--ap-path", file)]
    if (name, what) == ("ap", "aptool"):
        return bench.peer("ark_aptool", "dump", *paths[:2], "--output", "out")
    if (name, what) == ("ap", "merge"):
        return bench.peer("ark_aptool", "merge", *paths, "--output", "out")
    if (name, what) == ("fdata", "merge"):
        return bench.peer("merge-fdata", *files, "-o", "out")
    return None


def beside_peer(bench: Bench, ours: Command, peer: Command | None) -> tuple[Timing, Timing | None]:
    if not peer:
        return bench.race(ours)[0], None
    first, second = bench.race(ours, peer)
    return first, second


def commands_on_file(bench: Bench, name: str) -> dict[str, Command]:
    """On the file "a", and its rerun "b". Those with a peer write a file, as it must."""
    lines = {
        "check": "check a",
        "explain": "explain a",
        "decode": "decode a",
        "encode": "encode a.json -o -",
        **({"aptool": "decode --to aptool a -o out"} if name == "ap" else {}),
        "patch": "patch a --flip end-1 -o -",
        "gen": f"gen --size {os.path.getsize('a')} --shape edges=0 -o -",
        "merge": "merge a b -o out",
        "show": "show a",
        "diff with itself": "diff a a",
        "diff with a rerun": "diff a b",
        "match": "match a main",
    }
    dialect = f"--dialect={DIALECTS[name]}"
    # `diff` and `match` exit with 1 or 0, as the file happens to be.
    return {
        what: bench.pgoref(line, dialect, may_find=what.startswith(("diff", "match")))
        for what, line in lines.items()
    }


def time_file(bench: Bench, name: str, shape: str, tenth: dict[str, Timing]) -> dict[str, Timing]:
    size = os.path.getsize("a")
    heading(f"{name}, {shape}: {size:,} bytes")
    Path("a.json").write_bytes(bench.run(f"decode --dialect={DIALECTS[name]} a"))
    make_reruns(bench, name, "a", "b")

    def size_for(what: str) -> int:
        is_json = what.removeprefix("pgoref_") in ("decode", "encode")
        return os.path.getsize("a.json") if is_json else size

    timings = {}
    [limit] = bench.race(bench.timer("limit", "a", DIALECTS[name]))
    for what, command in commands_on_file(bench, name).items():
        timings[what], peer = beside_peer(bench, command, peer_of(bench, name, what, ["a", "b"]))
        row(what, size_for(what), timings[what], limit, peer, tenth.get(what))
    calls = bench.calls("-r", "b", "a", DIALECTS[name])
    limit = calls.pop("limit")
    for what, timing in calls.items():
        row(what, size_for(what), timing, limit, None, tenth.get(what))
    return timings | calls


def awkward_shapes(bench: Bench, name: str) -> Iterator[str]:
    """Makes each as the file "a"."""
    if name == "ap":
        no_records = "--shape caches=0 --shape branches=0 --shape throws=0"
        generate(bench, name, bench.scaled(LARGE // 4), "a", no_records)
        yield "many empty methods"
        generate(
            bench, name, bench.scaled(LARGE // 4), "a", "--shape files=1 --shape branches=1000000"
        )
        yield "huge methods"
        many_file_names(bench, bench.scaled(80_000), "a")
        yield "many files"
    elif name in ("fdata", "art"):
        line = "1 {0} 0 1 {0}x 0 0 1\n" if name == "fdata" else "HL{0};->m(L{0};)V\n"
        names = (f"f{n}" * bench.scaled(250_000) for n in range(10))
        Path("a").write_text("".join(map(line.format, names)))
        yield "very long lines"


def time_many_inputs(bench: Bench, name: str, size: int, count: int) -> None:
    heading(f"{name}, {count} copies of {size:,} bytes")
    generate(bench, name, size, "a")
    files = [shutil.copy("a", f"run{n}") for n in range(count)]
    merge = bench.pgoref("merge -o out", *files)
    ours, peer = beside_peer(bench, merge, peer_of(bench, name, "merge", files))
    [tenth] = bench.race(bench.pgoref("merge -o out", *files[: count // 10]))
    row("merge", size * count, ours, None, peer, tenth)
    for file in files:
        os.remove(file)


def time_the_rest(bench: Bench, name: str) -> None:
    """`corpus` and `conform` are long enough to run once."""
    heading(f"{name}, the rest")
    generate(bench, name, SMALL, "a")
    for line in (f"rules --format {name}", "shrink a -o out -- false {}"):
        row(line.split()[0], 0, bench.race(bench.pgoref(line))[0])
    reader = bench.pgoref(f"decode --strict --format {name} {{}}").words
    row("corpus", 0, bench.once(bench.pgoref(f"corpus --format {name} -o corpus")))
    row("conform", 0, bench.once(bench.pgoref(f"conform --format {name} --", *reader)))
    shutil.rmtree("corpus")


def run(bench: Bench) -> None:
    for name in bench.formats:
        generate(bench, name, SMALL, "a")
        time_file(bench, name, "small", {})
        generate(bench, name, bench.scaled(LARGE // 10), "a")
        tenth = time_file(bench, name, "medium", {})
        generate(bench, name, bench.scaled(LARGE), "a")
        time_file(bench, name, "large", tenth)
        for shape in awkward_shapes(bench, name):
            time_file(bench, name, shape, {})
        size, count = (1_000_000, 100) if name == "ap" else (150_000, 300)
        time_many_inputs(bench, name, bench.scaled(size), count)
        time_the_rest(bench, name)
