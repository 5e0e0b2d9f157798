"""Writing a file safely."""

import os
from pathlib import Path
from uuid import uuid4

from .errors import InputError


def write_atomically(path: str | os.PathLike, content: bytes) -> None:
    """Write a whole file or nothing."""
    destination = Path(path).expanduser().resolve()
    if not destination.parent.is_dir() or destination.is_dir():
        raise InputError(f"Cannot write '{path}'. Name a file in a folder that exists.")
    # A temporary file or folder would pass on its owner-only permissions.
    draft = destination.with_name(f".{uuid4().hex}.draft")
    try:
        with draft.open("xb") as file:
            if destination.exists():
                draft.chmod(destination.stat().st_mode)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(destination)
    finally:
        draft.unlink(missing_ok=True)
