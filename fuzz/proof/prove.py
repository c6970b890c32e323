"""Proves the core. Usage: prove.py CORE WORK [FUNCTION...]

CORE is a folder of C files, and WORK gets the logs. Prints the goals that fail. Exits 0 if all are
proved, 1 if one is not or something is assumed, and 2 if the proof could not be made.
"""

import csv
import os
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from solve import SMOKE_SECONDS

HERE = Path(__file__).resolve().parent
JOBS = len(os.sched_getaffinity(0))

# What counts as a fault. WP cannot state that a function pointer is valid: `calls` does instead.
FAULTS = """-wp-rte -warn-unsigned-overflow -warn-unsigned-downcast -warn-signed-downcast
            -rte-no-pointer-call -wp-definitions-terminate -wp-declarations-terminate"""
# Contradictory preconditions or invariants would prove anything.
SMOKE = f"""-wp-smoke-tests -wp-no-smoke-dead-call -wp-no-smoke-dead-code
            -wp-smoke-timeout {SMOKE_SECONDS}"""
# `d` and `e` always point to a local that nothing else points to.
MODEL = "-machdep gcc_x86_64 -wp-ref-vars d,e -wp-no-warn-memory-model"
PROVER = "-wp-prover solve -wp-timeout 300 -wp-par 2 -wp-no-ground -wp-cache none"
# These turn shifts into products, and try each value of a mask.
TACTICS = "-wp-auto wp:bitshift,wp:range"

# The functions of wire.h whose proofs need the HIDDEN definitions, as the lemmas do.
NEED_DEFINITIONS = ["load_u32", "has_kind"]
# Frama-C keeps one core busy. So the decoder is shared out: these functions, and all others.
DECODER_HALF = ["read_header", "read_files", "read_row", "read_table", "read_chunk", "read_method"]
ASSUMED_CONTRACTS = ("any_observer", "libdeflate_adler32")
FAILURE = re.compile(r"\[Failed\].*|Goal \w+ : (?!Valid).*")
HARMLESS = re.compile(r"populates .terminates \\true|obsolete ACSL construct 'logic declaration'")


class Broken(Exception):
    """The proof could not be made."""


def unreviewed_recursion(program: str) -> list[str]:
    """WP trusts that a recursive definition ends, so each must be in a file that people read."""
    reviewed = "".join(path.read_text() for path in HERE.glob("*.acsl"))
    definitions = re.findall(
        r"(?:logic|predicate)\b[^(=;]*?(\w+)(?:{[\w, ]*})?\s*\((.*?)\*/", program, re.S
    )
    recursive = [name for name, rest in definitions if re.search(rf"\b{name}[({{]", rest)]
    return [
        name
        for name in recursive
        if recursive.count(name) > 1 or not re.search(rf"logic \w+ {name}\(", reviewed)
    ]


@dataclass
class Outcome:
    goals: int = 0
    failures: list[str] = field(default_factory=list)


