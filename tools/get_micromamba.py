"""Install micromamba from conda-forge with py-rattler: ``get_micromamba.py PREFIX``."""

import asyncio
import sys

import rattler


async def install(prefix: str) -> None:
    """Solve for this machine, and install."""
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], ["micromamba"], virtual_packages=machine)
    await rattler.install(records, prefix, show_progress=False)


if __name__ == "__main__":
    asyncio.run(install(sys.argv[1]))
