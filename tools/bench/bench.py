"""Times every command and library call, on files from a fresh seed and on awkward shapes.

MB/s is of the profile, but of the JSON for decode and encode. "limit" is the time over that of
only reading and checksumming the profile. "peer" is the peer's time over ours. "x10" is the time
and the memory over those for a tenth of the input.
"""

import argparse
import json
import os
import random
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# The formats that have a generator, each with the dialect that allows the largest files.
DIALECTS = {"ap": "ohos7", "fdata": "bolt", "art": "union", "trace": "ark"}
SMALL, LARGE = 20_000, 12_000_000


@dataclass
class Timing:
    wall: float
    processor: float = 0
    kibibytes: int = 0
    code: int = 0


class Bench:
    def __init__(self, build: Path, seed: int, peers: dict[str, str | None]) -> None:
        self.program, self.timer = str(build / "pgoref"), str(build / "timer")
        self.seed, self.peers = seed, peers

    def pgoref(self, line: str, source: object = None) -> None:
        text = json.dumps(source).encode()
        subprocess.run([self.program, *line.split()], input=text, check=True)

    def time(self, *command: str) -> Timing:
        output = subprocess.check_output([self.timer, "run", *command], stdin=subprocess.DEVNULL)
        wall, processor, kibibytes, code = output.split()
        if int(code) > 1 and command[0] == self.program:
            raise SystemExit(f"{' '.join(command[:6])} exited with {int(code)}")
        return Timing(float(wall), float(processor), int(kibibytes), int(code))

    def peer(self, name: str, command: str, files: list[str]) -> Timing | None:
        aptool, merge_fdata = self.peers["ark_aptool"], self.peers["merge-fdata"]
        paths = [word for file in files for word in ("--ap-path", file)]
        if name == "ap" and aptool and command in ("aptool", "merge"):
            job = ["dump", *paths[:2]] if command == "aptool" else ["merge", *paths]
            return self.time(aptool, *job, "--output", "out")
        if name == "fdata" and merge_fdata and command == "merge":
            return self.time(merge_fdata, *files, "-o", "out")
        return None

    def commands(self, name: str, size: int) -> dict[str, Timing]:
        """On the file "a", and a copy for `merge`. Those with a peer write a file, as it must."""
        dialect = f"--dialect={DIALECTS[name]}"
        self.pgoref(f"decode {dialect} a -o a.json")
        shutil.copy("a", "b")
        lines = {
            "check": "check a",
            "explain": "explain a",
            "decode": "decode a",
            "encode": "encode a.json -o -",
            **({"aptool": "decode --to aptool a -o out"} if name == "ap" else {}),
            "patch": "patch a --flip end-1 -o -",
            "gen": f"gen --size {size} --shape edges=0 -o -",
            "merge": "merge a b -o out",
            "show": "show a",
            "diff": "diff a a",
            "match": "match a main",
        }
        timings = {"limit": self.time(self.timer, "limit", "a", DIALECTS[name])}
        for command, line in lines.items():
            timings[command] = self.time(self.program, *line.split(), dialect)
        return timings

    def calls(self, name: str) -> dict[str, Timing]:
        lines = subprocess.check_output([self.timer, "calls", "a", DIALECTS[name]], text=True)
        return {call: Timing(float(time)) for call, time in map(str.split, lines.splitlines())}

    def report(self, name: str, shape: str, tenth: dict[str, Timing]) -> dict[str, Timing]:
        size = os.path.getsize("a")
        heading(f"{name}, {shape}: {size:,} bytes")
        every = {}
        for timings in (self.commands(name, size), self.calls(name)):
            limit = timings.pop("limit")
            for what, ours in timings.items():
                is_json = what.removeprefix("pgoref_") in ("decode", "encode")
                bytes_done = os.path.getsize("a.json") if is_json else size
                row(
                    what,
                    bytes_done,
                    ours,
                    limit,
                    self.peer(name, what, ["a", "b"]),
                    tenth.get(what),
                )
            every.update(timings)
        return every

    def generate(self, name: str, size: int, shape: str = "", output: str = "a") -> None:
        options = f"--dialect={DIALECTS[name]} --seed {self.seed} --size {size} {shape}"
        self.pgoref(f"gen {options} --shape edges=0 -o {output}")

    def awkward_shapes(self, name: str) -> Iterator[str]:
        """Makes each as the file "a"."""
        if name == "ap":
            self.generate(name, LARGE, "--shape caches=0 --shape branches=0 --shape throws=0")
            yield "many empty methods"
            self.generate(name, LARGE, "--shape files=1 --shape branches=1000000")
            yield "huge methods"
            names = [f"/data/app/{n}.abc" for n in random.sample(range(10**6), 80_000)]
            source = {"files": [{"name": name} for name in names]}
            self.pgoref("encode --dialect=ohos7 - -o a", source)
            yield "many files"
        elif name in ("fdata", "art"):
            line = "1 {0} 0 1 {0}x 0 0 1\n" if name == "fdata" else "HL{0};->m(L{0};)V\n"
            Path("a").write_text("".join(line.format(f"f{n}" * 250_000) for n in range(10)))
            yield "very long lines"

    def many_inputs(self, name: str, size: int, count: int) -> None:
        heading(f"{name}, {count} reruns of {size:,} bytes")
        self.generate(name, size)
        files = [shutil.copy("a", f"run{n}") for n in range(count)]
        ours = self.time(self.program, "merge", *files, "-o", "out")
        tenth = self.time(self.program, "merge", *files[: count // 10], "-o", "out")
        row("merge", size * count, ours, None, self.peer(name, "merge", files), tenth)
        for file in files:
            os.remove(file)

    def format(self, name: str) -> None:
        tenth: dict[str, Timing] = {}
        for shape, size in (("small", SMALL), ("medium", LARGE // 10), ("large", LARGE)):
            self.generate(name, size)
            tenth = self.report(name, shape, tenth if size == LARGE else {})
        for shape in self.awkward_shapes(name):
            self.report(name, shape, {})
        self.many_inputs(name, *((1_000_000, 100) if name == "ap" else (150_000, 300)))
        heading(f"{name}, the rest")
        self.generate(name, SMALL)
        for line in (
            f"rules --format {name}",
            f"corpus --format {name} -o corpus",
            f"conform --format {name} -- {self.program} decode --strict --format {name} {{}}",
            "shrink a -o out -- false {}",
        ):
            row(line.split()[0], 0, self.time(self.program, *line.split()), None, None, None)


def heading(title: str) -> None:
    print(f"\n{title}\n{'':24}{'ms':>10}{'MB/s':>8}{'MiB':>7}{'limit':>8}  x10 or peer")


def row(
    what: str,
    size: int,
    ours: Timing,
    limit: Timing | None,
    peer: Timing | None,
    tenth: Timing | None,
) -> None:
    line = f"  {what:22}{ours.wall * 1e3:10.3f}"
    line += f"{size / ours.wall / 1e6:8.0f}" if size else " " * 8
    line += f"{ours.kibibytes / 1024:7.1f}" if ours.kibibytes else " " * 7
    line += f"{ours.wall / limit.wall:7.1f}x" if limit else " " * 8
    if tenth:
        line += f"  x10: {ours.wall / tenth.wall:4.1f}"
        line += f", {ours.kibibytes / tenth.kibibytes:4.1f}" if ours.kibibytes else ""
    if peer and peer.code:
        line += f"  peer: exits with {peer.code}"
    elif peer:
        line += f"  peer: {peer.wall / ours.wall:.1f}x ({peer.processor / ours.processor:.1f}x"
        line += f" in processor time), {peer.kibibytes / 1024:.0f} MiB"
    print(line.rstrip(), flush=True)


def main() -> None:
    search = os.pathsep.join([os.environ["PATH"], *map(str, Path("/usr/lib").glob("llvm-*/bin"))])
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--format", choices=DIALECTS, action="append")
    parser.add_argument("--ark-aptool", default="ark_aptool", help="by default, from PATH")
    parser.add_argument("--merge-fdata", default="merge-fdata", help="likewise, or from LLVM")
    args = parser.parse_args()
    given = {"ark_aptool": args.ark_aptool, "merge-fdata": args.merge_fdata}
    found = {name: shutil.which(program, path=search) for name, program in given.items()}
    peers = {name: path and os.path.abspath(path) for name, path in found.items()}
    random.seed(args.seed)
    print(f"{__doc__}\nSeed {args.seed}. Peers: {peers}")
    bench = Bench(args.build.resolve(), args.seed, peers)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in args.format or DIALECTS:
            bench.format(name)


if __name__ == "__main__":
    main()
