"""Write the tables into docs/benchmarks.md, from the results of the present source only."""

import argparse
import re

import pandas as pd

from benchmarks.competitions.report import competitions_summary, competitions_table
from benchmarks.designs import DESIGNS
from benchmarks.ordinary.measure import yardstick_store
from benchmarks.ordinary.report import ordinary_summary, ordinary_table
from benchmarks.ours import our_store
from benchmarks.paths import ROOT
from benchmarks.real_studies.report import real_studies_summary, real_studies_table
from benchmarks.report.summaries import accuracy_summary, coverage_summary, speed_summary
from benchmarks.report.tables import NOT_MEASURED, accuracy_table, coverage_table, speed_table
from benchmarks.report.targets import targets_table

PAGE = ROOT / "docs" / "benchmarks.md"


def _summaries() -> dict[str, pd.DataFrame]:
    ordinary = ordinary_summary(our_store("ordinary").read(), yardstick_store().read())
    return {
        "accuracy": accuracy_summary(our_store("accuracy").read()),
        "coverage": coverage_summary(our_store("coverage").read()),
        # The yardsticks outlast an edit to the core, and alone are no result of this version.
        "ordinary": ordinary.dropna(subset="refused"),
        "competitions": competitions_summary(our_store("competitions").read()),
        "real_studies": real_studies_summary(our_store("real_studies").read()),
        "speed": speed_summary(our_store("speed").read()),
    }


def sections() -> dict[str, str]:
    """Return each table that this version of the code has results for, by its markers' name."""
    summaries = _summaries()
    accuracy = summaries["accuracy"]
    group = accuracy["design"].map(lambda name: DESIGNS[name].group)
    tables = {
        "targets": targets_table(summaries),
        "accuracy": accuracy_table(accuracy[~group.isin(["history", "grf"])]),
        "grf": accuracy_table(accuracy[group == "grf"]),
        "histories": accuracy_table(accuracy[group == "history"]),
        "coverage": coverage_table(summaries["coverage"]),
        "ordinary": ordinary_table(summaries["ordinary"]),
        "competitions": competitions_table(summaries["competitions"]),
        "real_studies": real_studies_table(summaries["real_studies"]),
        "speed": speed_table(summaries["speed"]),
    }
    return {name: table for name, table in tables.items() if table != NOT_MEASURED}


def with_section(page: str, name: str, table: str) -> str:
    """Replace what stands between a section's markers, or add the section at the end."""
    begin, end = f"<!-- begin {name} -->", f"<!-- end {name} -->"
    section = f"{begin}\n\n{table}\n\n{end}"
    page, found = re.subn(f"{begin}.*?{end}", lambda _: section, page, flags=re.DOTALL)
    heading = name.replace("_", " ").capitalize()
    return page if found else f"{page.rstrip()}\n\n## {heading}\n\n{section}\n"


def main() -> None:
    """Update the page, leaving its prose, and any section without results, as they are."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--print", action="store_true", help="print the tables instead")
    options, tables = parser.parse_args(), sections()
    if not tables:
        parser.exit(1, "No results for this version of the code, so the page is unchanged.\n")
    if options.print:
        print(*tables.values(), sep="\n\n")
        return
    page = PAGE.read_text() if PAGE.exists() else "# Benchmarks\n"
    for name, table in tables.items():
        page = with_section(page, name, table)
    PAGE.parent.mkdir(exist_ok=True)
    PAGE.write_text(page)
    print(tables.get("targets", NOT_MEASURED))


if __name__ == "__main__":
    main()
