"""Recorded .ap files and bytecode, and small profiles made to order."""

import struct
import zlib
from pathlib import Path
from typing import Any

from common import RECORDED, SAMPLES, encode

ABC = RECORDED / "abc"
RUNS = RECORDED / "ap-merge"
LOOPS, SHAPES, ZOO = (RECORDED / "ap" / f"{name}.ap" for name in ("loops", "shapes", "zoo"))
AP_SAMPLES = SAMPLES / "ap"


def profile(path: str, *methods: dict[str, Any], name: str = "a.abc", context: str = "") -> Path:
    """A profile of one bytecode file."""
    sections = [{"methods": methods}] if methods else []
    return encode({"context": context, "files": [{"name": name}], "sections": sections}, path)


def sealed(data: bytes) -> bytes:
    """Bytecode with the right checksum."""
    return data[:8] + struct.pack("<I", zlib.adler32(data[12:])) + data[12:]
