"""Write the tables into docs/benchmarks.md, from the results of the present source only."""

import argparse
import re

from benchmarks.designs import DESIGNS
from benchmarks.ours import our_store
from benchmarks.paths import ROOT
from benchmarks.report.summaries import accuracy_summary, coverage_summary, speed_summary
from benchmarks.report.tables import accuracy_table, coverage_table, speed_table
from benchmarks.report.targets import targets_table

PAGE = ROOT / "docs" / "benchmarks.md"


def sections() -> dict[str, str]:
    """Return each table by the name in its markers."""
    accuracy = accuracy_summary(our_store("accuracy").read())
    coverage = coverage_summary(our_store("coverage").read())
    speed = speed_summary(our_store("speed").read())
    history = accuracy["design"].isin([d.name for d in DESIGNS.values() if d.group == "history"])
    return {
        "targets": targets_table(accuracy, coverage, speed),
        "accuracy": accuracy_table(accuracy[~history]),
        "histories": accuracy_table(accuracy[history]),
        "coverage": coverage_table(coverage),
        "speed": speed_table(speed),
    }


def with_section(page: str, name: str, table: str) -> str:
    """Replace what stands between a section's markers, or add the section at the end."""
    begin, end = f"<!-- begin {name} -->", f"<!-- end {name} -->"
    section = f"{begin}\n\n{table}\n\n{end}"
    page, found = re.subn(f"{begin}.*?{end}", lambda _: section, page, flags=re.DOTALL)
    return page if found else f"{page.rstrip()}\n\n## {name.capitalize()}\n\n{section}\n"


def main() -> None:
    """Update the page, leaving its prose as it is."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--print", action="store_true", help="print the tables instead")
    options, tables = parser.parse_args(), sections()
    if options.print:
        print(*tables.values(), sep="\n\n")
        return
    if not our_store("accuracy").path.parent.exists():
        parser.exit(1, "No results for this version of the code, so the page is unchanged.\n")
    page = PAGE.read_text() if PAGE.exists() else "# Benchmarks\n"
    for name, table in tables.items():
        page = with_section(page, name, table)
    PAGE.parent.mkdir(exist_ok=True)
    PAGE.write_text(page)
    print(tables["targets"])


if __name__ == "__main__":
    main()