@dataclass
class Proof:
    core: Path
    work: Path
    flags: list[str] = field(default_factory=list)  # for Frama-C
    stops_early: bool = False  # at the first goal that fails

    def __post_init__(self) -> None:
        self.core, self.work = self.core.resolve(), self.work.resolve()
        self.work.mkdir(parents=True, exist_ok=True)
        (self.work / "why3.conf").write_text(
            '[main]\nmagic = 14\n\n[prover]\nname = "solve"\nversion = "1"\n'
            f'driver = "{HERE}/z3.drv"\ncommand = "{sys.executable} -SIB {HERE}/solve.py %f %t"\n'
        )

    @property
    def sources(self) -> list[Path]:
        return [*sorted(self.core.glob("*.c")), HERE / "callers.c"]

    def frama_c(self, name: str, sources: list[Path], hides: bool, options: str) -> str:
        """Runs Frama-C on the sources as one translation unit. Returns its log."""
        unit, log = self.work / f"{name}.c", self.work / f"{name}.log"
        lines = ["#define HIDDEN(...)" if hides else "#define HIDDEN(...) __VA_ARGS__"]
        # The audit reads the core both with and without this.
        if sources == [self.core / "decode.c"] or not hides:
            lines.append("#define PROVING_DECODE")
        headers = ["pgoref/ap.h", "format.acsl", "input.acsl", f"{self.core}/wire.h"]
        headers += ["contracts/wire.acsl", "promises.acsl"]
        lines += [f'#include "{path}"' for path in (*headers, *sources)]
        unit.write_text("\n".join(lines) + "\n")

        includes = f"-cpp-extra-args=-I{HERE} -I{HERE}/stubs -I{HERE}/../../ref/include"
        command = ["frama-c", "-no-unicode", str(unit), includes, *MODEL.split(), *self.flags]
        settings = {"WHY3CONFIG": str(self.work / "why3.conf"), "OCAMLRUNPARAM": "s=4M,o=300"}
        with log.open("w") as file, subprocess.Popen(
            command + options.split(),
            env=os.environ | settings,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=self.stops_early,
        ) as child:
            for line in child.stdout or []:
                file.write(line)
                if self.stops_early and FAILURE.search(line):
                    os.killpg(child.pid, signal.SIGKILL)  # with its provers
                    return line
        if child.returncode != 0:
            raise Broken(f"Frama-C failed; see {log}")
        return log.read_text()

    def prove(self, name: str, sources: list[Path], hides: bool, selection: str) -> Outcome:
        options = f"-wp {FAULTS} {SMOKE} {PROVER} {'' if hides else TACTICS} {selection}"
        log = self.frama_c(name, sources, hides, options)

        # Frama-C exits 0 whatever it proved, and only warns when it skips or assumes something.
        failures = FAILURE.findall(log)
        total = re.search(r"Proved goals: *(\d+) / (\d+)", log)
        if failures:
            return Outcome(int(total[2]) if total else 0, failures)
        warnings = [w for w in re.findall(r"Warning:\s*.*", log) if not HARMLESS.search(w)]
        if warnings or not total or total[1] != total[2] or total[2] == "0":
            raise Broken(f"a goal was skipped; see {self.work / name}.log")
        return Outcome(int(total[2]))

    def prove_function(self, function: str) -> Outcome:
        """The proof is modular: a change within a function can affect only that function's."""
        definition = re.compile(rf"^\w.*\b{function}\([^;{{]*\)\n{{", re.MULTILINE)
        paths = [*self.sources, self.core / "wire.h"]
        source = next((path for path in paths if definition.search(path.read_text())), None)
        if not source:
            raise Broken(f"the core has no function {function}")
        hides = function not in NEED_DEFINITIONS
        sources = [source] if source.suffix == ".c" else []
        return self.prove(function, sources, hides, f"-wp-fct {function}")

    def prove_lemmas(self) -> Outcome:
        """A run that selects functions assumes every lemma, so lemmas have their own run."""
        return self.prove("lemmas", self.sources, False, "-wp-prop=@lemma")

    def audit(self) -> Outcome:
        """Looks for anything that is assumed, beyond what README.md lists."""
        shown, hidden = self.work / "shown.txt", self.work / "hidden.txt"
        table = self.work / "properties.csv"
        self.frama_c("audit", self.sources, False, f"-print -ocode {shown} -report-csv {table}")
        self.frama_c("audit", self.sources, True, f"-print -ocode {hidden}")

        # The program as Frama-C parsed it has no comments or macros to hide these words in.
        words = r"\b(?:admit|axiom|inductive|axiomatic(?! (?:Input|Memory) ))\b"
        found = re.findall(f".*{words}.*", shown.read_text() + hidden.read_text())
        found += [f"that {name} ends" for name in unreviewed_recursion(shown.read_text())]
        for path in (*HERE.rglob("*.acsl"), *self.sources, *self.core.glob("*.h")):
            found += re.findall(r".*HIDDEN\((?!=|x\)).*", path.read_text())
        with table.open() as file:
            for row in csv.DictReader(file, delimiter="\t"):
                is_ours = not row["directory"].startswith("FRAMAC_SHARE")
                is_listed = row["function"] in ASSUMED_CONTRACTS
                if is_ours and row["status"] == "Considered valid" and not is_listed:
                    found.append(f"the {row['property kind']} of {row['function']}")
        # Without its definition, WP would take a term that reads memory to be a constant.
        readers = [
            set(re.findall(r"(\w+){[\w, ]*}\s*\(", path.read_text())) for path in (shown, hidden)
        ]
        found += [f"that {name} reads no memory" for name in readers[0] - readers[1]]
        return Outcome(0, [f"assumed, not proved: {text.strip()}" for text in found])

    def prove_all(self) -> list[Outcome]:
        skipped = ",".join(NEED_DEFINITIONS)
        half = ",".join(DECODER_HALF)
        with ThreadPoolExecutor(JOBS) as pool:
            decoder = [self.core / "decode.c"]
            runs = [pool.submit(self.prove, "decode-half", decoder, True, f"-wp-fct {half}")]
            for source in self.sources:
                selection = f"-wp-skip-fct {skipped}" + (f",{half}" if [source] == decoder else "")
                runs.append(pool.submit(self.prove, source.stem, [source], True, selection))
            runs += [pool.submit(self.prove_function, name) for name in NEED_DEFINITIONS]
            runs += [pool.submit(self.prove_lemmas), pool.submit(self.audit)]
        return [run.result() for run in runs]


def main(core: Path, work: Path, functions: list[str]) -> int:
    proof = Proof(core, work, os.environ.get("PROVE_FLAGS", "").split())
    try:
        outcomes = [proof.prove_function(name) for name in functions] or proof.prove_all()
    except Broken as error:
        print(f"prove: {error}", file=sys.stderr)
        return 2
    failures = [failure for outcome in outcomes for failure in outcome.failures]
    print(*failures, sep="\n", end="\n" if failures else "")
    print(f"prove: {sum(outcome.goals for outcome in outcomes)} goals, {len(failures)} failed")
    if functions or proof.flags:
        print("prove: this was not the whole proof, or not with its own options")
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]))
