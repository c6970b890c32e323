"""Mutation testing, judged by the corpus alone. See README.md in this folder."""

import argparse
import hashlib
import json
import random
import re
import shlex
import shutil
import struct
import subprocess
import sys
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterator

from mutate import Mutant, rewrite

HERE = Path(__file__).parent
READER, WRITER, MERGER = range(3)
UNSTATED = 2**64 - 1
LARGE = 64 << 10
ALIVE = ("same", "untouched")


@dataclass
class Target:
    format: str
    modes: tuple[int, ...]
    mark: int  # in percent
    files: list[str]  # below ref/, each perhaps with ":FUNCTION"


def within(folder: str, names: str) -> list[str]:
    return [f"{folder}/{name}" for name in names.split()]


ALL = (READER, WRITER, MERGER)
TARGETS = {
    "ap-decoder": Target(
        "ap", (READER,), 100, within("ap/core", "decode.c repeats.c view.c wire.h")
    ),
    "ap-encoder": Target("ap", (WRITER,), 100, ["ap/core/encode.c", "formats/ap/write.c"]),
    "ap-merge": Target(
        "ap",
        (MERGER,),
        100,
        within("formats/ap", "merge.c merge_records.c pairing.c:ap_next_entry"),
    ),
    "fdata": Target(
        "fdata", ALL, 95, within("formats/fdata", "parse.c names.c faults.c faults.h fdata.h")
    ),
    "art": Target("art", ALL, 95, within("formats/art", "scan.c lines.c parse.c recognise.c")),
    "trace": Target("trace", ALL, 95, within("formats/trace", "read.c lines.c values.c")),
}


# ---- Cases ----


@dataclass
class Case:
    id: str
    mode: int
    dialect: str
    rule: str
    place: tuple[int, ...]
    inputs: list[bytes]
    output: bytes

    @property
    def size(self) -> int:
        return sum(map(len, self.inputs)) + len(self.output)

    def digest(self) -> str:
        digest = hashlib.sha256(repr((self.mode, self.dialect, self.rule, self.place)).encode())
        for part in (*self.inputs, self.output):
            digest.update(hashlib.sha256(part).digest())
        return digest.hexdigest()


def cases_of(entry: dict[str, Any], export: Path, modes: tuple[int, ...]) -> Iterator[Case]:
    """The runs that `conform` makes of one entry of a manifest."""
    dialects = entry.get("valid_in", []) + entry.get("invalid_in", [])
    if "merge" in entry:
        runs = [(MERGER, dialects, entry["merge"], "file")]
    elif "source" in entry:
        runs = [(WRITER, dialects, [entry["source"]], "file")]
    else:
        runs = [(READER, dialects, [entry["file"]], "json")]
        runs.append((WRITER, entry.get("writer_in", []), [entry.get("json")], "file"))
    for mode, dialects, names, result in runs:
        if mode not in modes or not dialects:
            continue
        inputs = [(export / name).read_bytes() for name in names]
        output = (export / entry[result]).read_bytes() if "valid_in" in entry else b""
        stated = entry if mode != WRITER else {}
        place = tuple(stated.get(key, UNSTATED) for key in ("offset", "line", "column"))
        for dialect in dialects:
            rule = entry["rule"] if dialect in entry.get("invalid_in", []) else ""
            yield Case(entry["id"], mode, dialect, rule, place, inputs, output)


def export_cases(pgoref: Path, corpus: Path, target: Target, export: Path) -> list[Case]:
    command = [pgoref, "corpus", "--corpus", corpus, "--format", target.format, "-o", export]
    if not export.exists():
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    manifests = [
        path for path in (export / "manifest.json", export / "writers.json") if path.exists()
    ]
    entries = [entry for path in manifests for entry in json.loads(path.read_bytes())]
    cases = [case for entry in entries for case in cases_of(entry, export, target.modes)]
    return sorted(cases, key=lambda case: case.size)


def pack_cases(cases: list[Case], path: Path) -> None:
    """Writes the layout that judge.c describes."""
    row = struct.Struct("13Q")
    pack = bytearray(struct.pack("Q", len(cases)) + bytes(row.size * len(cases)))
    spans: dict[bytes, tuple[int, int]] = {}

    def span(data: bytes) -> tuple[int, int]:
        if data not in spans:
            spans[data] = len(pack), len(data)
            pack.extend(data + bytes(8 - len(data) % 8))
        return spans[data]

    for i, case in enumerate(cases):
        inputs = b"".join(struct.pack("2Q", *span(data)) for data in case.inputs)
        parts = (case.dialect.encode(), case.rule.encode(), case.output, inputs)
        microseconds = 100_000 + case.size
        numbers = [number for part in parts for number in span(part)]
        row.pack_into(pack, 8 + i * row.size, case.mode, microseconds, *case.place, *numbers)
    path.write_bytes(pack)


# ---- Building and running ----


