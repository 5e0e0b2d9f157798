"""The finished draws of a study on disk, so that it can resume."""

import hashlib
import json
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from ..core.errors import InputError, listing
from ..core.files import write_atomically
from ..core.progress import Report
from ..core.workers import run_tasks
from ..outcomes import Outcome
from ..study.sample import Sample

Records = list[dict[str, Any]]
Folder = str | os.PathLike | None


def run_resumably(
    task: Callable[[int], Records],
    count: int,
    client: Any,
    folder: Folder,
    settings: dict[str, Any],
    report: Report,
) -> list[Records]:
    """Return the results of tasks 1 to `count`, running those that `folder` lacks.

    Only this process writes, so workers need no shared disk.
    """
    path = None if folder is None else _claim(Path(folder).expanduser(), settings)
    numbers = range(1, count + 1)
    results: dict[int, Records] = {}
    for number in numbers:
        if path and (file := path / f"draw-{number}.json").exists():
            results[number] = _read(file)

    def done(number: int, records: Records) -> None:
        if path:
            write_atomically(path / f"draw-{number}.json", json.dumps(records).encode())
        results[number] = records
        report(len(results) / count)

    run_tasks(task, [number for number in numbers if number not in results], client, done)
    return [results[number] for number in numbers]


def require_seed(seed: int | None, folder: Folder) -> None:
    """Refuse a folder that no later call could resume."""
    if seed is None and folder is not None:
        raise InputError("Give a `seed` with `folder`, so that a later call makes the same draws.")


def fingerprint(sample: Sample, outcomes: Sequence[Outcome], *others: Any) -> str:
    """Digest a study's rows and roles, and any further tables or mappings of numbers."""
    parts: list[Any] = [sample.covariates.values, sample.assigned, sample.weights, sample.clusters]
    parts += [values for each in sample.observed for values in vars(each).values()]
    parts += [list(each.values()) if isinstance(each, dict) else each for each in others]
    digest = hashlib.sha256(repr((outcomes, sample.covariates.columns)).encode())
    for part in parts:
        if part is not None:
            digest.update(pd.util.hash_pandas_object(pd.DataFrame(part), index=False).to_numpy())
    return digest.hexdigest()


def _claim(path: Path, settings: dict[str, Any]) -> Path:
    """Record the settings in a new folder, or check them against those of a used one."""
    file, text = path / "settings.json", json.dumps(settings, indent=1, default=str)
    if file.exists():
        saved, wanted = _read(file), json.loads(text)
        if changed := [name for name in {**wanted, **saved} if saved.get(name) != wanted.get(name)]:
            raise InputError(
                f"The folder '{path}' holds draws made with other settings: {listing(changed, 10)}."
                " Use the settings in its settings.json, or another folder."
            )
    elif path.is_file() or any(path.glob("draw-*.json")):
        raise InputError(f"'{path}' is a file, or holds draws without settings. Use a new folder.")
    else:
        path.mkdir(parents=True, exist_ok=True)
        write_atomically(file, text.encode())
    return path


def _read(file: Path) -> Any:
    try:
        return json.loads(file.read_bytes())
    except ValueError as error:
        raise InputError(f"The file '{file}' is damaged. Delete it, and run again.") from error
