"""The figures that have a mark to meet, each beside its mark.

Two reruns come from one program: they have other counts, and each lacks a few records of the other.
Two unrelated files come from two seeds.
"""

import os
import re
import subprocess
from pathlib import Path

from profiles import DIALECTS, generate, make_reruns, many_file_names
from stopwatch import Bench, Timing

PAIRS = {"unrelated": "a b", "reruns": "c d"}
DEFAULT_VALUE = re.compile(
    rb',"(?:(?:taken|not_taken|offset|mispredicts|code_size)":0|hotness":false|\w+":\[\])(?=[,}])'
)


def show(what: str, figure: float, mark: str, is_met: bool) -> None:
    verdict = "" if is_met else "MISSED"
    print(f"  {what:66}{figure:8.2f}x  {mark:14}{verdict}".rstrip(), flush=True)


def at_least(what: str, figure: float, mark: float) -> None:
    show(what, figure, f"at least {mark:g}", figure >= mark)


def at_most(what: str, figure: float, mark: float) -> None:
    show(what, figure, f"at most {mark:g}", figure <= mark)


def size_of(paths: str) -> int:
    return sum(map(os.path.getsize, paths.split()))


def peak_over(timing: Timing, paths: str) -> float:
    return timing.kibibytes * 1024 / size_of(paths)


def make_pairs(bench: Bench, name: str, size: int) -> None:
    generate(bench, name, bench.scaled(size), "a")
    generate(bench, name, bench.scaled(size), "b", seed=1)
    make_reruns(bench, name, "a", "c", "d")


def against_merge_fdata(bench: Bench) -> None:
    print("\nThe processor time of merge-fdata over that of `merge`")
    for megabytes in (1, 10):
        make_pairs(bench, "fdata", megabytes * 10**6)
        for kind, files in PAIRS.items():
            peer = bench.peer("merge-fdata", *files.split(), "-o", "out")
            if not peer:
                print("  needs --merge-fdata")
                return
            ours, theirs = bench.race(bench.pgoref(f"merge {files} -o out"), peer, rounds=15)
            what = f"two of {megabytes} MB, {kind}: {ours.processor * 1e3:.1f} ms"
            at_least(what, theirs.processor / ours.processor, 3)


def against_check(bench: Bench, name: str) -> None:
    print(f"\nTwo {name} files of 50 MB")
    make_pairs(bench, name, 50 * 10**6)
    for kind, files in PAIRS.items():
        check, merge, diff = bench.race(
            bench.pgoref(f"check {files}"),
            bench.pgoref(f"merge {files} -o -"),
            bench.pgoref(f"diff {files}", may_find=True),
        )
        for command, ours in (("merge", merge), ("diff", diff)):
            what = f"`{command}` of {kind}"
            at_most(f"{what}: {ours.wall * 1e3:.0f} ms, over `check`", ours.wall / check.wall, 5)
            at_most(f"{what}: peak memory over the inputs", peak_over(ours, files), 2.5)


def against_the_ap_loader(bench: Bench) -> None:
    print("\nThe time of upstream's loader over that of pgoref_ap_decode()")
    loader = bench.peer("ap-loader", "a", "5")
    if not loader:
        print("  needs --ap-loader")
        return
    many_file_names(bench, bench.scaled(80_000), "a")
    ours, theirs = [], []
    for _ in range(5):
        ours.append(bench.calls("-c", "pgoref_ap_decode", "a", "ohos7")["pgoref_ap_decode"].wall)
        theirs.append(float(subprocess.check_output(loader.words)))
    at_least(f"80,000 file names: {min(ours) * 1e3:.1f} ms", min(theirs) / min(ours), 4)


def against_the_baseline(bench: Bench) -> None:
    print("\nThe time of an earlier pgoref over that of this one, on .ap files of 12 MB")
    make_pairs(bench, "ap", 12 * 10**6)
    lines = {
        "`explain`": "explain a",
        "`diff` of a file with itself": "diff a a",
        **{f"`diff` of {kind}": f"diff {files}" for kind, files in PAIRS.items()},
    }
    for what, line in lines.items():
        earlier = bench.peer("baseline", *line.split(), "--dialect=ohos7")
        if not earlier:
            print("  needs --baseline")
            return
        earlier.may_find = True
        ours, theirs = bench.race(bench.pgoref(line, "--dialect=ohos7", may_find=True), earlier)
        at_least(f"{what}: {ours.wall * 1e3:.0f} ms", theirs.wall / ours.wall, 3)


def encode_memory(bench: Bench, name: str) -> None:
    dialect = f"--dialect={DIALECTS[name]}"
    generate(bench, name, bench.scaled(12 * 10**6), "a")
    written = bench.run(f"decode {dialect} a")
    compact = re.sub(rb"\n *", b"", written).replace(b'": ', b'":').replace(b', "', b',"')
    forms = {
        "as `decode` writes it": written,
        "compact": compact,
        "compact, and with defaults left out": DEFAULT_VALUE.sub(b"", compact),
    }
    for form, text in forms.items():
        Path("a.json").write_bytes(text)
        ours = bench.once(bench.pgoref(f"encode {dialect} a.json -o -"))
        at_most(f"{name}, {form}", peak_over(ours, "a.json"), 3)


def run(bench: Bench) -> None:
    if "fdata" in bench.formats:
        against_merge_fdata(bench)
    for name in bench.formats:
        if name != "ap":
            against_check(bench, name)
    if "ap" in bench.formats:
        against_the_ap_loader(bench)
        against_the_baseline(bench)
    print("\nThe peak memory of `encode` over the size of the JSON")
    for name in bench.formats:
        encode_memory(bench, name)
