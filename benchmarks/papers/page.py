"""Write tables between the markers of docs/papers.md."""

from benchmarks.paths import ROOT
from benchmarks.report.__main__ import with_section

PAGE = ROOT / "docs" / "papers.md"


def publish(tables: dict[str, str], *, write: bool = True) -> None:
    """Print the tables, and if `write` put them in the page."""
    print(*tables.values(), sep="\n\n")
    if write:
        page = PAGE.read_text()
        for name, table in tables.items():
            page = with_section(page, name, table)
        PAGE.write_text(page)
