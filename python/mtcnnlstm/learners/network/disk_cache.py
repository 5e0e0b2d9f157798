"""Compiled programs on disk, for the next process. They hold no data, but they are machine code.

So a folder is used only if it is the user's alone, and an entry only if its checksum is right.
Whatever fails here costs a compilation and nothing else.
"""

import io
import os
import platform
import sys
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from zipfile import ZipFile

import numpy as np
from platformdirs import user_cache_path

from ...core.files import write_atomically
from ...core.version import LOADED

_MOST_BYTES = 200_000_000
_CHECKSUM_BYTES = 32


def name_of(description: object) -> str | None:
    """Name an entry, which then serves only this source on this computer.

    If a file has changed since the package was loaded, the source does not say what is running.
    """
    source = sha256()
    for path in sorted(Path(__file__).parents[2].rglob("*.py")):
        source.update(path.read_bytes())
        if max((status := path.stat()).st_mtime, status.st_ctime) > LOADED:
            return None
    # A cluster's computers share a home folder, but not their processors' instructions.
    computer = platform.node(), platform.machine(), np.show_config("dicts").get("SIMD Extensions")
    source.update(repr((description, computer)).encode())
    return source.hexdigest()[:32]


def read(name: str) -> dict[str, bytes]:
    """Return an entry's files, or none."""
    with suppress(OSError):
        path = _folder() / f"{name}.program"
        content = path.read_bytes()
        checksum, archive = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
        if checksum == _checksum(name, archive):
            with suppress(OSError):
                os.utime(path)
            with ZipFile(io.BytesIO(archive)) as files:
                return {each: files.read(each) for each in files.namelist()}
    return {}


def write(name: str, files: dict[str, bytes]) -> None:
    """Store an entry, and make room by deleting those that were used longest ago."""
    with ZipFile(buffer := io.BytesIO(), "w") as archive:
        for each, content in files.items():
            archive.writestr(each, content)
    with suppress(OSError):
        folder, content = _folder(), buffer.getvalue()
        write_atomically(folder / f"{name}.program", _checksum(name, content) + content)
        total = 0
        for path in sorted(folder.glob("*.program"), key=os.path.getmtime, reverse=True):
            if (total := total + path.stat().st_size) > _MOST_BYTES:
                path.unlink()


def _checksum(name: str, content: bytes) -> bytes:
    return sha256(name.encode() + content).digest()


def _folder() -> Path:
    chosen = os.environ.get("MTCNNLSTM_PROGRAM_CACHE", user_cache_path("mtcnnlstm") / "programs")
    if chosen in ("off", ""):
        raise FileNotFoundError(chosen)
    folder = Path(chosen).expanduser()
    folder.mkdir(0o700, parents=True, exist_ok=True)
    status = folder.stat()
    if sys.platform != "win32" and (status.st_uid != os.getuid() or status.st_mode & 0o022):
        raise PermissionError(folder)
    return folder
