"""Running the command, and finding the project's files."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("PGOREF_BUILD", ROOT / "build"))
CHECKED = BUILD / "checked" / "pgoref"  # with ASan and UBSan
RELEASE = BUILD / "pgoref"  # for tests that start it hundreds of times, or limit its memory
RECORDED = ROOT / "corpus" / "recorded"
SAMPLES = BUILD / "samples"  # see corpus/samples/PROVENANCE
THIRD_PARTY = Path(os.environ.get("PGOREF_THIRD_PARTY", ROOT.parent / "shared" / "samples"))

needs_third_party = pytest.mark.skipif(
    not THIRD_PARTY.is_dir(),
    reason="needs other projects' profiles, which are not ours to copy; see PGOREF_THIRD_PARTY",
)


def listed_dialects() -> dict[str, list[str]]:
    overview = subprocess.check_output([RELEASE, "--help"], text=True)
    lines = overview.split("the default first:\n")[1].split("\n\n")[0].splitlines()
    return {name: dialects for name, *dialects in map(str.split, lines)}


DIALECTS = listed_dialects()
MANIFEST: list[dict[str, Any]] = json.loads((ROOT / "corpus" / "manifest.json").read_bytes())


def has_generator(name: str) -> bool:
    command = [str(RELEASE), "gen", "--format", name, "-o", "-"]
    return b"has no generator" not in subprocess.run(command, capture_output=True).stderr


def has_merge_cases(name: str) -> bool:
    return any(case["format"] == name and "merge" in case for case in MANIFEST)


@dataclass
class Result:
    raw: bytes
    err: str

    @property
    def out(self) -> str:
        return self.raw.decode()

    def json(self) -> Any:
        return json.loads(self.raw)


def pgoref(*args: object, code: int = 0, stdin: bytes = b"", program: Path = CHECKED) -> Result:
    """Runs the command, and insists on the exit code."""
    done = subprocess.run([program, *map(str, args)], input=stdin, capture_output=True, timeout=300)
    result = Result(done.stdout, done.stderr.decode())
    assert done.returncode == code, f"{args}: {result.err}{done.stdout[-3000:]!r}"
    return result


def encode(source: Any, path: str, *options: str) -> Path:
    pgoref("encode", "-", "-o", path, *options, stdin=json.dumps(source).encode())
    return Path(path)
