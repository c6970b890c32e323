"""The mutation score falls with a weak corpus, and its lists cannot hide what is not so."""

import shutil
import subprocess
import sys
from pathlib import Path

from common import BUILD, ROOT

FLAGS = f"-std=c11 -D_GNU_SOURCE -Iref/include -Iref -I{BUILD}"
KILLED = "parse.c read_kind :: digit < 2 * FDATA_KINDS :: < to <="


def score(*options: object) -> subprocess.CompletedProcess[str]:
    Path("build").mkdir(exist_ok=True)
    for name in ("obj", "pgoref"):
        if not Path("build", name).exists():
            Path("build", name).symlink_to(BUILD / name)
    command = [sys.executable, "-B", "tests/mutants/score.py", "--build", Path("build").resolve()]
    command += [f"--flags={FLAGS}", "--libraries=-ldeflate -lyajl -lunistring", *map(str, options)]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


def test_mutation_fails_on_wrong_entries_and_on_a_weak_corpus() -> None:
    lists = Path(shutil.copytree(ROOT / "tests/mutants/excluded", "lists")).resolve()
    with open(lists / "fdata.txt", "a", newline="\r\n") as file:
        file.write(f"\nequivalent: It is not.\n  {KILLED} \n  parse.c gone :: a < b :: < to <=\n")
    done = score("fdata", "--quick", "--lists", lists)
    assert done.returncode == 1
    assert done.stderr.splitlines() == [
        "fdata: is listed, but does not exist: parse.c gone :: a < b :: < to <=",
        f"fdata: is listed, but is killed (rule): {KILLED}",
    ]

    # The kills of the first run are remembered, and must not count without their cases.
    Path("weak/recipes/fdata").mkdir(parents=True)
    Path("weak/recipes/fdata/a.json").write_text(
        '{"cases": [{"id": "a", "shows": "", "text": "", "rule": "FDATA-EMPTY"}]}'
    )
    done = score("fdata", "--corpus", Path("weak").resolve())
    assert done.returncode == 1 and "the score must be 95% or more" in done.stderr
    assert any("survived" in line and KILLED in line for line in done.stdout.splitlines())


def test_mutation_refuses_an_unknown_target_and_an_entry_without_a_reason() -> None:
    assert "each target one of" in score("elf").stderr
    Path("fdata.txt").write_text(f"  {KILLED}\n")
    assert "fdata.txt:1: must be a reason" in score("fdata", "--lists", Path.cwd()).stderr
