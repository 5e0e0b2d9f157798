"""Run an R script on a job and some tables, and read back its result."""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import pandas as pd


def run_r(
    script: Path, job: dict[str, Any], timeout: float | None = None, **tables: pd.DataFrame
) -> dict[str, Any]:
    """Give the script a folder with ``job.json`` and each table, to add ``result.json`` to."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "job.json").write_text(json.dumps(job))
        for label, table in tables.items():
            table.to_csv(folder / f"{label}.csv", index=False)
        subprocess.run(["Rscript", script, folder], check=True, timeout=timeout)
        result: dict[str, Any] = json.loads((folder / "result.json").read_text())
    return result
