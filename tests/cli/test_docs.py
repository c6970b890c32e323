"""Every command that the docs and the help print is run here, and every link leads somewhere."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from common import BUILD, RECORDED, RELEASE, ROOT, pgoref

PAGES = sorted(
    str(page.relative_to(ROOT))
    for pattern in ("*.md", "*/*.md", "fuzz/*/*.md", "tests/*/*.md")
    for page in ROOT.glob(pattern)
    if page.parent.name != "build"
)
COMMANDS = re.findall(r"^  ([\w-]+) ", pgoref("--help").out.split("\n\n")[2], re.MULTILINE)
# test_conform.py runs the whole suite. Here a part is enough, unless the example picks its cases.
FEWER_CASES = """
pgoref() {
    if [[ $1 == conform && ! $* =~ --(case|rule|rerun|known|fuzz|corpus) ]]; then
        set -- conform --skip '[c-z]*' "${@:2}"
    fi
    command pgoref "$@"
}
"""


def run_as_a_user(script: str) -> None:
    """In a folder with the project's files, and the profiles that the examples speak of."""
    for name in ("corpus", "tools", "spec", "ref", "fuzz"):
        Path(name).symlink_to(ROOT / name)
    Path("build").symlink_to(BUILD)
    Path("runs").mkdir()
    for source, name in [
        ("ap/shapes.ap", "app.ap"),
        ("ap/shapes-rerun.ap", "rerun.ap"),
        ("ap/shapes-rerun.ap", "runs/1.ap"),
        ("abc/shapes.abc", "app.abc"),
        ("fdata/lua-nolbr-calls.fdata", "lua.fdata"),
        ("trace/hilog.log", "hilog.log"),
    ]:
        shutil.copy(RECORDED / source, name)
    Path("baseline-prof.txt").write_text("Lcom/app/Main;\nHSPLcom/app/Main;->run()V\n")
    pgoref("decode", "app.ap", "-o", "app.json", program=RELEASE)
    # `|| true` after a command says that it exits 1, and is held to that.
    script = re.sub(r"^(.*) \|\| true\b", r"(\1) && exit 9 || test $? = 1", script, flags=re.M)
    # The goals of make take minutes, and CI runs them; here they must exist.
    prelude = f'make() {{ MAKEFLAGS= command make -C "{ROOT}" -n MAKE=: "$@" >/dev/null; }}\n'
    done = subprocess.run(
        ["bash", "-exo", "pipefail", "-c", prelude + FEWER_CASES + script],
        env={**os.environ, "PATH": f"{BUILD}:/usr/bin:{os.environ['PATH']}"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-1000:] + done.stderr[-2000:]


@pytest.mark.parametrize("page", PAGES)
def test_a_page(page: str) -> None:
    text = (ROOT / page).read_text()
    for target in re.findall(r"\]\(([^)#:]+)[)#]", text):
        assert ((ROOT / page).parent / target).exists(), target
    run_as_a_user("".join(re.findall(r"^```sh\n(.*?)^```", text, re.MULTILINE | re.DOTALL)))


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_the_examples_in_the_help(command: str) -> None:
    examples = pgoref(*command.split(), "--help").out.split("Examples:\n")[1].split("\n\n")[0]
    assert f"pgoref {command}" in examples
    run_as_a_user(examples)


def test_the_manual_names_every_command() -> None:
    manual = (ROOT / "tools" / "README.md").read_text()
    assert [command for command in COMMANDS if f"pgoref {command} " not in manual] == []


@pytest.mark.parametrize(
    "line, expected",
    [
        ("co", "corpus conform"),
        ("mer", "merge merge-fdata"),
        ("gen --br", "--break"),
        ("gen --break AP-PC", "AP-PC-ORDER"),
        ("check --dialect oh", "ohos6 ohos7"),
        ("check --format fd", "fdata"),
    ],
)
def test_completion(line: str, expected: str) -> None:
    script = (
        f'. "{ROOT}/tools/install/completion.bash"; COMP_WORDS=("$0" "$@"); COMP_CWORD=$#; '
        '_pgoref "$0" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo -n "${COMPREPLY[*]}"'
    )
    command = ["bash", "-c", script, RELEASE, *line.split()]
    assert subprocess.run(command, capture_output=True, text=True).stdout == expected