class Bench:
    """A copy of ref/ in which a target's files are rewritten, and the judge linked with it."""

    def __init__(self, options: argparse.Namespace, target: Target, folder: Path) -> None:
        self.options, self.folder = options, folder
        self.flags = shlex.split(options.flags)
        self.paths = {
            Path(f.partition(":")[0]).name: Path("ref", f.partition(":")[0]) for f in target.files
        }
        self.mutants: list[Mutant] = []
        shutil.copytree("ref", folder / "ref", dirs_exist_ok=True)
        for path, file in zip(self.paths.values(), target.files):
            text = rewrite(path, file.partition(":")[2], self.flags, self.mutants)
            (folder / path).write_text(text, "latin-1")

    def compile(self, source: Path, output: Path, *flags: str) -> bool:
        # With a pattern in new variables, a mutant that reads one behaves the same in each run.
        command = ["gcc", *self.flags, "-w", "-Dflatten=used", "-ftrivial-auto-var-init=pattern"]
        command += [
            *flags,
            "-include",
            str(HERE / "schema.h"),
            "-c",
            str(source),
            "-o",
            str(output),
        ]
        return (
            subprocess.run(
                command, stderr=subprocess.DEVNULL if "-O0" in flags else None
            ).returncode
            == 0
        )

    def link(self, replaced: dict[Path, Path], judge: Path) -> None:
        build = self.options.build / "obj"
        objects = [replaced.get(path, build / path.with_suffix(".o")) for path in library_sources()]
        command = [
            "gcc",
            build / "tests/mutants/judge.o",
            *objects,
            "-fuse-ld=gold",
            "-Wl,-S",
            "-o",
            judge,
        ]
        subprocess.run([*command, *shlex.split(self.options.libraries)], check=True)

    def judge(self, judge: Path, trials: list[tuple[int, int]]) -> list[tuple[str, int]]:
        """Each trial is a mutant's number, and how many cases it gets."""
        command = [judge, self.folder / "cases.pack", *(f"{m}:{cases}" for m, cases in trials)]
        lines = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
        return [(line.split()[1], int(line.split()[2])) for line in lines.splitlines()]

    def build_judge(self, code: str) -> Path:
        judge = self.folder / f"judge-{code[:16]}"
        if not judge.exists():
            objects = {
                p: self.folder / f"{p.stem}.o" for p in self.paths.values() if p.suffix == ".c"
            }
            if not all(self.compile(self.folder / p, o, "-Og") for p, o in objects.items()):
                sys.exit("the rewritten files do not compile")
            self.link(objects, judge)
        return judge

    def judge_apart(self, mutant: Mutant, cases: int) -> tuple[str, int]:
        path = self.paths[mutant.file]
        source, judge = (self.folder / path).with_name("mutant.c"), self.folder / "judge-apart"
        source.write_text(mutant.text, "latin-1")
        if not self.compile(source, source.with_suffix(".o"), "-O0"):
            return "uncompiled", 0
        self.link({path: source.with_suffix(".o")}, judge)
        return self.judge(judge, [(0, cases)])[0]


def library_sources() -> list[Path]:
    return sorted(path for path in Path("ref").rglob("*.c") if path.parts[1] != "program")


def code_digest() -> str:
    paths = [*Path("ref").rglob("*.[ch]"), *Path("spec").glob("*.md"), *HERE.glob("*.[ch]")]
    paths += HERE.glob("*.py")
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(paths))).hexdigest()


def run_mutants(
    bench: Bench, mutants: list[Mutant], listed: dict[str, str], cases: list[Case]
) -> dict[str, str]:
    """Returns each mutant's result. A kill is remembered while the code and its case stay."""
    code, digests = code_digest(), [case.digest() for case in cases]
    cache = bench.folder / f"kills-{code[:16]}.json"
    known = set(digests)
    kills = json.loads(cache.read_text()) if cache.exists() else {}
    kills = {key: kill for key, kill in kills.items() if kill[1] in known}
    results = {m.key: kills[m.key][0] for m in mutants if m.key in kills}
    together = [m for m in mutants if m.key not in kills and m.number]
    together.sort(key=lambda mutant: mutant.number)
    apart = [m for m in mutants if m.key not in kills and not m.number]

    pack_cases(cases, bench.folder / "cases.pack")
    # A listed mutant passes every case, so the large ones would take most of the time.
    small = sum(case.size < LARGE or not bench.options.quick for case in cases)
    share = {m.key: small if m.key in listed else len(cases) for m in mutants}
    trials = [(0, len(cases)), *((m.number, share[m.key]) for m in together)]
    original, *outcomes = bench.judge(bench.build_judge(code), trials)
    if original[0] != "same":
        sys.exit(f"without a mutant, the case {cases[original[1]].id} fails: {original[0]}")
    outcomes += (bench.judge_apart(m, share[m.key]) for m in apart)
    for mutant, (result, case) in zip(together + apart, outcomes, strict=True):
        results[mutant.key] = result
        if result not in (*ALIVE, "location"):
            kills[mutant.key] = result, digests[case], cases[case].id
    (bench.folder / "cases.pack").unlink()
    cache.write_text(json.dumps(kills, indent=0))
    lines = (f"{results[m.key]} {m.line} {m.key}\n" for m in mutants)
    (bench.folder / "results.txt").write_text("".join(lines))
    return results


