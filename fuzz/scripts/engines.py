"""Running one harness once, under libFuzzer or AFL++."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from corpus import unpack
from fixtures import CORPUS
from seeds import largest_input, write_seeds

JOBS = int(os.environ.get("FUZZ_JOBS", len(os.sched_getaffinity(0))))
SMALL_SEED = CORPUS / "cases" / "ap" / "example.ap"
HANG_SECONDS = 30
# Each harness frees all that it allocates, so a small quarantine outlasts an execution.
ASAN_OPTIONS = "abort_on_error=1:quarantine_size_mb=4:malloc_context_size=0"


@contextmanager
def environment() -> Iterator[dict[str, str]]:
    """Sandboxes go in memory if they can, and one that a killed harness leaves is removed."""
    with tempfile.TemporaryDirectory(dir="/dev/shm" if os.access("/dev/shm", os.W_OK) else None) \
            as folder:
        yield os.environ | {"TMPDIR": folder, "ASAN_OPTIONS": ASAN_OPTIONS}


def has_dictionary(seeds: Path) -> bool:
    path = Path(f"{seeds}.dict")
    return path.exists() and path.stat().st_size > 0


@dataclass
class Outcome:
    executions: int
    seconds: float
    cpu_seconds: float
    finding: Path | None


@dataclass
class Run:
    build: Path
    engine: str  # the name of a build in fuzz.mk
    harness: str
    work: Path
    seconds: int
    only_seed: Path | None = None  # in place of the corpus, the dictionary and earlier runs
    mutator: bool = True
    programs: Path | None = None

    @property
    def program(self) -> Path:
        return (self.programs or self.build / "fuzz" / self.engine / "bin") / self.harness

    @property
    def log(self) -> Path:
        return self.work / "log"

    def prepare(self) -> Path:
        """Returns the folder of seeds."""
        shutil.rmtree(self.work if self.only_seed else self.work / "out", ignore_errors=True)
        for name in ("out", "kept", "rules"):
            (self.work / name).mkdir(parents=True, exist_ok=True)
        folder = self.work / "seeds"
        if self.only_seed:
            (folder / self.harness).mkdir(parents=True)
            shutil.copy(self.only_seed, folder / self.harness)
        else:
            write_seeds(folder, self.harness)
            unpack(self.harness, folder / self.harness)
        return folder / self.harness

    def libfuzzer(self, seeds: Path) -> tuple[list[str], dict[str, str]]:
        limit = max(self.seconds - 1, 1)  # libFuzzer stops a whole second after it
        command = [
            str(self.program), f"-max_total_time={limit}", f"-timeout={HANG_SECONDS}",
            f"-max_len={largest_input(self.harness)}", f"-artifact_prefix={self.work}/out/",
            "-print_final_stats=1", "-reload=0", "-entropic_scale_per_exec_time=1",
            *([f"-dict={seeds}.dict"] if has_dictionary(seeds) else []),
            str(self.work / "kept"), str(seeds),
        ]
        return command, {} if self.mutator else {"FUZZ_NO_MUTATOR": "1"}

    def afl(self, seeds: Path) -> tuple[list[str], dict[str, str]]:
        command = [
            "afl-fuzz", "-V", str(self.seconds), "-t", str(HANG_SECONDS * 1000),
            "-G", str(largest_input(self.harness)), "-i", str(seeds), "-o", str(self.work / "out"),
            *(["-x", f"{seeds}.dict"] if has_dictionary(seeds) else []), "--", str(self.program),
        ]
        switches = ("NO_UI", "NO_AFFINITY", "SKIP_CPUFREQ", "BENCH_UNTIL_CRASH", "FAST_CAL",
                    "DISABLE_TRIM", "I_DONT_CARE_ABOUT_MISSING_CRASHES")
        settings = {f"AFL_{name}": "1" for name in switches}
        settings["ASAN_OPTIONS"] = f"{ASAN_OPTIONS}:symbolize=0:detect_leaks=0"
        settings["UBSAN_OPTIONS"] = "abort_on_error=1:symbolize=0"
        if self.mutator:
            settings["AFL_CUSTOM_MUTATOR_LIBRARY"] = f"{self.build.resolve()}/libpgoref-mutator.so"
        return command, settings

    def fails_on(self, *inputs: Path) -> bool:
        with self.log.open("wb") as log, environment() as env:
            done = subprocess.run([self.program, *inputs], env=env, stdout=log, stderr=log)
        return done.returncode != 0

    def run(self) -> Outcome:
        seeds = self.prepare()
        # AFL++ would only skip a seed that fails, and libFuzzer would count it as found.
        if (self.engine == "afl" or self.only_seed) and self.fails_on(*seeds.iterdir()):
            failing = (seed for seed in seeds.iterdir() if self.fails_on(seed))
            return Outcome(0, 0, 0, next(failing, seeds))
        return self.fuzz(seeds)

    def fuzz(self, seeds: Path) -> Outcome:
        command, settings = (self.afl if self.engine == "afl" else self.libfuzzer)(seeds)
        if self.only_seed:
            settings["FUZZ_RULES"] = str(self.work / "rules")
        start = time.monotonic()
        with self.log.open("wb") as log, environment() as env:
            child = subprocess.Popen(command, env=env | settings, stdout=log, stderr=log)
            try:
                _, status, usage = os.wait4(child.pid, 0)
            except KeyboardInterrupt:
                child.terminate()
                child.wait()
                raise
        seconds = time.monotonic() - start

        out = self.work / "out"
        patterns = ("default/crashes/id*", "default/hangs/id*", "crash-*", "leak-*", "oom-*",
                    "timeout-*")
        finding = next((path for pattern in patterns for path in out.glob(pattern)), None)
        stats = b"".join(path.read_bytes() for path in (self.log, *out.glob("*/fuzzer_stats")))
        counted = re.search(rb"(?:number_of_executed_units|execs_done) *: *(\d+)", stats)
        if not finding and (status != 0 or not counted):
            sys.exit(f"{self.harness}: the engine failed; see {self.log}")
        executions = int(counted[1]) if counted else 0
        return Outcome(executions, seconds, usage.ru_utime + usage.ru_stime, finding)
