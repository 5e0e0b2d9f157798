"""One page for a co-author."""

from __future__ import annotations

import os
import warnings
from base64 import b64encode
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from ..checks.verdicts import checks
from ..core.errors import InputError, MtcnnlstmWarning, require_level
from ..core.files import write_atomically
from ..core.progress import Progress, reporting
from ..core.version import __version__
from ..crossfit.state import CrossFit
from ..data.tables import Table
from ..effects.compliers import compliers
from ..effects.options import Names
from ..outcomes.followed import Followed
from ..plots import effects
from ..plots.arms import captioned
from ..plots.words import pair, whom, worded
from ..sensitivity.confounding import confounding_sensitivity
from .description import describe
from .effect_table import effect_table
from .figures import plot
from .methods import is_confoundable, methods_text
from .numbers import rounded, with_interval
from .results import finished
from .subgroups import subgroup_effects
from .table_one import table_one

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_EXHIBITS = 10


@dataclass(frozen=True)
class _Exhibit:
    """A table or a picture, in a section of the page."""

    section: str
    caption: str
    table: pd.DataFrame | None = None
    image: str | None = None


def write_report(
    fit: CrossFit,
    path: str | os.PathLike,
    *,
    title: str | None = None,
    by: Names = None,
    target: str = "all",
    level: float = 0.95,
    data: Table | None = None,
    progress: Progress = True,
) -> None:
    """Write the fit's tables, figures, checks and methods paragraph as one HTML file.

    The file needs no other file and no network, runs no script, and holds no person's row. Table 1
    does count every level of a category, however rare.

    Parameters
    ----------
    path
        Ends in ".html". A file that is there is replaced.
    title
        By default, it names the treatment.
    by
        The columns of the forest plot, as in `subgroup_effects`.
    target, level, data
        As in `ate`.
    progress
        As in `fit_mtcnnlstm`.

    Examples
    --------
    >>> fit.write_report(folder / "study.html", by="x2")
    """
    from jinja2 import Environment, StrictUndefined

    require_level(level)
    if not isinstance(path, str | os.PathLike) or Path(path).suffix.lower() not in (
        ".html",
        ".htm",
    ):
        raise InputError(
            f"A report is a web page, so its `path` must end in '.html', not {path!r}."
        )
    with warnings.catch_warnings(record=True) as caught, reporting(progress, "Writing") as report:
        warnings.simplefilter("always", MtcnnlstmWarning)
        groups = subgroup_effects(fit, by, target=target, level=level, data=data)
        groups = finished(groups, fit) if groups["variable"].nunique() > 1 else None
        parts = _results(fit, target, level), _subgroups(groups, by), _checks(fit, target, level)
        exhibits: list[_Exhibit] = []
        for exhibit in chain(*parts):
            exhibits.append(exhibit)
            report(0.4 + 0.6 * len(exhibits) / _MOST_EXHIBITS)
        report(1.0)
    methods, references = methods_text(fit, target, level, groups is not None)
    source = files(__package__).joinpath("report.html").read_text("utf-8")
    page = Environment(autoescape=True, undefined=StrictUndefined).from_string(source)
    treatment = fit.treatment.compared.name
    text = page.render(
        title=title or f"Effects of {fit.labels.get(treatment, treatment)}",
        study=describe(fit),
        methods=methods,
        exhibits=exhibits,
        notes=list({str(w.message): 0 for w in caught if issubclass(w.category, MtcnnlstmWarning)}),
        references=references,
        version=__version__,
    )
    write_atomically(path, text.encode())


def _drawn(section: str, caption: str, figure: Figure) -> _Exhibit:
    from matplotlib import rc_context

    # The browser draws the text, since it has fonts for every script.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "mtcnnlstm"}):
        figure.savefig(picture := BytesIO(), format="svg", metadata={"Date": None})
    return _Exhibit(section, caption, image=b64encode(picture.getvalue()).decode())


