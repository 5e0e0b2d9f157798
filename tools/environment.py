"""Create the development environment, or bring it up to date: ``environment.py PREFIX``.

R, Python and pandoc come from conda-forge, and the Python packages from pip. Each half is
installed only when its list has changed. This runs on the system's Python, so it uses the
standard library alone.
"""

import fcntl
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Callable
from pathlib import Path

TOOLS = Path(__file__).resolve().parent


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


def conda_requirements() -> list[str]:
    """List the project's version of Python, and R with its packages."""
    version = (TOOLS.parent / ".python-version").read_text().strip()
    return [f"python={version}", *(TOOLS / "conda-packages.txt").read_text().split()]


def python_requirements() -> list[str]:
    """List the project's dependencies and extras. The core itself is used from python/."""
    project = tomllib.loads((TOOLS.parent / "pyproject.toml").read_text())["project"]
    return sorted({*project["dependencies"], *project["optional-dependencies"]["dev"]})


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
        update(prefix, conda_requirements(), install_conda)
        update(prefix, python_requirements(), install_pip)


if __name__ == "__main__":
    main()
