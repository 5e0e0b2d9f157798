"""Create the development environment, or bring it up to date: ``environment.py PREFIX``.

R, Python and pandoc come from conda-forge, and the Python packages from pip. Each half is
installed only when its list has changed. This runs on the system's Python, so it uses the
standard library alone.
"""

from __future__ import annotations

import fcntl
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

TOOLS = Path(__file__).resolve().parent

# Run by the environment's Python, since the system's may be too old to read TOML.
LIST_REQUIREMENTS = """
import sys, tomllib
with open(sys.argv[1], "rb") as file:
    project = tomllib.load(file)["project"]
extras = [item for extra in project.get("optional-dependencies", {}).values() for item in extra]
wanted = {*project.get("dependencies", []), *extras}
print(*sorted(item for item in wanted if not item.startswith(project["name"])), sep="\\n")
"""


def find_micromamba(prefix: Path) -> Path:
    """Return the micromamba on the PATH, or else install one beside the environment."""
    on_path = shutil.which("micromamba")
    if on_path:
        return Path(on_path)
    program = prefix.parent / "micromamba" / "bin" / "micromamba"
    if not program.exists():
        with tempfile.TemporaryDirectory() as folder:
            pip = [sys.executable, "-m", "pip", "install", "--quiet", "--target", folder]
            subprocess.run([*pip, "py-rattler"], check=True)
            subprocess.run(
                [sys.executable, TOOLS / "get_micromamba.py", program.parents[1]],
                check=True,
                env={**os.environ, "PYTHONPATH": folder},
            )
    return program


def install_conda(prefix: Path, packages: list[str]) -> None:
    """Install packages from conda-forge, creating the environment if need be."""
    verb = "install" if (prefix / "conda-meta").is_dir() else "create"
    options = ["--yes", "--quiet", "--override-channels", "--channel", "conda-forge"]
    subprocess.run(
        [find_micromamba(prefix), verb, *options, "--prefix", prefix, *packages],
        check=True,
        env={"MAMBA_ROOT_PREFIX": str(prefix.parent / "mamba"), **os.environ},
    )


def install_pip(prefix: Path, packages: list[str]) -> None:
    """Install Python packages into the environment."""
    pip = [str(prefix / "bin" / "python"), "-m", "pip", "install", "--quiet"]
    subprocess.run([*pip, "--root-user-action=ignore", *packages], check=True)


def python_requirements(prefix: Path) -> list[str]:
    """List the project's dependencies and extras. The core itself is used from python/."""
    command = [prefix / "bin" / "python", "-c", LIST_REQUIREMENTS, TOOLS.parent / "pyproject.toml"]
    return subprocess.check_output([str(part) for part in command], text=True).splitlines()


def update(prefix: Path, packages: list[str], install: Callable[[Path, list[str]], None]) -> None:
    """Install the packages, unless they are those that were last installed."""
    stamp = prefix / f".{install.__name__}"
    if stamp.exists() and stamp.read_text().splitlines() == packages:
        return
    print(f"Installing {len(packages)} packages in {prefix}", flush=True)
    install(prefix, packages)
    stamp.write_text("\n".join(packages))


def main() -> None:
    """Update both halves, while holding a lock against another make."""
    prefix = Path(sys.argv[1]).expanduser().resolve()
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with (prefix.parent / f".{prefix.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        update(prefix, (TOOLS / "conda-packages.txt").read_text().split(), install_conda)
        update(prefix, python_requirements(prefix), install_pip)


if __name__ == "__main__":
    main()
