"""Runs Z3 on one goal from Why3. Usage: solve.py GOAL_FILE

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
    "-T:60",  # for the rare false goal on which Z3 loops without counting steps
    "auto_config=false",
    "smt.mbqi=false",  # a false goal then ends soon, as "unknown"
    "smt.arith.solver=2",
    "smt.qi.eager_threshold=100",
    "warning=false",
    "rlimit=20000000",  # steps, unlike seconds, do not depend on the machine
]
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


def main(path: str) -> None:
    with open(path, encoding="utf-8") as file:
        goal = DEFINITION.sub(add_trigger, file.read())
    for attempt in ATTEMPTS:
        command = ["z3", "-in", *OPTIONS, attempt]
        answer = subprocess.run(command, input=goal, text=True, stdout=subprocess.PIPE).stdout
        if not answer.startswith("unknown"):
            break
    print(answer, end="")


if __name__ == "__main__":
    main(sys.argv[1])
