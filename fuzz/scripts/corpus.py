"""The committed corpus: for each harness, an archive of the inputs that a campaign kept.

Usage: corpus.py FOLDER HARNESS...   adds those inputs to FOLDER/HARNESS/
"""

import io
import sys
import tarfile
from hashlib import sha1
from pathlib import Path

ARCHIVES = Path(__file__).resolve().parents[1] / "corpus"


def name_of(data: bytes) -> str:
    return sha1(data).hexdigest()[:12]


def unpack(harness: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for path in ARCHIVES.glob(f"{harness}.tar.xz"):
        with tarfile.open(path) as archive:
            for member in archive:
                file = archive.extractfile(member)
                if file:
                    (folder / Path(member.name).name).write_bytes(file.read())


def pack(harness: str, inputs: list[bytes]) -> Path:
    """The same inputs give the same archive. Similar ones are neighbours, and so take less room."""
    path = ARCHIVES / f"{harness}.tar.xz"
    ARCHIVES.mkdir(exist_ok=True)
    with tarfile.open(path, "w:xz") as archive:
        for data in sorted(inputs):
            member = tarfile.TarInfo(name_of(data))
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return path


if __name__ == "__main__":
    for each in sys.argv[2:]:
        unpack(each, Path(sys.argv[1], each))
