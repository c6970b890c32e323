"""Runs Z3 on one goal from Why3. Usage: solve.py GOAL_FILE SECONDS

Why3 turns each definition into a formula `forall x. f(x) = ...`. Left alone, Z3 applies such a
formula from right to left as well, without end. So this marks `f(x)` as its only trigger. A trigger
guides the search, and does not change what a formula means.
"""

import re
import subprocess
import sys

DEFINITION = re.compile(
    r";; (?P<name>\w+(?=')|L_\w+)['_]def\n\(assert\s+"
    r"\(forall \((?P<variables>(?:\s*\(\w+ (?:\w+|\(Array \w+ \w+\))\))+)\)"
    r"(?P<body>[^;]*)\)\)\n\n"
)
OPTIONS = [
    "auto_config=false",
    "smt.mbqi=false",  # a false goal then ends soon, as "unknown"
    "smt.arith.solver=2",
    "smt.qi.eager_threshold=100",
    "warning=false",
]
# Steps, unlike seconds, do not depend on the machine. The seconds are for the rare false goal on
# which Z3 loops without counting steps.
LIMITS = ["rlimit=20000000", "-T:60"]
# A smoke test is meant to stay unproved, so it gets one short attempt. It is known by its timeout.
SMOKE_SECONDS = 20
SMOKE_LIMITS = ["rlimit=1000000", "-T:10"]
# Whether Z3 finds the right instance of a formula can depend on the order of its search.
ATTEMPTS = ["smt.relevancy=2", "smt.relevancy=0", "smt.case_split=3", "smt.random_seed=1"]


def add_trigger(definition: re.Match[str]) -> str:
    name, variables, body = definition.groups()
    arguments = " ".join(re.findall(r"\((?!Array )(\w+) ", variables))
    call = f"({name} {arguments})"
    body = " ".join(body.split())
    if call not in body:
        return definition[0]
    # A heavy formula is applied only a few times in a row.
    weight = 40 if body.count(f"({name} ") > 1 else 1
    guide = f":pattern ({call}) :weight {weight}"
    return f"(assert (forall ({variables}) (! {body} {guide})))\n\n"


def main(path: str, is_smoke_test: bool) -> None:
    with open(path, encoding="utf-8") as file:
        goal = DEFINITION.sub(add_trigger, file.read())
    for attempt in ATTEMPTS[:1] if is_smoke_test else ATTEMPTS:
        command = ["z3", "-in", *OPTIONS, *(SMOKE_LIMITS if is_smoke_test else LIMITS), attempt]
        answer = subprocess.run(command, input=goal, text=True, stdout=subprocess.PIPE).stdout
        if not answer.startswith("unknown"):
            break
    print(answer, end="")


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]) <= SMOKE_SECONDS)