# ---- The lists, and the report ----


def read_list(path: Path) -> dict[str, str]:
    """Maps each entry to "equivalent" or "unobservable"."""
    entries, kind = {}, ""
    for number, line in enumerate(path.read_text("utf-8-sig").splitlines(), 1):
        if heading := re.match(r"(equivalent|unobservable): \S", line):
            kind = heading[1]
        elif line.strip() and not line.startswith("#"):
            place, separator, changes = line.strip().rpartition(" :: ")
            if not kind or not line.startswith(" ") or (kind == "equivalent" and not separator):
                sys.exit(f"{path}:{number}: must be a reason, or an indented entry below one")
            entries |= {place + separator + change: kind for change in changes.split("; ")}
    return entries


def scopes_of(mutant: Mutant) -> set[str]:
    """The entries that would leave out this mutant with others."""
    scopes = {f"{mutant.file} {mutant.function}"}
    for callee, position in mutant.arguments:
        scopes |= {f"{mutant.file} {callee}() from argument {n + 1}" for n in range(position)}
    return scopes


def score(name: str, options: argparse.Namespace) -> tuple[str, list[str]]:
    """Returns a row of the table, and what is wrong."""
    start, target = time.monotonic(), TARGETS[name]
    listed = read_list(options.lists / f"{name}.txt")
    bench = Bench(options, target, options.build / "mutation" / name)
    existing = {entry for m in bench.mutants for entry in (m.key, *scopes_of(m))}
    faults = [
        f"is listed, but does not exist: {entry}" for entry in listed if entry not in existing
    ]

    mutants = bench.mutants
    if options.sample:
        mutants = random.Random(options.seed).sample(mutants, min(options.sample, len(mutants)))
    tried = [m for m in mutants if listed.keys().isdisjoint(scopes_of(m))]
    export = options.build / "mutation/corpus" / target.format
    results = run_mutants(
        bench, tried, listed, export_cases(options.build / "pgoref", options.corpus, target, export)
    )

    counts = Counter({"unobservable": len(mutants) - len(tried)})
    for mutant in tried:
        result = results[mutant.key]
        if result in ALIVE:
            counts[listed.get(mutant.key, "survived")] += 1
            if mutant.key not in listed:
                print(f"{name}: survived ({result}, line {mutant.line}): {mutant.key}")
        elif result != "uncompiled":
            counts.update(["killed", result])
            if mutant.key in listed:
                faults.append(f"is listed, but is killed ({result}): {mutant.key}")
    killed, survived = counts["killed"], counts["survived"]
    total = killed + survived + counts["equivalent"] + counts["unobservable"]
    # A sample of a text parser may hold more than its share of the survivors that are allowed.
    base = len(bench.mutants) if options.sample else killed + survived
    if 100 * survived > (100 - target.mark) * base:
        faults.append(f"{survived} mutants survived; the score must be {target.mark}% or more")
    columns = ("killed", "location", "timeout", "equivalent", "unobservable", "survived")
    cells = [f"`{name}`", total, *(counts[column] for column in columns)]
    cells += [percent(killed, total), percent(killed, killed + survived)]
    cells.append(f"{time.monotonic() - start:.0f}")
    return f"| {' | '.join(map(str, cells))} |", [f"{name}: {fault}" for fault in faults]


def percent(part: int, whole: int) -> str:
    """Rounds down, so that 100% means all."""
    return f"{1000 * part // whole / 10}%" if whole else "-"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", help=f"of {', '.join(TARGETS)}; all by default")
    parser.add_argument("--sample", type=int, default=0, help="mutants to draw for each target")
    parser.add_argument("--quick", action="store_true", help="try listed mutants on small cases")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--corpus", type=Path, default=Path("corpus"))
    parser.add_argument("--lists", type=Path, default=HERE / "excluded")
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--flags", required=True, help="for the compiler")
    parser.add_argument("--libraries", required=True, help="for the linker")
    options = parser.parse_args()
    if options.sample < 0 or not set(options.targets) <= set(TARGETS):
        parser.error(f"the sample must be 0 or more, and each target one of {', '.join(TARGETS)}")
    shutil.rmtree(options.build / "mutation/corpus", ignore_errors=True)
    try:
        scores = [score(name, options) for name in options.targets or TARGETS]
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"mutation: {error}")
    shutil.rmtree(options.build / "mutation/corpus")
    print(
        "| Target | Mutants | Killed | only by location | by timeout | Equivalent | Unobservable "
        "| Survived | Raw score | Score | Seconds |\n" + "|---" * 11 + "|"
    )
    print("\n".join(row for row, _ in scores), flush=True)
    faults = [fault for _, faults in scores for fault in faults]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
