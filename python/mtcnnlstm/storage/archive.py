"""The container: a zip file of one JSON description and the NumPy arrays that it names."""

import io
import json
import zipfile
from typing import Any

import numpy as np

_DESCRIPTION = "fit.json"


def packed(description: dict[str, Any]) -> bytes:
    """Write a description that holds arrays. Each is named by its place in it."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:

        def plain(value: Any, path: str) -> Any:
            if isinstance(value, np.ndarray):
                with archive.open(f"{path}.npy", "w", force_zip64=True) as file:
                    np.save(file, value, allow_pickle=False)
                return {"array": path}
            if isinstance(value, dict):
                return {key: plain(item, f"{path}/{key}") for key, item in value.items()}
            if isinstance(value, list):
                return [plain(item, f"{path}/{number}") for number, item in enumerate(value)]
            return value.item() if isinstance(value, np.generic) else value

        archive.writestr(_DESCRIPTION, json.dumps(plain(description, "arrays")))
    return buffer.getvalue()


def is_ours(content: bytes) -> bool:
    """Say whether some bytes are, or once were, a saved fit: a zip file with one of our members."""
    first_member = content[30:60]
    return content.startswith(b"PK") and first_member.startswith((b"fit.json", b"arrays/"))


def unpacked(content: bytes) -> dict[str, Any]:
    """Read a description, with its arrays in their places."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:

        def with_array(value: dict[str, Any]) -> Any:
            if list(value) != ["array"] or f"{value['array']}.npy" not in archive.NameToInfo:
                return value
            return np.load(io.BytesIO(archive.read(f"{value['array']}.npy")), allow_pickle=False)

        return json.loads(archive.read(_DESCRIPTION), object_hook=with_array)
