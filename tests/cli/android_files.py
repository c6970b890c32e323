"""The files in tests/android/, and running `match --program` on them."""

import io
import zipfile
from pathlib import Path
from typing import Any

from common import CHECKED, ROOT, pgoref

FILES = ROOT / "tests" / "android"
D8, R8, CONTAINER = FILES / "d8.dex", FILES / "r8.dex", FILES / "container.dex"
JAR, MAPPING = FILES / "shop.jar", FILES / "mapping.txt"


def class_file(name: str) -> bytes:
    with zipfile.ZipFile(JAR) as jar:
        return jar.read(f"shop/{name}.class")


def archive(entries: dict[str, bytes]) -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as files:
        for path, content in entries.items():
            files.writestr(path, content)
    return out.getvalue()


def write(path: str, content: bytes | str) -> Path:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(path)


def verdict(rules: list[str], *options: object, program: Path = CHECKED) -> Any:
    profile = write("rules.txt", "\n".join(rules) + "\n")
    limits = ["--max-stale=100", "--top=1000", "--format=art"]
    return pgoref("match", profile, "--json", *limits, *options, program=program).json()


def misfits(rules: list[str], *options: object) -> dict[str, str]:
    """From the name of each rule that does not fit to its rule of fit."""
    return {row["name"]: row["rule"] for row in verdict(rules, *options)["largest_misfits"]}
