"""Shows that the proof can fail. Usage: canary.py CORE WORK

In a copy of CORE, it adds one false assumption or one bug at a time. Each must be refused, and for
the right reason.
"""

import shutil
import sys
from pathlib import Path
from typing import Callable, NamedTuple

from bugs import replace_once
from prove import Outcome, Proof

ANCHOR = "/* The `size` bytes at `offset`"  # a place in view.c outside any function


class Canary(NamedTuple):
    file: str
    right: str
    wrong: str
    check: Callable[[Proof], Outcome]
    refusal: str


def assuming(text: str, check: Callable[[Proof], Outcome], refusal: str) -> Canary:
    return Canary("view.c", ANCHOR, f"{text}\n{ANCHOR}", check, refusal)


def proving(function: str) -> Callable[[Proof], Outcome]:
    return lambda proof: proof.prove_function(function)


CANARIES = [
    assuming(r"/*@ lemma wrong: \forall integer n; n > 0; */", Proof.prove_lemmas, "lemma_wrong"),
    assuming(r"/*@ axiomatic Wrong { axiom wrong: \false; } */", Proof.audit, "axiom wrong"),
    assuming("/*@ logic integer wrong(integer n) = wrong(n) + 1; */", Proof.audit, "wrong ends"),
    assuming(r"/*@ lemma wrong: HIDDEN(\true ||) file_size == 1; */", Proof.audit, "HIDDEN"),
    assuming(r"void wrong(void) { /*@ admit \false; */ }", Proof.audit, "admit"),
    assuming(r"/*@ ensures \false; */ void wrong(void);", Proof.audit, "of wrong"),
    assuming(r"/*@ predicate wrong(int *p) HIDDEN(= *p == 0); */", Proof.audit, "wrong reads"),
    assuming("/*@ requires file_size < 0; */\nvoid wrong(void)\n{\n}", proving("wrong"), "smoke"),
    Canary("decode.c", "<= left,", "<= left + 1ULL,", proving("fits"), "fits_ensures_in_bounds"),
    # Both of these are safe. The first accepts an invalid file, and the second refuses a valid one.
    Canary("decode.c", "<= PGOREF_AP_APP,", "<= 3,", proving("read_entry"), "read_entry_ensures"),
    Canary("decode.c", "<= PGOREF_AP_APP,", "<= 1,", proving("read_entry"), "really_broken"),
]


def main(core: Path, work: Path) -> None:
    for canary in CANARIES:
        shutil.copytree(core, work / "core", dirs_exist_ok=True)
        text = replace_once(core / canary.file, canary.right, canary.wrong)
        (work / "core" / canary.file).write_text(text)
        failures = canary.check(Proof(work / "core", work, stops_early=True)).failures
        if not any(canary.refusal in failure for failure in failures):
            sys.exit(f"canary: expected `{canary.refusal}`, got {failures}, with: {canary.wrong}")
    print(f"canary: the proof refused all {len(CANARIES)} false assumptions and bugs")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
