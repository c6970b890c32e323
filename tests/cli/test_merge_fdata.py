"""pgoref in place of LLVM's merge-fdata. The sums are those that version 22.1.8 gave, or 19.1.7
where an input is empty."""

import os
import pty
import subprocess
from pathlib import Path

import pytest
from common import CHECKED, RECORDED, pgoref

A = "1 a 0 1 b 0 1 5\n1 a 4 1 b 0 0 2\n"
B = "1 a 0 1 b 0 2 7\n"
A_B = "1 a 0 1 b 0 3 12\n1 a 4 1 b 0 0 2\n"
A_A_B = "1 a 0 1 b 0 4 17\n1 a 4 1 b 0 0 4\n"
DROP_IN = Path("bin/merge-fdata")


@pytest.fixture(autouse=True)
def files(in_empty_folder: None) -> None:
    Path("a.fdata").write_text(A)
    Path("b.fdata").write_text(B)
    DROP_IN.parent.mkdir()
    DROP_IN.symlink_to(CHECKED)


@pytest.mark.parametrize("name", [DROP_IN, f"{CHECKED} merge"])
def test_a_glob_that_comes_to_name_the_output(name: str) -> None:
    for _ in range(2):
        subprocess.run(f"{name} *.fdata > combined.fdata", shell=True, check=True)
        assert Path("combined.fdata").read_text() == A_B


@pytest.mark.parametrize("options", ["-o out -q", "-o=out --q", "--o=out", "--o out"])
def test_spellings(options: str) -> None:
    for program, first in (DROP_IN, "-print=exec"), (CHECKED, "merge"):
        result = pgoref(first, "a.fdata", *options.split(), "b.fdata", program=program)
        assert (result.out, result.err, Path("out").read_text()) == ("", "", A_B)
        Path("out").unlink()


@pytest.mark.parametrize(
    "line, expected",
    [
        ("-q -print exec a.fdata,b.fdata", A_B),
        ("a.fdata b.fdata ./a.fdata", A_A_B),
        ("empty a.fdata", A),
        ("runs", A_A_B),
        ("@words", A_A_B),
    ],
)
def test_the_same_files_count(line: str, expected: str) -> None:
    Path("empty").touch()
    Path("runs").mkdir()
    Path("runs/.a 1").write_text(A)
    Path("runs/b.tmp").write_text(B)
    Path("runs/link").symlink_to("../a.fdata")
    Path("words").write_text("'runs/.a 1'  \"b.fdata\"\r\n-q\truns/.a\\ 1")
    assert pgoref(*line.split(), program=DROP_IN).out == expected


def test_an_output_among_the_inputs_counts_only_under_llvms_name() -> None:
    line = ["a.fdata", "b.fdata", "-o", "b.fdata"]
    assert "--update b.fdata" in pgoref("merge", *line, code=2).err
    assert "old counts are added" in pgoref(*line, program=DROP_IN).err
    assert Path("b.fdata").read_text() == A_B


@pytest.mark.parametrize(
    "operand, code, message",
    [
        ("yaml", 1, "BOLT's YAML profile"),
        ("cut", 1, "FDATA-TRUNCATED"),
        ("empty", 1, "no valid input"),
        (RECORDED / "ap" / "zoo.ap", 1, "the merge is of fdata"),
        ("absent", 2, "cannot be opened"),
        ("@absent", 2, "cannot be opened"),
        ("/dev/null", 2, "must be a regular file"),
        ("loop", 2, "already read"),
        ("-x", 2, "-x is not one of its options"),
        ("-q", 2, "needs something to merge"),
    ],
)
def test_errors_are_never_quiet(operand: str, code: int, message: str) -> None:
    Path("yaml").write_text("---\nheader:\n  profile-version: 1\n")
    Path("cut").write_text(A[:-1])
    Path("empty").touch()
    Path("loop").mkdir()
    Path("loop/back").symlink_to(".")
    result = pgoref("-q", operand, program=DROP_IN, code=code)
    assert message in result.err and result.out == ""


def test_quiet_hides_notes_unless_a_sum_saturates() -> None:
    Path("full").write_text(f"1 a 0 1 b 0 0 {2**63 - 1}\n")
    line = ["-q", "full", "b.fdata", "b.fdata"]
    for result in pgoref("merge", *line), pgoref(*line, program=DROP_IN):
        notes = result.err.splitlines()
        assert len(notes) == 1 and "saturated" in notes[0]


@pytest.mark.parametrize(
    "line, message",
    [
        ("-print a.fdata b.fdata", "must be none, exec or branches"),
        ("-p exec a.fdata", "-p is not one of its options"),
        ("a.fdata -v", "-v is not one of its options"),
        ("-out b.fdata a.fdata", "-out is not one of its options"),
        ("-only a.fdata", "-only is not one of its options"),
        ("a.fdata -q=true", "takes none"),
    ],
)
def test_no_option_is_guessed(line: str, message: str) -> None:
    result = pgoref(*line.split(), program=DROP_IN, code=2)
    assert message in result.err and not result.out


def test_a_file_of_arguments_as_an_editor_saves_it() -> None:
    Path("words").write_bytes(b"\xef\xbb\xbfa.fdata \r\n\r\nb.fdata\r\n")
    assert pgoref("@words", program=DROP_IN).out == A_B


def test_an_empty_name_is_standard_output() -> None:
    assert pgoref("-o", "", "a.fdata", program=DROP_IN).out == A


def test_version_and_a_name_with_a_version() -> None:
    link = DROP_IN.rename("bin/merge-fdata-19")
    assert pgoref("--version", program=link).out.startswith("merge-fdata (pgoref) ")


@pytest.mark.parametrize("profile, code", [("a.fdata", 0), (RECORDED / "ap" / "zoo.ap", 2)])
def test_only_text_goes_to_a_terminal_unasked(profile: str, code: int) -> None:
    reader, terminal = pty.openpty()
    done = subprocess.run([CHECKED, "merge", profile], stdout=terminal, stderr=subprocess.PIPE)
    os.close(reader)
    os.close(terminal)
    assert done.returncode == code and (b"needs -o" in done.stderr) == (code == 2)