def _results(fit: CrossFit, target: str, level: float) -> Iterator[_Exhibit]:
    options: dict[str, Any] = {"target": target, "level": level}
    dose, section = fit.sample.coding.ordered, "Results"
    if len(table := table_one(fit, target=target)):
        caption = "Characteristics, before and after the weighting that the first effect uses."
        caption += " SMD is the standardised mean difference." * (not dose)
        yield _Exhibit(section, caption, table)
    if fit.complier_effects:
        shares = compliers(fit, level=level)
        table = pd.DataFrame(
            {"Group": shares["term"], "Share": list(map(with_interval, shares.itertuples()))}
        )
        yield _Exhibit(section, "How people respond to the instrument.", table)
    caption = "Average effects. Counts are of the people whose outcome is known."
    yield _Exhibit(section, caption, effect_table(fit, **options))
    yield _drawn(
        section, f"Average effects, with {100 * level:g}% intervals.", plot(fit, **options)
    )
    if dose:
        figure = plot(fit, "dose_response", level=level)
        yield _drawn(section, "Adjusted dose-response curves, with pointwise bands.", figure)
    elif any(isinstance(each, Followed) for each in fit.outcomes):
        figure = plot(fit, "survival", **options)
        yield _drawn(section, "Adjusted curves, with simultaneous bands.", figure)


def _subgroups(table: pd.DataFrame | None, by: Names) -> Iterator[_Exhibit]:
    if table is not None:
        caption = "Effects in subgroups, with tests of interaction."
        caption += " They were not chosen in advance, so they are exploratory." * (by is None)
        yield _drawn("Subgroups", caption, captioned(effects.forest(table), table))


def _checks(fit: CrossFit, target: str, level: float) -> Iterator[_Exhibit]:
    table, words = checks(fit), {"labels": fit.labels}
    cells = {
        "Check": table["check"].str.capitalize(),
        "Of": [worded(name, words) for name in table["subject"]],
        "Value": table["value"]
        .map("{:,.3f}".format)
        .str.replace(r"(?<=\d\d)\.\d+", "", regex=True),
        "Limit": table["limit"]
        .map("{:,.3f}".format)
        .str.replace(r"(?<=\d\d)\.\d+", "", regex=True),
        "Result": [f"Failed. {each}" if each else "Passed" for each in table["advice"]],
    }
    caption = "The limits are rules of thumb. Passing does not rule out unmeasured confounding."
    yield _Exhibit("Checks", caption, pd.DataFrame(cells))
    if fit.covariates.columns:
        yield _drawn("Checks", "Balance of the covariates.", plot(fit, "balance", target=target))
    if not fit.sample.coding.ordered and fit.sample.propensity is None:
        yield _drawn("Checks", "Overlap of the arms' propensities.", plot(fit, "overlap"))
    if is_confoundable(fit):
        yield _sensitivity(fit, target if target in ("treated", "control") else "all", level)


def _sensitivity(fit: CrossFit, target: str, level: float) -> _Exhibit:
    bounds = confounding_sensitivity(fit, outcome_share=0.03, target=target, level=level)
    records = []
    for _, row in bounds.iterrows():
        low, high = rounded((row.conf_high - row.conf_low) / 4, row.bound_low, row.bound_high)
        e_values = f"{row.e_value:.2f} ({row.e_value_interval:.2f})"
        records.append(
            {"Outcome": worded(row.outcome, {"labels": fit.labels})}
            | ({"Comparison": pair(row)} if "arm" in row else {})
            | {
                "Bounds": f"{low} to {high}",
                "Robustness value": f"{row.robustness:.1%} ({row.robustness_interval:.1%})",
                "E-value": "" if pd.isna(row.e_value) else e_values,
                "E-value of the": row.e_value_basis,
            }
        )
    caption = (
        f"Unmeasured confounding of the effect{whom(target) or ' on all'}. The bounds are for a "
        "confounder that explains 3% of the residual variation of the outcome and of the weights. "
        "The robustness value is the share that would explain the effect away. In brackets are the "
        "values that would bring the interval to no effect."
    )
    return _Exhibit("Sensitivity", caption, pd.DataFrame(records))
