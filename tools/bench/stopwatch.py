"""Running and timing commands and library calls."""

import os
import subprocess
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

LEAST_SECONDS = 0.03  # for each command in a race


@dataclass
class Timing:
    wall: float
    processor: float = 0
    kibibytes: int = 0


@dataclass
class Command:
    words: list[str]
    stdin: str = os.devnull
    may_find: bool = False  # the exit code 1 is no failure
    is_peer: bool = False  # it may refuse an input, and the benchmark goes on
    folder: Path = field(default_factory=Path.cwd)

    def output_size(self) -> int:
        """Counts the bytes of standard output and standard error."""
        with open(self.folder / self.stdin, "rb") as stdin, tempfile.TemporaryFile() as out:
            subprocess.run(self.words, cwd=self.folder, stdin=stdin, stdout=out, stderr=out)
            return os.fstat(out.fileno()).st_size


@dataclass
class Bench:
    build: Path
    seed: int
    scale: float
    formats: list[str]
    peers: dict[str, str]  # the paths of those that were found

    def scaled(self, size: int) -> int:
        return max(round(size * self.scale), 1)

    def pgoref(
        self, line: str, *more: str, stdin: str = os.devnull, may_find: bool = False
    ) -> Command:
        return Command([str(self.build / "pgoref"), *line.split(), *more], stdin, may_find)

    def run(self, line: str, *more: str, stdin: bytes = b"") -> bytes:
        """Runs pgoref without timing it, and returns its output."""
        return subprocess.check_output(self.pgoref(line, *more).words, input=stdin)

    def peer(self, name: str, *words: str) -> Command | None:
        return Command([self.peers[name], *words], is_peer=True) if name in self.peers else None

    def timer(self, *words: str) -> Command:
        return Command([str(self.build / "timer"), *words])

    def once(self, command: Command) -> Timing:
        """A peer that fails gets the time 0."""
        with open(command.folder / command.stdin, "rb") as stdin:
            timed = self.timer("once", *command.words).words
            output = subprocess.check_output(timed, cwd=command.folder, stdin=stdin)
        wall, processor, kibibytes, code = output.split()
        if int(code) == 0 or (int(code) == 1 and command.may_find):
            return Timing(float(wall), float(processor), int(kibibytes))
        if command.is_peer:
            return Timing(0)
        raise SystemExit(f"{' '.join(command.words[:8])} exited with {int(code)}")

    def race(self, *commands: Command, rounds: int = 3) -> list[Timing]:
        """Returns each command's best. They take turns, so that a noisy spell slows all alike."""
        runs: list[list[Timing]] = [[] for _ in commands]
        end = time.monotonic() + LEAST_SECONDS * len(commands)
        while len(runs[0]) < rounds or time.monotonic() < end:
            for command, own in zip(commands, runs):
                own.append(self.once(command))
        return [best_of(own) for own in runs]

    def calls(self, *words: str) -> dict[str, Timing]:
        """`words` are for `timer calls`."""
        lines = subprocess.check_output(self.timer("calls", *words).words, text=True)
        return {call: Timing(float(wall)) for call, wall in map(str.split, lines.splitlines())}


def best_of(runs: list[Timing]) -> Timing:
    return Timing(
        min(run.wall for run in runs),
        min(run.processor for run in runs),
        min(run.kibibytes for run in runs),
    )
