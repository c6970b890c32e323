"""Times pgoref on inputs from a fresh seed, beside any peers. README.md describes the parts."""

import argparse
import contextlib
import os
import random
import shutil
import tempfile
import time
from pathlib import Path

import commands
import fit
import growth
import marks
from profiles import DIALECTS
from stopwatch import Bench

PARTS = {"commands": commands, "fit": fit, "growth": growth, "marks": marks}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--part", choices=PARTS, action="append", help="repeatable")
    parser.add_argument("--format", choices=DIALECTS, action="append", help="repeatable")
    parser.add_argument(
        "--scale", type=float, default=1, help="0.1 makes the inputs a tenth as large"
    )
    parser.add_argument("--ark-aptool", default="ark_aptool", help="by default, from PATH")
    parser.add_argument("--merge-fdata", default="merge-fdata", help="likewise, or from LLVM")
    parser.add_argument(
        "--ap-loader",
        help="a program that, given FILE and N, loads the file N times with upstream's loader and "
        "prints the best time in seconds",
    )
    parser.add_argument("--baseline", help="pgoref as built from commit d4f604e")
    return parser.parse_args()


def find_peers(options: argparse.Namespace) -> dict[str, str]:
    llvm = sorted(map(str, Path("/usr/lib").glob("llvm-*/bin")), reverse=True)
    search = os.pathsep.join([os.environ["PATH"], *llvm])
    given = {
        "ark_aptool": options.ark_aptool,
        "merge-fdata": options.merge_fdata,
        "ap-loader": options.ap_loader,
        "baseline": options.baseline,
    }
    found = {name: shutil.which(program, path=search) for name, program in given.items() if program}
    return {name: os.path.abspath(path) for name, path in found.items() if path}


def main() -> None:
    options = parse_options()
    formats = options.format or list(DIALECTS)
    bench = Bench(
        options.build.resolve(), options.seed, options.scale, formats, find_peers(options)
    )
    print(f"Seed {bench.seed}, scale {bench.scale:g}. Peers: {bench.peers}")
    for name in options.part or PARTS:
        print(f"\n==== {name} ====\n{PARTS[name].__doc__}", flush=True)
        random.seed(bench.seed)
        start = time.monotonic()
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            PARTS[name].run(bench)
        print(f"\nThis part took {time.monotonic() - start:.0f} s.")


if __name__ == "__main__":
    main()
